#include "passes/schedule/weight_traffic.h"

#include "ir/builtin.h"
#include "loops/analysis/contraction.h"
#include "passes/schedule/lane_choice.h"
#include "support/integer.h"

bool reads_panels(Op *op, const CodegenOptions *options)
{
    return options->widest_lanes || shares_weights(op);
}

double weight_fetch_cycles(const Generic *g, const Setting *setting)
{
    const Expr *weights = largest_weights(g);
    return weights ? weight_cycles(setting, loaded_bytes(g, weights)) : 0;
}

Tile tile_for_panels(const Generic *g, Tile tile, const Setting *setting, int64_t lanes)
{
    const Expr *weights = largest_weights(g);
    if (!weights || tile.lanes == 1 || tile.matrix_rows || !varies_along(weights, tile.lane_axis) ||
        generic_points(g, ~weights->axes) > tile.rows)
        return tile;
    const bool is_integer = !elem_is_float(g->accumulators.items[0].init->type);
    if (one_stream_is_fastest(setting, step_instruction(g, setting->target), is_integer,
                              lanes * word_bytes(weights)))
        tile.vectors = min64(tile.vectors, lanes / tile.lanes);
    return tile;
}
