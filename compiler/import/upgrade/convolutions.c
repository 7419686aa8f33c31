/* Old forms of the convolutions, of avg_pool2d and of fully_connected. */
#include <inttypes.h>

#include "import/upgrade/steps.h"
#include "support/integer.h"

static bool default_acc_type(Context *ctx, Op *op, Elem elem)
{
    if (op_attr(op, "acc_type"))
        return false;
    op_set_attr(ctx, op, "acc_type", attr_type(ctx, type_scalar(ctx, elem)));
    return true;
}

bool upgrade_convolution(Context *ctx, Op *op)
{
    if (!upgrade_zero_points(ctx, op, 3))
        return false;
    const Elem result = tensor_elem(ctx, op, op_result(op)->type);
    default_acc_type(ctx, op, result == ELEM_BF16 ? ELEM_F32 : result);
    return true;
}

bool upgrade_avg_pool2d(Context *ctx, Op *op)
{
    if (!upgrade_zero_points(ctx, op, 1))
        return false;
    const Elem input = op_operand_type(op, 0)->elem;
    const Elem float_sum = elem_bits(input) == 8 ? ELEM_F16 : ELEM_F32;
    default_acc_type(ctx, op, elem_is_float(input) ? float_sum : ELEM_I32);
    return true;
}

static int64_t extent_if_rank_is(const Type *type, int rank, int axis)
{
    return type->rank == rank ? type->dims[axis] : DYNAMIC;
}

/* Puts the weights' zero point between the taps, since transpose_conv2d no longer dilates. */
static void dilate_weights(Context *ctx, Op *op, const int64_t dilation[2])
{
    const Builder b = builder_before(ctx, op);
    Value *weight = op_operand(op, 1);
    const int64_t *dims = weight->type->dims;
    if (weight->type->rank != 4 || !type_is_static(weight->type) ||
        min64(dilation[0], dilation[1]) < 1 ||
        saturating_mul(max64(type_bytes(weight->type), 1),
                       saturating_mul(dilation[0], dilation[1])) > INT32_MAX ||
        type_count(weight->type) == 0)
        op_fatal(ctx, op,
                 "needs a positive dilation, and static weights of rank 4 that stay "
                 "below the limit of 2 GiB when dilated");
    const int64_t split[] = {dims[0], dims[1], 1, dims[2], 1, dims[3]};
    const int64_t spread[] = {dims[0], dims[1], dilation[0], dims[2], dilation[1], dims[3]};
    const int64_t padding[] = {0, 0, 0, 0, 0, dilation[0] - 1, 0, 0, 0, dilation[1] - 1, 0, 0};
    const int64_t merged[] = {dims[0], dims[1] * dilation[0], dims[2] * dilation[1], dims[3]};
    Value *taps = tosa_reshape(&b, weight, COUNT_OF(split), split);
    Value *amounts = tosa_const_shape(&b, COUNT_OF(padding), padding);
    Value *padded =
        TOSA_BUILD(&b, TOSA_PAD, type_with_dims(ctx, weight->type, COUNT_OF(spread), spread), taps,
                   amounts, op_operand(op, 4));
    op_set_operand(op, 1, tosa_reshape(&b, padded, COUNT_OF(merged), merged));
}

/* By how much the output is longer than what the taps reach; DYNAMIC if unknown. */
static int64_t output_growth(const Op *op, const Attr *out_shape, const int64_t *stride, int axis)
{
    const int64_t input = extent_if_rank_is(op_operand_type(op, 0), 4, axis + 1);
    const int64_t kernel = extent_if_rank_is(op_operand_type(op, 1), 4, axis + 1);
    int64_t output = extent_if_rank_is(op_result(op)->type, 4, axis + 1);
    if (output == DYNAMIC && out_shape->count == 4)
        output = out_shape->ints[axis + 1];
    if (input < 1 || kernel < 1 || output < 1 || stride[axis] < 1)
        return DYNAMIC;
    return output - saturating_add(saturating_mul(input - 1, stride[axis]), kernel);
}

static bool pads_explain(const int64_t pads[4], const int64_t growth[2], int sign)
{
    for (size_t axis = 0; axis < 2; axis++)
        if (growth[axis] != DYNAMIC && sign * (pads[2 * axis] + pads[2 * axis + 1]) != growth[axis])
            return false;
    return true;
}

/* Up to LLVM 15, where it is written as a list, a positive out_pad crops the output. Since then
 * it grows the output. Exporters changed at different times, so the shapes decide the sign where
 * they can. The old releases took the output's size from its type, so the trailing pads are
 * computed from that size. */
static void upgrade_out_pad(Context *ctx, Op *op)
{
    const Attr *written = op_attr(op, "out_pad");
    const bool is_list = written && written->kind == ATTR_ARRAY;
    const bool leading_only = written && written->count == 2;
    const int64_t *given = take_ints(ctx, op, "out_pad", leading_only ? 2 : 4)->ints;
    const Attr *out_shape = take_ints(ctx, op, "out_shape", ANY_LENGTH);
    const Attr *stride = take_ints(ctx, op, "stride", 2);
    int64_t pads[4] = {0};
    for (int i = 0; i < (leading_only ? 2 : 4); i++) {
        if (given[i] < INT32_MIN || given[i] > INT32_MAX)
            op_fatal(ctx, op, "out_pad %" PRId64 " does not fit in i32", given[i]);
        pads[leading_only ? 2 * i : i] = given[i];
    }
    const int64_t growth[] = {output_growth(op, out_shape, stride->ints, 0),
                              output_growth(op, out_shape, stride->ints, 1)};
    int sign = is_list || leading_only ? -1 : 1;
    if (!leading_only && !pads_explain(pads, growth, sign) && pads_explain(pads, growth, -sign))
        sign = -sign;
    for (size_t axis = 0; axis < 2; axis++) {
        if (leading_only && growth[axis] == DYNAMIC)
            op_fatal(ctx, op,
                     "gives only its leading out_pad, so its height and width must be "
                     "static and its stride positive");
        pads[2 * axis] *= sign;
        pads[2 * axis + 1] = growth[axis] == DYNAMIC
                                 ? sign * pads[2 * axis + 1]
                                 : saturating_add(growth[axis], -pads[2 * axis]);
    }
    op_set_attr(ctx, op, "out_pad", attr_ints(ctx, ELEM_I64, 4, pads));
    op_set_attr(ctx, op, "stride", stride);
}

bool upgrade_transpose_conv2d(Context *ctx, Op *op)
{
    const bool is_old = upgrade_convolution(ctx, op);
    /* With zero points as operands the pads are exact, and out_shape only repeats the type. */
    if (!is_old)
        op_remove_attr(op, "out_shape");
    if (op->operand_count != 5 || !op_attr(op, "out_shape"))
        return is_old;
    if (op_attr(op, "dilation")) {
        const int64_t *dilation = take_ints(ctx, op, "dilation", 2)->ints;
        if (dilation[0] != 1 || dilation[1] != 1)
            dilate_weights(ctx, op, dilation);
    }
    upgrade_out_pad(ctx, op);
    return true;
}

/*     fully_connected [N, IC], [OC, IC] -> [N, OC]
 *  => reshape(conv2d [N, 1, 1, IC], [OC, 1, 1, IC]) */
void replace_fully_connected(Context *ctx, Op *op)
{
    if (op->operand_count != 3 || op_operand_type(op, 1)->rank != 2 ||
        !type_is_static(op_operand_type(op, 1)))
        op_fatal(ctx, op, "needs an input, static weights of rank 2 and a bias");
    const Type *input = op_operand_type(op, 0);
    const Type *result = op_result(op)->type;
    const int64_t *weight = op_operand_type(op, 1)->dims;
    const int64_t batch = max64(extent_if_rank_is(input, 2, 0), extent_if_rank_is(result, 2, 0));
    const Type *expected_input = type_with_dims(ctx, input, 2, (int64_t[]){batch, weight[1]});
    const Type *expected_result = type_with_dims(ctx, result, 2, (int64_t[]){batch, weight[0]});
    if (!type_dims_compatible(input, expected_input) ||
        !type_dims_compatible(result, expected_result))
        op_fatal(ctx, op,
                 "with weights of %" PRId64 "x%" PRId64 " must take Nx%" PRId64
                 " and give Nx%" PRId64,
                 weight[0], weight[1], weight[1], weight[0]);

    const Builder b = builder_before(ctx, op);
    Value *pixels = tosa_reshape(&b, op_operand(op, 0), 4, (int64_t[]){batch, 1, 1, weight[1]});
    Value *taps = tosa_reshape(&b, op_operand(op, 1), 4, (int64_t[]){weight[0], 1, 1, weight[1]});
    const Type *type = type_with_dims(ctx, result, 4, (int64_t[]){batch, 1, 1, weight[0]});
    Value *sums = TOSA_BUILD(&b, TOSA_CONV2D, type, pixels, taps, op_operand(op, 2));
    const Attr *ones = attr_ints(ctx, ELEM_I64, 2, (int64_t[]){1, 1});
    op_copy_attrs(ctx, sums->op, op);
    op_set_attr(ctx, sums->op, "pad", attr_ints(ctx, ELEM_I64, 4, (int64_t[4]){0}));
    op_set_attr(ctx, sums->op, "stride", ones);
    op_set_attr(ctx, sums->op, "dilation", ones);
    upgrade_convolution(ctx, sums->op);
    Value *rows = tosa_reshape(&b, sums, 2, expected_result->dims);
    rows->type = result;
    op_replace(op, &rows);
}
