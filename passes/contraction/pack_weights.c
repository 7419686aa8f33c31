/* Lays out each reduction's constants in the order in which its loops read them.
 *
 *     weights[oc][k]    ->    weights[oc / 16][k][oc % 16], with zeros past the last channel
 *
 * Those that other kernels read too go into panels instead. */
#include "ir/builtin.h"
#include "loops/analysis/table.h"
#include "loops/group.h"
#include "loops/schedule.h"
#include "passes/contraction/panels.h"
#include "passes/registry.h"
#include "passes/schedule/weight_traffic.h"
#include "support/integer.h"

/* The finish's tables of one word for each channel, such as bias, multiplier and shift. */
typedef struct {
    ExprList loads;
    Value *merged;
    Affine layout;
    int64_t spacing; /* from one table's elements to the next's */
} Tables;

typedef struct {
    Builder b;
    const CodegenOptions *options;
    Generic g;
    Tables tables;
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

static Copy copy_of(const Generic *g, const Expr *load, Affine layout)
{
    const size_t element_bytes = (size_t)elem_bytes(load->storage);
    return (Copy){g,      load,          value_constant(g->inputs.items[load->slot]),
                  layout, element_bytes, .word_bytes = element_bytes * (size_t)load_width(load)};
}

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

static const void *make_packed(const Generic *g, const void *user)
{
    const Expr *load = user;
    Copy copy = copy_of(g, load, table_offset(g, load->axes));
    copy.packed = arena_alloc(g->ctx, (size_t)generic_points(g, load->axes), copy.word_bytes);
    copy_from(&copy, 0, load->affine->constant, 0);
    return copy.packed;
}

static const Expr *pack(Rewriter *rewriter, const Expr *load)
{
    Packer *p = rewriter->user;
    if (load->kind != EXPR_LOAD || p->g.inputs.count == MAX_INPUTS ||
        !load_is_packed(&p->g, load, p->options))
        return NULL;
    const bool is_shared = reads_panels(p->b.block->parent, p->options);
    const Expr *from_panels =
        is_shared ? load_from_panels(&p->b, &p->g, load, panel_lanes(p->options)) : NULL;
    if (from_panels)
        return from_panels;
    const int64_t depth = load_width(load);
    const int64_t words = generic_points(&p->g, load->axes);
    if (words * depth > INT32_MAX)
        return NULL;
    const TableForm form = {"weights", load->storage, words * depth, load->inputs};
    return expr_load_like(&p->g, table_make(&p->b, &p->g, form, make_packed, load),
                          affine_times(table_offset(&p->g, load->axes), depth), NULL, load);
}

static bool is_channel_table(const Generic *g, const Expr *node)
{
    const Attr *constant =
        node->kind == EXPR_LOAD ? value_static(g->inputs.items[node->slot]) : NULL;
    return constant && !node->arg_count && node->storage == ELEM_I32 && node->axes &&
           !(node->axes & generic_reduction_axes(g)) &&
           generic_points(g, node->axes) <= 2 * constant->count;
}

static const Expr *read_merged(Rewriter *rewriter, const Expr *load)
{
    Packer *p = rewriter->user;
    for (int i = 0; i < p->tables.loads.count; i++)
        if (p->tables.loads.items[i] == load)
            return expr_load_like(&p->g, p->tables.merged,
                                  affine_plus(p->tables.layout, i * p->tables.spacing), NULL, load);
    return NULL;
}

static const void *make_merged(const Generic *g, const void *user)
{
    const Tables *t = user;
    int32_t *words =
        NEW_ARRAY(g->ctx, int32_t, generic_points(g, t->loads.items[0]->axes) * t->loads.count);
    for (int i = 0; i < t->loads.count; i++) {
        Copy copy = copy_of(g, t->loads.items[i], t->layout);
        copy.packed = (char *)words;
        copy_from(&copy, 0, copy.load->affine->constant, i * t->spacing);
    }
    return words;
}

/* Where each pointer costs an instruction to advance, one table serves best: [oc / 4][table][oc %
 * 4]. */
static void merge_tables(Packer *p)
{
    Context *ctx = p->g.ctx;
    Tables *t = &p->tables;
    const ExprList nodes = generic_nodes(&p->g);
    for (int i = 0; i < nodes.count; i++)
        if (is_channel_table(&p->g, nodes.items[i]) &&
            (!t->loads.count || t->loads.items[0]->axes == nodes.items[i]->axes))
            VEC_PUSH(ctx, &t->loads, nodes.items[i]);
    if (t->loads.count < 2 || p->g.inputs.count == MAX_INPUTS)
        return;
    const AxisSet axes = t->loads.items[0]->axes;
    t->layout = table_offset(&p->g, axes);
    t->spacing = 1;
    for (int a = 0; a < p->g.axes.count; a++) {
        if (p->g.axes.items[a].mark == MARK_LANE && t->layout.scale[a])
            t->spacing = p->g.axes.items[a].extent;
        else
            t->layout.scale[a] *= t->loads.count;
    }
    TableForm form = {"channels", ELEM_I32, generic_points(&p->g, axes) * t->loads.count, 0};
    for (int i = 0; i < t->loads.count; i++)
        form.inputs |= t->loads.items[i]->inputs;
    t->merged = table_make(&p->b, &p->g, form, make_merged, t);
    generic_rewrite(&p->g, &(Rewriter){ctx, read_merged, p, 0});
}

static void visit(Op *op, void *user)
{
    const PassRun *run = user;
    const Generic *g = generic_properties(op);
    if (!g || !g->is_scheduled || !g->accumulators.count)
        return;
    const CodegenOptions options = layer_options(run->codegen, g->layer);
    Packer p = {builder_before(run->ctx, outermost_op(op)), &options,
                .g = generic_of(run->ctx, op)};
    generic_rewrite(&p.g, &(Rewriter){run->ctx, pack, &p, 0});
    if (!options.target->costs->overlaps && !options.no_packing)
        merge_tables(&p);
    generic_replace(op, &p.g);
}

static void run(const PassRun *run)
{
    walk_replacing_constants(run, visit, (void *)run);
}

const Pass pack_weights_pass = {
    .name = "pack-weights",
    .summary = "Lay out constants in the order in which the scheduled loops read them",
    .needs_lowered = FAMILY_TOSA,
    .needs = STAGE_SCHEDULED,
    .leaves = STAGE_PACKED,
    .run = run,
};
