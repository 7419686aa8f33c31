#include "passes/codegen/strided.h"

#include "support/integer.h"

enum { MAX_LANES = 16 };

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
    node.stride = 1;
    node.lanes = (int)count;
    return expr_node(ctx, node);
}

static const Expr *shuffle(Context *ctx, Prim prim, const Expr *const *vectors)
{
    Expr node = prim_node(prim, vectors);
    node.flags = 0;
    node.range = vectors[0]->range;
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

const Expr *load_by_transposing(Context *ctx, const Target *target, const Expr *load,
                                int64_t column, int64_t columns)
{
    const int64_t place = column % target->lanes;
    const int64_t width = min64(columns - (column - place), target->lanes);
    const Expr *rows[MAX_LANES] = {0};
    for (int row = 0; row < target->lanes; row++)
        rows[row] =
            contiguous(ctx, load, min64(row, load->lanes - 1) * load->stride - place, width);
    return unzip(ctx, rows, target->lanes, place);
}
