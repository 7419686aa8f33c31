/* Lays out each reduction's constants in the order in which its loops read them.
 *
 *     weights[oc][k]    ->    weights[oc / 16][k][oc % 16], with zeros past the last channel */
#include "loops/schedule.h"
#include "loops/table.h"
#include "passes/registry.h"
#include "support/integer.h"

typedef struct {
    Builder b;
    const CodegenOptions *options;
    Generic g;
} Packer;

typedef struct {
    const Generic *g;
    const Expr *load;
    const Attr *source;
    Affine layout;
    size_t element_bytes, word_bytes;
    char *packed;
    int64_t positions[MAX_AXES]; /* along each original axis */
} Copy;

static void copy_from(Copy *copy, int a, int64_t from, int64_t to)
{
    while (a < copy->g->axes.count && !copy->layout.scale[a])
        a++;
    if (a == copy->g->axes.count) {
        /* Out of range, a guard discards the value. */
        if (from >= 0 && from < copy->source->count)
            memcpy(copy->packed + (size_t)to * copy->word_bytes,
                   (const char *)copy->source->data + (size_t)from * copy->element_bytes,
                   copy->word_bytes);
        return;
    }
    const Axis *axis = &copy->g->axes.items[a];
    const int64_t start = copy->positions[axis->origin];
    for (int64_t i = 0; i < axis->extent && start + i * axis->step < axis->limit; i++) {
        copy->positions[axis->origin] = start + i * axis->step;
        copy_from(copy, a + 1, from + i * copy->load->affine->scale[a],
                  to + i * copy->layout.scale[a]);
    }
    copy->positions[axis->origin] = start;
}

static const Expr *pack(Rewriter *rewriter, const Expr *load)
{
    Packer *p = rewriter->user;
    if (load->kind != EXPR_LOAD || p->g.inputs.count == MAX_INPUTS ||
        !load_is_packed(&p->g, load, p->options))
        return NULL;
    const int64_t depth = max64(load->depth, 1);
    Copy copy = {.g = &p->g,
                 .load = load,
                 .source = value_constant(p->g.inputs.items[load->slot]),
                 .layout = table_offset(&p->g, load->axes),
                 .element_bytes = (size_t)elem_bytes(load->storage)};
    const int64_t words = generic_points(&p->g, load->axes);
    if (words * depth > INT32_MAX)
        return NULL;
    copy.word_bytes = copy.element_bytes * (size_t)depth;
    copy.packed = arena_alloc(p->g.ctx, (size_t)words, copy.word_bytes);
    copy_from(&copy, 0, load->affine->constant, 0);
    Value *packed = table_constant(&p->b, "weights", load->storage, words * depth, copy.packed);
    return expr_load_like(&p->g, packed, affine_times(copy.layout, depth), NULL, load);
}

/* Constants go before a group, whose members must stay side by side. */
static Op *first_of_group(Op *op)
{
    for (const Generic *g;
         (g = generic_properties(op->previous)) && g->group.rate && !g->group.is_last;)
        op = op->previous;
    return op;
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *g = generic_properties(op);
    if (!g || !g->is_scheduled || !g->accumulators.count)
        return;
    Packer p = {builder_before(run->ctx, first_of_group(op)), run->codegen,
                generic_of(run->ctx, op)};
    generic_rewrite(&p.g, &(Rewriter){run->ctx, pack, &p, 0});
    generic_replace(op, &p.g);
}

static void run(const PassRun *run)
{
    op_walk(run->root, visit, (void *)run);
    erase_dead_ops(run->root);
}

const Pass pack_weights_pass = {
    .name = "pack-weights",
    .summary = "Lay out constants in the order in which the scheduled loops read them",
    .needs_lowered = FAMILY_TOSA,
    .run = run,
};
