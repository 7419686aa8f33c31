#include "passes/frontend/magnitude.h"

#include <float.h>
#include <math.h>

#include "passes/frontend/movement.h"

enum { MAX_VISITED_OPS = 64 };

/* A sum that is not zero is at least this share of either term, unless that term is zero. */
#define LEAST_SHARE_OF_TERM 0x1p-54

static double least_normal(Elem elem)
{
    return elem == ELEM_F64 ? DBL_MIN : FLT_MIN;
}

/* What the type alone says. An f16 or a smaller float is normal once it is widened. */
static double least_of_type(Elem elem)
{
    switch (elem) {
    case ELEM_F64: return DBL_TRUE_MIN;
    case ELEM_F32:
    case ELEM_BF16: return FLT_TRUE_MIN;
    default: return elem_is_float(elem) ? 0x1p-24 : 1;
    }
}

static double least_of_constant(const Attr *elements)
{
    double least = INFINITY;
    for (int64_t i = 0; i < (elements->is_splat ? 1 : elements->count); i++)
        if (dense_at(elements, i).f != 0)
            least = fmin(least, fabs(dense_at(elements, i).f));
    return least;
}

/* The magnitude of an operand that is one constant throughout, or 0. */
static double constant_term(const Op *op)
{
    for (int i = 0; i < 2; i++) {
        const Attr *known = value_constant(op_operand(op, i));
        if (known && known->count && dense_is_uniform(known))
            return fabs(dense_at(known, 0).f);
    }
    return 0;
}

static double least_magnitude(const Value *x, int *budget);

static double least_of_operand(const Op *op, int index, int *budget)
{
    return least_magnitude(op_operand(op, index), budget);
}

static double least_of_sum(const Op *op, int *budget)
{
    if (constant_term(op) > 0)
        return constant_term(op) * LEAST_SHARE_OF_TERM;
    const double first = least_of_operand(op, 0, budget);
    return fmin(first, least_of_operand(op, 1, budget)) * LEAST_SHARE_OF_TERM;
}

static double least_of_choice(const Op *op, int *budget)
{
    double least = INFINITY;
    for (int i = 0; i < op->operand_count; i++)
        if (chooses_from(op, i))
            least = fmin(least, least_of_operand(op, i, budget));
    return least;
}

/* Of an op that gives floats; 0 if nothing is known. */
static double least_of_op(const Op *op, int *budget)
{
    const Attr *second = op->operand_count > 1 ? value_constant(op_operand(op, 1)) : NULL;
    const double number = second && second->count == 1 && elem_is_float(second->type->elem)
                              ? dense_at(second, 0).f
                              : NAN;
    switch (tosa_code(op)) {
    case TOSA_ABS:
    case TOSA_CAST:
    case TOSA_NEGATE: return least_of_operand(op, 0, budget);
    case TOSA_ADD:
    case TOSA_SUB: return least_of_sum(op, budget);
    case TOSA_MUL: {
        const double first = least_of_operand(op, 0, budget);
        return first * least_of_operand(op, 1, budget) / 2;
    }
    case TOSA_POW: return number == 0.5 ? sqrt(least_of_type(op_result(op)->type->elem)) / 2 : 0;
    case TOSA_CLAMP: return fmax(op_attr(op, "min_val")->scalar.f, 0);
    case TOSA_MAXIMUM: return number > 0 ? number : least_of_choice(op, budget);
    /* TOSA lets `exp` give 0 for a subnormal, so no result can depend on such a sum of powers. */
    case TOSA_REDUCE_SUM:
        return tosa_code(before_reshapes(op_operand(op, 0))->op) == TOSA_EXP
                   ? least_normal(op_result(op)->type->elem)
                   : 0;
    default: return is_choice(op) ? least_of_choice(op, budget) : 0;
    }
}

/* A lower bound on the magnitudes of the elements that are not zero. */
static double least_magnitude(const Value *x, int *budget)
{
    const double least = least_of_type(x->type->elem);
    if (!elem_is_float(x->type->elem) || !x->op || --*budget < 0)
        return least;
    const Attr *known = value_constant(x);
    return fmax(least, known ? least_of_constant(known) : least_of_op(x->op, budget));
}

bool is_never_subnormal(const Value *x)
{
    return least_magnitude(x, &(int){MAX_VISITED_OPS}) >= least_normal(x->type->elem);
}
