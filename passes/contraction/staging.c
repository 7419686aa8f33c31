#include "passes/contraction/staging.h"

#include "loops/analysis/access.h"
#include "support/integer.h"
#include "support/text.h"

/* A dimension of the copy. Axes that slide over the same elements, like oh and kh, share one. */
typedef struct {
    Affine index; /* over the consumer's axes; every scale is positive */
    int64_t extent;
    int64_t source_stride;
} Dimension;

typedef struct {
    Dimension items[MAX_AXES];
    int count;
} Dimensions;

static int64_t index_extent(const Generic *g, const Affine *index)
{
    return generic_range(g, index).high + 1;
}

static int64_t common_factor(const Affine *index)
{
    int64_t factor = 0;
    for (int a = 0; a < MAX_AXES; a++)
        factor = gcd64(factor, index->scale[a]);
    return factor;
}

static Affine divided(Affine index, int64_t factor)
{
    for (int a = 0; a < MAX_AXES; a++)
        index.scale[a] /= factor;
    return index;
}

/* Whether each affine function in the operand sees the axes of `index` only through it. */
static bool acts_through(const ExprList *nodes, const Affine *index)
{
    const int first = first_axis(affine_axes(index));
    for (int i = 0; i < nodes->count; i++) {
        const Affine *affine = nodes->items[i]->affine;
        for (int a = 0; affine && a < MAX_AXES; a++)
            if (index->scale[a] &&
                affine->scale[a] * index->scale[first] != affine->scale[first] * index->scale[a])
                return false;
    }
    return true;
}

static bool join(const Generic *g, const ExprList *nodes, Dimension *dim, int axis, int64_t stride)
{
    if (stride == 0 || dim->source_stride == 0)
        return false;
    const int64_t unit = gcd64(dim->source_stride, stride);
    Affine index = affine_times(dim->index, dim->source_stride / unit);
    index.scale[axis] = stride / unit;
    const int64_t extent = index_extent(g, &index);
    if (extent >= dim->extent * g->axes.items[axis].extent || !acts_through(nodes, &index))
        return false;
    *dim = (Dimension){index, extent, unit};
    return true;
}

static Affine source_strides(const ExprList *nodes)
{
    Affine strides = {0};
    for (int i = 0; i < nodes->count; i++)
        for (int a = 0; nodes->items[i]->kind == EXPR_LOAD && a < MAX_AXES; a++)
            strides.scale[a] = max64(strides.scale[a], abs64(nodes->items[i]->affine->scale[a]));
    return strides;
}

/* Innermost first, in the source's order but for the axis that must be innermost. */
static Dimensions find_dimensions(const Generic *g, const Expr *operand, StagingForm form)
{
    const int inner_axis = form.inner_axis;
    const AxisSet depth = form.depth ? AXIS_BIT(form.depth_axis) : 0;
    const bool is_ragged = depth && g->axes.items[form.depth_axis].extent % form.depth;
    const AxisSet apart = is_ragged && form.ends_in_zeros ? depth : 0;
    const ExprList nodes = expr_nodes(g->ctx, operand);
    const Affine strides = source_strides(&nodes);
    int order[MAX_AXES];
    int count = axes_by_scale(&strides, order);
    for (int a = 0; a < g->axes.count; a++)
        if (((operand->axes | depth) & AXIS_BIT(a)) && !strides.scale[a])
            order[count++] = a;

    Dimensions dims = {0};
    for (int i = 0; i < count; i++) {
        const int axis = order[i];
        int d = dims.count - 1;
        while (d >= 0 && (apart & (AXIS_BIT(axis) | affine_axes(&dims.items[d].index)) ||
                          !join(g, &nodes, &dims.items[d], axis, strides.scale[axis])))
            d--;
        if (d < 0)
            dims.items[dims.count++] =
                (Dimension){affine_axis(axis), g->axes.items[axis].extent, strides.scale[axis]};
    }
    for (int d = dims.count - 1; d > 0 && inner_axis != NO_AXIS; d--) {
        if (dims.items[d].index.scale[inner_axis]) {
            const Dimension inner = dims.items[d];
            dims.items[d] = dims.items[d - 1];
            dims.items[d - 1] = inner;
        }
    }
    return dims;
}

typedef struct {
    const Generic *g;
    Generic *copy;
    const Dimensions *dims;
    const Affine *positions; /* in each dimension, over the copy's axes */
} Transfer;

/* Unlike a substitution, this replaces sums of axes: a dimension may have no axis of scale 1. */
static const Expr *transfer_node(Rewriter *rewriter, const Expr *expr)
{
    const Transfer *t = rewriter->user;
    if (!expr->affine)
        return NULL;
    Affine affine = affine_constant(expr->affine->constant);
    for (int d = 0; d < t->dims->count; d++) {
        const Affine *index = &t->dims->items[d].index;
        const int axis = first_axis(affine_axes(index));
        affine = affine_add_scaled(affine, t->positions[d],
                                   expr->affine->scale[axis] / index->scale[axis]);
    }
    if (expr->kind == EXPR_INDEX)
        return expr_index(t->copy, affine);
    const Expr *first = rewrite(rewriter, expr->args[0]);
    if (expr->kind == EXPR_WITHIN)
        return expr_within(t->copy, affine, expr->extent, first, rewrite(rewriter, expr->args[1]));
    return expr_load_like(t->copy, t->g->inputs.items[expr->slot], affine, first, expr);
}

static const Expr *transfer(const Transfer *t, const Expr *operand)
{
    return rewrite(&(Rewriter){t->g->ctx, transfer_node, (void *)t, 0}, operand);
}

static const Expr *build_word(Transfer t, const Expr *operand, StagingForm form, int d)
{
    Context *ctx = t.g->ctx;
    const Dimension *dim = &t.dims->items[d];
    const int bits = 32 / form.depth;
    const int64_t taps = min64(form.depth, t.g->axes.items[form.depth_axis].extent);
    const Expr *zero = expr_int(ctx, ELEM_I32, 0);
    const Expr *word = zero;
    Affine positions[MAX_AXES];
    for (int i = 0; i < t.dims->count; i++)
        positions[i] = t.positions[i];
    t.positions = positions;
    for (int tap = 0; tap < taps; tap++) {
        const Expr *part = transfer(&t, operand);
        if (tap < form.depth - 1)
            part = expr_with_int(ctx, PRIM_AND, part, ((int64_t)1 << bits) - 1);
        part = expr_within(t.copy, positions[d], dim->extent, part, zero);
        word = expr_binary(ctx, PRIM_OR, word,
                           expr_with_int(ctx, PRIM_SHL, part, (int64_t)tap * bits));
        positions[d].constant += dim->index.scale[form.depth_axis];
    }
    return word;
}

/* The places at which words start. They are `*spacing` apart, so the copy needs no others. */
static Dimension word_starts(const Generic *g, const Dimension *dim, StagingForm form,
                             int64_t *spacing)
{
    const int64_t words = ceil_div(g->axes.items[form.depth_axis].extent, form.depth);
    Affine others = dim->index;
    others.scale[form.depth_axis] = 0;
    Affine index = others;
    index.scale[form.depth_axis] = words > 1 ? dim->index.scale[form.depth_axis] * form.depth : 0;
    *spacing = max64(common_factor(&index), 1);
    const int64_t last = index_extent(g, &others) - 1 + index.scale[form.depth_axis] * (words - 1);
    return (Dimension){divided(index, *spacing), last / *spacing + 1, 0};
}

static const char *dimension_name(const Generic *g, const Dimension *dim)
{
    const char *name = g->axes.items[first_axis(affine_axes(&dim->index))].name;
    const bool slides = count_axes(affine_axes(&dim->index)) > 1;
    return slides && name[0] == 'o' ? format_string(g->ctx, "i%s", name + 1) : name;
}

/* Gives the offset at which `g` reads the copy. */
static Generic describe_copy(const Generic *g, const Expr *operand, StagingForm form,
                             Affine *offset)
{
    Context *ctx = g->ctx;
    const Dimensions dims = find_dimensions(g, operand, form);
    Generic copy = generic_start(ctx, "stage", format_string(ctx, "operand of %s", g->sources));
    copy.layer = g->layer;

    Dimension stored[MAX_AXES];
    Affine axes[MAX_AXES];
    Affine positions[MAX_AXES];
    int depth_dim = -1;
    for (int d = dims.count - 1; d >= 0; d--) {
        int64_t spacing = 1;
        stored[d] = dims.items[d];
        if (form.depth && dims.items[d].index.scale[form.depth_axis]) {
            stored[d] = word_starts(g, &dims.items[d], form, &spacing);
            depth_dim = d;
        }
        axes[d] = parallel_axis(&copy, dimension_name(g, &dims.items[d]), stored[d].extent);
        positions[d] = affine_times(axes[d], spacing);
    }

    *offset = affine_constant(0);
    Affine store_offset = {0};
    int64_t shape[2] = {1, max64(form.depth, 1)};
    for (int d = 0; d < dims.count; d++) {
        const bool is_row = d > 0 && d == dims.count - 1;
        /* A word ends in its own row, in each image of a batch too. */
        shape[1] += is_row || d > 1 ? form.slack : 0;
        *offset = affine_add_scaled(*offset, stored[d].index, shape[1]);
        store_offset = affine_add_scaled(store_offset, axes[d], shape[1]);
        shape[!is_row] *= stored[d].extent;
    }
    shape[1] += dims.count < 2 ? form.slack : 0;

    const Transfer t = {g, &copy, &dims, positions};
    generic_store(&copy, generic_result(&copy, type_tensor(ctx, form.storage, 2, shape)),
                  store_offset,
                  depth_dim >= 0 ? build_word(t, operand, form, depth_dim) : transfer(&t, operand));
    copy.stores.items[0].depth = form.depth;
    return copy;
}

Affine staged_offset(const Generic *g, const Expr *operand, StagingForm form)
{
    Affine offset;
    describe_copy(g, operand, form, &offset);
    return offset;
}

Staged stage_operand(const Builder *b, const Generic *g, const Expr *operand, StagingForm form)
{
    Staged staged;
    const Generic copy = describe_copy(g, operand, form, &staged.offset);
    if (type_count(copy.results.items[0].type) > INT32_MAX)
        diag_fatal(g->ctx, b->loc,
                   "the padded operand of %s has more than the limit of %d elements", g->sources,
                   INT32_MAX);
    staged.tensor = op_result(generic_emit(b, &copy));
    return staged;
}

bool needs_copy(const Expr *operand, OperandPlan plan, int lane_axis)
{
    const bool is_ready =
        is_plain_load(operand, plan.storage) &&
        (!plan.follows_lanes || lane_axis == NO_AXIS || operand->affine->scale[lane_axis] == 1);
    return plan.may_copy && !is_ready && operand->kind != EXPR_CONSTANT &&
           !(operand->flags & EXPR_HAS_CHECK);
}

const Expr *staged_load(const Builder *b, Generic *g, const Expr *operand, StagingForm form)
{
    const Staged staged = stage_operand(b, g, operand, form);
    return expr_load_like(g, staged.tensor, staged.offset, NULL, &(Expr){.range = operand->range});
}
