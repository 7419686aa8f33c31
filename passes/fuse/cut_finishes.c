/* Takes out of a reduction again what runs better as a loop of its own.
 *
 *     y[i] = table[rescale(sum_k a[i, k] * b[k])]      ->      t[i] = rescale(sum_k a[i, k] * b[k])
 *                                                              y[i] = table[t[i]]
 *
 * A table is read fastest by whole vectors of bytes (pack-bytes). A long function of floats is as
 * fast either way, but a register tile repeats its code for each sum, which the C compiler pays
 * for. Gathered rows cannot be loaded as a square, so they are transposed only once stored. */
#include "loops/analysis/access.h"
#include "loops/analysis/bytes.h"
#include "loops/analysis/table.h"
#include "loops/schedule_file.h"
#include "loops/substitute.h"
#include "passes/registry.h"

/* Fewer results than this are not worth another loop. */
enum { MIN_VECTORS = 16 };

typedef struct {
    Builder b;
    Generic g; /* what is left to do */
} Cutter;

/* Emits a generic that stores `value + shift` as `elem` at `offset`, and leaves the rest of the
 * finish in `c->g`. False, with nothing changed, if the rest would still need the sum. */
static bool cut_into(Cutter *c, const Expr *value, Elem elem, int64_t shift, Affine offset)
{
    Context *ctx = c->g.ctx;
    const Generic *g = &c->g;
    const AxisSet parallel = generic_parallel_axes(g);
    Rewriter probe = rewriter_replacing(
        ctx, value,
        expr_node(ctx, (Expr){.kind = EXPR_VARIABLE, .type = value->type, .range = value->range}));
    if (rewrite(&probe, g->stores.items[0].value)->flags & EXPR_HAS_ACCUMULATOR)
        return false;

    Generic first = generic_unshared(g);
    const bool is_like_result =
        generic_only_store(g) && affine_equal(g->stores.items[0].offset, &offset);
    const Type *type = is_like_result ? type_with_elem(ctx, g->results.items[0].type, elem)
                                      : type_tensor_1d(ctx, elem, generic_points(g, parallel));
    const Expr *shifted = shift ? expr_with_int(ctx, PRIM_ADD, value, shift) : value;
    first.results.count = first.stores.count = 0;
    first.checksum = 0;
    generic_store(&first, generic_result(&first, type), offset, shifted);
    Value *tensor = op_result(generic_emit(&c->b, &first));

    Generic rest = generic_with_mark(g, NO_AXIS, MARK_LANE);
    const Expr *load =
        expr_load_like(&rest, tensor, offset, NULL, &(Expr){.range = shifted->range});
    Rewriter reading =
        rewriter_replacing(ctx, value, shift ? expr_with_int(ctx, PRIM_SUB, load, shift) : load);
    generic_rewrite_finish(&rest, &reading);
    rest.name = "finish";
    rest.plan = (ContractionPlan){0};
    rest.accumulators.count = 0;
    rest.axes.count = count_axes(parallel);
    c->g = generic_rebuilt(&rest);
    return true;
}

static bool cut_at(Cutter *c, const Expr *value, Elem elem, int64_t shift)
{
    return cut_into(c, value, elem, shift, table_offset(&c->g, generic_parallel_axes(&c->g)));
}

/* In the result's own type where that is a byte too, so that the rest can work in place. */
static bool cut_at_byte(Cutter *c, const Expr *value)
{
    const Elem elem = c->g.results.items[0].type->elem == ELEM_U8 ? ELEM_U8 : ELEM_I8;
    const Range range = value->range;
    const int64_t shift = range_contains(elem_range(elem), range) ? 0 : elem_min(elem) - range.low;
    return range.high - range.low < BYTE_VALUES && cut_at(c, value, elem, shift);
}

/* The first lookup in a table of bytes whose index is computed anew for each result; or NULL. */
static const Expr *find_lookup(const Generic *g)
{
    const ExprList nodes = expr_nodes(g->ctx, g->stores.items[0].value);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *lookup = nodes.items[i];
        if (byte_table_index(g, lookup) && !(lookup->flags & EXPR_HAS_WITHIN) &&
            (lookup->flags & EXPR_HAS_ACCUMULATOR ||
             (!g->accumulators.count && lookup->axes == generic_all_axes(g))))
            return lookup;
    }
    return NULL;
}

static bool isolate_lookup(Cutter *c)
{
    const Expr *lookup = find_lookup(&c->g);
    if (!lookup || (generic_flags(&c->g) & EXPR_HAS_WITHIN && !c->g.accumulators.count) ||
        generic_points(&c->g, generic_parallel_axes(&c->g)) % WORD_BYTES)
        return false;
    const Expr *index = byte_table_index(&c->g, lookup);
    const bool is_computed = c->g.accumulators.count || !is_bytewise(&c->g, index);
    if (is_computed && !cut_at_byte(c, index))
        return false;
    lookup = find_lookup(&c->g);
    const bool goes_on = elem_bytes(c->g.results.items[0].type->elem) > 1 ||
                         !is_bytewise(&c->g, c->g.stores.items[0].value);
    return (lookup && goes_on && cut_at_byte(c, lookup)) || is_computed;
}

static bool isolate_long_function(Cutter *c)
{
    const Generic *g = &c->g;
    if (g->accumulators.count != 1 || g->accumulators.items[0].init->type != ELEM_F32 ||
        !has_long_finish(g))
        return false;
    const ExprList nodes = expr_nodes(g->ctx, g->stores.items[0].value);
    for (int i = 0; i < nodes.count; i++)
        if (nodes.items[i]->kind == EXPR_ACCUMULATOR)
            return cut_at(c, nodes.items[i], ELEM_F32, 0);
    return false;
}

/* The axis along which a gather reads whole vectors that the store spreads out; or NO_AXIS. */
static int transposed_row_axis(const Generic *g, int64_t lanes)
{
    const ExprList nodes = generic_nodes(g);
    for (int i = 0; i < nodes.count; i++) {
        const Expr *load = nodes.items[i];
        for (int a = 0; load->kind == EXPR_LOAD && load->arg_count && a < g->axes.count; a++)
            if (load->affine->scale[a] == 1 && g->axes.items[a].extent >= lanes &&
                g->stores.items[0].offset->scale[a] >= lanes)
                return a;
    }
    return NO_AXIS;
}

static bool isolate_transposition(Cutter *c, int64_t lanes)
{
    const Generic *g = &c->g;
    const int axis = transposed_row_axis(g, lanes);
    if (axis == NO_AXIS || g->accumulators.count || !generic_only_store(g))
        return false;
    Affine rows = table_offset(g, generic_parallel_axes(g) & ~AXIS_BIT(axis));
    for (int a = 0; a < g->axes.count; a++)
        rows.scale[a] = a == axis ? 1 : rows.scale[a] * g->axes.items[axis].extent;
    return cut_into(c, g->stores.items[0].value, g->results.items[0].type->elem, 0, rows);
}

static bool may_cut(const Generic *g, const CodegenOptions *options)
{
    return generic_is_open(g) && g->stores.count == 1 && !g->stores.items[0].depth &&
           !g->stores.items[0].scatter && !generic_has_shortcuts(g) &&
           !(generic_flags(g) & EXPR_HAS_CHECK) && !options->no_vectors &&
           generic_points(g, generic_parallel_axes(g)) >=
               (int64_t)MIN_VECTORS * options->target->lanes;
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    if (!generic_properties(op))
        return;
    const CodegenOptions options = layer_options(run->codegen, generic_properties(op)->layer);
    if (!may_cut(generic_properties(op), &options) || op->operand_count == MAX_INPUTS)
        return;
    Cutter c = {builder_before(run->ctx, op), generic_of(run->ctx, op)};
    if ((target_has(options.target, HAS_BYTE_LANES) && isolate_lookup(&c)) ||
        isolate_long_function(&c) ||
        (target_has(options.target, SHUFFLES_LANES) &&
         isolate_transposition(&c, options.target->lanes)))
        generic_replace(op, &c.g);
}

static void run(const PassRun *run)
{
    if (may_reshape_results(run->codegen))
        op_walk(run->root, visit, (void *)run);
}

const Pass cut_finishes_pass = {
    .name = "cut-finishes",
    .summary =
        "Give a byte table, a long function after a sum, or a gather's transpose its own loop",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_CUT,
    .run = run,
};
