/* Convolutions, pools and the FFTs. */
#include <inttypes.h>

#include "tosa/rules/rules.h"
#include "tosa/shape.h"

/* MLIR's words for the spatial axes. An op with two of them has the last two. */
typedef struct {
    const char *extent, *letter, *before, *after, *kernel, *dilated_kernel;
} AxisNames;

static const AxisNames axis_names[MAX_WINDOW_AXES] = {
    {"depth", "d", "front", "back", "KD", "dilation_d * KD"},
    {"height", "y", "top", "bottom", "KH", "dilation_y * KH"},
    {"width", "x", "left", "right", "KW", "dilation_x * KW"},
};

/* A window along one spatial axis. */
typedef struct {
    const AxisNames *names;
    int axis;
    int64_t input, kernel, before, after, stride, dilation;
} Window;

/* Checks that the attribute's elements fit an i32 and are at least `least`. Returns the largest. */
static int64_t check_ints(Check *c, const char *name, const char *label, int64_t least)
{
    const Attr *attr = tosa_window_attr(c->ctx, c->op, name);
    int64_t largest = 0;
    for (int64_t i = 0; i < attr->count; i++) {
        if (attr->ints[i] < least)
            refuse(c,
                   tosa_code(c->op) == TOSA_TRANSPOSE_CONV2D
                       ? "expect all %s values to be >= %" PRId64 ", got [%s]"
                       : "expect all %s values to be >= %" PRId64 ", got %s",
                   label, least, ints_string(c->ctx, attr->count, attr->ints));
        largest = max64(largest, attr->ints[i]);
    }
    if (largest > INT32_MAX)
        refuse(c, "expect all %s values to fit 32 bits, got %" PRId64, label, largest);
    return largest;
}

static const int64_t *window_ints(const Check *c, const char *name)
{
    return tosa_window_attr(c->ctx, c->op, name)->ints;
}

static Window window_along(const Check *c, int axes, int axis, int64_t kernel, const char *pad_name)
{
    const int64_t *pad = window_ints(c, pad_name) + 2 * (ptrdiff_t)axis;
    return (Window){
        .names = &axis_names[MAX_WINDOW_AXES - axes + axis],
        .axis = axis,
        .input = extent(c, 0, axis + 1),
        .kernel = kernel,
        .before = pad[0],
        .after = pad[1],
        .stride = window_ints(c, "stride")[axis],
        .dilation = 1,
    };
}

static void forbid_remainder(Check *c, const Window *w)
{
    const AxisNames *n = w->names;
    /* An adaptive pool may pass here, because it is repaired once it has been rewritten as a
     * plain pool. */
    if (!op_attr(c->op, "dilation"))
        doubt(c, tosa_is_draft(tosa_code(c->op)) ? ALLOW_DEPARTURES : ALWAYS,
              "expected input_%s + pad_%s + pad_%s - kernel_%s to be wholly divisible by "
              "stride_%s, got (%" PRId64 " + %" PRId64 " + %" PRId64 " - %" PRId64
              ") / %" PRId64 MENDED,
              n->extent, n->before, n->after, n->letter, n->letter, w->input, w->before, w->after,
              w->kernel, w->stride);
    else
        doubt(c, ALWAYS,
              "expected input_%s - 1 + pad_%s + pad_%s - (kernel_%s - 1) * dilation_%s to be "
              "wholly divisible by stride_%s, got (%" PRId64 " - 1 + %" PRId64 " + %" PRId64
              " - (%" PRId64 " - 1) * %" PRId64 ") / %" PRId64 MENDED,
              n->extent, n->before, n->after, n->extent, n->letter, n->letter, w->input, w->before,
              w->after, w->kernel, w->dilation, w->stride);
}

/* Sets the result's extent along the axis of a pool's or a convolution's window. */
static void slide_window(Check *c, const Window *w)
{
    if (w->input == DYNAMIC || w->kernel == DYNAMIC)
        return;
    const int64_t padded = saturating_add(w->input, w->before + w->after);
    const int64_t span = saturating_add(saturating_mul(max64(w->kernel - 1, 0), w->dilation), 1);
    const int64_t output = floor_div(padded - span, w->stride) + 1;
    c->remainders[w->axis] = (padded - span) % w->stride;
    if (c->remainders[w->axis])
        forbid_remainder(c, w);
    give_output_extent(c, w->axis + 1, w->names->extent, output);
}

static void check_accumulator(Check *c)
{
    const Type *acc = op_attr(c->op, "acc_type")->type;
    const Elem input = c->elems[SLOT_IN];
    const bool takes_draft = c->env && c->env->version == VERSION_1_1;
    const char *expected = NULL;
    c->elems[SLOT_ACC] = acc->elem;
    if (!acc->elem || elem_bits(acc->elem) < (elem_is_float(acc->elem) ? 16 : 32))
        refuse(
            c,
            "attribute 'acc_type' failed to satisfy constraint: type attribute of 32-bit signless "
            "integer or 48-bit signless integer or 16-bit float or 32-bit float, got '%s'",
            elem_string(acc));
    for (const TypeRow *row = tosa_ops[tosa_code(c->op)].rows; row->profiles; row++) {
        if (row->elems[SLOT_IN] != input || (row->is_draft && !takes_draft))
            continue;
        if (row->elems[SLOT_ACC] == acc->elem)
            return;
        if (!row->is_draft)
            expected = input == ELEM_F16 ? "f16/f32" : elem_name(row->elems[SLOT_ACC]);
    }
    const bool same_kind = elem_is_float(acc->elem) == elem_is_float(input);
    if (!expected && (same_kind || !input))
        return;
    if (!expected)
        expected = elem_is_float(input) ? "a float" : "i32";
    const bool is_integer_pool = !c->elems[SLOT_WEIGHT] && !elem_is_float(input);
    const bool is_fp8 = elem_is_float(input) && elem_bits(input) == 8;
    const char *message =
        format_string(c->ctx, "accumulator type for %s tensor is not %s, got '%s'",
                      is_integer_pool ? "integer"
                      : is_fp8        ? "f8"
                                      : elem_name(input),
                      expected, elem_name(acc->elem));
    if (same_kind)
        doubt(c, ALLOW_DEPARTURES, "%s", message);
    else
        refuse(c, "%s", message);
}

void pool_rule(Check *c)
{
    give_image_shape(c);
    if (!tosa_window_attr(c->ctx, c->op, "kernel") || !tosa_window_attr(c->ctx, c->op, "stride") ||
        !tosa_window_attr(c->ctx, c->op, "pad"))
        return;
    check_level(c, LIMIT_KERNEL, "kernel", check_ints(c, "kernel", "kernel", 1));
    check_level(c, LIMIT_STRIDE, "stride", check_ints(c, "stride", "stride", 1));
    check_level(c, LIMIT_KERNEL, "pad", check_ints(c, "pad", "padding", 0));
    for (int axis = 0; axis < 2 && !c->malformed; axis++) {
        const Window w = window_along(c, 2, axis, window_ints(c, "kernel")[axis], "pad");
        const AxisNames *n = w.names;
        if (w.before >= w.kernel || w.after >= w.kernel)
            refuse(
                c,
                "expected %s/%s padding to be less than the %s of the kernel, got pad_%s=%" PRId64
                ", pad_%s=%" PRId64 ", kernel_%s=%" PRId64,
                n->before, n->after, n->extent, n->before, w.before, n->after, w.after, n->letter,
                w.kernel);
        slide_window(c, &w);
    }
}

void avg_pool_rule(Check *c)
{
    check_accumulator(c);
    check_zero_point(c, 1, "input");
    check_zero_point(c, 2, "output");
    pool_rule(c);
}

/* The checks that all four convolutions share. Sets the result's batch and channels. */
static void check_convolution(Check *c, int rank, int64_t channels)
{
    const Elem *elems = c->elems;
    if (elem_is_float(elems[SLOT_IN]) != elem_is_float(elems[SLOT_WEIGHT]))
        refuse(c, "expect both input and weight to be float or not together, got '%s' and '%s'",
               elem_name(elems[SLOT_IN]), elem_name(elems[SLOT_WEIGHT]));
    if (elem_is_float(elems[SLOT_BIAS]) && elem_is_float(elems[SLOT_OUT]) &&
        elems[SLOT_BIAS] != elems[SLOT_OUT])
        refuse(c, "expect both bias and result to have same element type, got '%s' and '%s'",
               elem_name(elems[SLOT_BIAS]), elem_name(elems[SLOT_OUT]));
    check_accumulator(c);
    check_zero_point(c, 3, "input");
    check_zero_point(c, 4, "weight");
    check_level(c, LIMIT_STRIDE, "stride", check_ints(c, "stride", "stride", 1));

    const int64_t biases = extent(c, 2, 0);
    give_shape(c, rank, NULL);
    c->loose_result = true;
    c->dims[0] = extent(c, 0, 0);
    c->dims[rank - 1] = channels == DYNAMIC && biases != 1 ? biases : channels;
}

static void check_bias(Check *c)
{
    const int64_t biases = extent(c, 2, 0);
    const int64_t declared = declared_extent(c, c->rank - 1);
    const int64_t channels = declared == DYNAMIC ? c->dims[c->rank - 1] : declared;
    if (biases != 1 && extents_differ(biases, channels))
        (declared == DYNAMIC ? misfit : refuse)(
            c,
            "bias channels expected to be equal to output channels (%" PRId64
            ") or 1, got %" PRId64,
            channels, biases);
}

/* The kernel's extents are the weight's from `first_kernel_axis` on. */
static void slide_kernel(Check *c, int axes, int first_kernel_axis)
{
    check_level(c, LIMIT_KERNEL, "pad", check_ints(c, "pad", "padding", 0));
    check_ints(c, "dilation", "dilation", 1);
    for (int axis = 0; axis < axes && !c->malformed; axis++) {
        Window w = window_along(c, axes, axis, extent(c, 1, first_kernel_axis + axis), "pad");
        w.dilation = op_ints(c->op, "dilation")[axis];
        check_level(c, LIMIT_KERNEL, w.names->dilated_kernel, saturating_mul(w.dilation, w.kernel));
        slide_window(c, &w);
    }
    check_bias(c);
}

void conv_rule(Check *c)
{
    const int rank = tosa_ops[tosa_code(c->op)].operands[0].rank;
    check_convolution(c, rank, extent(c, 1, 0));
    slide_kernel(c, rank - 2, 1);
    shared_extent(c, "IC", 0, rank - 1, 1, rank - 1);
}

void depthwise_rule(Check *c)
{
    const int64_t channels = extent(c, 0, 3) == DYNAMIC ? extent(c, 1, 2) : extent(c, 0, 3);
    const int64_t multiplier = extent(c, 1, 3);
    const bool known = channels != DYNAMIC && multiplier != DYNAMIC;
    check_convolution(c, 4, known ? saturating_mul(channels, multiplier) : DYNAMIC);
    slide_kernel(c, 2, 0);
    shared_extent(c, "C", 0, 3, 1, 2);
}

/* Sets the result's extent along the axis of a transposed convolution's window. */
static void spread_window(Check *c, const Window *w)
{
    const AxisNames *n = w->names;
    if (w->kernel == DYNAMIC)
        return;
    check_level(c, LIMIT_KERNEL, n->kernel, w->kernel);
    if (min64(w->before, w->after) <= -w->kernel) {
        const char *side = w->before <= -w->kernel ? n->before : n->after;
        refuse(c, "expected out_pad_%s > -%s, but got: out_pad_%s=%" PRId64 " and %s=%" PRId64,
               side, n->kernel, side, side == n->before ? w->before : w->after, n->kernel,
               w->kernel);
    }
    if (w->input == DYNAMIC)
        return;
    const int64_t output = saturating_add(saturating_mul(w->input - 1, w->stride),
                                          saturating_add(w->before + w->after, w->kernel));
    const int64_t declared = declared_extent(c, w->axis + 1);
    const char axis = n->kernel[1];
    if (extents_differ(output, declared))
        refuse(c,
               "dimension mismatch: expected O%c == (I%c - 1) * stride_%s + out_pad_%s + "
               "out_pad_%s + %s, but got %" PRId64 " != (%" PRId64 " - 1) * %" PRId64 " + %" PRId64
               " + %" PRId64 " + %" PRId64,
               axis, axis, n->letter, n->before, n->after, n->kernel, declared, w->input, w->stride,
               w->before, w->after, w->kernel);
    give_output_extent(c, w->axis + 1, n->extent, output);
}

void transpose_conv_rule(Check *c)
{
    check_convolution(c, 4, extent(c, 1, 0));
    check_level(c, LIMIT_KERNEL, "pad", check_ints(c, "out_pad", "out_pad", INT32_MIN));
    for (int axis = 0; axis < 2 && !c->malformed; axis++) {
        const Window w = window_along(c, 2, axis, extent(c, 1, 1 + axis), "out_pad");
        spread_window(c, &w);
    }
    check_bias(c);
    shared_extent(c, "IC", 0, 3, 1, 3);
}

static void check_transform(Check *c)
{
    if (!elem_is_float(c->elems[SLOT_IN]) && c->elems[SLOT_IN])
        refuse(c, "requires a floating point type, got '%s'", elem_name(c->elems[SLOT_IN]));
    else if (elem_bits(c->elems[SLOT_IN]) < 32 && c->allowances & ALLOW_DEPARTURES)
        forbid(c, ALWAYS, "has no defined accuracy in %s; cast to f32 around it",
               elem_name(c->elems[SLOT_IN]));
    for (int d = 1; d < 3; d++) {
        const int64_t length = c->dims[d];
        if (length != DYNAMIC && (length < 1 || length & (length - 1)))
            refuse(c, "expected %s to be a power of two, got %" PRId64, axis_names[d].extent,
                   length);
        check_level(c, LIMIT_KERNEL, d == 1 ? "H" : "W", length);
    }
}

void fft_rule(Check *c)
{
    const Type *real = operand_type(c, 0);
    const Type *imaginary = operand_type(c, 1);
    give_shape(c, 3, NULL);
    for (int d = 0; d < 3; d++)
        c->dims[d] = max64(extent_of(real, d), extent_of(imaginary, d));
    if (!type_dims_compatible(real, imaginary) || result_shape_differs(c))
        refuse(c, "requires the same shape for all operands and results, got '%s', '%s' and '%s'",
               operand_string(c, 0), operand_string(c, 1), result_string(c));
    check_transform(c);
}

void rfft_rule(Check *c)
{
    const int64_t width = extent(c, 0, 2);
    give_shape(c, 3, (int64_t[]){extent(c, 0, 0), extent(c, 0, 1), width});
    check_transform(c);
    const Type *imaginary = c->op->results[1].type;
    if (declared_type(c) && !type_dims_compatible(declared_type(c), imaginary))
        refuse(c, "expected output shapes to match, got '%s', '%s'", result_string(c),
               type_string(c->ctx, imaginary));
    if (extents_differ(c->dims[0], declared_extent(c, 0)) ||
        extents_differ(c->dims[1], declared_extent(c, 1)))
        refuse(c,
               "expected batch and height dimensions of input/output to match, got input='%s' "
               "output='%s'",
               operand_string(c, 0), result_string(c));
    if (width == DYNAMIC)
        return;
    c->dims[2] = width / 2 + 1;
    if (extents_differ(c->dims[2], declared_extent(c, 2)))
        refuse(c,
               "expected output width to be equal to input_width / 2 + 1, got %" PRId64
               " for an input width of %" PRId64,
               declared_extent(c, 2), width);
}
