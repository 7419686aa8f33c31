/* Runs a generic that only moves, compares and looks up bytes on words of four, so that a vector
 * holds four times as many.
 *
 *     y[p, c] = max_k x[p + k, c]      ->      word y[p, 4 c] = max_i8x4_k word x[p + k, 4 c]
 *
 * A transposition takes four words of each side, and exchanges their bytes with shifts and masks.
 */
#include "loops/analysis/bytes.h"
#include "loops/analysis/collapse.h"
#include "loops/schedule_file.h"
#include "loops/substitute.h"
#include "passes/registry.h"
#include "passes/schedule/lane_choice.h"

typedef struct {
    Substitution s; /* onto the words' axes */
    int axis;       /* along which a word's bytes lie */
    bool failed;
} Packing;

static const Expr *in_each_byte(Context *ctx, int64_t byte)
{
    return expr_int(ctx, ELEM_I32, (uint8_t)byte * INT64_C(0x01010101));
}

static const Expr *flipped(Context *ctx, const Expr *word, int64_t bits)
{
    return expr_binary(ctx, PRIM_XOR, word, in_each_byte(ctx, bits));
}

/* The sign bits are added apart, so that no carry leaves its byte. */
static const Expr *plus(Context *ctx, const Expr *word, int64_t term)
{
    if (term & INT8_MAX) {
        const Expr *low = expr_binary(ctx, PRIM_AND, word, in_each_byte(ctx, INT8_MAX));
        const Expr *signs = expr_binary(ctx, PRIM_AND, word, in_each_byte(ctx, INT8_MIN));
        word =
            expr_binary(ctx, PRIM_XOR,
                        expr_binary(ctx, PRIM_ADD, low, in_each_byte(ctx, term & INT8_MAX)), signs);
    }
    return flipped(ctx, word, term & INT8_MIN);
}

static const Expr *pack_prim(Rewriter *rewriter, const Expr *expr)
{
    Context *ctx = rewriter->ctx;
    const Expr *a = rewrite(rewriter, expr->args[0]);
    const Expr *b = rewrite(rewriter, expr->args[1]);
    if (expr->prim == PRIM_ADD)
        return plus(ctx, a, expr->args[1]->value.i);
    if (expr->prim != PRIM_MIN && expr->prim != PRIM_MAX)
        return expr_binary(ctx, expr->prim, a, b);
    const int64_t sign = compares_signed_bytes(expr) ? 0 : INT8_MIN;
    const Prim prim = expr->prim == PRIM_MIN ? PRIM_MIN_I8X4 : PRIM_MAX_I8X4;
    return flipped(ctx, expr_binary(ctx, prim, flipped(ctx, a, sign), flipped(ctx, b, sign)), sign);
}

static const Expr *pack_load(Rewriter *rewriter, Packing *p, const Expr *load)
{
    const Expr *index = byte_table_index(p->s.from, load);
    const Expr word = {
        .depth = WORD_BYTES, .range = elem_range(ELEM_I32), .flags = index ? EXPR_WRAPS : 0};
    p->failed |= !index && (load->affine->scale[p->axis] != 1 ||
                            (load->arg_count && varies_along(load->args[0], p->axis)));
    return expr_load_like(
        p->s.to, p->s.from->inputs.items[load->slot], affine_compose(load->affine, p->s.axes),
        index ? rewrite(rewriter, index) : substitute(&p->s, load->args[0]), &word);
}

/* A border along the axis must lie between words. */
static const Expr *pack_guard(Rewriter *rewriter, Packing *p, const Expr *guard)
{
    Affine index = affine_compose(guard->affine, p->s.axes);
    int64_t extent = guard->extent;
    if (guard->affine->scale[p->axis]) {
        p->failed |= guard->affine->scale[p->axis] != 1 ||
                     affine_axes(guard->affine) != AXIS_BIT(p->axis) ||
                     index.constant % WORD_BYTES || extent % WORD_BYTES;
        index.constant /= WORD_BYTES;
        extent /= WORD_BYTES;
        for (int a = 0; a < MAX_AXES; a++)
            index.scale[a] /= WORD_BYTES;
    }
    const Expr *inside = rewrite(rewriter, guard->args[0]);
    return expr_within(p->s.to, index, extent, inside, rewrite(rewriter, guard->args[1]));
}

static const Expr *pack_node(Rewriter *rewriter, const Expr *expr)
{
    Packing *p = rewriter->user;
    switch (expr->kind) {
    case EXPR_CONSTANT: return in_each_byte(rewriter->ctx, expr->value.i);
    case EXPR_LOAD: return pack_load(rewriter, p, expr);
    case EXPR_WITHIN: return pack_guard(rewriter, p, expr);
    case EXPR_PRIM: return pack_prim(rewriter, expr);
    default:
        return expr_node(
            rewriter->ctx,
            (Expr){.kind = EXPR_ACCUMULATOR, .type = ELEM_I32, .range = elem_range(ELEM_I32)});
    }
}

static const Expr *packed(Packing *p, const Expr *expr)
{
    return rewrite(&(Rewriter){p->s.to->ctx, pack_node, p, 0}, expr);
}

/* Each of `axes` then counts words. */
static void start_words(Substitution *s, AxisSet axes)
{
    const Result *result = &s->from->results.items[0];
    for (int a = 0; a < s->from->axes.count; a++) {
        Axis axis = s->from->axes.items[a];
        const int step = axes & AXIS_BIT(a) ? WORD_BYTES : 1;
        axis.extent /= step;
        s->axes[a] = affine_times(generic_add_axis(s->to, axis), step);
    }
    if (result->destination == NO_DESTINATION)
        generic_result(s->to, result->type);
    else
        generic_update(s->to, s->from->inputs.items[result->destination]);
}

static void store_word(Substitution *s, int64_t distance, const Expr *word)
{
    const Store *store = &s->from->stores.items[0];
    generic_scatter(s->to, 0, affine_plus(affine_compose(store->offset, s->axes), distance),
                    substitute(s, store->scatter), word);
    VEC_LAST(&s->to->stores).depth = WORD_BYTES;
}

/* The axis along which an access has whole words; or NO_AXIS. */
static int word_axis(const Generic *g, const Affine *offset, const Expr *more)
{
    for (int a = 0; a < g->axes.count; a++)
        if (offset->scale[a] == 1 && may_tile(g, a) && g->axes.items[a].extent % WORD_BYTES == 0 &&
            g->axes.items[a].extent > WORD_BYTES && !(more && varies_along(more, a)))
            return a;
    return NO_AXIS;
}

/* The bytes at odd places of `a` change places with those at even places of `b`; or pairs of them
 * do. */
static void exchange(Context *ctx, const Expr **a, const Expr **b, int bits)
{
    const Expr *difference =
        expr_binary(ctx, PRIM_XOR, expr_with_int(ctx, PRIM_USHR, *a, bits), *b);
    difference = expr_with_int(ctx, PRIM_AND, difference, bits == 8 ? 0x00FF00FF : 0xFFFF);
    *a = expr_binary(ctx, PRIM_XOR, *a, expr_with_int(ctx, PRIM_SHL, difference, bits));
    *b = expr_binary(ctx, PRIM_XOR, *b, difference);
}

/* The packing's axis is that of the loads, and `rows` that of the store. */
static void transpose_words(Packing *p, int rows)
{
    Context *ctx = p->s.to->ctx;
    const Store *store = &p->s.from->stores.items[0];
    const Expr *words[WORD_BYTES];
    start_words(&p->s, AXIS_BIT(p->axis) | AXIS_BIT(rows));
    for (int row = 0; row < WORD_BYTES; row++) {
        Packing shifted = *p;
        shifted.s.axes[rows].constant += row;
        words[row] = packed(&shifted, store->value);
        p->failed |= shifted.failed;
    }
    exchange(ctx, &words[0], &words[1], 8);
    exchange(ctx, &words[2], &words[3], 8);
    exchange(ctx, &words[0], &words[2], 16);
    exchange(ctx, &words[1], &words[3], 16);
    for (int column = 0; column < WORD_BYTES; column++)
        store_word(&p->s, column * store->offset->scale[p->axis], words[column]);
}

static void keep_order(Packing *p)
{
    const Generic *g = p->s.from;
    start_words(&p->s, AXIS_BIT(p->axis));
    if (g->accumulators.count) {
        const Expr *sum = generic_accumulator(p->s.to, packed(p, g->accumulators.items[0].init));
        generic_step(p->s.to, sum, packed(p, g->accumulators.items[0].step));
    }
    store_word(&p->s, 0, packed(p, g->stores.items[0].value));
}

static bool keeps_an_extreme_byte(const Generic *g)
{
    const Accumulator *extreme = &g->accumulators.items[0];
    return g->accumulators.count == 1 && extreme->init->kind == EXPR_CONSTANT &&
           range_contains(elem_range(ELEM_I8), extreme->init->range) &&
           (expr_is_prim(extreme->step, PRIM_MIN) || expr_is_prim(extreme->step, PRIM_MAX)) &&
           extreme->step->args[0]->kind == EXPR_ACCUMULATOR && is_bytewise(g, extreme->step);
}

static bool works_on_bytes(const Generic *g)
{
    const Store *store = &g->stores.items[0];
    const Elem elem = g->results.items[0].type->elem;
    return !g->is_scheduled && g->stores.count == 1 && g->results.count == 1 && !store->depth &&
           (elem == ELEM_I8 || elem == ELEM_U8) && is_bytewise(g, store->value) &&
           (!g->accumulators.count || keeps_an_extreme_byte(g));
}

/* The axis along which a plain transposition's loads have words, enough for half a vector each way;
 * or NO_AXIS. */
static int transposed_axis(const Generic *g, int rows, const CodegenOptions *options)
{
    const Expr *load = transposed_load(g, rows, options);
    if (!load || g->accumulators.count || (generic_flags(g) & EXPR_HAS_WITHIN) ||
        g->stores.items[0].scatter || !target_has(options->target, SHUFFLES_LANES))
        return NO_AXIS;
    const int columns = word_axis(g, load->affine, load->args[0]);
    return extent_of(g, columns) >= WORD_BYTES * MIN_SHARED_COLUMNS &&
                   extent_of(g, rows) >= 2 * options->target->lanes
               ? columns
               : NO_AXIS;
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    if (!generic_properties(op) ||
        layer_options(run->codegen, generic_properties(op)->layer).no_vectors)
        return;
    const Generic whole = generic_of(run->ctx, op);
    if (!works_on_bytes(&whole))
        return;
    const Generic g = generic_collapse(&whole, 0);
    const int axis = word_axis(&g, g.stores.items[0].offset, g.stores.items[0].scatter);
    if (axis == NO_AXIS || is_block_copy(&g, axis))
        return;
    const int columns = transposed_axis(&g, axis, run->codegen);
    Generic words = generic_shell(&g);
    Packing p = {{.from = &g, .to = &words}, .axis = columns == NO_AXIS ? axis : columns};
    if (columns == NO_AXIS)
        keep_order(&p);
    else
        transpose_words(&p, axis);
    if (!p.failed)
        generic_replace(op, &words);
}

static void run(const PassRun *run)
{
    if (target_has(run->codegen->target, HAS_BYTE_LANES))
        op_walk(run->root, visit, (void *)run);
}

const Pass pack_bytes_pass = {
    .name = "pack-bytes",
    .summary = "Run what only moves, compares and looks up bytes on words of four",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_WORDS,
    .run = run,
};
