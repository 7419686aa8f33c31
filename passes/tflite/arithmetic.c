/* Elementwise operators of several floats, plain integers or booleans. */
#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/later_rounding.h"
#include "passes/frontend/remainder.h"
#include "passes/tflite/rules.h"
#include "support/text.h"

Value *tfl_binary(const Layer *l)
{
    return activated(l, make_binary(l->b, (TosaCode)l->variant, l->in[0], l->in[1]));
}

/* What enters a subgraph is out of sight, so it may be rounded. */
static FloatUse role_of(const Op *user)
{
    const char *name = user->def->name;
    if (has_word("tfl.cast tfl.ceil tfl.equal tfl.floor tfl.floor_div tfl.floor_mod tfl.greater "
                 "tfl.greater_equal tfl.less tfl.less_equal tfl.not_equal tfl.round "
                 "tfl.if tfl.stablehlo_composite tfl.while",
                 name))
        return USE_ROUNDS;
    return has_word("tfl.abs tfl.add tfl.concatenation tfl.div tfl.expand_dims tfl.gather "
                    "tfl.maximum tfl.minimum tfl.mul tfl.neg tfl.pack tfl.relu tfl.reshape "
                    "tfl.select tfl.select_v2 tfl.slice tfl.squeeze tfl.strided_slice tfl.sub "
                    "tfl.transpose",
                    name)
               ? USE_PASSES_ON
               : USE_OTHER;
}

/* The division is exact where its last bit could show: in constants, and before a rounding. */
Value *tfl_divide(const Layer *l)
{
    const bool is_exact = elem_is_float(l->in[0]->type->elem) &&
                          (is_rounded_later(l->ctx, op_result(l->op), role_of) ||
                           (value_constant(l->in[0]) && value_constant(l->in[1])));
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
    return make_square(l->b, make_binary(l->b, TOSA_SUB, l->in[0], l->in[1]));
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

Value *tfl_atan2(const Layer *l)
{
    return make_atan2(l->b, l->in[0], l->in[1]);
}
