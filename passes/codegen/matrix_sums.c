#include "passes/codegen/matrix_sums.h"

#include "passes/codegen/vectorize.h"
#include "support/integer.h"

bool uses_matrix_unit(const Generic *g, const Target *target, MatrixTile *axes)
{
    if (generic_marked_axis(g, MARK_MATRIX) == NO_AXIS || matrix_tile_fault(g, target, axes))
        return false;
    const Expr *b = g->accumulators.items[0].step->args[2];
    return b->affine->scale[axes->lanes] == b->depth;
}

static int64_t trips(const MatrixSite *m, int axis)
{
    return axis == NO_AXIS ? 1 : m->site->axes[axis].high + 1;
}

int64_t matrix_block_count(const MatrixSite *m)
{
    return trips(m, m->axes.blocks);
}

/* The unit is slow to change its shape, so a short block starts early, and repeats some rows of the
 * one before. */
static int64_t repeated_rows(const MatrixSite *m, int64_t block)
{
    const Axis *rows = &m->g->axes.items[m->axes.rows];
    const bool follows = block && m->g->axes.items[m->axes.blocks].origin == rows->origin;
    return max64(rows->extent - (m->spans[rows->origin] - (follows ? block * rows->extent : 0)), 0);
}

/* An operand with a lane for each point of the axis `down`, in the copy `index` along `across`. */
static Expr operand(const MatrixSite *m, int which, int down, int across, int64_t index)
{
    const Expr *load = m->g->accumulators.items[0].step->args[which];
    Site site = *m->site;
    for (int a = m->axes.words; a < m->g->axes.count; a++)
        site.axes[a] = a == across ? (Range){index, index} : (Range){0, 0};
    Expr node = *widen(&(Widening){m->g, m->target, &site, .lane_axis = NO_AXIS}, load);
    node.lanes = (int)m->g->axes.items[down].extent;
    node.stride = load->affine->scale[down];
    return node;
}

static void add_operands(const MatrixSite *m, Stmt *products)
{
    Context *ctx = m->g->ctx;
    for (int64_t block = 0; block < products->count; block++) {
        Expr rows = operand(m, 1, m->axes.rows, m->axes.blocks, block);
        const Affine start = affine_plus(*rows.affine, -repeated_rows(m, block) * rows.stride);
        rows.affine = affine_intern(ctx, &start);
        rows.depth *= (int)m->g->axes.items[m->axes.words].extent;
        VEC_PUSH(ctx, &products->values, expr_node(ctx, rows));
    }
    for (int64_t vector = 0; vector < trips(m, m->axes.vectors); vector++) {
        Expr words = operand(m, 2, m->axes.words, m->axes.vectors, vector);
        words.depth *= MATRIX_SIDE;
        VEC_PUSH(ctx, &products->values, expr_node(ctx, words));
    }
}

Stmt *add_matrix(const MatrixSite *m, int variable, const int *loop_variables, StmtList *out)
{
    Context *ctx = m->g->ctx;
    Stmt *matrix = stmt_add(ctx, out, (Stmt){STMT_MATRIX, .variable = variable}, NULL, NULL);
    Stmt *inner = matrix;
    for (int a = m->axes.first_sum; a < m->axes.words; a++)
        inner = stmt_add(ctx, &inner->body, (Stmt){STMT_FOR, loop_variables[a], .axis = a},
                         expr_int(ctx, ELEM_I32, 0), expr_int(ctx, ELEM_I32, trips(m, a)));
    const Stmt products = {STMT_PRODUCTS, variable, .count = matrix_block_count(m)};
    add_operands(m, stmt_add(ctx, &inner->body, products, NULL, NULL));
    if (m->lookahead->axis != NO_AXIS)
        prefetch_weights(m->g, m->lookahead, m->site, &inner->body);
    return matrix;
}

const Expr *matrix_block_sums(const MatrixSite *m, const Stmt *matrix, int64_t block)
{
    Affine offset = affine_constant((block * MATRIX_SIDE + repeated_rows(m, block)) * MATRIX_ROW);
    offset.scale[m->axes.rows] = MATRIX_ROW;
    if (m->axes.vectors != NO_AXIS)
        offset.scale[m->axes.vectors] = MATRIX_SIDE;
    return expr_node(m->g->ctx, (Expr){.kind = EXPR_LOAD,
                                       .type = ELEM_I32,
                                       .storage = ELEM_I32,
                                       .slot = matrix->variable,
                                       .affine = affine_intern(m->g->ctx, &offset),
                                       .lanes = MATRIX_SIDE,
                                       .stride = 1,
                                       .range = elem_range(ELEM_I32)});
}
