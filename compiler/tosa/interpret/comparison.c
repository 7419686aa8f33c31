/* The elementwise ternary and comparison operators. */
#include "tosa/interpret/evaluation.h"

static Scalar choose(Evaluation *e, const Scalar *x)
{
    (void)e;
    return x[0].i ? x[1] : x[2];
}

static Scalar equal(Evaluation *e, const Scalar *x)
{
    return integer(is_float(e) ? x[0].f == x[1].f : x[0].i == x[1].i);
}

static Scalar greater(Evaluation *e, const Scalar *x)
{
    return integer(is_float(e) ? x[0].f > x[1].f : x[0].i > x[1].i);
}

static Scalar greater_equal(Evaluation *e, const Scalar *x)
{
    return integer(is_float(e) ? x[0].f >= x[1].f : x[0].i >= x[1].i);
}

const Operator comparison_operators[TOSA_COUNT] = {
    [TOSA_SELECT] = {.element = choose},
    [TOSA_EQUAL] = {.element = equal},
    [TOSA_GREATER] = {.element = greater},
    [TOSA_GREATER_EQUAL] = {.element = greater_equal},
};
