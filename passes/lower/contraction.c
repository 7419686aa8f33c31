/* The convolutions and matmul. Each is one accumulator that starts at 0 and takes the steps
 *
 *     mac(sum, input - input_zp, weight - weight_zp)
 *
 * where padding reads as the input's zero point. The bias is added as the sum is stored. */
#include <string.h>

#include "passes/lower/window.h"
#include "support/integer.h"

/* Integer sums wrap, so the result's own width gives the same bits as any wider one. */
static Elem sum_type(const Lowering *l)
{
    return compute_type(l->type->elem);
}

static const int64_t *operand_dims(const Lowering *l, int operand)
{
    return op_operand_type(l->op, operand)->dims;
}

static const Expr *input_factor(Lowering *l, const Affine *index)
{
    const Expr *zero_point = load_scalar(l, CONV_INPUT_ZP, sum_type(l));
    return subtract_zero_point(l->ctx, load_padded(l, index, zero_point), zero_point);
}

static const Expr *factor(Lowering *l, int operand, int zero_point, const Affine *index)
{
    const Expr *value = load_at(l, op_operand(l->op, operand), index);
    return subtract_zero_point(l->ctx, expr_convert(l->ctx, value, sum_type(l)),
                               load_scalar(l, zero_point, sum_type(l)));
}

static const Expr *sum_of_products(Lowering *l, const Expr *a, const Expr *b)
{
    const Expr *sum = generic_accumulator(&l->g, expr_int(l->ctx, sum_type(l), 0));
    generic_step(&l->g, sum, expr_ternary(l->ctx, PRIM_MAC, sum, a, b));
    return sum;
}

static const Expr *convolve(Lowering *l, const Affine *in, const Affine *weight)
{
    const Expr *a = input_factor(l, in);
    return sum_of_products(l, a, factor(l, CONV_WEIGHT, CONV_WEIGHT_ZP, weight));
}

static const Expr *add_bias(Lowering *l, const Expr *sum, Affine channel)
{
    Value *bias = op_operand(l->op, CONV_BIAS);
    const Expr *value =
        expr_load(&l->g, bias, type_count(bias->type) > 1 ? channel : affine_constant(0));
    return expr_binary(l->ctx, PRIM_ADD, sum, expr_convert(l->ctx, value, sum->type));
}

static const char *const names_2d[] = {"n", "oh", "ow", "oc"};
static const char *const names_3d[] = {"n", "od", "oh", "ow", "oc"};

void lower_convolution(Lowering *l)
{
    const int last = l->type->rank - 1;
    Affine out[MAX_IMAGE_RANK] = {{0}};
    Affine in[MAX_IMAGE_RANK];
    Affine weight[MAX_IMAGE_RANK];
    named_axes(l, tosa_code(l->op) == TOSA_CONV3D ? names_3d : names_2d, out);
    memcpy(in, out, sizeof in);
    weight[0] = out[last];
    window_axes(l, operand_dims(l, CONV_WEIGHT) + 1, in, weight + 1);
    in[last] = weight[last] = reduction_axis(&l->g, "ic", operand_dims(l, CONV_INPUT)[last]);
    finish_op(l, out, add_bias(l, convolve(l, in, weight), out[last]));
}

void lower_depthwise_conv2d(Lowering *l)
{
    const int64_t *kernel = operand_dims(l, CONV_WEIGHT);
    Affine out[4];
    Affine in[4];
    Affine weight[4];
    for (int d = 0; d < 3; d++)
        in[d] = out[d] = parallel_axis(&l->g, names_2d[d], l->type->dims[d]);
    in[3] = weight[2] = parallel_axis(&l->g, "c", kernel[2]);
    weight[3] = parallel_axis(&l->g, "m", kernel[3]);
    out[3] = affine_add_scaled(weight[3], weight[2], kernel[3]);
    window_axes(l, kernel, in, weight);
    finish_op(l, out, add_bias(l, convolve(l, in, weight), out[3]));
}

void lower_matmul(Lowering *l)
{
    Affine out[3];
    named_axes(l, (const char *const[]){"n", "h", "w"}, out);
    const Affine c = reduction_axis(&l->g, "c", operand_dims(l, 0)[2]);
    Affine index[2][3] = {{out[0], out[1], c}, {out[0], c, out[2]}};
    const Expr *factors[2];
    for (int i = 0; i < 2; i++) {
        if (operand_dims(l, i)[0] == 1)
            index[i][0] = affine_constant(0);
        factors[i] = factor(l, i, i + 2, index[i]);
    }
    finish_op(l, out, sum_of_products(l, factors[0], factors[1]));
}

/* In a transposed convolution, input i and tap k meet at output i * stride + k + pad. The taps
 * whose k leave one remainder by the stride, a phase, make an ordinary convolution. */
typedef struct {
    int64_t input, output, kernel, stride, pad;
} Spread;

/* Each phase has a kernel of its own. With more phases than this, one kernel computes them all,
 * although its sums must then be copied into place. */
enum { MAX_SEPARATE_PHASES = 16 };

static const char *const tap_names[] = {"kh", "kw"};

static Spread spread_of(const Lowering *l, int64_t d)
{
    Spread s = {.input = operand_dims(l, CONV_INPUT)[d + 1],
                .output = l->type->dims[d + 1],
                .kernel = operand_dims(l, CONV_WEIGHT)[d + 1],
                .stride = op_ints(l->op, "stride")[d],
                .pad = op_ints(l->op, "out_pad")[2 * d]};
    /* With a single input the stride has no effect, and a small one makes fewer phases. */
    if (s.input == 1)
        s.stride = min64(s.stride, s.kernel);
    return s;
}

static int64_t first_output(const Spread *s, int64_t phase)
{
    return phase + s->pad - floor_div(phase + s->pad, s->stride) * s->stride;
}

static Value *store_into(Lowering *l, Value *destination, const Affine *index, const Expr *value)
{
    const int result =
        destination ? generic_update(&l->g, destination) : generic_result(&l->g, l->type);
    generic_store(&l->g, result, affine_offset(l->type, index),
                  expr_narrow(l->ctx, value, l->type->elem));
    return op_result(emit_generic(l));
}

/* The taps run backwards, so that the input is read forwards. */
static Value *convolve_phase(Lowering *l, const Spread *s, const int64_t *phase, Value *destination)
{
    Affine out[4];
    Affine in[4];
    Affine weight[4];
    in[0] = out[0] = parallel_axis(&l->g, "n", l->type->dims[0]);
    for (int d = 0; d < 2; d++) {
        const int64_t first = first_output(&s[d], phase[d]);
        const Affine step =
            parallel_axis(&l->g, names_2d[d + 1], ceil_div(s[d].output - first, s[d].stride));
        out[d + 1] = affine_plus(affine_times(step, s[d].stride), first);
        in[d + 1] = affine_plus(step, (first - s[d].pad - phase[d]) / s[d].stride);
    }
    weight[0] = out[3] = parallel_axis(&l->g, "oc", l->type->dims[3]);
    for (int d = 0; d < 2; d++) {
        const int64_t taps = ceil_div(s[d].kernel - phase[d], s[d].stride);
        const Affine back = affine_plus(reduction_axis(&l->g, tap_names[d], taps), 1 - taps);
        in[d + 1] = affine_add(in[d + 1], back);
        weight[d + 1] = affine_plus(affine_times(back, -s[d].stride), phase[d]);
    }
    in[3] = weight[3] = reduction_axis(&l->g, "ic", operand_dims(l, CONV_INPUT)[3]);
    return store_into(l, destination, out, add_bias(l, convolve(l, in, weight), out[3]));
}

/* The tensor that the phases write into. If they leave gaps, it starts out as the bias. NULL if
 * there is only one phase. */
static Value *phase_destination(Lowering *l, const Spread *s)
{
    if (s[0].stride <= s[0].kernel && s[1].stride <= s[1].kernel)
        return s[0].stride * s[1].stride == 1 ? NULL : build_empty(&l->b, l->type);
    Affine out[4];
    named_axes(l, names_2d, out);
    return store_into(l, NULL, out, add_bias(l, expr_int(l->ctx, sum_type(l), 0), out[3]));
}

/* Computes the sums before out_pad, with the phase as an axis. Taps past the kernel's end count
 * as zeros. */
static Value *convolve_all_phases(Lowering *l, const Spread *s)
{
    Context *ctx = l->ctx;
    int64_t dims[4] = {l->type->dims[0], 0, 0, l->type->dims[3]};
    Affine out[4];
    Affine in[4];
    Affine weight[4];
    in[0] = out[0] = parallel_axis(&l->g, "n", dims[0]);
    for (int d = 0; d < 2; d++) {
        const int64_t steps = s[d].input + ceil_div(s[d].kernel, s[d].stride) - 1;
        dims[d + 1] = saturating_mul(steps, s[d].stride);
        in[d + 1] = parallel_axis(&l->g, names_2d[d + 1], steps);
        weight[d + 1] = parallel_axis(&l->g, d ? "pw" : "ph", s[d].stride);
        out[d + 1] = affine_add_scaled(weight[d + 1], in[d + 1], s[d].stride);
    }
    weight[0] = out[3] = parallel_axis(&l->g, "oc", dims[3]);
    for (int d = 0; d < 2; d++) {
        const int64_t taps = ceil_div(s[d].kernel, s[d].stride);
        const Affine back = affine_plus(reduction_axis(&l->g, tap_names[d], taps), 1 - taps);
        in[d + 1] = affine_add(in[d + 1], back);
        weight[d + 1] = affine_add_scaled(weight[d + 1], back, -s[d].stride);
    }
    in[3] = weight[3] = reduction_axis(&l->g, "ic", operand_dims(l, CONV_INPUT)[3]);

    const Type *type = type_tensor(ctx, sum_type(l), 4, dims);
    if (type_count(type) > INT32_MAX)
        refuse_op(l, "its sums need more than the limit of %d elements", INT32_MAX);
    const Expr *zero = expr_int(ctx, sum_type(l), 0);
    const Expr *a = input_factor(l, in);
    const Expr *b = factor(l, CONV_WEIGHT, CONV_WEIGHT_ZP, weight);
    for (int d = 0; d < 2; d++) {
        b = expr_within(&l->g, weight[d + 1], s[d].kernel, b, zero);
        /* An infinite input times such a zero would be NaN. */
        if (elem_is_float(a->type))
            a = expr_within(&l->g, weight[d + 1], s[d].kernel, a, zero);
    }
    const Expr *sum = sum_of_products(l, a, b);
    generic_store(&l->g, generic_result(&l->g, type), affine_offset(type, out), sum);
    return op_result(emit_generic(l));
}

static void pad_sums(Lowering *l, const Spread *s, Value *sums)
{
    Affine out[4];
    named_axes(l, names_2d, out);
    const Affine in[4] = {out[0], affine_plus(out[1], -s[0].pad), affine_plus(out[2], -s[1].pad),
                          out[3]};
    const Expr *sum = load_at(l, sums, in);
    for (int d = 2; d >= 1; d--)
        sum = expr_within(&l->g, in[d], sums->type->dims[d], sum, expr_int(l->ctx, sum->type, 0));
    finish_op(l, out, add_bias(l, sum, out[3]));
}

void lower_transpose_conv2d(Lowering *l)
{
    const Spread s[2] = {spread_of(l, 0), spread_of(l, 1)};
    const int64_t rows = min64(s[0].stride, s[0].kernel);
    const int64_t columns = min64(s[1].stride, s[1].kernel);
    if (rows * columns > MAX_SEPARATE_PHASES) {
        pad_sums(l, s, convolve_all_phases(l, s));
        return;
    }
    Value *result = phase_destination(l, s);
    for (int64_t i = 0; i < rows * columns; i++) {
        const int64_t phase[2] = {i / columns, i % columns};
        if (first_output(&s[0], phase[0]) < s[0].output &&
            first_output(&s[1], phase[1]) < s[1].output)
            result = convolve_phase(l, s, phase, result);
    }
    replace_with(l, result);
}
