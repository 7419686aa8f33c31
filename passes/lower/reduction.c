/* The reduction operators, and argmax. */
#include "passes/lower/lowering.h"

enum { LONG_LINE = 100 };

/* A reduction along the op's axis: the index of its result, and the position and value of each
 * step. */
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

static const Expr *reduce(Lowering *l, Prim prim, const Expr *init, const Expr *term)
{
    const Expr *acc = generic_accumulator(&l->g, init);
    generic_step(&l->g, acc, expr_binary(l->ctx, prim, acc, term));
    return acc;
}

void lower_reduce(Lowering *l)
{
    const Prim prim = with_nan_mode(l, rule_prim(l));
    Line line;
    walk_line(l, &line);
    finish_op(l, line.out, reduce(l, prim, reduction_identity(l, prim), line.value));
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

/* Finds the maximum first, and then the first place that has it. Both reductions can be split
 * over lanes, which a running best and its place cannot. */
static void find_maximum_then_place(Lowering *l, Prim prim, Line line)
{
    Context *ctx = l->ctx;
    const Type *type = type_with_elem(ctx, l->type, line.value->type);
    generic_store(&l->g, generic_result(&l->g, type), affine_offset(type, line.out),
                  reduce(l, prim, reduction_identity(l, prim), line.value));
    Value *maxima = op_result(emit_generic(l));

    walk_line(l, &line);
    const Expr *last = expr_int(ctx, ELEM_I32, generic_range(&l->g, &line.position).high);
    const Expr *is_less = is_better(ctx, prim, load_at(l, maxima, line.out), line.value);
    const Expr *place =
        expr_ternary(ctx, PRIM_SELECT, is_less, last, expr_index(&l->g, line.position));
    finish_op(l, line.out, reduce(l, PRIM_MIN, last, place));
}

void lower_argmax(Lowering *l)
{
    Context *ctx = l->ctx;
    const Prim prim = with_nan_mode(l, PRIM_MAX);
    Line line;
    walk_line(l, &line);
    if (generic_range(&l->g, &line.position).high >= LONG_LINE &&
        op_int(l->op, "axis") == op_operand_type(l->op, 0)->rank - 1) {
        find_maximum_then_place(l, prim, line);
        return;
    }
    const Expr *best = generic_accumulator(&l->g, reduction_identity(l, prim));
    const Expr *place = generic_accumulator(&l->g, expr_int(ctx, ELEM_I32, 0));
    const Expr *better = is_better(ctx, prim, line.value, best);
    generic_step(&l->g, best, expr_ternary(ctx, PRIM_SELECT, better, line.value, best));
    generic_step(&l->g, place,
                 expr_ternary(ctx, PRIM_SELECT, better, expr_index(&l->g, line.position), place));
    finish_op(l, line.out, place);
}
