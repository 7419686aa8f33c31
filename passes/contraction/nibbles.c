#include "passes/contraction/nibbles.h"

#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "support/integer.h"

bool is_nibble_weights(const Generic *g, const Expr *operand)
{
    return operand->kind == EXPR_LOAD && operand->storage == ELEM_I4 &&
           expr_is_static(g, operand) && (operand->axes & generic_reduction_axes(g));
}

/* An odd extent leaves some high nibbles empty. */
static int best_axis_to_halve(const Generic *g, AxisSet candidates)
{
    int best = NO_AXIS;
    double best_share = 0;
    for (int a = 0; a < g->axes.count; a++) {
        const int64_t extent = g->axes.items[a].extent;
        const double share = (double)extent / (double)round_up(extent, 2);
        if ((candidates & AXIS_BIT(a)) && share > best_share) {
            best = a;
            best_share = share;
        }
    }
    return best;
}

static Affine layout_with_inner_axis(const Generic *g, AxisSet axes, int inner_axis)
{
    if (inner_axis == NO_AXIS || !(axes & AXIS_BIT(inner_axis)))
        return table_offset(g, axes);
    return affine_add_scaled(affine_axis(inner_axis), table_offset(g, axes & ~AXIS_BIT(inner_axis)),
                             g->axes.items[inner_axis].extent);
}

static const uint8_t *pack_bytes(const Generic *g, const Expr *weights, const Generic *halved,
                                 const Affine *layout)
{
    int8_t *values = table_evaluate(g, weights, weights->axes, ELEM_I8);
    uint8_t *bytes = NEW_ARRAY(g->ctx, uint8_t, generic_points(halved, weights->axes));
    const Affine source = table_offset(g, weights->axes);
    for (int64_t from = generic_points(g, weights->axes) - 1; from >= 0; from--) {
        int64_t to = 0;
        int shift = 0;
        for (int a = 0; a < g->axes.count; a++) {
            if (!source.scale[a])
                continue;
            const int64_t position = from / source.scale[a] % g->axes.items[a].extent;
            to += position % halved->axes.items[a].extent * layout->scale[a];
            shift |= position >= halved->axes.items[a].extent ? 4 : 0;
        }
        bytes[to] |= (uint8_t)((values[from] & 15) << shift);
    }
    heap_free(g->ctx, values);
    return bytes;
}

const Expr *nibble_load(const Builder *b, Generic *g, const Expr *weights, int inner_axis)
{
    Context *ctx = g->ctx;
    const int axis = best_axis_to_halve(g, weights->axes & generic_reduction_axes(g));
    const int64_t half = ceil_div(g->axes.items[axis].extent, 2);
    Generic halved = generic_shell(g);
    for (int a = 0; a < g->axes.count; a++)
        VEC_PUSH(ctx, &halved.axes, g->axes.items[a]);
    halved.axes.items[axis].extent = half;

    const Affine layout = layout_with_inner_axis(&halved, weights->axes, inner_axis);
    Value *table = table_constant(b, "nibbles", ELEM_I8, generic_points(&halved, weights->axes),
                                  pack_bytes(g, weights, &halved, &layout));
    const Expr *low = expr_with_int(
        ctx, PRIM_SHR, expr_with_int(ctx, PRIM_SHL, expr_load(g, table, layout), 28), 28);
    const Expr *high = expr_with_int(
        ctx, PRIM_SHR, expr_load(g, table, affine_plus(layout, -half * layout.scale[axis])), 4);
    const Expr *zero = expr_int(ctx, ELEM_I32, 0);
    return expr_within(g, affine_axis(axis), half, low,
                       expr_within(g, affine_plus(affine_axis(axis), -half), half, high, zero));
}

void pair_nibbles(void *weights, int64_t count, int run)
{
    uint8_t *bytes = weights;
    for (int64_t to = 0; to < count / 2; to++) {
        const int64_t high = to + to / run * run;
        bytes[to] = (uint8_t)(bytes[high] << NIBBLE_BITS | (bytes[high + run] & 15));
    }
}
