#include "passes/contraction/mac_choice.h"

#include "loops/analysis/access.h"
#include "loops/analysis/table.h"
#include "passes/contraction/nibbles.h"
#include "support/integer.h"

/* Weights that are read fewer times than this cost more to fetch than to widen, and so do those
 * too large for any cache. */
enum { REUSE_THAT_PAYS = 4, MOST_WIDENED_BYTES = 2 << 20 };

/* What is known of the weights of each output. */
typedef struct {
    AxisSet axes;  /* that tell the outputs' filters apart */
    int32_t *sums; /* of each filter, wrapped; NULL unless the weights are static */
    int64_t largest_absolute_sum;
    Range range; /* of a filter's products with the other operand, summed */
} Filters;

/* Converts below any padding, so that nothing of 64 bits is left. */
static const Expr *as_i32(Context *ctx, const Expr *operand)
{
    if (operand->kind != EXPR_WITHIN)
        return expr_convert(ctx, operand, ELEM_I32);
    Expr padded = *operand;
    padded.type = ELEM_I32;
    for (int i = 0; i < padded.arg_count; i++)
        padded.args[i] = as_i32(ctx, operand->args[i]);
    return expr_node(ctx, padded);
}

static int64_t magnitude(Range range)
{
    return max64(-range.low, range.high);
}

static Filters measure_filters(const Generic *g, const Expr *a, const Expr *b, bool b_is_static)
{
    const AxisSet reductions = generic_reduction_axes(g);
    const int64_t length = generic_points(g, reductions);
    Filters filters = {.axes = b->axes & ~reductions};
    if (!b_is_static || (reductions & ~b->axes)) {
        filters.largest_absolute_sum = saturating_mul(length, magnitude(b->range));
        filters.range = range_mul(range_mul(a->range, b->range), (Range){0, length});
        return filters;
    }
    const int64_t count = generic_points(g, filters.axes);
    const Elem storage = narrowest_storage(b->range, ELEM_I32);
    void *weights = table_evaluate(g, b, b->axes, storage);
    filters.sums = NEW_ARRAY(g->ctx, int32_t, count);
    for (int64_t filter = 0; filter < count; filter++) {
        int64_t sums[2] = {0, 0};
        for (int64_t k = filter * length; k < (filter + 1) * length; k++) {
            const int64_t weight = elem_load(storage, weights, k).i;
            sums[weight < 0] += weight;
        }
        filters.sums[filter] = (int32_t)(sums[0] + sums[1]);
        filters.largest_absolute_sum = max64(filters.largest_absolute_sum, sums[0] - sums[1]);
        filters.range =
            range_union(filters.range, range_add(range_mul(a->range, (Range){sums[0], sums[0]}),
                                                 range_mul(a->range, (Range){sums[1], sums[1]})));
    }
    heap_free(g->ctx, weights);
    return filters;
}

Range products_range(const Generic *g, const Contraction *c)
{
    return measure_filters(g, c->a, c->b, c->b_is_static).range;
}

static bool holds(Elem storage, Range range)
{
    return elem_is_float(storage) || range_contains(elem_range(storage), range);
}

/* Staging interleaves elements a 32-bit word at a time. */
static bool fills_a_word(Elem storage, int depth)
{
    return depth == 1 || elem_bytes(storage) * depth == 4;
}

static bool suits_shape(const Generic *g, const Contraction *c, const Target *target,
                        const MacRow *row, const MacChoice *choice)
{
    const AxisSet reductions = generic_reduction_axes(g);
    if (c->a_varies_by_lane && !row->per_lane)
        return false;
    if (row->depth == 1)
        return true;
    /* A vector's dot needs a filter for each lane, and a copy of `b` that is read more than once.
     */
    if (!target->is_microcontroller &&
        (c->lane_axis == NO_AXIS || (!c->b_is_static && generic_points(g, ~choice->b->axes) == 1)))
        return false;
    const bool a_is_interleaved =
        c->a_varies_by_lane || contiguous_reduction_axis(g, choice->a) < 0;
    return !(reductions & ~(choice->a->axes & choice->b->axes)) && !expr_is_static(g, choice->a) &&
           g->axes.count < MAX_AXES && !((choice->a->flags | choice->b->flags) & EXPR_HAS_CHECK) &&
           (!a_is_interleaved || fills_a_word(row->a, row->depth)) &&
           (c->b_is_static || fills_a_word(row->b, row->depth));
}

/* Rows come best first, unless a later one does as well with fewer bytes of weights. */
static bool saves_weights(const Generic *g, const MacChoice *choice, const MacRow *row)
{
    const MacRow *best = choice->row;
    if (row->a == best->a && row->b == best->b)
        return contiguous_reduction_run(g, choice->a) <= row->depth;
    const int64_t widened_bytes =
        saturating_mul(generic_points(g, choice->b->axes), elem_bytes(best->b));
    return (generic_points(g, ~choice->b->axes) < REUSE_THAT_PAYS ||
            widened_bytes > MOST_WIDENED_BYTES) &&
           elem_bytes(row->b) < elem_bytes(best->b);
}

/* int4 weights are not worth a row whose words they would leave a third empty. */
static bool holds_weights(const Generic *g, const Filters *filters, const MacRow *row,
                          const MacChoice *choice)
{
    if (!choice->packs_nibbles || !row->nibble_run)
        return !choice->packs_nibbles && !row->nibble_run && holds(row->b, choice->b->range);
    const int64_t run = contiguous_reduction_run(g, choice->a);
    return 2 * round_up(run, row->depth) <= 3 * run &&
           saturating_mul(magnitude(elem_range(row->a)), filters->largest_absolute_sum) <=
               INT32_MAX >> NIBBLE_BITS;
}

static void choose_row(const Generic *g, const Contraction *c, const Filters *filters,
                       const Target *target, MacChoice *choice)
{
    const Range a = choice->a->range;
    for (const MacRow *row = target->rows; row->depth; row++) {
        const int64_t shift = holds(row->a, a) || !filters->sums ? 0 : elem_min(row->a) - a.low;
        if (!holds(row->a, range_add(a, (Range){shift, shift})) ||
            !holds_weights(g, filters, row, choice) || !suits_shape(g, c, target, row, choice))
            continue;
        if (elem_is_float(row->sum) &&
            saturating_mul(magnitude(a), filters->largest_absolute_sum) > F32_EXACT)
            continue;
        if (!choice->row || saves_weights(g, choice, row)) {
            choice->row = row;
            choice->shift = shift;
        }
    }
}

bool choose_mac(const Builder *b, Generic *g, const Contraction *c, const Expr *start,
                const Target *target, MacChoice *choice)
{
    Context *ctx = g->ctx;
    if (!range_contains(elem_range(ELEM_I32), range_union(c->a->range, c->b->range)))
        return false;
    *choice = (MacChoice){.a = as_i32(ctx, c->a), .b = as_i32(ctx, c->b)};
    const Filters filters = measure_filters(g, choice->a, choice->b, c->b_is_static);
    choice->range = range_add(filters.range, start->range);
    if (!range_contains(elem_range(ELEM_I32), choice->range)) {
        if (c->accumulator->type != ELEM_I32)
            return false;
        choice->range = elem_range(ELEM_I32);
    }

    int64_t zero_point = 0;
    if (filters.sums && expr_is_prim(choice->a, PRIM_ADD) &&
        choice->a->args[1]->kind == EXPR_CONSTANT) {
        zero_point = -choice->a->args[1]->value.i;
        choice->a = choice->a->args[0];
    }
    choice->packs_nibbles = target->is_microcontroller && is_nibble_weights(g, choice->b);
    choose_row(g, c, &filters, target, choice);
    choice->largest_sum = saturating_mul(magnitude(choice->a->range), filters.largest_absolute_sum);

    choice->start = expr_convert(ctx, start, ELEM_I32);
    if (zero_point + choice->shift) {
        Value *sums =
            table_constant(b, "sums", ELEM_I32, generic_points(g, filters.axes), filters.sums);
        choice->start = expr_ternary(ctx, PRIM_MAC, choice->start,
                                     expr_load(g, sums, table_offset(g, filters.axes)),
                                     expr_int(ctx, ELEM_I32, -zero_point - choice->shift));
    }
    if (expr_is_static(g, choice->start))
        choice->start = table_load(b, g, "bias", choice->start, ELEM_I32);
    return true;
}
