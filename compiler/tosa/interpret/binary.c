/* Elementwise binary operators. */
#include <math.h>

#include "runtime/tosa2c_integer.h"
#include "tosa/interpret/evaluation.h"

static Scalar add(Evaluation *e, const Scalar *x)
{
    return apply_add(e, e->in_elem, x[0], x[1]);
}

static Scalar sub(Evaluation *e, const Scalar *x)
{
    return apply_sub(e, e->in_elem, x[0], x[1]);
}

/* Compiled code shifts narrow types in 32 bits, and the others in 64. */
static int64_t shift_count(Evaluation *e, Scalar count)
{
    require(e, count.i >= 0 && count.i < elem_bits(e->in_elem), "a shift count is out of range");
    return count.i & (elem_bits(e->in_elem) > 32 ? 63 : 31);
}

static Scalar arithmetic_right_shift(Evaluation *e, const Scalar *x)
{
    const int64_t count = shift_count(e, x[1]);
    const bool rounds_up = e->rounds && count > 0 && tosa_shr_i64(x[0].i, count - 1) & 1;
    return integer(tosa_shr_i64(x[0].i, count) + rounds_up);
}

static Scalar logical_left_shift(Evaluation *e, const Scalar *x)
{
    return integer(tosa_shl_i64(x[0].i, shift_count(e, x[1])));
}

static Scalar logical_right_shift(Evaluation *e, const Scalar *x)
{
    return integer(tosa_ushr_i64(zero_extend(e->in_elem, x[0].i), shift_count(e, x[1])));
}

/* These serve the logical operators too, since a bool is 0 or 1. */
static Scalar bitwise_and(Evaluation *e, const Scalar *x)
{
    (void)e;
    return integer(x[0].i & x[1].i);
}

static Scalar bitwise_or(Evaluation *e, const Scalar *x)
{
    (void)e;
    return integer(x[0].i | x[1].i);
}

static Scalar bitwise_xor(Evaluation *e, const Scalar *x)
{
    (void)e;
    return integer(x[0].i ^ x[1].i);
}

static Scalar intdiv(Evaluation *e, const Scalar *x)
{
    require(e, x[1].i != 0, "a divisor is zero");
    return apply_fit(e, e->in_elem, tosa_div_i64(x[0].i, x[1].i));
}

static Scalar maximum(Evaluation *e, const Scalar *x)
{
    return apply_max(e, x[0], x[1]);
}

static Scalar minimum(Evaluation *e, const Scalar *x)
{
    return apply_min(e, x[0], x[1]);
}

static Scalar mul(Evaluation *e, const Scalar *x)
{
    const Scalar product = apply_mul(e->in_elem, x[0], x[1]);
    const int64_t shift = x[2].i;
    if (is_float(e) || shift == 0)
        return product;
    require(e, shift > 0 && shift <= 63, "a shift is outside 0 to 63");
    return apply_fit(e, e->type->elem, tosa_round_shift(product.i, (int32_t)shift));
}

/* The specification leaves much of the domain unpredictable. Exporters mean C's pow there. */
static Scalar power(Evaluation *e, const Scalar *x)
{
    (void)e;
    return real(pow(x[0].f, x[1].f));
}

static int64_t table_entry(Evaluation *e, int64_t index)
{
    const bool is_inside = index >= 0 && index < e->in[1]->count;
    require(e, is_inside, "the table is too short");
    return is_inside ? tensor_read(e, 1, index).i : 0;
}

static Scalar table(Evaluation *e, const Scalar *x)
{
    if (elem_bits(e->in_elem) <= 8)
        return integer(table_entry(e, x[0].i - elem_min(e->in_elem)));
    const int64_t clipped = saturate(ELEM_I16, x[0].i).i;
    const int64_t index = (clipped + 32768) >> 7;
    const int64_t base = table_entry(e, index);
    const int64_t slope = tosa_sub_i64(table_entry(e, index + 1), base);
    require(e, slope >= INT16_MIN && slope <= INT16_MAX, "the table is too steep");
    return integer(tosa_mac_i64(tosa_shl_i64(base, 7), slope, clipped & 0x7F));
}

const Operator binary_operators[TOSA_COUNT] = {
    [TOSA_ADD] = {.element = add},
    [TOSA_ARITHMETIC_RIGHT_SHIFT] = {.element = arithmetic_right_shift},
    [TOSA_BITWISE_AND] = {.element = bitwise_and},
    [TOSA_BITWISE_OR] = {.element = bitwise_or},
    [TOSA_BITWISE_XOR] = {.element = bitwise_xor},
    [TOSA_INTDIV] = {.element = intdiv},
    [TOSA_LOGICAL_AND] = {.element = bitwise_and},
    [TOSA_LOGICAL_LEFT_SHIFT] = {.element = logical_left_shift},
    [TOSA_LOGICAL_RIGHT_SHIFT] = {.element = logical_right_shift},
    [TOSA_LOGICAL_OR] = {.element = bitwise_or},
    [TOSA_LOGICAL_XOR] = {.element = bitwise_xor},
    [TOSA_MAXIMUM] = {.element = maximum},
    [TOSA_MINIMUM] = {.element = minimum},
    [TOSA_MUL] = {.element = mul},
    [TOSA_POW] = {.element = power},
    [TOSA_SUB] = {.element = sub},
    [TOSA_TABLE] = {.element = table},
};
