/* MLIR's optional decompositions, for back ends that lack an op.
 *
 *     1x1 depthwise_conv2d      ->      reshape, cast, sub, pad, mul, reshape, add
 *     transpose_conv2d          ->      conv2d with reversed taps and a channel for each phase of
 *                                       the stride, then a transpose that interleaves the phases
 *
 * An op stays if its extents are unknown, or if its parts would need types that TOSA lacks. */
#include "passes/registry.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"
#include "tosa/build.h"
#include "tosa/validate.h"

#define DIMS(...) ((const int64_t[]){__VA_ARGS__})

enum { MAX_STRIDE = 8192 };

static bool has_static_types(const Op *op)
{
    for (int i = 0; i < op->operand_count; i++)
        if (!type_is_static(op_operand_type(op, i)) || op_operand_type(op, i)->elem == ELEM_NONE)
            return false;
    return type_is_static(op_result(op)->type);
}

/* TOSA has no arithmetic or data movement on i4 and i48. */
static bool is_movable(const Value *value)
{
    return value->type->elem != ELEM_I4 && value->type->elem != ELEM_I48;
}

static Value *build_pad(const Builder *b, Value *input, const int64_t *padding, Value *fill)
{
    const int rank = input->type->rank;
    int64_t dims[MAX_RANK];
    for (int64_t d = 0; d < rank; d++)
        dims[d] = padding[2 * d] + input->type->dims[d] + padding[2 * d + 1];
    const Type *type = type_with_dims(b->ctx, input->type, rank, dims);
    if (type == input->type)
        return input;
    return TOSA_BUILD(b, TOSA_PAD, type, input, tosa_const_shape(b, 2 * rank, padding), fill);
}

static Value *build_slice(const Builder *b, Value *input, const int64_t *start, const int64_t *size)
{
    const Type *type = type_with_dims(b->ctx, input->type, input->type->rank, size);
    return type == input->type ? input : tosa_slice(b, input, start, size);
}

static Value *build_tile(const Builder *b, Value *input, const int64_t *dims)
{
    const int rank = input->type->rank;
    int64_t multiples[MAX_RANK];
    for (int d = 0; d < rank; d++)
        multiples[d] = dims[d] / input->type->dims[d];
    const Type *type = type_with_dims(b->ctx, input->type, rank, dims);
    if (type == input->type)
        return input;
    return TOSA_BUILD(b, TOSA_TILE, type, input, tosa_const_shape(b, rank, multiples));
}

static Value *along_axis(Value *result, Context *ctx, int axis)
{
    op_set_attr(ctx, result->op, "axis", attr_int(ctx, ELEM_I32, axis));
    return result;
}

static Value *build_cast(const Builder *b, Value *input, Elem elem)
{
    const Type *type = type_with_elem(b->ctx, input->type, elem);
    return type == input->type ? input : tosa_cast(b, input, elem);
}

/* Reshapes an operand to rank 5, casts it to `elem` and subtracts its zero point. */
static Value *centered(const Builder *b, Value *operand, const int64_t *dims, Value *zero_point,
                       Elem elem)
{
    Value *wide = build_cast(b, tosa_reshape(b, operand, 5, dims), elem);
    const int64_t *ones = DIMS(1, 1, 1, 1, 1);
    Scalar known;
    const bool is_known = match_splat(zero_point, &known);
    if (is_known && (elem_is_float(elem) ? known.f == 0 : known.i == 0))
        return wide;
    Value *offset = is_known ? splat_of_type(b, type_tensor(b->ctx, elem, 5, ones), known)
                             : build_cast(b, tosa_reshape(b, zero_point, 5, ones), elem);
    return TOSA_BUILD(b, TOSA_SUB, wide->type, wide, offset);
}

static Value *decompose_depthwise(const Builder *b, const Op *op)
{
    const Type *type = op_result(op)->type;
    const int64_t *in = op_operand_type(op, CONV_INPUT)->dims;
    const int64_t *w = op_operand_type(op, CONV_WEIGHT)->dims;
    const int64_t *stride = op_ints(op, "stride");
    const int64_t *pad = op_ints(op, "pad");
    const int64_t *out = type->dims;
    if (w[0] != 1 || w[1] != 1 || stride[0] != 1 || stride[1] != 1 || !is_movable(op_result(op)))
        return NULL;
    Value *input = centered(b, op_operand(op, CONV_INPUT), DIMS(in[0], in[1], in[2], in[3], 1),
                            op_operand(op, CONV_INPUT_ZP), type->elem);
    Value *weight = centered(b, op_operand(op, CONV_WEIGHT), DIMS(1, 1, 1, w[2], w[3]),
                             op_operand(op, CONV_WEIGHT_ZP), type->elem);
    input = build_pad(b, input, DIMS(0, 0, pad[0], pad[1], pad[2], pad[3], 0, 0, 0, 0),
                      tosa_const_scalar(b, type->elem, (Scalar){0}));
    const Type *products =
        type_tensor(b->ctx, type->elem, 5, DIMS(out[0], out[1], out[2], w[2], w[3]));
    Value *product = TOSA_BUILD(b, TOSA_MUL, products, input, weight,
                                tosa_const_scalar(b, ELEM_I8, (Scalar){0}));
    product = tosa_reshape(b, product, 4, out);
    Value *bias = op_operand(op, CONV_BIAS);
    bias = build_cast(b, tosa_reshape(b, bias, 4, DIMS(1, 1, 1, bias->type->dims[0])), type->elem);
    return TOSA_BUILD(b, TOSA_ADD, type, product, bias);
}

/* One spatial axis of a transposed convolution. Before out_pad, the output at q * stride + phase
 * sums input[q - tap] * weight[tap * stride + phase]. */
typedef struct {
    int64_t stride, taps;
    int64_t first_q, q_count; /* the range of q that covers the result and all the input */
    int64_t input_extent;
    int64_t crop;        /* where the result starts in the outputs of that range */
    int64_t full_phases; /* the phases that have all the taps; the rest lack the last */
} Axis;

static Axis describe_axis(const Op *op, int64_t d)
{
    const int64_t stride = op_ints(op, "stride")[d];
    const int64_t before = op_ints(op, "out_pad")[2 * d];
    const int64_t kernel = op_operand_type(op, CONV_WEIGHT)->dims[1 + d];
    Axis axis = {.stride = stride,
                 .taps = ceil_div(kernel, stride),
                 .input_extent = op_operand_type(op, CONV_INPUT)->dims[1 + d]};
    /* An integer tap can be filled in with the zero point, but 0.0 times infinity is NaN. */
    const bool fills_taps = !elem_is_float(op_result(op)->type->elem) || kernel % stride == 0;
    axis.full_phases = fills_taps ? stride : kernel % stride;
    axis.first_q = min64(floor_div(-before, stride), max64(0, axis.taps - (fills_taps ? 1 : 2)));
    axis.q_count =
        max64(ceil_div(op_result(op)->type->dims[1 + d] - before, stride), axis.input_extent) -
        axis.first_q;
    axis.crop = -before - axis.first_q * stride;
    return axis;
}

/* Neighbouring phases with the same number of taps. */
typedef struct {
    int64_t first, count, taps;
} Phases;

static Phases phases_of(const Axis *axis, bool full)
{
    return full ? (Phases){0, axis->full_phases, axis->taps}
                : (Phases){axis->full_phases, axis->stride - axis->full_phases, axis->taps - 1};
}

static Value *build_conv(const Builder *b, const Op *op, const Axis axes[2], Value *weight,
                         Value *bias)
{
    Context *ctx = b->ctx;
    int64_t pad[4];
    for (int64_t d = 0; d < 2; d++) {
        pad[2 * d] = weight->type->dims[1 + d] - 1 - axes[d].first_q;
        pad[2 * d + 1] = axes[d].first_q + axes[d].q_count - axes[d].input_extent;
        weight = along_axis(TOSA_BUILD(b, TOSA_REVERSE, weight->type, weight), ctx, 1 + (int)d);
    }
    const Type *result = op_result(op)->type;
    const Type *type = type_with_dims(
        ctx, result, 4,
        DIMS(result->dims[0], axes[0].q_count, axes[1].q_count, weight->type->dims[0]));
    Value *conv = TOSA_BUILD(b, TOSA_CONV2D, type, op_operand(op, CONV_INPUT), weight, bias,
                             op_operand(op, CONV_INPUT_ZP), op_operand(op, CONV_WEIGHT_ZP));
    op_copy_attrs(ctx, conv->op, op);
    op_remove_attr(conv->op, "out_pad");
    op_set_attr(ctx, conv->op, "pad", attr_ints(ctx, ELEM_I64, 4, pad));
    op_set_attr(ctx, conv->op, "stride", attr_ints(ctx, ELEM_I64, 2, DIMS(1, 1)));
    op_set_attr(ctx, conv->op, "dilation", op_attr(conv->op, "stride"));
    return conv;
}

/* `weight` is [phase y, phase x, OC, tap y, tap x, IC]; the result [N, q y, q x, phase y, phase x,
 * OC]. */
static Value *convolve_phases(const Builder *b, const Op *op, const Axis axes[2], Value *weight,
                              Phases y, Phases x)
{
    const int64_t outputs = weight->type->dims[2];
    const int64_t inputs = weight->type->dims[5];
    const int64_t channels = y.count * x.count * outputs;
    const int64_t *dims = DIMS(op_result(op)->type->dims[0], axes[0].q_count, axes[1].q_count,
                               y.count, x.count, outputs);
    Value *bias = op_operand(op, CONV_BIAS);
    if (!y.taps || !x.taps)
        return build_tile(b, tosa_reshape(b, bias, 6, DIMS(1, 1, 1, 1, 1, bias->type->dims[0])),
                          dims);
    weight = build_slice(b, weight, DIMS(y.first, x.first, 0, 0, 0, 0),
                         DIMS(y.count, x.count, outputs, y.taps, x.taps, inputs));
    weight = tosa_reshape(b, weight, 4, DIMS(channels, y.taps, x.taps, inputs));
    if (bias->type->dims[0] != 1)
        bias = build_tile(b, bias, &channels);
    return tosa_reshape(b, build_conv(b, op, axes, weight, bias), 6, dims);
}

static Value *append(const Builder *b, Value *first, Value *second, int axis)
{
    if (!first)
        return second;
    int64_t dims[6];
    for (int d = 0; d < 6; d++)
        dims[d] = first->type->dims[d] + (d == axis ? second->type->dims[d] : 0);
    const Type *type = type_with_dims(b->ctx, first->type, 6, dims);
    return along_axis(TOSA_BUILD(b, TOSA_CONCAT, type, first, second), b->ctx, axis);
}

static Value *convolve_strided(const Builder *b, const Op *op, const Axis axes[2])
{
    const Axis *y = &axes[0];
    const Axis *x = &axes[1];
    const int64_t *w = op_operand_type(op, CONV_WEIGHT)->dims;
    Value *weight =
        build_pad(b, op_operand(op, CONV_WEIGHT),
                  DIMS(0, 0, 0, y->taps * y->stride - w[1], 0, x->taps * x->stride - w[2], 0, 0),
                  op_operand(op, CONV_WEIGHT_ZP));
    weight = tosa_reshape(b, weight, 6, DIMS(w[0], y->taps, y->stride, x->taps, x->stride, w[3]));
    weight = tosa_transpose(b, weight, DIMS(2, 4, 0, 1, 3, 5));
    Value *all = NULL;
    for (int i = 0; i < 2 && phases_of(y, i == 0).count; i++) {
        Value *row = NULL;
        for (int j = 0; j < 2 && phases_of(x, j == 0).count; j++)
            row = append(
                b, row,
                convolve_phases(b, op, axes, weight, phases_of(y, i == 0), phases_of(x, j == 0)),
                4);
        all = append(b, all, row, 3);
    }
    INVARIANT(b->ctx, all != NULL);
    return tosa_reshape(
        b, tosa_transpose(b, all, DIMS(0, 1, 3, 2, 4, 5)), 4,
        DIMS(all->type->dims[0], y->q_count * y->stride, x->q_count * x->stride, w[0]));
}

static Value *decompose_transpose_conv(const Builder *b, const Op *op)
{
    const int64_t *stride = op_ints(op, "stride");
    if (stride[0] > MAX_STRIDE || stride[1] > MAX_STRIDE)
        return NULL;
    const Axis axes[2] = {describe_axis(op, 0), describe_axis(op, 1)};
    const int64_t *dims = op_result(op)->type->dims;
    const bool is_strided = stride[0] != 1 || stride[1] != 1;
    if (!is_movable(op_result(op)) &&
        (is_strided || axes[0].q_count != dims[1] || axes[1].q_count != dims[2]))
        return NULL;
    Value *whole = is_strided ? convolve_strided(b, op, axes)
                              : build_conv(b, op, axes, op_operand(op, CONV_WEIGHT),
                                           op_operand(op, CONV_BIAS));
    return build_slice(b, whole, DIMS(0, axes[0].crop, axes[1].crop, 0), dims);
}

static void decompose(Op *op, void *ctx)
{
    const TosaCode code = tosa_code(op);
    if ((code != TOSA_DEPTHWISE_CONV2D && code != TOSA_TRANSPOSE_CONV2D) || !has_static_types(op) ||
        !is_movable(op_operand(op, CONV_WEIGHT)) || type_count(op_result(op)->type) > INT32_MAX ||
        tosa_op_problem(ctx, op))
        return;
    const Builder b = builder_before(ctx, op);
    Value *result = code == TOSA_DEPTHWISE_CONV2D ? decompose_depthwise(&b, op)
                                                  : decompose_transpose_conv(&b, op);
    if (result)
        op_replace(op, &result);
}

static void run(const PassRun *run)
{
    op_walk(run->root, decompose, run->ctx);
    erase_dead_ops(run->root);
}

const Pass tosa_optional_decompositions_pass = {
    .name = "tosa-optional-decompositions",
    .summary = "Write 1x1 depthwise_conv2d as mul and add, and transpose_conv2d as conv2d",
    .anchor = ANCHOR_FUNCTION,
    .run = run,
};
