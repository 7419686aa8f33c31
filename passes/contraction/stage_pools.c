/* Gives a pool a first nest where that makes it much cheaper. A large window is taken along its
 * rows and then along its columns:
 *
 *     y[i, j] = max_kl x[i + k, j + l]    ->    r[i, j] = max_l x[i, j + l]
 *                                               y[i, j] = max_k r[i + k, j]
 *
 * A pool of few channels gets a padded copy of its input, since a guard on j + l keeps j out of the
 * lanes. */
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "loops/analysis/table.h"
#include "loops/analysis/window.h"
#include "loops/substitute.h"
#include "passes/contraction/staging.h"
#include "passes/registry.h"
#include "passes/schedule/lane_choice.h"

/* How many times cheaper padding must make a pool. That pays for the copy, and allows for the
 * guards, which are priced although they only run at the borders. */
enum { LEAST_GAIN_OF_PADDING = 6 };

/* The axes i and k, and the rows that the windows cover together. */
typedef struct {
    int output, tap;
    int64_t stride, rows;
} Vertical;

static bool is_pool(const Generic *g)
{
    return generic_is_open(g) && g->accumulators.count == 1 && !is_contraction(g) &&
           is_reorderable_step(g->accumulators.items[0].step) &&
           g->accumulators.items[0].init->kind == EXPR_CONSTANT &&
           !g->accumulators.items[0].shortcut && !(generic_flags(g) & EXPR_HAS_CHECK);
}

static const Expr *term_of(const Generic *pool)
{
    return pool->accumulators.items[0].step->args[1];
}

static void set_term(Generic *pool, const Expr *term)
{
    Accumulator *result = &pool->accumulators.items[0];
    const Expr *so_far = result->step->args[0];
    result->step = expr_binary(pool->ctx, result->step->prim, so_far,
                               expr_convert(pool->ctx, term, so_far->type));
}

static Elem storage_of(const Expr *value)
{
    return elem_is_float(value->type) ? value->type : narrowest_storage(value->range, value->type);
}

static bool find_vertical(const Generic *pool, Vertical *v)
{
    const AxisSet taps = generic_reduction_axes(pool);
    if (count_axes(taps) != 2)
        return false;
    v->tap = first_axis(taps);
    for (v->output = 0; v->output < v->tap; v->output++) {
        v->stride = window_stride(pool->ctx, term_of(pool), v->output, v->tap);
        v->rows = (extent_of(pool, v->output) - 1) * v->stride + extent_of(pool, v->tap);
        if (v->stride)
            return true;
    }
    return false;
}

static bool is_worth_separating(const Generic *pool, const Vertical *v)
{
    enum { STORE_AND_LOOP = 2 };
    const double taps = (double)generic_points(pool, generic_reduction_axes(pool));
    const double height = (double)extent_of(pool, v->tap);
    const double rows_per_result = (double)v->rows / (double)extent_of(pool, v->output);
    const double elements = (double)generic_points(pool, generic_parallel_axes(pool));
    return 1.5 * (rows_per_result * (taps / height + STORE_AND_LOOP) + height) < taps &&
           elements * rows_per_result <= INT32_MAX;
}

/* The nest that makes r. Gives the offset at which the pool reads it. */
static Generic along_rows(const Generic *pool, const Vertical *v, Affine *offset)
{
    Context *ctx = pool->ctx;
    Generic rows = generic_shell(pool);
    Substitution s = {.from = pool, .to = &rows};
    Affine stored = {0};
    *offset = (Affine){0};
    for (int a = 0; a < pool->axes.count; a++) {
        Axis axis = pool->axes.items[a];
        Affine index = affine_axis(a);
        if (a == v->output) {
            axis.extent = v->rows;
            index = affine_add_scaled(affine_axis(v->tap), index, v->stride);
        }
        if (a == v->tap)
            continue;
        const Affine own = generic_add_axis(&rows, axis);
        s.axes[a == v->output ? v->tap : a] = own;
        if (!axis.is_reduction) {
            stored = affine_add_scaled(own, stored, axis.extent);
            *offset = affine_add_scaled(index, *offset, axis.extent);
        }
    }
    const Accumulator *whole = &pool->accumulators.items[0];
    const Prim prim = whole->step->prim;
    const Expr *term = substitute(&s, term_of(pool));
    const bool selects = prim != PRIM_ADD && prim != PRIM_MUL;
    const Expr *part = generic_accumulator(
        &rows, selects ? whole->init : expr_int(ctx, term->type, prim == PRIM_MUL));
    generic_step(&rows, part, expr_binary(ctx, prim, part, term));
    const Elem storage =
        selects ? storage_of(expr_binary(ctx, prim, whole->init, term)) : part->type;
    const Type *type =
        type_tensor_1d(ctx, storage, generic_points(&rows, generic_parallel_axes(&rows)));
    generic_store(&rows, generic_result(&rows, type), stored, part);
    return rows;
}

/* The pool without its axis l. */
static Generic along_columns(const Generic *pool, Value *rows, Affine offset)
{
    Generic reading = generic_unshared(pool);
    set_term(&reading, expr_load(&reading, rows, offset));
    Generic columns = generic_shell(pool);
    Substitution s = {.from = &reading, .to = &columns};
    for (int a = 0; a < pool->axes.count; a++)
        if (a != last_axis(generic_reduction_axes(pool)))
            s.axes[a] = generic_add_axis(&columns, pool->axes.items[a]);
    substitute_body(&s);
    return columns;
}

static double cycles_per_result(const Generic *g, const CodegenOptions *options)
{
    const Generic collapsed = generic_collapse(g, 0);
    const TileBody body = body_of(&collapsed, options);
    return lane_cycles(&body, lane_axis_of(&body));
}

static Generic padded_if_cheaper(const Builder *b, const Generic *pool,
                                 const CodegenOptions *options)
{
    const Expr *term = term_of(pool);
    if (term->kind != EXPR_WITHIN)
        return *pool;
    Generic padded = generic_unshared(pool);
    const StagingForm form = {storage_of(term), .inner_axis = NO_AXIS};
    set_term(&padded, staged_load(b, &padded, term, form));
    const double gain = cycles_per_result(pool, options) / cycles_per_result(&padded, options);
    return gain > LEAST_GAIN_OF_PADDING ? padded : *pool;
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    if (!is_pool(generic_properties(op)))
        return;
    Generic pool = generic_of(run->ctx, op);
    const CodegenOptions options = layer_options(run->codegen, pool.layer);
    if (options.no_vectors)
        return;
    const Builder b = builder_before(run->ctx, op);
    Vertical v;
    if (find_vertical(&pool, &v) && is_worth_separating(&pool, &v)) {
        Affine offset;
        Generic rows = along_rows(&pool, &v, &offset);
        rows = padded_if_cheaper(&b, &rows, &options);
        pool = along_columns(&pool, op_result(generic_emit(&b, &rows)), offset);
    }
    pool = padded_if_cheaper(&b, &pool, &options);
    generic_replace(op, &pool);
}

static void run(const PassRun *run)
{
    if (run->codegen->optimize != OPTIMIZE_SPEED ||
        !target_has(run->codegen->target, HAS_AMPLE_MEMORY))
        return;
    op_walk(run->root, visit, (void *)run);
    erase_dead_ops(run->root);
}

const Pass stage_pools_pass = {
    .name = "stage-pools",
    .summary = "Take a large pool by rows and then by columns, and pad one of few channels",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_STAGED,
    .run = run,
};
