/* Lets a gather read the panels of the product whose weights are the same table, as a language
 * model's embedding and its last layer are.
 *
 *     table[row][k]    ->    table[row / lanes][k / depth][row % lanes][k % depth]
 *
 * The gather gets a copy of its own in that order, so it is right whatever follows. The printer
 * later finds the two constants equal. */
#include <string.h>

#include "ir/builtin.h"
#include "loops/analysis/table.h"
#include "loops/group.h"
#include "loops/schedule.h"
#include "passes/registry.h"
#include "passes/schedule/weight_traffic.h"
#include "support/integer.h"

/* The weights of a product, as rows of one lane each. */
typedef struct {
    Op *func;
    const Attr *elements;
    int64_t rows, depth;
} Matrix;

typedef struct {
    const PassRun *run;
    VEC(Matrix) matrices;
    Builder b;
    Generic g;
    bool has_changed;
} Tying;

static void note_matrices(Op *op, void *user)
{
    Tying *t = user;
    const Generic *g = generic_properties(op);
    const int lane = g && g->accumulators.count ? generic_marked_axis(g, MARK_LANE) : NO_AXIS;
    const ExprList nodes = lane == NO_AXIS ? (ExprList){0} : generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        if (load->kind != EXPR_LOAD || !load->affine->scale[lane] ||
            !load_is_packed(g, load, t->run->codegen))
            continue;
        const Matrix matrix = {enclosing_function(op), value_static(g->inputs.items[load->slot]),
                               g->axes.items[lane].extent, load_width(load)};
        VEC_PUSH(t->run->ctx, &t->matrices, matrix);
    }
}

static const Matrix *matrix_like(const Tying *t, const Attr *table)
{
    for (int i = 0; i < t->matrices.count; i++) {
        const Matrix *m = &t->matrices.items[i];
        if (m->elements->count == table->count && m->elements->type->elem == table->type->elem &&
            table->count % (m->rows * m->depth) == 0 &&
            dense_fingerprint(m->elements) == dense_fingerprint(table))
            return m;
    }
    return NULL;
}

typedef struct {
    int slot;
    const Matrix *matrix;
    int64_t lanes;
} Tie;

static const void *in_panels(const Generic *g, const void *user)
{
    Context *ctx = g->ctx;
    const Tie *tie = user;
    const Attr *table = value_constant(g->inputs.items[tie->slot]);
    const Matrix *m = tie->matrix;
    const int64_t lanes = tie->lanes;
    const int64_t words = table->count / m->rows / m->depth;
    const size_t word_bytes = (size_t)(m->depth * elem_bytes(table->type->elem));
    char *panels = arena_alloc(ctx, (size_t)(round_up(m->rows, lanes) * words), word_bytes);
    const char *from = table->data;
    for (int64_t row = 0; row < m->rows; row++)
        for (int64_t word = 0; word < words; word++, from += word_bytes)
            memcpy(panels +
                       (size_t)((row / lanes * words + word) * lanes + row % lanes) * word_bytes,
                   from, word_bytes);
    return panels;
}

/* (index / unit) * step + index % unit */
static const Expr *spread(Context *ctx, const Expr *index, int64_t unit, int64_t step)
{
    if (unit == 1)
        return expr_with_int(ctx, PRIM_MUL, index, step);
    return expr_binary(
        ctx, PRIM_ADD,
        expr_with_int(ctx, PRIM_MUL, expr_with_int(ctx, PRIM_DIV, index, unit), step),
        expr_with_int(ctx, PRIM_REM, index, unit));
}

static const Expr *offset_in_panels(Context *ctx, const Expr *offset, const Matrix *m,
                                    int64_t lanes)
{
    const int64_t columns = m->elements->count / m->rows;
    const Expr *row = expr_with_int(ctx, PRIM_DIV, offset, columns);
    const Expr *column = expr_with_int(ctx, PRIM_REM, offset, columns);
    const Expr *first_word = spread(ctx, row, lanes, columns / m->depth * lanes);
    return expr_binary(ctx, PRIM_ADD, expr_with_int(ctx, PRIM_MUL, first_word, m->depth),
                       spread(ctx, column, m->depth, lanes * m->depth));
}

static const Expr *read_panels(Rewriter *rewriter, const Expr *load)
{
    Tying *t = rewriter->user;
    Context *ctx = t->g.ctx;
    const bool is_gather = load->kind == EXPR_LOAD && load->arg_count && !load->depth;
    const Attr *table = is_gather ? value_static(t->g.inputs.items[load->slot]) : NULL;
    const Matrix *m = table && !table->is_splat ? matrix_like(t, table) : NULL;
    if (!m || t->g.inputs.count == MAX_INPUTS)
        return NULL;
    const int64_t lanes = panel_lanes(t->run->codegen);
    const int64_t count = table->count / m->rows * round_up(m->rows, lanes);
    const Expr *offset = expr_binary(ctx, PRIM_ADD, rewrite(rewriter, load->args[0]),
                                     expr_index(&t->g, *load->affine));
    if (count > INT32_MAX || !range_contains((Range){0, table->count - 1}, offset->range))
        return NULL;
    const TableForm form = {"rows", load->storage, count, (InputSet)1 << load->slot};
    Value *panels = table_make(&t->b, &t->g, form, in_panels, &(Tie){load->slot, m, lanes});
    op_set_attr(ctx, m->func, SHARES_WEIGHTS_ATTR, attr_unit(ctx));
    t->has_changed = true;
    return expr_load_like(&t->g, panels, (Affine){0}, offset_in_panels(ctx, offset, m, lanes),
                          load);
}

static void visit(Op *op, void *user)
{
    Tying *t = user;
    Context *ctx = t->run->ctx;
    if (!generic_is_open(generic_properties(op)))
        return;
    t->b = builder_before(ctx, outermost_op(op));
    t->g = generic_of(ctx, op);
    t->has_changed = false;
    generic_rewrite(&t->g, &(Rewriter){ctx, read_panels, t, 0});
    if (t->has_changed)
        generic_replace(op, &t->g);
}

static void run(const PassRun *run)
{
    Tying t = {.run = run};
    op_walk(run->root, note_matrices, &t);
    op_walk(run->root, visit, &t);
    erase_dead_ops(run->root);
}

const Pass tie_weights_pass = {
    .name = "tie-weights",
    .summary = "Let a gather read the packed weights of a product that has the same table",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_RESCALED,
    .run = run,
};
