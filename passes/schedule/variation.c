#include "passes/schedule/variation.h"

#include "passes/schedule/legality.h"
#include "passes/schedule/loop_order.h"
#include "support/integer.h"
#include "support/random.h"

enum { ATTEMPTS = 30, MOST_ROWS = 14, MOST_VECTORS = 8, MOST_UNROLLED_MACS = 128 };

static void vary_tile(const Generic *g, const Target *target, uint64_t *random, Tile *tile)
{
    if (tile->lane_axis == NO_AXIS || tile->lanes > target->lanes)
        return;
    tile->matrix_rows = 0;
    const int64_t vectors = ceil_div(g->axes.items[tile->lane_axis].extent, tile->lanes);
    tile->vectors = 1 + random_below(random, min64(vectors, MOST_VECTORS));
    const int axis = (int)random_below(random, g->axes.count);
    if (axis != tile->lane_axis && !g->axes.items[axis].is_reduction && random_below(random, 2))
        tile->row_axis = axis;

    /* The best tiles nearly fill the registers. */
    const int64_t extent = tile->row_axis == NO_AXIS ? 1 : g->axes.items[tile->row_axis].extent;
    const int64_t most =
        max64(min64(min64(extent, MOST_ROWS), (target->registers - 1) / tile->vectors), 1);
    tile->rows = most - random_below(random, (most + 1) / 2 + (most > 1));
    const int64_t macs =
        saturating_mul(generic_points(g, generic_reduction_axes(g)), tile->rows * tile->vectors);
    tile->unrolls_reduction = macs <= MOST_UNROLLED_MACS && random_below(random, 3);
}

static void swap_outer_loops(const Generic *g, uint64_t *random, Schedule *schedule)
{
    int outer = 0;
    while (outer < schedule->count && !mark_word(schedule->loops[outer].mark) &&
           !g->axes.items[schedule->loops[outer].axis].is_reduction)
        outer++;
    if (outer < 2)
        return;
    Loop *a = &schedule->loops[random_below(random, outer)];
    Loop *b = &schedule->loops[random_below(random, outer)];
    const Loop first = *a;
    *a = *b;
    *b = first;
}

bool vary_schedule(const Generic *g, const CodegenOptions *options, uint64_t *random,
                   Schedule *schedule)
{
    const Tile usual = choose_tile(g, options);
    for (int attempt = 0; attempt < ATTEMPTS && g->axes.count; attempt++) {
        Tile tile = usual;
        if (random_below(random, 4))
            vary_tile(g, options->target, random, &tile);
        /* Caches of other sizes give other blocks. */
        Target target = *options->target;
        Costs costs = *target.costs;
        costs.caches[0].bytes = costs.caches[0].bytes / 4 << random_below(random, 5);
        costs.caches[1].bytes = costs.caches[1].bytes / 8 << random_below(random, 5);
        target.costs = &costs;
        *schedule = schedule_around(g, tile, &target);
        if (random_below(random, 3) == 0)
            swap_outer_loops(g, random, schedule);
        if (!schedule_fault(g, schedule, options))
            return true;
    }
    return false;
}
