/* Operators that normalise along the last axis. On integers they follow TensorFlow Lite Micro. */
#include <math.h>

#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/reduce.h"
#include "passes/tflite/fixed_point.h"
#include "passes/tflite/int16_tables.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

/* The integer bits of an exponent, and of a sum of powers. */
enum { EXPONENT_BITS = 5, SUM_BITS = 12 };

static int last_axis(const Layer *l)
{
    return checked_axis(l->b, -1, l->in[0]->type->rank);
}

static Value *row_sum(const Layer *l, Value *x)
{
    return make_reduction(l->b, TOSA_REDUCE_SUM, x, axis_bit(last_axis(l)), true);
}

Value *tfl_softmax(const Layer *l)
{
    Value *x = make_scaled_by(l->b, l->in[0], layer_float(l, "beta"));
    return make_softmax(l->b, x, last_axis(l));
}

Value *tfl_log_softmax(const Layer *l)
{
    return make_log_softmax(l->b, l->in[0], last_axis(l));
}

Value *tfl_l2_normalization(const Layer *l)
{
    const Builder *b = l->b;
    Value *norm = make_sqrt(b, row_sum(l, make_square(b, l->in[0])));
    return activated(l, make_divide(b, l->in[0], make_clamp(b, norm, 1e-6, INFINITY)));
}

Value *tfl_local_response_normalization(const Layer *l)
{
    const Builder *b = l->b;
    const int axis = last_axis(l);
    const int64_t depth = l->in[0]->type->dims[axis];
    const int64_t radius = min64(layer_int(l, "radius"), depth);
    if (radius > MAX_OPS / 8)
        layer_fail(l, "has too large a radius");
    Value *squares = make_square(b, l->in[0]);
    squares = make_pad_along(b, squares, axis, radius, radius, 0);
    Value *sum = make_slice_along(b, squares, axis, 0, depth);
    for (int64_t start = 1; start <= 2 * radius; start++)
        sum = make_binary(b, TOSA_ADD, sum, make_slice_along(b, squares, axis, start, depth));
    sum = make_with(b, TOSA_MUL, sum, layer_float(l, "alpha"));
    sum = make_with(b, TOSA_ADD, sum, layer_float(l, "bias"));
    return make_binary(b, TOSA_MUL, l->in[0], make_with(b, TOSA_POW, sum, -layer_float(l, "beta")));
}

/* How far each element lies below the greatest of its row. The clamp changes no value; it tells the
 * range analysis that none is negative. */
static Value *distances(const Layer *l)
{
    const Builder *b = l->b;
    Value *greatest = make_reduction(b, TOSA_REDUCE_MAX, l->in[0], axis_bit(last_axis(l)), true);
    greatest = make_cast(b, greatest, ELEM_I32);
    Value *distance = make_binary(b, TOSA_SUB, greatest, make_cast(b, l->in[0], ELEM_I32));
    return make_clamp(b, distance, 0, INFINITY);
}

/* Tables over the distances between bytes. */
typedef struct {
    Value *exponents; /* in Q5 */
    Value *powers;    /* in Q0 */
} Exponentials;

/* A distance whose exponent would not fit Q5 gets the least exponent, and the power 0. */
static Exponentials exponentials(const Layer *l, double beta)
{
    const Builder *b = l->b;
    const double factor =
        fmin(ldexp(beta * operand_quantization(l, 0).scale, 31 - EXPONENT_BITS), INT32_MAX);
    const double radius = floor(ldexp(31, 30 - EXPONENT_BITS - ilogb(fmax(factor, 1))));
    Value *differences = make_iota(b, ELEM_I32, 0, -1, UINT8_MAX + 1);
    Value *is_near = make_with(b, TOSA_GREATER_EQUAL, differences, -radius);
    Value *exponents = fixed_scale(b, differences, fixed_constant(b, factor));
    exponents = make_select(b, is_near, exponents, make_scalar(b, ELEM_I32, -INT32_MAX));
    Value *powers = fixed_exp(b, exponents, EXPONENT_BITS);
    return (Exponentials){exponents, make_select(b, is_near, powers, make_scalar(b, ELEM_I32, 0))};
}

/* The sum of each row in Q12, divided by 2^`shift`, which is NULL unless a row is long enough to
 * overflow. */
static Scaled sum_of_powers(const Layer *l, Value *powers)
{
    enum { LOW_BITS = 10 };
    const Builder *b = l->b;
    Value *terms = make_rounding_shift(b, powers, make_scalar(b, ELEM_I32, SUM_BITS));
    if (powers->type->dims[last_axis(l)] < 1 << SUM_BITS)
        return (Scaled){row_sum(l, terms), NULL};
    Value *high = row_sum(l, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, terms, LOW_BITS));
    Value *low = row_sum(l, make_with(b, TOSA_BITWISE_AND, terms, (1 << LOW_BITS) - 1));
    Value *coarse =
        make_binary(b, TOSA_ADD, high, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, low, LOW_BITS));
    Value *overflows = make_with(b, TOSA_GREATER, coarse, INT32_MAX >> LOW_BITS);
    Value *exact = make_with(b, TOSA_LOGICAL_LEFT_SHIFT, coarse, LOW_BITS);
    low = make_with(b, TOSA_BITWISE_AND, low, (1 << LOW_BITS) - 1);
    Value *sum = make_select(b, overflows, coarse, make_binary(b, TOSA_BITWISE_OR, exact, low));
    return (Scaled){sum, make_with(b, TOSA_MUL, make_cast(b, overflows, ELEM_I32), LOW_BITS)};
}

static Value *softmax_of_bytes(const Layer *l, Elem elem)
{
    const Builder *b = l->b;
    Value *table = exponentials(l, layer_float(l, "beta")).powers;
    Value *powers = make_gather(b, table, distances(l), 0, 0);
    const Scaled sum = sum_of_powers(l, powers);
    const Scaled inverse = fixed_reciprocal(b, sum.fraction, SUM_BITS);
    /* The last bit is rounded off apart, so that the rest may go beyond 31. */
    Value *shift = make_with(b, TOSA_ADD, inverse.shift, 30 - elem_bits(elem));
    if (sum.shift)
        shift = make_binary(b, TOSA_ADD, shift, sum.shift);
    shift = make_clamp(b, shift, 0, 31);
    Value *share = fixed_product(b, powers, inverse.fraction);
    share = make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, share, shift);
    share = make_rounding_shift(b, share, make_scalar(b, ELEM_I32, 1));
    return make_saturated(b, share, elem, elem_min(elem));
}

static float one_over_one_plus(float x)
{
    return 1 / (1 + x);
}

/* One table holds exp over [-10, 0], and one 1 / (1 + x) over [0, 1]. */
static Value *softmax_of_i16(const Layer *l)
{
    const Builder *b = l->b;
    const Quantization unit = {ELEM_I16, 2.0F / UINT16_MAX, 0};
    const double factor =
        (double)operand_quantization(l, 0).scale * layer_float(l, "beta") / (10.0 / UINT16_MAX);
    Value *x = make_clamp(b, distances(l), 0, ceil(0x1p17 / factor));
    x = make_scaled(b, make_unary(b, TOSA_NEGATE, x), multiplier_of(factor));
    Value *table =
        interpolation_table(b, expf, (Quantization){ELEM_I16, 10.0F / UINT16_MAX, INT16_MAX}, unit);
    Value *powers = make_interpolation(b, make_saturated(b, x, ELEM_I16, INT16_MAX), table);

    Value *sum = row_sum(l, powers);
    Value *room = make_clamp(b, make_with(b, TOSA_SUB, make_unary(b, TOSA_CLZ, sum), 1), 0, 30);
    Value *normal = make_binary(b, TOSA_LOGICAL_LEFT_SHIFT, sum, room);
    normal = make_rounding_shift(b, normal, make_scalar(b, ELEM_I32, 14));
    table = interpolation_table(b, one_over_one_plus,
                                (Quantization){ELEM_I16, 1.0F / UINT16_MAX, INT16_MIN}, unit);
    Value *inverse = make_interpolation(b, make_saturated(b, normal, ELEM_I16, -(3 << 15)), table);
    Value *share = make_binary(b, TOSA_MUL, powers, inverse);
    return make_saturated(b, make_rounding_shift(b, share, make_from(b, TOSA_SUB, 30, room)),
                          ELEM_I16, 0);
}

/* The integer forms need the usual quantization of the result, and rows whose sums fit 32 bits: up
 * to 2^21 bytes, or 2^16 i16. Anything else goes through floats. */
Value *tfl_quantized_softmax(const Layer *l)
{
    const Elem from = l->in[0]->type->elem;
    const Elem to = result_quantization(l).elem;
    const int64_t depth = l->in[0]->type->dims[last_axis(l)];
    if (layer_float(l, "beta") <= 0 || elem_bits(to) > 16)
        return tfl_through_floats(l);
    if (from == ELEM_I8 && depth < 1 << 21 &&
        result_is_quantized_as(l, ldexpf(1, -elem_bits(to)), elem_min(to)))
        return softmax_of_bytes(l, to);
    if (from == ELEM_I16 && to == from && depth <= 1 << 16 &&
        result_is_quantized_as(l, 0x1p-15F, 0))
        return softmax_of_i16(l);
    return tfl_through_floats(l);
}

/* The result has four bits of fraction, so it saturates at -16. Lower exponents are raised to -16
 * first, which keeps the difference from overflowing. */
Value *tfl_quantized_log_softmax(const Layer *l)
{
    const Builder *b = l->b;
    const double sixteen = ldexp(16, 31 - EXPONENT_BITS);
    if (!result_is_quantized_as(l, 1.0F / 16, INT8_MAX) ||
        l->in[0]->type->dims[last_axis(l)] >= 1 << 21)
        return tfl_through_floats(l);
    const Exponentials tables = exponentials(l, 1);
    Value *distance = distances(l);
    const Scaled sum = sum_of_powers(l, make_gather(b, tables.powers, distance, 0, 0));
    Value *logarithm = fixed_log(b, sum.fraction);
    if (sum.shift)
        logarithm =
            make_binary(b, TOSA_ADD, logarithm,
                        make_with(b, TOSA_MUL, sum.shift, ldexp(M_LN2, 31 - EXPONENT_BITS)));
    Value *table = make_clamp(b, tables.exponents, -sixteen, 0);
    Value *x = make_binary(b, TOSA_SUB, make_gather(b, table, distance, 0, 0), logarithm);
    return make_saturated(b, fixed_shift_right(b, x, 31 - EXPONENT_BITS - 4), ELEM_I8, INT8_MAX);
}

Value *tfl_quantized_l2_normalization(const Layer *l)
{
    const Builder *b = l->b;
    if (!result_is_quantized_as(l, 0x1p-7F, 0) || l->in[0]->type->dims[last_axis(l)] > 1 << 15)
        return tfl_through_floats(l);
    Value *x = make_centered(b, l->in[0], operand_quantization(l, 0).zero_point);
    Scaled factor = fixed_rsqrt(b, row_sum(l, make_square(b, x)));
    factor.shift = make_with(b, TOSA_SUB, factor.shift, 7);
    return activated(l, make_saturated(b, fixed_scale(b, x, factor), ELEM_I8, 0));
}
