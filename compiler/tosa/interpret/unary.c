/* Elementwise unary operators. */
#include <math.h>

#include "runtime/tosa2c_integer.h"
#include "tosa/interpret/evaluation.h"

static Scalar absolute(Evaluation *e, const Scalar *x)
{
    if (is_float(e))
        return real(fabs(x[0].f));
    return x[0].i < 0 ? apply_sub(e, e->in_elem, integer(0), x[0]) : x[0];
}

/* Serves logical_not too, since the result wraps to one bit. */
static Scalar bitwise_not(Evaluation *e, const Scalar *x)
{
    (void)e;
    return integer(~x[0].i);
}

static Scalar clz(Evaluation *e, const Scalar *x)
{
    return integer(tosa_clz_i64(zero_extend(e->in_elem, x[0].i)) - (64 - elem_bits(e->in_elem)));
}

static Scalar negate(Evaluation *e, const Scalar *x)
{
    if (is_float(e))
        return real(-(x[0].f - x[1].f - x[2].f));
    const Elem acc = elem_bits(e->in_elem) > 32 ? ELEM_I64 : ELEM_I32;
    const Scalar negated = apply_sub(e, acc, integer(0), apply_sub(e, acc, x[0], x[1]));
    return saturate(e->type->elem, apply_add(e, acc, negated, x[2]).i);
}

static double reciprocal(double x)
{
    return 1 / x;
}

static double reciprocal_sqrt(double x)
{
    return 1 / sqrt(x);
}

const Operator unary_operators[TOSA_COUNT] = {
    [TOSA_ABS] = {.element = absolute},
    [TOSA_BITWISE_NOT] = {.element = bitwise_not},
    [TOSA_CEIL] = {.real = ceil},
    [TOSA_CLZ] = {.element = clz},
    [TOSA_COS] = {.real = cos},
    [TOSA_EXP] = {.real = exp},
    [TOSA_FLOOR] = {.real = floor},
    [TOSA_LOG] = {.real = log},
    [TOSA_LOGICAL_NOT] = {.element = bitwise_not},
    [TOSA_NEGATE] = {.element = negate},
    [TOSA_RECIPROCAL] = {.real = reciprocal},
    [TOSA_RSQRT] = {.real = reciprocal_sqrt},
    [TOSA_SIN] = {.real = sin},
};
