#include "passes/schedule/grouping.h"

#include "loops/analysis/access.h"
#include "support/integer.h"

/* Row r of a reader takes rows stride * r + rows of a producer. */
typedef struct {
    int slot;
    Layout layout; /* columns, rows */
    int64_t stride;
    Range rows;
    bool failed;
    Value *ring; /* to read instead, if set */
} Window;

static bool has_rows(const Generic *g)
{
    return generic_is_open(g) && g->axes.count > 0 && !g->axes.items[0].is_reduction &&
           !(generic_flags(g) & EXPR_HAS_CHECK);
}

/* The elements from one row of the result to the next; 0 if rows interleave. */
static int64_t row_size(const Generic *g)
{
    if (g->results.count != 1 || g->results.items[0].destination != NO_DESTINATION)
        return 0;
    const int64_t size = g->stores.items[0].offset->scale[0];
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        Affine column = *store->offset;
        column.scale[0] = 0;
        if (store->scatter || store->offset->scale[0] != size ||
            !range_contains((Range){0, size - 1}, generic_range(g, &column)))
            return 0;
    }
    return size;
}

static const Expr *ring_position(const Generic *g, Affine row, const Type *ring)
{
    const Affine own_row = affine_axis(0);
    if (ring->dims[0] == 1 && affine_equal(&row, &own_row))
        return NULL;
    const Expr *slot = expr_with_int(g->ctx, PRIM_REM, expr_index(g, row), ring->dims[0]);
    return expr_with_int(g->ctx, PRIM_MUL, slot, ring->dims[1]);
}

/* The next row of a ring may lie anywhere, so a word that starts in a row must end in it. */
static bool stays_in_row(const Generic *g, const Expr *load, const Affine *column, int64_t size)
{
    return !load->depth || generic_range(g, column).high + load->depth <= size;
}

static const Expr *read_rows(Substitution *s, const Expr *load)
{
    Window *window = s->user;
    Affine index[2];
    if (load->slot != window->slot)
        return NULL;
    if (load->arg_count ||
        !delinearize(s->from, load->affine, s->guards, &window->layout, index, NULL) ||
        !stays_in_row(s->from, load, &index[0], window->layout.extents[0]) ||
        index[1].scale[0] <= 0 || (window->stride && window->stride != index[1].scale[0])) {
        window->failed = true;
        return NULL;
    }
    if (window->ring)
        return expr_load_like(s->to, window->ring, index[0],
                              ring_position(s->to, index[1], window->ring->type), load);
    window->stride = index[1].scale[0];
    index[1].scale[0] = 0;
    window->rows = range_union(window->rows, generic_range(s->from, &index[1]));
    return NULL;
}

static Generic through_window(const Generic *reader, Window *window)
{
    Generic rewritten = generic_shell(reader);
    rewritten.checksum = reader->checksum;
    Substitution s = {.from = reader, .to = &rewritten, .replace_load = read_rows, .user = window};
    substitution_keep_axes(&s);
    substitute_body(&s);
    return rewritten;
}

static Window window_on(const Generic *producer, int slot)
{
    return (Window){.slot = slot,
                    .layout = {2, {row_size(producer), producer->axes.items[0].extent}},
                    .rows = {INT64_MAX, INT64_MIN}};
}

static const Member *find_member(const Group *group, const Op *op)
{
    for (int i = 0; i < group->count; i++)
        if (group->items[i].op == op)
            return &group->items[i];
    return NULL;
}

bool group_start(Context *ctx, Op *last, Group *group)
{
    group->count = 0;
    if (!has_rows(generic_properties(last)))
        return false;
    VEC_PUSH(ctx, group, (Member){.op = last, .place = {.rate = 1, .is_last = true}});
    return true;
}

bool group_admits(Context *ctx, const Group *group, Op *producer, Member *member)
{
    const Generic *g = generic_properties(producer);
    if (!has_rows(g) || !row_size(g) || producer->parent != group->items[0].op->parent ||
        find_member(group, producer))
        return false;
    Membership place = {.lead = INT64_MIN, .trail = INT64_MAX};
    int64_t oldest = INT64_MAX;
    FOR_EACH_USE (use, op_result(producer)) {
        const Member *reader = find_member(group, use->user);
        if (!reader)
            return false;
        const Generic body = generic_of(ctx, use->user);
        Window window = window_on(g, (int)(use - use->user->operands));
        through_window(&body, &window);
        const int64_t rate = reader->place.rate * window.stride;
        if (window.failed || !rate || generic_updates(&body, window.slot) ||
            (place.rate && place.rate != rate))
            return false;
        place.rate = rate;
        place.lead =
            max64(place.lead, window.stride * (reader->place.lead - 1) + window.rows.high + 1);
        place.trail = min64(place.trail, window.stride * reader->place.trail + window.rows.low);
        oldest = min64(oldest, window.stride * reader->place.lead + window.rows.low);
    }
    if (!place.rate)
        return false;
    *member =
        (Member){producer, place, min64(place.rate + place.lead - oldest, g->axes.items[0].extent)};
    return true;
}

void group_set_step(Context *ctx, Group *group, int64_t rows)
{
    const int count = group->count;
    group->items[0].place.rate = rows;
    for (group->count = 1; group->count < count; group->count++) {
        Member *member = &group->items[group->count];
        INVARIANT(ctx, group_admits(ctx, group, member->op, member));
    }
}

int64_t warm_up_steps(const Membership *place)
{
    return max64(ceil_div(place->lead - place->trail, place->rate), 0);
}

static void store_in_ring(Generic *g, int64_t rows)
{
    const Type *whole = g->results.items[0].type;
    const Type *ring = type_tensor(g->ctx, whole->elem, 2, (int64_t[]){rows, row_size(g)});
    g->results.items[0].type = ring;
    for (int i = 0; i < g->stores.count; i++) {
        Store *store = &g->stores.items[i];
        Affine column = *store->offset;
        column.scale[0] = 0;
        store->offset = affine_intern(g->ctx, &column);
        store->scatter = ring_position(g, affine_axis(0), ring);
    }
}

static int slot_of(const Generic *g, const Value *value)
{
    for (int slot = 0; slot < g->inputs.count; slot++)
        if (g->inputs.items[slot] == value)
            return slot;
    return -1;
}

void group_commit(Context *ctx, const Group *group)
{
    Op **rewritten = NEW_ARRAY(ctx, Op *, group->count);
    Builder b = builder_before(ctx, group->items[0].op);
    for (int i = group->count - 1; i >= 0; i--) {
        const Member *member = &group->items[i];
        Generic g = generic_of(ctx, member->op);
        for (int p = i + 1; p < group->count; p++) {
            const Op *producer = group->items[p].op;
            Window window =
                window_on(generic_properties(producer), slot_of(&g, op_result(producer)));
            window.ring = op_result(rewritten[p]);
            if (window.slot >= 0)
                g = through_window(&g, &window);
        }
        if (member->ring_rows)
            store_in_ring(&g, member->ring_rows);
        g.group = member->place;
        b.loc = member->op->loc;
        rewritten[i] = generic_emit(&b, &g);
    }
    op_replace(group->items[0].op, op_result_values(ctx, rewritten[0]));
    for (int i = 1; i < group->count; i++)
        op_erase(group->items[i].op);
}
