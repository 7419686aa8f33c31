/* exp(x - max(x)) * reciprocal(sum(exp(x - max(x)))) of bytes: a table of the powers, and one
 * division for each row. The shares have a relative error below 2^-13. */
#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/frontend/reduce.h"
#include "passes/qdq/fixed.h"
#include "passes/tosa/rules.h"

enum { LONGEST_ROW = 1 << 15, POWER_BITS = 30, SHARE_BITS = 24 };

/* The axis of `x` along which `reduced` is its reduction by `code`, or -1. */
static int reduced_axis(Value *reduced, TosaCode code, Value *x)
{
    const Op *op = before_reshapes(reduced)->op;
    if (tosa_code(op) != code || before_reshapes(op_operand(op, 0)) != before_reshapes(x))
        return -1;
    const Value *merged = op_operand(op, 0);
    const int own = (int)op_int(op, "axis");
    for (int axis = 0; axis < x->type->rank; axis++)
        if (reduced->type->dims[axis] == 1 && x->type->dims[axis] == merged->type->dims[own] &&
            extent_product(x, 0, axis) == extent_product(merged, 0, own))
            return axis;
    return -1;
}

/* Gives the axis, or -1. */
static int match_softmax(const Value *real, Value **x)
{
    const Op *product = real->op;
    if (tosa_code(product) != TOSA_MUL)
        return -1;
    const Op *power = producer(product, 0, TOSA_EXP);
    const Op *inverse = producer(product, 1, TOSA_RECIPROCAL);
    const Op *difference = power ? producer(power, 0, TOSA_SUB) : NULL;
    if (!inverse || !difference || op_operand_type(difference, 0) != real->type)
        return -1;
    *x = op_operand(difference, 0);
    const int axis = reduced_axis(op_operand(difference, 1), TOSA_REDUCE_MAX, *x);
    return axis == reduced_axis(op_operand(inverse, 0), TOSA_REDUCE_SUM, op_result(power)) ? axis
                                                                                           : -1;
}

bool is_softmax_of_bytes(Forms *forms, const Value *real)
{
    Value *x = NULL;
    const int axis = match_softmax(real, &x);
    const Fixed *f = axis < 0 ? NULL : fixed_form(forms, x);
    return f && is_per_tensor(f) && f->integers->type->elem == ELEM_I8 &&
           x->type->dims[axis] <= LONGEST_ROW;
}

static Value *powers_of(const Builder *b, Value *x, double scale, Axes axes)
{
    int64_t entries[UINT8_MAX + 1];
    for (int distance = 0; distance <= UINT8_MAX; distance++)
        entries[distance] = llround(ldexp(exp(-distance * scale), POWER_BITS));
    Value *greatest = make_reduction(b, TOSA_REDUCE_MAX, x, axes, true);
    Value *distances =
        make_binary(b, TOSA_SUB, make_cast(b, greatest, ELEM_I32), make_cast(b, x, ELEM_I32));
    /* The clamp changes no value; it tells the range analysis that no distance is negative. */
    return make_gather(b, make_ints(b, ELEM_I32, SHAPE(COUNT_OF(entries)), entries),
                       make_clamp(b, distances, 0, INFINITY), 0, 0);
}

/* The sum of the powers, divided by 2^`shift`. In a long row the bits that the shift drops would
 * add up to too much, so they are summed apart. */
static Value *sum_of(const Builder *b, Value *powers, Axes axes, int shift)
{
    Value *high = make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, powers, shift);
    high = make_reduction(b, TOSA_REDUCE_SUM, high, axes, true);
    if (2 * shift < POWER_BITS - 15)
        return high;
    Value *low = make_with(b, TOSA_BITWISE_AND, powers, (1 << shift) - 1);
    low = make_reduction(b, TOSA_REDUCE_SUM, low, axes, true);
    return make_binary(b, TOSA_ADD, high, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, low, shift));
}

/* The axis is moved last, where an image has its channels, since no later pass can move a transpose
 * through the table's gather. */
Value *quantize_softmax(Forms *forms, const Builder *b, const Value *real, Quantization to)
{
    Value *x = NULL;
    const int axis = match_softmax(real, &x);
    const int shift = (int)ceil(log2((double)x->type->dims[axis]));
    const int last = x->type->rank - 1;
    const Fixed *input = fixed_form(forms, x);
    Value *rows = make_moved_axis(b, input->integers, axis, last);
    Value *powers = powers_of(b, rows, input->scales[0], axis_bit(last));
    Value *sum = sum_of(b, powers, axis_bit(last), shift);
    /* The sum is shifted until its top bit is bit 15, so its inverse has 16 bits. The inverse is
     * then shifted by as much, to make up for that. */
    Value *room = make_with(b, TOSA_SUB, make_unary(b, TOSA_CLZ, sum), 1);
    room = make_clamp(b, room, 0, shift);
    Value *top = make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, sum, room);
    top = make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, top, 15);
    Value *inverse = make_from(b, TOSA_INTDIV, 0x1p30, top);
    inverse = make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, inverse, room);
    Value *shares = make_shifted_product(b, powers, inverse, 45 + shift - SHARE_BITS);
    Fixed f = fixed_tensor(b->ctx, shares, ldexp(1, -SHARE_BITS), 0);
    f.low = 0;
    f.high = 2 << SHARE_BITS;
    return make_moved_axis(b, quantize_fixed(b, &f, to), last, axis);
}
