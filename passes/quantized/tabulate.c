/* Turns a costly function of one small integer into a table. A quantized swish, hard swish or leaky
 * ReLU is one, and so is the exponential of a quantized softmax.
 *
 *     rescale(sigmoid[x + 128] * (x - zp))      ->      table[x & 255]
 *
 * With vectors, tables take the forms that those read best: 256 bytes, or whole words. */
#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "loops/layers.h"
#include "passes/registry.h"
#include "support/integer.h"

enum { MAX_ENTRIES = 1024, MAX_WIDENED_ENTRIES = 4096 };

/* A node as a function of one integer. */
typedef struct {
    const Expr *dominator; /* the nearest node below through which alone it varies */
    const Expr *argument;  /* the best small integer among its dominators; or NULL */
    double cycles;         /* of the nodes above the argument */
} Dependence;

typedef struct {
    Builder b;
    const Target *target;
    Generic g;
    ExprList nodes;
    Map dependences;
    Map words; /* from a table of i16 to its neighbouring entries, paired */
    bool changed;
} Tabulator;

static bool is_lookup(const Generic *g, const Expr *expr)
{
    return expr->kind == EXPR_LOAD && expr->arg_count && !affine_axes(expr->affine) &&
           !expr->depth && value_static(g->inputs.items[expr->slot]);
}

static bool is_extreme_with_constant(const Expr *expr)
{
    return (expr_is_prim(expr, PRIM_MIN) || expr_is_prim(expr, PRIM_MAX)) &&
           expr->type == ELEM_I32 && expr->args[1]->kind == EXPR_CONSTANT;
}

/* Simplification moves an added constant inside a clamp, after which x and x - zp no longer share
 * their clamp. This moves it out again. */
static const Expr *sink_clamp(Rewriter *rewriter, const Expr *expr)
{
    Context *ctx = rewriter->ctx;
    if (!expr->arg_count)
        return expr;
    Expr node = *expr;
    for (int i = 0; i < node.arg_count; i++)
        node.args[i] = rewrite(rewriter, node.args[i]);
    const Expr *sum = node.args[0];
    if (!is_extreme_with_constant(expr) || !expr_is_prim(sum, PRIM_ADD) ||
        sum->args[1]->kind != EXPR_CONSTANT || (sum->flags & EXPR_WRAPS) ||
        !range_contains(sum->range, node.args[1]->range))
        return expr_node(ctx, node);
    const Expr *bound = expr_binary(ctx, PRIM_SUB, node.args[1], sum->args[1]);
    const Expr *clamped =
        expr_node(ctx, prim_node(node.prim, (const Expr *[]){sum->args[0], bound}));
    return expr_node(ctx, prim_node(PRIM_ADD, (const Expr *[]){clamped, sum->args[1]}));
}

static const Dependence *dependence_of(const Tabulator *t, const Expr *expr)
{
    static const Dependence none = {0};
    const Dependence *dependence = map_get(&t->dependences, expr);
    return dependence ? dependence : &none;
}

static const Expr *common_dominator(const Tabulator *t, const Expr *a, const Expr *b)
{
    while (a && b && a != b) {
        if (a->height > b->height)
            a = dependence_of(t, a)->dominator;
        else
            b = dependence_of(t, b)->dominator;
    }
    return a == b ? a : NULL;
}

static const Expr *find_dominator(const Tabulator *t, const Expr *node)
{
    if ((node->kind != EXPR_PRIM && !is_lookup(&t->g, node)) || elem_is_float(node->type) ||
        expr_is_prim(node, PRIM_CHECK_INDEX) || expr_is_prim(node, PRIM_DOT))
        return NULL;
    const Expr *dominator = NULL;
    bool is_first = true;
    for (int a = 0; a < node->arg_count; a++) {
        if (expr_is_fixed(&t->g, node->args[a]))
            continue;
        dominator = is_first ? node->args[a] : common_dominator(t, dominator, node->args[a]);
        is_first = false;
    }
    return dominator && !elem_is_float(dominator->type) ? dominator : NULL;
}

/* Converters write a left shift as a rescale before another one. It simplifies to a shift unless it
 * is sealed. Where both join a float form, the pair costs as much as one. */
static bool follows_sealed_shift(const Tabulator *t, const Expr *scale)
{
    const Expr *inner = scale->args[0];
    return target_has(t->target, HAS_FAST_FLOATS) &&
           (expr_is_prim(inner, PRIM_SCALE) || expr_is_prim(inner, PRIM_SCALE_DOUBLE)) &&
           reads_sealed(&t->g, inner->args[2]->inputs);
}

static double cycles_above(const Tabulator *t, const Expr *expr, const Expr *dominator)
{
    Context *ctx = t->g.ctx;
    ExprList nodes = {0};
    ((Expr *)dominator)->stamp = context_stamp(ctx);
    expr_collect(ctx, expr, dominator->stamp, &nodes);
    double cycles = 0;
    for (int i = 0; i < nodes.count; i++) {
        const Expr *node = nodes.items[i];
        if (node->kind == EXPR_LOAD && node->arg_count)
            cycles += lookup_cycles(t->target);
        else if (node->kind == EXPR_PRIM && node->prim >= PRIM_SCALE &&
                 node->prim <= PRIM_MUL_Q31 && !follows_sealed_shift(t, node))
            cycles += wide_product_cycles(t->target);
    }
    return cycles;
}

static int64_t value_count(Range range)
{
    return range.high - range.low + 1;
}

/* The deepest argument saves the most work, so it is kept unless a nearer one makes a table of more
 * than 256 entries fit that size. */
static void find_dependence(Tabulator *t, const Expr *node)
{
    const Expr *dominator = find_dominator(t, node);
    if (!dominator)
        return;
    const Dependence *below = dependence_of(t, dominator);
    const double cycles = cycles_above(t, node, dominator);
    Dependence dependence = {dominator, below->argument, below->cycles + cycles};
    const int64_t limit = !below->argument                                    ? MAX_ENTRIES + 1
                          : value_count(below->argument->range) > BYTE_VALUES ? BYTE_VALUES + 1
                                                                              : 0;
    if (dominator->type == ELEM_I32 && value_count(dominator->range) < limit)
        dependence = (Dependence){dominator, dominator, cycles};
    map_put(t->g.ctx, &t->dependences, node, COPY_ARRAY(t->g.ctx, Dependence, &dependence, 1));
}

/* Carries a function into a generic of one axis, which counts through its argument's range. */
typedef struct {
    const Generic *from;
    Generic to;
    const Expr *argument;
} Sampling;

static const Expr *sample_node(Rewriter *rewriter, const Expr *expr)
{
    Sampling *s = rewriter->user;
    if (expr == s->argument)
        return expr_index(&s->to, affine_plus(parallel_axis(&s->to, "x", value_count(expr->range)),
                                              expr->range.low));
    if (expr->kind != EXPR_LOAD)
        return NULL;
    const Expr *index = rewrite(rewriter, expr->args[0]);
    return expr_gather(&s->to, s->from->inputs.items[expr->slot], *expr->affine, index);
}

static int32_t *sample(const Generic *g, const Expr *expr, const Expr *argument, Range *range)
{
    Sampling s = {g, generic_shell(g), argument};
    const Expr *function = rewrite(&(Rewriter){g->ctx, sample_node, &s, 0}, expr);
    int32_t *values = table_evaluate(&s.to, function, generic_all_axes(&s.to), ELEM_I32);
    *range = (Range){values[0], values[0]};
    for (int64_t i = 1; i < value_count(argument->range); i++)
        *range = range_union(*range, (Range){values[i], values[i]});
    return values;
}

typedef struct {
    const Expr *expr, *argument;
    const int32_t *values; /* NULL if they are sealed */
    Elem storage;
    int64_t size;
    bool is_of_bytes;
} Lookup;

static const void *make_lookup(const Generic *g, const void *user)
{
    const Lookup *l = user;
    const int32_t *values = l->values ? l->values : sample(g, l->expr, l->argument, &(Range){0});
    const int64_t count = value_count(l->argument->range);
    void *entries = arena_alloc(g->ctx, (size_t)l->size, (size_t)elem_bytes(l->storage));
    for (int64_t i = 0; i < l->size; i++)
        elem_store(l->storage, entries,
                   l->is_of_bytes ? (l->argument->range.low + i) & (l->size - 1) : i,
                   (Scalar){.i = values[min64(i, count - 1)]});
    heap_free(g->ctx, (void *)values);
    return entries;
}

static const Expr *look_up(Tabulator *t, const Expr *expr, const Expr *argument, const Expr *index)
{
    Context *ctx = t->g.ctx;
    Range range = expr->range;
    Lookup l = {expr, argument, .values = NULL};
    if (!reads_sealed(&t->g, expr->inputs))
        l.values = sample(&t->g, expr, argument, &range);
    const int64_t count = value_count(argument->range);
    l.storage = narrowest_storage(range, ELEM_I32);
    l.is_of_bytes = count <= BYTE_VALUES && elem_bytes(l.storage) == 1;
    l.storage = target_has(t->target, LOOKS_UP_WORDS) && !l.is_of_bytes ? ELEM_I32 : l.storage;
    l.size = l.is_of_bytes ? BYTE_VALUES : count;
    Value *table = table_make(&t->b, &t->g, (TableForm){"lookup", l.storage, l.size, expr->inputs},
                              make_lookup, &l);
    if (l.is_of_bytes)
        return expr_gather(&t->g, table, affine_constant(0),
                           expr_with_int(ctx, PRIM_AND, index, BYTE_VALUES - 1));
    return expr_gather(&t->g, table, affine_constant(-argument->range.low), index);
}

/* Entry i holds entries i and i + 1 of a table of i16, so that one read serves to interpolate. */
static const void *make_pairs(const Generic *g, const void *load)
{
    const Attr *entries = value_constant(g->inputs.items[((const Expr *)load)->slot]);
    uint32_t *pairs = NEW_ARRAY(g->ctx, uint32_t, entries->count);
    for (int64_t i = 0; i < entries->count; i++)
        pairs[i] = (uint16_t)dense_at(entries, i).i |
                   (uint32_t)dense_at(entries, min64(i + 1, entries->count - 1)).i << 16;
    return pairs;
}

static Value *paired_entries(Tabulator *t, const Expr *load)
{
    Value *table = t->g.inputs.items[load->slot];
    const TableForm form = {"pairs", ELEM_I32, type_count(table->type), (InputSet)1 << load->slot};
    if (!map_get(&t->words, table))
        map_put(t->g.ctx, &t->words, table, table_make(&t->b, &t->g, form, make_pairs, load));
    return map_get(&t->words, table);
}

static bool follows_another_lookup(const Tabulator *t, const Expr *load)
{
    for (int i = 0; i < t->nodes.count; i++) {
        const Expr *other = t->nodes.items[i];
        if (is_lookup(&t->g, other) && other->slot == load->slot &&
            other->args[0] == load->args[0] &&
            other->affine->constant == load->affine->constant - 1)
            return true;
    }
    return false;
}

static const Expr *look_up_half(Tabulator *t, const Expr *load, const Expr *index)
{
    Context *ctx = t->g.ctx;
    const bool is_second = follows_another_lookup(t, load);
    const Expr *word =
        expr_gather(&t->g, paired_entries(t, load), affine_plus(*load->affine, -is_second), index);
    return expr_with_int(ctx, PRIM_SHR, expr_with_int(ctx, PRIM_SHL, word, is_second ? 0 : 16), 16);
}

/* One rescale is cheaper than a lookup, and keeps its form. */
static bool pays(const Tabulator *t, const Dependence *dependence)
{
    const int64_t uses = generic_points(&t->g, generic_parallel_axes(&t->g));
    const double lookups = dependence->cycles / lookup_cycles(t->target);
    return dependence->argument && lookups >= 1 &&
           (uses >= value_count(dependence->argument->range) || lookups >= 4);
}

static const Expr *replace(Rewriter *rewriter, const Expr *expr)
{
    Tabulator *t = rewriter->user;
    const Dependence *dependence = dependence_of(t, expr);
    const bool may_add_table = t->g.inputs.count < MAX_INPUTS / 2 && expr->type == ELEM_I32;
    if (may_add_table && pays(t, dependence)) {
        t->changed = true;
        return look_up(t, expr, dependence->argument, rewrite(rewriter, dependence->argument));
    }
    if (may_add_table && target_has(t->target, LOOKS_UP_WORDS) && is_lookup(&t->g, expr) &&
        expr->storage == ELEM_I16 &&
        type_count(t->g.inputs.items[expr->slot]->type) <= MAX_WIDENED_ENTRIES) {
        t->changed = true;
        return look_up_half(t, expr, rewrite(rewriter, expr->args[0]));
    }
    /* A sum is simplified anew, which raises its clamps again. */
    if (expr_is_prim(expr, PRIM_ADD))
        return expr_binary(t->g.ctx, PRIM_ADD, rewrite(rewriter, expr->args[0]),
                           rewrite(rewriter, expr->args[1]));
    return NULL;
}

static bool may_have_functions(const Op *op)
{
    const Generic *g = generic_properties(op);
    bool has_table = false;
    for (int slot = 0; g && slot < op->operand_count; slot++)
        has_table |= value_static(op_operand(op, slot)) != NULL;
    return generic_is_open(g) && (has_table || (generic_flags(g) & EXPR_HAS_SCALE));
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    if (!may_have_functions(op) ||
        layer_options(run->codegen, generic_properties(op)->layer).no_packing)
        return;
    Tabulator t = {builder_before(run->ctx, op), run->codegen->target,
                   .g = generic_of(run->ctx, op)};
    generic_rewrite(&t.g, &(Rewriter){run->ctx, sink_clamp, NULL, 0});
    t.nodes = generic_nodes(&t.g);
    for (int i = 0; i < t.nodes.count; i++)
        find_dependence(&t, t.nodes.items[i]);
    generic_rewrite(&t.g, &(Rewriter){run->ctx, replace, &t, 0});
    if (t.changed)
        generic_replace(op, &t.g);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, (void *)run);
    erase_dead_ops(run->root);
    number_layers(run->ctx, run->root);
}

const Pass tabulate_pass = {
    .name = "tabulate",
    .summary = "Replace costly functions of one small integer by tables",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_FUSED,
    .run = run,
};
