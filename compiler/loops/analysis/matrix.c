#include "loops/analysis/matrix.h"

#include "ir/builtin.h"
#include "loops/analysis/contraction.h"

const char *matrix_step_fault(const Generic *g, const Target *target)
{
    if (!target->matrix_dot)
        return "this target has no matrix unit";
    if (step_instruction(g, target) != target->matrix_dot)
        return "the matrix unit does not have this nest's instruction";
    const Expr *step = g->accumulators.items[0].step;
    for (int i = 1; i < step->arg_count; i++)
        if (step->args[i]->kind != EXPR_LOAD ||
            (step->args[i]->flags & (EXPR_HAS_WITHIN | EXPR_HAS_CHECK)))
            return "the matrix unit takes only plain loads";
    return NULL;
}

/* Takes the last axis that is left, if it has this mark. */
static int take(const Generic *g, int *left, Mark mark, bool is_reduction)
{
    const Axis *axis = *left ? &g->axes.items[*left - 1] : NULL;
    return axis && axis->mark == mark && axis->is_reduction == is_reduction ? --*left : NO_AXIS;
}

static bool find_axes(const Generic *g, MatrixTile *tile)
{
    int left = g->axes.count;
    tile->lanes = take(g, &left, MARK_LANE, false);
    tile->vectors = take(g, &left, MARK_UNROLL, false);
    tile->rows = take(g, &left, MARK_MATRIX, false);
    tile->blocks = take(g, &left, MARK_UNROLL, false);
    tile->words = take(g, &left, MARK_MATRIX, true);
    while (take(g, &left, MARK_SERIAL, true) != NO_AXIS)
        continue;
    tile->first_sum = left;
    for (const Axis *axis = g->axes.items; axis < g->axes.items + left; axis++)
        if (axis->is_reduction || axis->mark == MARK_UNROLL || axis->mark == MARK_LANE ||
            axis->mark == MARK_MATRIX)
            return false;
    return tile->lanes != NO_AXIS && tile->rows != NO_AXIS && tile->words != NO_AXIS;
}

static bool has_shape(const Generic *g, const MatrixTile *tile)
{
    const Axis *axes = g->axes.items;
    bool fits =
        axes[tile->lanes].extent == MATRIX_SIDE && axes[tile->rows].step == 1 &&
        axes[tile->words].step == 1 &&
        (tile->vectors == NO_AXIS || axes[tile->vectors].origin == axes[tile->lanes].origin);
    for (int a = tile->words; a < g->axes.count; a++)
        fits &= axes[a].extent <= (axes[a].mark == MARK_UNROLL ? MATRIX_BLOCKS : MATRIX_SIDE);
    for (int a = tile->first_sum; a < tile->words; a++)
        fits &= axes[a].limit % axes[a].step == 0 &&
                axes[a].limit % (axes[a].step * axes[a].extent) == 0;
    return fits;
}

static AxisSet bit_of(int axis)
{
    return axis == NO_AXIS ? 0 : AXIS_BIT(axis);
}

/* Packing gives constant weights their order, and fills their last vector. */
static bool suit_operands(const Generic *g, const MatrixTile *tile)
{
    const Expr *a = g->accumulators.items[0].step->args[1];
    const Expr *b = g->accumulators.items[0].step->args[2];
    const AxisSet inside = AXIS_BIT(tile->words) | AXIS_BIT(tile->rows) | AXIS_BIT(tile->lanes);
    if ((a->arg_count && (a->args[0]->axes & inside)) ||
        (b->arg_count && (b->args[0]->axes & inside)) ||
        (a->axes & (bit_of(tile->vectors) | AXIS_BIT(tile->lanes))) ||
        (b->axes & (bit_of(tile->blocks) | AXIS_BIT(tile->rows))) ||
        a->affine->scale[tile->words] != a->depth)
        return false;
    if (value_static(g->inputs.items[b->slot]) && !b->arg_count)
        return b->axes & AXIS_BIT(tile->lanes);
    return b->affine->scale[tile->lanes] == b->depth &&
           g->axes.items[tile->lanes].limit % MATRIX_SIDE == 0;
}

const char *matrix_tile_fault(const Generic *g, const Target *target, MatrixTile *tile)
{
    const char *fault = matrix_step_fault(g, target);
    if (fault)
        return fault;
    if (!find_axes(g, tile))
        return "after plain loops, the matrix unit needs a reduction and then a parallel loop that "
               "are marked 'matrix', and lanes";
    if (!has_shape(g, tile))
        return "the matrix unit takes two blocks of 16 rows by two vectors at most, in equal steps "
               "of up to 16 words";
    if (!suit_operands(g, tile))
        return "this nest's operands do not lie as the matrix unit reads them";
    return NULL;
}
