/* Elementwise operators of several floats, plain integers or booleans. */
#include <math.h>
#include <string.h>

#include "passes/frontend/division.h"
#include "passes/tflite/rules.h"

Value *tfl_binary(const Layer *l)
{
    return activated(l, make_binary(l->b, (TosaCode)l->variant, l->in[0], l->in[1]));
}

/* Whether the last bit of the quotient may decide a whole number. */
static bool is_rounded_next(const Layer *l)
{
    static const char *const names[] = {"tfl.cast", "tfl.ceil", "tfl.floor", "tfl.round"};
    FOR_EACH_USE (use, op_result(l->op))
        for (int i = 0; i < COUNT_OF(names); i++)
            if (strcmp(use->user->def->name, names[i]) == 0)
                return true;
    return false;
}

Value *tfl_divide(const Layer *l)
{
    const bool is_exact =
        elem_is_float(l->in[0]->type->elem) &&
        (is_rounded_next(l) || (value_constant(l->in[0]) && value_constant(l->in[1])));
    return activated(l, (is_exact ? make_exact_divide : make_divide)(l->b, l->in[0], l->in[1]));
}

Value *tfl_floor_div(const Layer *l)
{
    return make_floor_divide(l->b, l->in[0], l->in[1]);
}

Value *tfl_floor_mod(const Layer *l)
{
    return make_floor_remainder(l->b, l->in[0], l->in[1]);
}

Value *tfl_squared_difference(const Layer *l)
{
    Value *difference = make_binary(l->b, TOSA_SUB, l->in[0], l->in[1]);
    return make_binary(l->b, TOSA_MUL, difference, difference);
}

Value *tfl_add_n(const Layer *l)
{
    Value *sum = l->in[0];
    for (int i = 1; i < l->op->operand_count; i++)
        sum = make_binary(l->b, TOSA_ADD, sum, l->in[i]);
    return sum;
}

Value *compare_as_variant(const Layer *l, Value *x, Value *y)
{
    const TosaCode code = (TosaCode)(l->variant & ~(COMPARE_SWAPPED | COMPARE_NEGATED));
    Value *holds = l->variant & COMPARE_SWAPPED ? make_binary(l->b, code, y, x)
                                                : make_binary(l->b, code, x, y);
    return l->variant & COMPARE_NEGATED ? make_unary(l->b, TOSA_LOGICAL_NOT, holds) : holds;
}

Value *tfl_compare(const Layer *l)
{
    return compare_as_variant(l, l->in[0], l->in[1]);
}

/* A condition of rank 1 chooses along the first axis. */
Value *tfl_select(const Layer *l)
{
    Value *condition = l->in[0];
    while (l->in[0]->type->rank == 1 && condition->type->rank < l->in[1]->type->rank)
        condition = make_unsqueeze(l->b, condition, 1);
    return make_select(l->b, condition, l->in[1], l->in[2]);
}

Value *tfl_select_v2(const Layer *l)
{
    return make_select(l->b, l->in[0], l->in[1], l->in[2]);
}

/* Of t in [0, 1]. Newton's steps solve sin(a) = t cos(a), and each triples the right digits. */
static Value *arctangent(const Builder *b, Value *t)
{
    Value *angle = make_with(b, TOSA_MUL, t, M_PI_4);
    for (int step = 0; step < 2; step++) {
        Value *sine = make_unary(b, TOSA_SIN, angle);
        Value *cosine = make_unary(b, TOSA_COS, angle);
        Value *error = make_binary(b, TOSA_SUB, sine, make_binary(b, TOSA_MUL, t, cosine));
        Value *slope = make_binary(b, TOSA_ADD, cosine, make_binary(b, TOSA_MUL, t, sine));
        angle = make_binary(b, TOSA_SUB, angle, make_divide(b, error, slope));
    }
    return angle;
}

static Value *reflected_if(const Builder *b, Value *condition, double sum, Value *angle)
{
    return make_select(b, condition, make_from(b, TOSA_SUB, sum, angle), angle);
}

/* Minus zero counts, as its reciprocal shows. */
static Value *has_minus_sign(const Builder *b, Value *x)
{
    Value *reciprocal = make_unary(b, TOSA_RECIPROCAL, x);
    return make_from(b, TOSA_GREATER, 0, make_binary(b, TOSA_ADD, x, reciprocal));
}

Value *tfl_atan2(const Layer *l)
{
    const Builder *b = l->b;
    Value *rise = make_unary(b, TOSA_ABS, l->in[0]);
    Value *run = make_unary(b, TOSA_ABS, l->in[1]);
    Value *least = make_binary(b, TOSA_MINIMUM, rise, run);
    Value *ratio = make_divide(b, least, make_binary(b, TOSA_MAXIMUM, rise, run));
    Value *angle = arctangent(b, make_select(b, make_with(b, TOSA_EQUAL, least, 0), least, ratio));
    angle = reflected_if(b, make_binary(b, TOSA_GREATER, rise, run), M_PI_2, angle);
    angle = reflected_if(b, has_minus_sign(b, l->in[1]), M_PI, angle);
    return reflected_if(b, has_minus_sign(b, l->in[0]), 0, angle);
}
