#include "passes/schedule/row_window.h"

#include "loops/analysis/access.h"

/* False unless the shared axes count slices of this size, row-major. */
static bool remove_shared_axes(const Generic *g, int64_t slice, Affine *offset)
{
    for (int a = shared_axis_count(g) - 1; a >= 0; a--) {
        if (offset->scale[a] != slice)
            return false;
        offset->scale[a] = 0;
        slice *= g->axes.items[a].extent;
    }
    return true;
}

bool find_rows(const Generic *g, Rows *rows)
{
    const int band = shared_axis_count(g);
    if (g->results.count != 1 || g->results.items[0].destination != NO_DESTINATION)
        return false;
    const Affine *first = g->stores.items[0].offset;
    *rows = (Rows){first->scale[band], band_extent(g), band ? first->scale[band - 1] : 0};
    for (int i = 0; i < g->stores.count; i++) {
        const Store *store = &g->stores.items[i];
        Affine column = *store->offset;
        column.scale[band] = 0;
        if (store->scatter || store->offset->scale[band] != rows->size ||
            !remove_shared_axes(g, rows->slice, &column) ||
            !range_contains((Range){0, rows->size - 1}, generic_range(g, &column)))
            return false;
    }
    return !band || rows->slice >= rows->size * rows->count;
}

typedef struct {
    int slot;
    Rows rows;
    RowWindow window;
    bool failed;
    Value *ring; /* to read instead, if set */
    int64_t capacity;
} Reading;

/* With shared axes, a row past the last would be one of the next slice. */
static bool find_column_and_row(const Substitution *s, const Rows *rows, const Expr *load,
                                Affine *index)
{
    const Generic *g = s->from;
    const Layout layout = {shared_axis_count(g) ? 3 : 2, {rows->size, rows->count, 1}};
    Affine offset = *load->affine;
    index[2] = affine_constant(0);
    if (load->arg_count || !remove_shared_axes(g, rows->slice, &offset) ||
        !delinearize(g, &offset, s->guards, &layout, index, NULL))
        return false;
    /* The next row of a ring may lie anywhere, so a word that starts in a row must end in it. */
    const bool stays_in_row =
        !load->depth || generic_range(g, &index[0]).high + load->depth <= rows->size;
    const AxisSet shared = AXIS_BIT(shared_axis_count(g)) - 1;
    return stays_in_row && affine_equal(&index[2], &(Affine){0}) &&
           !((affine_axes(&index[0]) | affine_axes(&index[1])) & shared);
}

static const Expr *ring_position(const Generic *g, Affine row, int64_t capacity, int64_t size)
{
    const Affine own_row = affine_axis(shared_axis_count(g));
    if (capacity == 1 && affine_equal(&row, &own_row))
        return NULL;
    const Expr *slot = expr_with_int(g->ctx, PRIM_REM, expr_index(g, row), capacity);
    return expr_with_int(g->ctx, PRIM_MUL, slot, size);
}

static const Expr *read_rows(Substitution *s, const Expr *load)
{
    Reading *r = s->user;
    const int band = shared_axis_count(s->from);
    Affine index[3];
    if (load->slot != r->slot)
        return NULL;
    if (!find_column_and_row(s, &r->rows, load, index) || index[1].scale[band] <= 0 ||
        (r->window.stride && r->window.stride != index[1].scale[band])) {
        r->failed = true;
        return NULL;
    }
    if (r->ring)
        return expr_load_like(s->to, r->ring, index[0],
                              ring_position(s->to, index[1], r->capacity, r->rows.size), load);
    r->window.stride = index[1].scale[band];
    index[1].scale[band] = 0;
    r->window.rows = range_union(r->window.rows, generic_range(s->from, &index[1]));
    return NULL;
}

static Generic visit_loads(const Generic *reader, Reading *reading)
{
    Generic rewritten = generic_shell(reader);
    rewritten.checksum = reader->checksum;
    Substitution s = {.from = reader, .to = &rewritten, .replace_load = read_rows, .user = reading};
    substitution_keep_axes(&s);
    substitute_body(&s);
    return rewritten;
}

bool find_row_window(const Generic *reader, int slot, Rows rows, RowWindow *window)
{
    Reading reading = {slot, rows, .window.rows = {INT64_MAX, INT64_MIN}};
    visit_loads(reader, &reading);
    *window = reading.window;
    return !reading.failed && window->stride && !generic_updates(reader, slot);
}

Generic reading_ring(const Generic *reader, int slot, Rows rows, Value *ring, int64_t capacity)
{
    return visit_loads(reader, &(Reading){slot, rows, .ring = ring, .capacity = capacity});
}

void store_in_ring(Generic *g, const Type *ring)
{
    const int band = shared_axis_count(g);
    g->results.items[0].type = ring;
    for (int i = 0; i < g->stores.count; i++) {
        Store *store = &g->stores.items[i];
        Affine column = *store->offset;
        for (int a = 0; a <= band; a++)
            column.scale[a] = 0;
        store->offset = affine_intern(g->ctx, &column);
        store->scatter = ring_position(g, affine_axis(band), ring->dims[0], ring->dims[1]);
    }
}
