#include "passes/codegen/strided.h"

#include "support/integer.h"

enum { MAX_LANES = 16, QUAD = 4 };

bool may_shuffle_load(const Target *target, const Expr *load, int64_t stride)
{
    return target_has(target, SHUFFLES_LANES) && load->kind == EXPR_LOAD && !load->depth &&
           elem_bits(load->type) == 32 && stride > 1 && !(load->arg_count && load->args[0]->lanes);
}

static const Expr *contiguous(Context *ctx, const Expr *load, int64_t distance, int64_t count)
{
    Expr node = *load;
    const Affine start = affine_plus(*load->affine, distance);
    node.affine = affine_intern(ctx, &start);
    node.stride = load_width(load);
    node.lanes = (int)count;
    return expr_node(ctx, node);
}

static const Expr *shuffle(Context *ctx, Prim prim, const Expr *const *vectors)
{
    Expr node = prim_node(prim, vectors);
    node.flags = 0;
    node.range = vectors[0]->range;
    for (int i = 1; i < node.arg_count && vectors[i]->lanes; i++)
        node.range = range_union(node.range, vectors[i]->range);
    return expr_node(ctx, node);
}

/* Each round halves the vectors, and keeps the lanes that agree with one more bit of `place`. */
static const Expr *unzip(Context *ctx, const Expr **vectors, int64_t count, int64_t place)
{
    for (; count > 1; count /= 2, place /= 2)
        for (int64_t i = 0; i < count / 2; i++)
            vectors[i] = shuffle(ctx, place % 2 ? PRIM_ODDS : PRIM_EVENS, &vectors[2 * i]);
    return vectors[0];
}

const Expr *load_by_picking(Context *ctx, const Target *target, const Expr *load)
{
    const int64_t reach = (load->lanes - 1) * load->stride + 1;
    const Expr *vectors[MAX_SHORT_STRIDE] = {0};
    for (int64_t i = 0; i < load->stride; i++) {
        const int64_t first = i * target->lanes;
        vectors[i] = first < reach
                         ? contiguous(ctx, load, first, min64(reach - first, target->lanes))
                         : vectors[0];
    }
    return load->stride == 3 ? shuffle(ctx, PRIM_THIRDS, vectors)
                             : unzip(ctx, vectors, load->stride, 0);
}

/* A row past the load's last lane repeats that one. */
static const Expr *row_of(Context *ctx, const Expr *load, int64_t row, int64_t place, int64_t width)
{
    return contiguous(ctx, load,
                      min64(row, load->lanes - 1) * load->stride - place * load_width(load), width);
}

/* A vector of four columns of every fourth row, among `count` rows from `first` on. */
static const Expr *quads_of(Context *ctx, const Expr *load, int first, int count, int64_t place)
{
    if (count == QUAD) {
        const Expr *quad = row_of(ctx, load, first, place, QUAD);
        return quad->type == ELEM_F32 ? expr_unary(ctx, PRIM_TO_BITS, quad) : quad;
    }
    const Expr *low = quads_of(ctx, load, first, count / 2, place);
    if (first + count / 2 >= load->lanes)
        return low;
    return shuffle(ctx, PRIM_APPEND,
                   (const Expr *[]){low, quads_of(ctx, load, first + count / 2, count / 2, place),
                                    expr_int(ctx, ELEM_I32, count / 2)});
}

/* The loads put each row into the right four lanes, so that no shuffle need leave them. */
static const Expr *transposed_in_quads(Context *ctx, const Target *target, const Expr *load,
                                       int64_t place)
{
    const Expr *pairs[2];
    for (int row = 0; row < 2; row++) {
        const Expr *upper = quads_of(ctx, load, row, target->lanes, place);
        const Expr *lower = quads_of(ctx, load, row + 2, target->lanes, place);
        pairs[row] =
            shuffle(ctx, place / 2 ? PRIM_ZIP_HIGH : PRIM_ZIP_LOW, (const Expr *[]){upper, lower});
    }
    const Expr *column = shuffle(ctx, place % 2 ? PRIM_ZIP_HIGH : PRIM_ZIP_LOW, pairs);
    return load->type == ELEM_F32 ? expr_unary(ctx, PRIM_FROM_BITS, column) : column;
}

int columns_per_square(const Target *target, const Expr *load)
{
    /* Four loads for a vector of 16 lanes cost more than they save, unless a whole square would
     * spill. */
    const bool takes_quads =
        target_has(target, SHUFFLES_QUADS) &&
        (load->depth || (target->lanes == 2 * QUAD && elem_bits(load->storage) == 32));
    return takes_quads ? QUAD : target->lanes;
}

const Expr *load_by_transposing(Context *ctx, const Target *target, const Expr *load,
                                int64_t column, int64_t columns)
{
    if (columns_per_square(target, load) < target->lanes &&
        column - column % QUAD + QUAD <= columns)
        return transposed_in_quads(ctx, target, load, column % QUAD);
    const int side = columns_per_square(target, load);
    const int64_t place = column % side;
    const Expr *rows[MAX_LANES] = {0};
    for (int row = 0; row < target->lanes; row++)
        rows[row] = row_of(ctx, load, row, place, min64(columns - (column - place), side));
    return unzip(ctx, rows, target->lanes, place);
}

const Expr *combine_rows(Context *ctx, const Target *target, Prim prim, const Expr *load)
{
    const Expr *rows[MAX_LANES] = {0};
    for (int row = 0; row < target->lanes; row++)
        rows[row] = row_of(ctx, load, row, 0, target->lanes);
    for (int count = target->lanes; count > 1; count /= 2) {
        for (int64_t i = 0; i < count / 2; i++) {
            const Expr *evens = shuffle(ctx, PRIM_EVENS, &rows[2 * i]);
            const Expr *odds = shuffle(ctx, PRIM_ODDS, &rows[2 * i]);
            rows[i] = expr_node(ctx, prim_node(prim, (const Expr *[]){evens, odds}));
        }
    }
    return rows[0];
}

bool may_fold_vectors(const Target *target, const Expr *term, int axis, int64_t steps)
{
    enum { MOST_VECTORS = 4 };
    return target_has(target, SHUFFLES_LANES) && steps > 0 && steps % target->lanes == 0 &&
           steps / target->lanes <= MOST_VECTORS && term->kind == EXPR_LOAD &&
           term->storage == ELEM_F32 && term->affine->scale[axis] == 1 &&
           !(term->arg_count && term->args[0]->axes & AXIS_BIT(axis));
}

const Expr *fold_vectors(Context *ctx, const Target *target, Prim prim, const Expr *load,
                         int64_t steps)
{
    const Expr *vector = contiguous(ctx, load, 0, target->lanes);
    for (int64_t first = target->lanes; first < steps; first += target->lanes) {
        const Expr *both[] = {vector, contiguous(ctx, load, first, target->lanes)};
        vector = expr_node(ctx, prim_node(prim, both));
    }
    for (int count = target->lanes; count > 1; count /= 2) {
        const Expr *twice[] = {vector, vector};
        const Expr *halves[] = {shuffle(ctx, PRIM_EVENS, twice), shuffle(ctx, PRIM_ODDS, twice)};
        vector = expr_node(ctx, prim_node(prim, halves));
    }
    Expr first = prim_node(PRIM_FIRST, &vector);
    first.lanes = 0;
    return expr_node(ctx, first);
}

static const Expr *woven(Context *ctx, const Expr *a, const Expr *b, int64_t n)
{
    return shuffle(ctx, PRIM_WEAVE, (const Expr *[]){a, b, expr_int(ctx, ELEM_I32, n)});
}

const Expr *interleaved(Context *ctx, const Expr *const *vectors, int count, int n)
{
    const bool is_float = vectors[0]->type == ELEM_F32;
    const Expr *v[MAX_SHORT_STRIDE] = {0};
    for (int i = 0; i < count; i++)
        v[i] = is_float ? expr_unary(ctx, PRIM_TO_BITS, vectors[i]) : vectors[i];
    const Expr *bits = count == 2   ? woven(ctx, v[0], v[1], n)
                       : count == 3 ? shuffle(ctx, (Prim)(PRIM_BRAID_0 + n), v)
                                    : woven(ctx, woven(ctx, v[0], v[2], n / 2),
                                            woven(ctx, v[1], v[3], n / 2), n % 2);
    return is_float ? expr_unary(ctx, PRIM_FROM_BITS, bits) : bits;
}

bool may_permute_load(const Target *target, const Value *table, const Expr *load)
{
    return target_has(target, PERMUTES_LANES) && load->arg_count && !load->depth &&
           !affine_axes(load->affine) && elem_bits(load->storage) == 32 &&
           elem_bits(load->type) == 32 &&
           range_contains((Range){0, target->lanes - 1}, load->args[0]->range) &&
           load->affine->constant >= 0 &&
           load->affine->constant + load->args[0]->range.high < type_count(table->type);
}

const Expr *load_by_permuting(Context *ctx, const Target *target, const Expr *load)
{
    const Expr *index = load->args[0];
    Expr table = *load;
    table.arg_count = 0;
    const Expr *entries = contiguous(ctx, &table, 0, index->range.high + 1);
    if (expr_is_prim(index, PRIM_AND) && index->args[1]->kind == EXPR_SPLAT &&
        expr_is_int(index->args[1]->args[0], target->lanes - 1))
        index = index->args[0];
    const bool is_float = load->type == ELEM_F32;
    const Expr *bits = shuffle(
        ctx, PRIM_PERMUTE,
        (const Expr *[]){is_float ? expr_unary(ctx, PRIM_TO_BITS, entries) : entries, index});
    return is_float ? expr_unary(ctx, PRIM_FROM_BITS, bits) : bits;
}
