#include "passes/contraction/panels.h"

#include <string.h>

#include "loops/analysis/table.h"
#include "support/integer.h"

/* An axis as it was before it was split into loops. Its steps count words. */
typedef struct {
    int origin;
    int64_t extent;
    int64_t source_step; /* in elements */
    int64_t step;        /* for the lanes' axis, from one panel to the next */
} Dimension;

typedef struct {
    Dimension dimensions[MAX_AXES]; /* outermost first */
    int count;
    int lane_origin;
    int64_t lanes, words;
    const Expr *load;
    const Attr *source;
    size_t element_bytes, word_bytes;
    char *packed;
} Panels;

typedef enum { OF_BATCHES, OF_LANES, OF_SUMS } Kind;

static Kind kind_of(const Panels *p, const Axis *axis)
{
    return axis->origin == p->lane_origin ? OF_LANES : axis->is_reduction ? OF_SUMS : OF_BATCHES;
}

static void add_dimension(Panels *p, const Generic *g, const Expr *load, Kind kind, int origin)
{
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (axis->origin == origin && load->affine->scale[a] && kind_of(p, axis) == kind) {
            p->dimensions[p->count++] = (Dimension){
                origin, axis->limit, .source_step = load->affine->scale[a] / axis->step};
            return;
        }
    }
}

static Panels panels_for(const Generic *g, const Expr *load, int64_t lanes)
{
    const int lane = generic_marked_axis(g, MARK_LANE);
    const bool has_lanes = lane != NO_AXIS && load->affine->scale[lane];
    Panels p = {.lane_origin = has_lanes ? g->axes.items[lane].origin : NO_AXIS,
                .lanes = has_lanes ? lanes : 1,
                .load = load,
                .element_bytes = (size_t)elem_bytes(load->storage)};
    p.word_bytes = p.element_bytes * (size_t)load_width(load);
    for (Kind kind = OF_BATCHES; kind <= OF_SUMS; kind++)
        for (int origin = 0; origin < MAX_AXES; origin++)
            add_dimension(&p, g, load, kind, origin);
    p.words = p.lanes;
    for (int d = p.count - 1; d >= 0; d--) {
        Dimension *dimension = &p.dimensions[d];
        dimension->step = p.words;
        p.words = saturating_mul(
            p.words, ceil_div(dimension->extent, dimension->origin == p.lane_origin ? lanes : 1));
    }
    return p;
}

static void copy_from(const Panels *p, int d, int64_t from, int64_t to)
{
    if (d == p->count) {
        /* Out of range, a guard discards the value. */
        if (from >= 0 && from < p->source->count)
            memcpy(p->packed + (size_t)to * p->word_bytes,
                   (const char *)p->source->data + (size_t)from * p->element_bytes, p->word_bytes);
        return;
    }
    const Dimension *dimension = &p->dimensions[d];
    const bool is_of_lanes = dimension->origin == p->lane_origin;
    for (int64_t i = 0; i < dimension->extent; i++)
        copy_from(p, d + 1, from + i * dimension->source_step,
                  to + (is_of_lanes ? i / p->lanes * dimension->step + i % p->lanes
                                    : i * dimension->step));
}

static const void *make_panels(const Generic *g, const void *user)
{
    Panels p = *(const Panels *)user;
    p.source = value_constant(g->inputs.items[p.load->slot]);
    p.packed = arena_alloc(g->ctx, (size_t)p.words, p.word_bytes);
    copy_from(&p, 0, p.load->affine->constant, 0);
    return p.packed;
}

/* A tile that neither fills panels nor stays in one finds each vector's place by a division. */
static const Expr *add_lane_offset(const Panels *p, const Generic *g, int64_t panel, Affine *offset)
{
    Context *ctx = g->ctx;
    Affine first = {0}; /* of a vector's lanes, without whole panels */
    for (int a = 0; a < g->axes.count; a++) {
        const Axis *axis = &g->axes.items[a];
        if (axis->origin != p->lane_origin)
            continue;
        if (axis->mark == MARK_LANE)
            offset->scale[a] = 1;
        else if (axis->step % p->lanes == 0)
            offset->scale[a] = axis->step / p->lanes * panel;
        else
            first.scale[a] = axis->step;
    }
    if (generic_range(g, &first).high < p->lanes) {
        *offset = affine_add(*offset, first);
        return NULL;
    }
    const Expr *index = expr_index(g, first);
    return expr_binary(
        ctx, PRIM_ADD,
        expr_with_int(ctx, PRIM_MUL, expr_with_int(ctx, PRIM_DIV, index, p->lanes), panel),
        expr_with_int(ctx, PRIM_REM, index, p->lanes));
}

const Expr *load_from_panels(const Builder *b, Generic *g, const Expr *load, int64_t lanes)
{
    Panels p = panels_for(g, load, lanes);
    const int64_t depth = load_width(load);
    if (p.words > INT32_MAX / depth)
        return NULL;

    Affine offset = {0};
    const Expr *more = NULL;
    for (const Dimension *d = p.dimensions; d < p.dimensions + p.count; d++) {
        if (d->origin == p.lane_origin)
            more = add_lane_offset(&p, g, d->step, &offset);
        for (int a = 0; d->origin != p.lane_origin && a < g->axes.count; a++)
            if (g->axes.items[a].origin == d->origin)
                offset.scale[a] = g->axes.items[a].step * d->step;
    }
    Value *packed =
        table_make(b, g, (TableForm){"weights", load->storage, p.words * depth, load->inputs},
                   make_panels, &p);
    return expr_load_like(g, packed, affine_times(offset, depth),
                          more ? expr_with_int(g->ctx, PRIM_MUL, more, depth) : NULL, load);
}
