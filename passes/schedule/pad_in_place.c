/* Has a producer write straight into the padded copy that its only reader would make.
 *
 *     t[y, x] = f(y, x);  p[y, x] = within(t[y - 1, x - 1], 0)
 * ->  p[y + 1, x + 1] = f(y, x);  p[y, x] = within(p[y, x], 0)
 *
 * The second then stores only the border. Copies that run through a ring are left as they are. */
#include "loops/analysis/access.h"
#include "loops/analysis/collapse.h"
#include "loops/group.h"
#include "passes/registry.h"

/* Where the copy puts each element of its source. */
typedef struct {
    const Expr *load;
    Layout layout;
    Affine first; /* only a constant */
    int64_t strides[MAX_AXES];
} Embedding;

static const Expr *guard_of(const Expr *value, int axis)
{
    for (; value->kind == EXPR_WITHIN; value = value->args[0])
        if (value->affine->scale[axis])
            return value;
    return NULL;
}

static const Expr *padded_load(const Generic *copy, const Expr *value)
{
    AxisSet guarded = 0;
    for (; value->kind == EXPR_WITHIN; value = value->args[0]) {
        const AxisSet axes = affine_axes(value->affine);
        if (!expr_is_fixed(copy, value->args[1]) || count_axes(axes) != 1 || (axes & guarded) ||
            value->affine->scale[first_axis(axes)] != 1)
            return NULL;
        guarded |= axes;
    }
    return guarded && value->kind == EXPR_LOAD && !value->arg_count && !value->depth ? value : NULL;
}

static bool find_embedding(const Generic *copy, Embedding *e)
{
    const Store *store = &copy->stores.items[0];
    int axes[MAX_AXES];
    e->load = padded_load(copy, store->value);
    if (!e->load || e->load->storage != copy->results.items[0].type->elem ||
        e->load->axes != generic_all_axes(copy))
        return false;
    e->layout.rank = axes_by_scale(e->load->affine, axes);
    e->first = affine_constant(store->offset->constant);
    int64_t count = 1;
    int64_t start = e->load->affine->constant;
    for (int d = 0; d < e->layout.rank; d++) {
        const Expr *guard = guard_of(store->value, axes[d]);
        const int64_t before = guard ? -guard->affine->constant : 0;
        const int64_t whole = copy->axes.items[axes[d]].extent;
        e->layout.extents[d] = guard ? guard->extent : whole;
        if (e->load->affine->scale[axes[d]] != count || before < 0 ||
            before + e->layout.extents[d] > whole)
            return false;
        e->strides[d] = store->offset->scale[axes[d]];
        e->first.constant += before * e->strides[d];
        start += before * count;
        count *= e->layout.extents[d];
    }
    return !start && count == type_count(copy->inputs.items[e->load->slot]->type);
}

static bool store_embedded(Generic *producer, const Embedding *e)
{
    for (int i = 0; i < producer->stores.count; i++) {
        Store *store = &producer->stores.items[i];
        Affine index[MAX_AXES];
        Affine offset = e->first;
        if (store->scatter || store->depth ||
            !delinearize(producer, store->offset, NULL, &e->layout, index, NULL))
            return false;
        for (int d = 0; d < e->layout.rank; d++)
            offset = affine_add_scaled(offset, index[d], e->strides[d]);
        store->offset = affine_intern(producer->ctx, &offset);
    }
    return true;
}

/* The padded tensor then lives beside the producer's inputs, not beside its result. */
static bool needs_no_more_memory(const Op *producer)
{
    int64_t bytes = 0;
    for (int i = 0; i < producer->operand_count; i++)
        bytes +=
            value_static(op_operand(producer, i)) ? 0 : type_bytes(op_operand_type(producer, i));
    return bytes <= type_bytes(op_result(producer)->type);
}

static bool is_sole_reader_of_fresh_result(const Op *copy, const Value *source)
{
    const Generic *g = generic_properties(source->op);
    return generic_is_open(g) && source->op->parent == copy->parent && value_has_one_use(source) &&
           g->results.count == 1 && g->results.items[0].destination == NO_DESTINATION &&
           !g->checksum && source->op->operand_count < MAX_INPUTS;
}

static void visit(Op *op, void *ctx)
{
    const Generic *stored = generic_properties(op);
    if (!generic_is_open(stored) || stored->accumulators.count || stored->stores.count != 1 ||
        stored->stores.items[0].scatter || stored->stores.items[0].depth ||
        stored->results.items[0].destination != NO_DESTINATION)
        return;
    Generic copy = generic_of(ctx, op);
    Embedding e;
    if (!find_embedding(&copy, &e) ||
        !is_sole_reader_of_fresh_result(op, op_operand(op, e.load->slot)))
        return;
    Op *source = op_operand(op, e.load->slot)->op;
    const Generic plain = generic_of(ctx, source);
    Generic producer = generic_unshared(&plain);
    /* The border would part rows that are now contiguous, and they could no longer share a register
     * tile. */
    if (!needs_no_more_memory(source) || !store_embedded(&producer, &e) ||
        generic_collapse(&producer, 0).axes.count > generic_collapse(&plain, 0).axes.count)
        return;
    const Builder b = builder_before(ctx, source);
    producer.results.count = 0;
    generic_update(&producer, build_empty(&b, op_result(op)->type));
    Value *padded = op_result(generic_emit(&b, &producer));

    Store *store = &copy.stores.items[0];
    copy.results.count = 0;
    generic_update(&copy, padded);
    Rewriter keep = rewriter_replacing(ctx, e.load,
                                       expr_load_like(&copy, padded, *store->offset, NULL, e.load));
    store->value = rewrite(&keep, store->value);
    generic_replace(op, &copy);
    op_erase(source);
}

static void run(const PassRun *run)
{
    if (may_reshape_results(run->codegen) && run->codegen->optimize == OPTIMIZE_SPEED)
        op_walk(run->root, visit, run->ctx);
}

const Pass pad_in_place_pass = {
    .name = "pad-in-place",
    .summary = "Let a producer write into its reader's padded buffer",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_PADDED,
    .run = run,
};
