/* Puts a producer's body in the place of the loads of its result.
 *
 *     t[i] = sum_k a[i, k] * b[k]
 *     u[i] = max(t[i], 0)              ->    u[i] = max(sum_k a[i, k] * b[k], 0)
 *
 * Data movement always folds into its readers, and so does the decoding of a constant. Other
 * arithmetic does where nothing is then computed twice, and a reduction where its reader takes each
 * element exactly once. */
#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/analysis/contraction.h"
#include "loops/layers.h"
#include "passes/fuse/decodings.h"
#include "passes/fuse/distribute.h"
#include "passes/registry.h"

/* Bodies stay small enough for registers and for the C compiler. */
enum { MAX_FUSED_NODES = 160, MAX_FUSED_HEIGHT = 64, MAX_FUSED_INPUTS = 24 };

/* A fused reshape may not cut a reduction's innermost axis finer than this. */
enum { VECTOR_GRAIN = 16 };

typedef enum { MOVES, COMPUTES, REDUCES } ProducerKind;

typedef struct {
    const Generic *producer;
    ProducerKind kind;
    int slot;
    DenseAccess store;
    const Expr *load; /* the first that was met */
    bool failed;
    SplitHint hint;
} Fusion;

/* Widening an element again, and taking off its zero point, costs less than loading the wider one.
 */
static bool only_widens(const Generic *producer)
{
    const Expr *value = producer->stores.items[0].value;
    if (expr_is_prim(value, PRIM_TO_F64))
        return value->args[0]->type == ELEM_F32 && !(value->args[0]->flags & EXPR_HAS_ARITHMETIC);
    return expr_is_prim(value, PRIM_ADD) && producer->results.items[0].type->elem == ELEM_I32 &&
           value->args[1]->kind == EXPR_CONSTANT && value->args[0]->kind == EXPR_LOAD &&
           !value->args[0]->arg_count && elem_bytes(value->args[0]->storage) == 1;
}

static ProducerKind kind_of(const Op *op)
{
    const Generic *producer = generic_properties(op);
    if (producer->accumulators.count)
        return REDUCES;
    if (is_decoding(op) || only_widens(producer))
        return MOVES;
    return generic_flags(producer) & EXPR_HAS_ARITHMETIC ? COMPUTES : MOVES;
}

static bool reads_each_once(const Fusion *f, const Substitution *s, const Expr *load)
{
    const Generic *g = s->from;
    const AxisSet reductions = generic_reduction_axes(g);
    bool is_in_step = false;
    for (int i = 0; i < g->accumulators.count; i++)
        is_in_step |= g->accumulators.items[i].step->inputs >> f->slot & 1;
    const AxisSet axes = generic_all_axes(g) & ~(is_in_step ? 0 : reductions);
    if (!offset_is_injective(g, load->affine, axes))
        return false;
    if (f->kind == COMPUTES)
        return !is_in_step || !is_contraction(g);
    return !s->guards && generic_points(g, axes) == type_count(f->producer->results.items[0].type);
}

/* A guard holds back only loads. In the padding, a fused producer would compute an index from no
 * data, and its check would fail. */
static bool would_check_padding(const Fusion *f, const Substitution *s)
{
    return s->guards && (generic_flags(f->producer) & EXPR_HAS_CHECK);
}

static bool keeps_vectors(const Fusion *f, const Generic *g, const Affine *innermost)
{
    for (int a = 0; a < g->axes.count; a++) {
        const int64_t extent = g->axes.items[a].extent;
        if (innermost->scale[a] == 1)
            return extent == f->store.layout.extents[0] || extent % VECTOR_GRAIN == 0;
    }
    return false;
}

static void adopt_reduction(Substitution *inner)
{
    const Generic *producer = inner->from;
    Generic *g = inner->to;
    g->axes.items = COPY_ARRAY(g->ctx, Axis, g->axes.items, g->axes.count);
    for (int a = 0; a < producer->axes.count; a++) {
        const Axis *axis = &producer->axes.items[a];
        const AxisSet used = affine_axes(&inner->axes[a]);
        if (axis->is_reduction)
            inner->axes[a] = generic_add_axis(g, *axis);
        else if (count_axes(used) == 1)
            g->axes.items[first_axis(used)].name = axis->name;
    }
    substitute_accumulators(inner);
}

static const Expr *inline_load(Substitution *s, const Expr *load)
{
    Fusion *f = s->user;
    if (load->slot != f->slot || f->failed)
        return NULL;
    Affine index[MAX_AXES];
    f->failed =
        load->arg_count || load->depth || would_check_padding(f, s) ||
        (f->kind != MOVES && ((f->load && f->load != load) || !reads_each_once(f, s, load))) ||
        !delinearize(s->from, load->affine, s->guards, &f->store.layout, index, &f->hint) ||
        (f->kind == REDUCES && f->store.layout.rank && !keeps_vectors(f, s->from, &index[0]));
    if (f->failed)
        return NULL;
    Substitution inner = {.from = f->producer, .to = s->to};
    for (int d = 0; d < f->store.layout.rank; d++)
        inner.axes[f->store.axes[d]] = index[d];
    if (f->kind == REDUCES && !f->load)
        adopt_reduction(&inner);
    f->load = load;
    return substitute(&inner, f->producer->stores.items[0].value);
}

static bool try_fusion(const Op *op, int slot, const Generic *producer, Generic *fused)
{
    const ProducerKind kind = kind_of(op_operand(op, slot)->op);
    Generic consumer = generic_of(producer->ctx, op);
    for (;;) {
        Fusion f = {.producer = producer, .kind = kind, .slot = slot};
        if (!find_dense_access(producer, producer->stores.items[0].offset, &f.store))
            return false;
        const int added_axes = count_axes(generic_reduction_axes(producer));
        if (consumer.axes.count + added_axes > MAX_AXES)
            return false;
        const bool is_named_by_producer =
            f.kind == REDUCES || (f.kind == COMPUTES && kind_of(op) == MOVES);
        *fused = generic_shell(is_named_by_producer ? producer : &consumer);
        Substitution s = {.from = &consumer, .to = fused, .replace_load = inline_load, .user = &f};
        substitution_keep_axes(&s);
        substitute_body(&s);
        if (!f.failed)
            return f.load;
        if (!f.hint.inner || consumer.axes.count >= MAX_AXES / 2)
            return false;
        Value *const tensor = consumer.inputs.items[slot];
        consumer = generic_split_axis(&consumer, f.hint.axis, f.hint.inner);
        slot = generic_input(&consumer, tensor); /* a copy numbers its inputs afresh */
    }
}

/* The first sweep fuses a reduction only into a reader that does not widen its result. A residual
 * addition can absorb just one of its operands, and the other is better stored narrow. */
static bool may_absorb_reduction(const Generic *consumer, const Generic *producer, bool may_widen)
{
    return !consumer->accumulators.count && consumer->stores.count == 1 &&
           !consumer->stores.items[0].scatter &&
           !(generic_flags(consumer) & ~generic_flags(producer) &
             (EXPR_HAS_WIDE | EXPR_HAS_CHECK)) &&
           (may_widen || elem_bytes(consumer->results.items[0].type->elem) <=
                             elem_bytes(producer->results.items[0].type->elem));
}

/* A scatter works in place only if it does not read its destination. */
static bool reads_scattered_tensor(const Op *producer, const Op *op)
{
    const Generic *consumer = generic_properties(op);
    const int slot =
        consumer->results.count ? consumer->results.items[0].destination : NO_DESTINATION;
    for (int i = 0; slot != NO_DESTINATION && i < producer->operand_count; i++)
        if (view_source(op_operand(producer, i)) == view_source(op_operand(op, slot)))
            return consumer->stores.items[0].scatter;
    return false;
}

static bool is_candidate(const Op *op, int slot, bool may_widen)
{
    const Value *value = op_operand(op, slot);
    const Generic *consumer = generic_properties(op);
    const Generic *producer = generic_properties(value->op);
    const Store *store = generic_only_store(producer);
    if (!store || (value->op->parent != op->parent && !is_decoding(value->op)) ||
        generic_updates(consumer, slot) || reads_scattered_tensor(value->op, op) ||
        op->operand_count + value->op->operand_count > MAX_FUSED_INPUTS ||
        store->value->height > MAX_FUSED_HEIGHT ||
        generic_size(consumer) + generic_size(producer) > MAX_FUSED_NODES)
        return false;
    const ProducerKind kind = kind_of(value->op);
    if (kind == MOVES)
        return true;
    return value_has_one_use(value) &&
           (kind == COMPUTES || may_absorb_reduction(consumer, producer, may_widen));
}

static Op *fuse_operand(Context *ctx, Op *op, int slot)
{
    Op *source = op_operand(op, slot)->op;
    const Generic producer = generic_of(ctx, source);
    Generic fused;
    if (!try_fusion(op, slot, &producer, &fused)) {
        const Generic flat = generic_collapse(&producer, generic_reduction_axes(&producer));
        if (flat.axes.count == producer.axes.count || !try_fusion(op, slot, &flat, &fused))
            return NULL;
    }
    if (generic_size(&fused) > 2 * MAX_FUSED_NODES)
        return NULL;
    fused.sources = joined_sources(ctx, producer.sources, generic_properties(op)->sources);
    Op *replacement = generic_replace(op, &fused);
    replacement->number = op->number;
    if (kind_of(source) == REDUCES)
        replacement->loc = source->loc;
    if (op_is_dead(source))
        op_erase(source);
    return replacement;
}

/* The latest producer goes first, since the results of earlier ones must be stored anyway while it
 * runs. */
static int next_candidate(const Op *op, InputSet tried, bool may_widen)
{
    int best = -1;
    for (int slot = 0; slot < op->operand_count; slot++) {
        if ((tried >> slot & 1) || !is_candidate(op, slot, may_widen))
            continue;
        if (best < 0 || op_operand(op, slot)->op->number > op_operand(op, best)->op->number)
            best = slot;
    }
    return best;
}

typedef struct {
    Context *ctx;
    bool may_widen;
    int count;
} Sweep;

static void fuse_into(Op *op, void *user)
{
    Sweep *sweep = user;
    if (!generic_is_open(generic_properties(op)))
        return;
    op->number = sweep->count++;
    InputSet tried = 0;
    for (int slot; (slot = next_candidate(op, tried, sweep->may_widen)) >= 0;) {
        Op *fused = fuse_operand(sweep->ctx, op, slot);
        op = fused ? fused : op;
        tried = fused ? 0 : tried | (InputSet)1 << slot;
    }
    for (int slot = 0; slot < op->operand_count; slot++) {
        const Generic *last_piece = generic_properties(op_operand(op, slot)->op);
        if (last_piece && may_absorb_reduction(generic_properties(op), last_piece, false) &&
            distribute_over_pieces(sweep->ctx, op, slot))
            return;
    }
}

/* Views that were lowered after their readers would hide producers from them. */
static void look_through_views(Op *op, void *user)
{
    const Generic *g = generic_properties(op);
    bool has_view = false;
    for (int slot = 0; g && slot < op->operand_count; slot++)
        has_view |= loop_code(op_operand(op, slot)->op) == LOOP_VIEW && !generic_updates(g, slot);
    if (has_view) {
        const Generic viewing = generic_of(user, op);
        const Generic direct = generic_rebuilt(&viewing);
        generic_replace(op, &direct);
    }
}

/* An integer sum of products with weights is a contraction, though the model spells it as two ops.
 */
static void join_product_and_sum(Op *op, void *ctx)
{
    if (!generic_is_open(generic_properties(op)) || generic_properties(op)->accumulators.count != 1)
        return;
    Generic g = generic_of(ctx, op);
    const Expr **step = &g.accumulators.items[0].step;
    if (!expr_is_prim(*step, PRIM_ADD) || !is_reorderable_step(*step) ||
        (*step)->type != ELEM_I32 || !expr_is_prim((*step)->args[1], PRIM_MUL))
        return;
    const Expr *const *factors = (*step)->args[1]->args;
    const bool has_weights = expr_is_static(&g, factors[0]) != expr_is_static(&g, factors[1]);
    const AxisSet reductions = generic_reduction_axes(&g);
    if (!has_weights || !reductions || (reductions & ~(factors[0]->axes & factors[1]->axes)))
        return;
    *step = expr_ternary(ctx, PRIM_MAC, (*step)->args[0], factors[0], factors[1]);
    generic_replace(op, &g);
}

static void fold_leftover(Op *op, void *ctx)
{
    fold_decoding(ctx, op);
}

static void run(const PassRun *run)
{
    op_walk(run->root, look_through_views, run->ctx);
    erase_dead_ops(run->root);
    if (!layer_options(run->codegen, 0).no_fusion) {
        op_walk(run->root, fuse_into, &(Sweep){.ctx = run->ctx});
        op_walk(run->root, fuse_into, &(Sweep){.ctx = run->ctx, .may_widen = true});
    }
    op_walk(run->root, join_product_and_sum, run->ctx);
    op_walk(run->root, fold_leftover, run->ctx);
    erase_dead_ops(run->root);
    number_layers(run->ctx, run->root);
}

const Pass fuse_pass = {
    .name = "fuse",
    .summary = "Merge generics with their producers, and number the layers",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_FUSED,
    .run = run,
};
