/* The reduction operators, and argmax. */
#include "passes/lower/lowering.h"

/* A reduction along the op's axis: where it stores, and what each step sees. */
typedef struct {
    Affine out[MAX_RANK];
    Affine position;
    const Expr *value;
} Line;

static void walk_line(Lowering *l, Line *line)
{
    Value *input = op_operand(l->op, 0);
    const int rank = input->type->rank;
    const int axis = (int)op_int(l->op, "axis");
    int64_t dims[MAX_RANK] = {0};
    int64_t is_axis[MAX_RANK] = {0};
    for (int d = 0; d < rank; d++) {
        is_axis[d] = d == axis;
        dims[d] = d == axis ? 1 : input->type->dims[d];
    }
    Affine in[MAX_RANK];
    dimension_axes(l, type_with_dims(l->ctx, input->type, rank, dims), is_axis, in);
    for (int d = 0; d < l->type->rank; d++)
        line->out[d] = in[d + (d >= axis && l->type->rank < rank)];
    in[axis] = line->position = reduction_axis(&l->g, "k", rank ? input->type->dims[axis] : 1);
    line->value = load_at(l, input, in);
}

void lower_reduce(Lowering *l)
{
    const Prim prim = with_nan_mode(l, rule_prim(l));
    Line line;
    walk_line(l, &line);
    const Expr *acc = generic_accumulator(&l->g, reduction_identity(l, prim));
    generic_step(&l->g, acc, expr_binary(l->ctx, prim, acc, line.value));
    finish_op(l, line.out, acc);
}

/* A NaN ranks above every number when it propagates, and below when it is ignored. */
static const Expr *is_better(Context *ctx, Prim prim, const Expr *value, const Expr *best)
{
    if (!elem_is_float(value->type))
        return expr_binary(ctx, PRIM_LT, best, value);
    const Expr *must_be_number = prim == PRIM_MAXNUM ? value : best;
    return expr_binary(ctx, PRIM_AND, expr_binary(ctx, PRIM_EQ, must_be_number, must_be_number),
                       expr_with_int(ctx, PRIM_XOR, expr_binary(ctx, PRIM_LE, value, best), 1));
}

void lower_argmax(Lowering *l)
{
    Context *ctx = l->ctx;
    const Prim prim = with_nan_mode(l, PRIM_MAX);
    Line line;
    walk_line(l, &line);
    const Expr *best = generic_accumulator(&l->g, reduction_identity(l, prim));
    const Expr *place = generic_accumulator(&l->g, expr_int(ctx, ELEM_I32, 0));
    const Expr *better = is_better(ctx, prim, line.value, best);
    generic_step(&l->g, best, expr_ternary(ctx, PRIM_SELECT, better, line.value, best));
    generic_step(&l->g, place,
                 expr_ternary(ctx, PRIM_SELECT, better, expr_index(&l->g, line.position), place));
    finish_op(l, line.out, place);
}
