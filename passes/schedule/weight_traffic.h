/* What it costs a kernel to fetch its weights, which is all that a product of few rows does. */
#ifndef TOSA2C_PASSES_SCHEDULE_WEIGHT_TRAFFIC_H
#define TOSA2C_PASSES_SCHEDULE_WEIGHT_TRAFFIC_H

#include "loops/analysis/weights.h"
#include "passes/schedule/tiler.h"

/* The lanes of a panel (passes/contraction/panels.h), and whether the op's weights lie in such. */
static inline int64_t panel_lanes(const CodegenOptions *options)
{
    return options->widest_lanes ? options->widest_lanes : options->target->lanes;
}

bool reads_panels(Op *op, const CodegenOptions *options);

double weight_fetch_cycles(const Generic *g, const Setting *setting);

/* A tile that spans several panels reads from as many places at once, and memory serves one
 * ascending stream much faster. This narrows a tile that would wait for memory to one panel. */
Tile tile_for_panels(const Generic *g, Tile tile, const Setting *setting, int64_t lanes);

#endif
