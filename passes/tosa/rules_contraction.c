/* Rules for convolutions, pools and matmul. */
#include <math.h>

#include "passes/tosa/fold.h"
#include "passes/tosa/rules.h"
#include "support/integer.h"
#include "tosa/shape.h"

enum { MAX_KERNEL = 8192 }; /* bounds the padding too, at level 8K */

static bool is_known_finite(const Value *value)
{
    const Attr *elements = value_constant(value);
    if (!elements)
        return false;
    for (int64_t i = 0; i < (elements->is_splat ? 1 : elements->count); i++)
        if (!isfinite(dense_at(elements, i).f))
            return false;
    return true;
}

/* Whether reading `fill` is the same as reading nothing, as the op's own padding does. */
static bool is_ignored_by(const Op *op, Scalar fill)
{
    const Elem elem = op_operand_type(op, 0)->elem;
    Scalar zero_point;
    if (tosa_code(op) == TOSA_MAX_POOL2D)
        return elem_is_float(elem) ? fill.f == -INFINITY && !op_string_is(op, "nan_mode", "IGNORE")
                                   : fill.i == elem_min(elem);
    if (!match_splat(op_operand(op, 3), &zero_point))
        return false;
    if (!elem_is_float(elem))
        return fill.i == zero_point.i;
    return fill.f == 0 && is_known_finite(op_operand(op, 1));
}

static Value *absorb_pad(const Builder *b, Op *op)
{
    const Op *pad = producer(op, 0, TOSA_PAD);
    const int64_t *padding = pad ? tosa_shape_operand(b->ctx, pad, 1) : NULL;
    const Attr *own = op_attr(op, "pad");
    const int64_t *kernel = tosa_code(op) == TOSA_MAX_POOL2D ? op_ints(op, "kernel") : NULL;
    int64_t both[6];
    Scalar fill;
    if (!padding || op_operand_type(pad, 1)->dims[0] != own->count + 4 || padding[0] ||
        padding[1] || padding[own->count + 2] || padding[own->count + 3])
        return NULL;
    for (int i = 0; i < own->count; i++) {
        both[i] = saturating_add(own->ints[i], padding[2 + i]);
        if (padding[2 + i] < 0 || both[i] > MAX_KERNEL || (kernel && both[i] >= kernel[i / 2]))
            return NULL;
    }
    if (!match_splat(op_operand(pad, 2), &fill) || !is_ignored_by(op, fill))
        return NULL;
    op_set_attr(b->ctx, op, "pad", attr_ints(b->ctx, ELEM_I64, own->count, both));
    return with_operand(op, 0, op_operand(pad, 0));
}

static bool pools_one_element(const Op *op)
{
    const Type *type = op_result(op)->type;
    const int64_t *kernel = op_ints(op, "kernel");
    const int64_t *stride = op_ints(op, "stride");
    if (type->rank != 4 || op_operand_type(op, 0) != type)
        return false;
    for (int d = 0; d < 2; d++)
        if (type->dims[1 + d] != 1 && (kernel[d] != 1 || stride[d] != 1))
            return false;
    return true;
}

/* [N, H, C] x tile([1, C, W]) is [1, N * H, C] x [1, C, W], with one copy of the weights. */
static Value *merge_batch_into_rows(const Builder *b, const Op *op)
{
    const Op *tile = producer(op, 1, TOSA_TILE);
    const Type *left = op_operand_type(op, 0);
    const Type *result = op_result(op)->type;
    if (!tile || !type_is_static(left) || !type_is_static(result))
        return NULL;
    Value *right = op_operand(tile, 0);
    if (!type_is_static(right->type) || right->type->dims[0] != 1 ||
        right->type->dims[1] != left->dims[2] || right->type->dims[2] != result->dims[2])
        return NULL;
    const int64_t rows = saturating_mul(left->dims[0], left->dims[1]);
    Value *flat = tosa_reshape(b, op_operand(op, 0), 3, (int64_t[]){1, rows, left->dims[2]});
    const Type *type = type_with_dims(b->ctx, result, 3, (int64_t[]){1, rows, result->dims[2]});
    Value *product =
        TOSA_BUILD(b, TOSA_MATMUL, type, flat, right, op_operand(op, 2), op_operand(op, 3));
    return tosa_reshape(b, product, 3, result->dims);
}

Value *simplify_contraction(const Builder *b, Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_CONV2D:
    case TOSA_CONV3D:
    case TOSA_DEPTHWISE_CONV2D: return absorb_pad(b, op);
    case TOSA_MAX_POOL2D: return pools_one_element(op) ? op_operand(op, 0) : absorb_pad(b, op);
    case TOSA_MATMUL: return merge_batch_into_rows(b, op);
    default: return NULL;
    }
}
