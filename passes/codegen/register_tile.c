#include "passes/codegen/register_tile.h"

#include "loops/analysis/contraction.h"
#include "loops/schedule.h"
#include "passes/codegen/naming.h"
#include "passes/codegen/stores.h"

RegisterTile register_tile_start(const Generic *g, const Target *target, Function *function)
{
    RegisterTile tile = {.target = target, .function = function, .lane_axis = NO_AXIS};
    tile.instruction = step_instruction(g, target);
    for (int a = 0; a < g->axes.count; a++) {
        if (g->axes.items[a].mark == MARK_LANE) {
            tile.lane_axis = a;
            tile.is_block =
                g->axes.items[a].extent == g->axes.items[a].limit && is_block_copy(g, a);
        }
    }
    return tile;
}

void register_tile_add(RegisterTile *tile, const Generic *body, const Site *site)
{
    Context *ctx = body->ctx;
    const int axis = tile->lane_axis;
    Piece piece = {.site = *site};
    if (axis == NO_AXIS || !is_guarded_along(body, axis)) {
        /* A last lane on its own is a scalar, unless that would spell out a vector's dot. */
        if (axis != NO_AXIS && is_dot(tile->instruction) && !tile->instruction->scalar_sums)
            piece.site.open = AXIS_BIT(axis);
        VEC_PUSH(ctx, &tile->pieces, piece);
        return;
    }
    const Segments runs = site_segments(site, body, axis);
    for (int i = 0; i < runs.count; i++) {
        const Range run = runs.items[i];
        piece.site.axes[axis] = run;
        const Generic placed = site_body(&piece.site, body);
        const int64_t width = is_guarded_along(&placed, axis) ? 1 : run.high - run.low + 1;
        for (int64_t first = run.low; first <= run.high; first += width) {
            piece.site.axes[axis] = (Range){first, first + width - 1};
            VEC_PUSH(ctx, &tile->pieces, piece);
        }
    }
}

int64_t piece_lanes(const RegisterTile *tile, const Piece *piece)
{
    if (tile->lane_axis == NO_AXIS)
        return 1;
    return piece->site.axes[tile->lane_axis].high - piece->site.axes[tile->lane_axis].low + 1;
}

static int64_t vector_lanes(const RegisterTile *tile, const Piece *piece)
{
    return piece_lanes(tile, piece) > 1 || piece->site.open ? piece_lanes(tile, piece) : 0;
}

RegisterTile register_tile_take_alike(RegisterTile *tile, const Generic *body, int64_t *lanes)
{
    RegisterTile alike = *tile;
    int kept = 0;
    alike.pieces.count = alike.pieces.capacity = 0;
    *lanes = vector_lanes(tile, &tile->pieces.items[0]);
    for (int p = 0; p < tile->pieces.count; p++) {
        if (p == 0 ||
            (generic_reduction_axes(body) && vector_lanes(tile, &tile->pieces.items[p]) == *lanes))
            VEC_PUSH(body->ctx, &alike.pieces, tile->pieces.items[p]);
        else
            tile->pieces.items[kept++] = tile->pieces.items[p];
    }
    tile->pieces.count = kept;
    return alike;
}

int64_t piece_part_count(const RegisterTile *tile, const Piece *piece)
{
    return piece->lanes ? piece_lanes(tile, piece) : 1;
}

Piece *piece_parts(Piece *piece)
{
    return piece->lanes ? piece->lanes : piece;
}

Widening piece_widening(const RegisterTile *tile, const Generic *body, const Piece *piece)
{
    return (Widening){body,
                      tile->target,
                      &piece->site,
                      vector_lanes(tile, piece) ? tile->lane_axis : NO_AXIS,
                      piece->accumulators,
                      tile->version};
}

const Expr *piece_operand(const RegisterTile *tile, const Generic *body, const Piece *piece,
                          int which)
{
    const Widening w = piece_widening(tile, body, piece);
    return widen(&w, body->accumulators.items[0].step->args[which]);
}

void tile_set_sum(RegisterTile *tile, Context *ctx, const Expr **accumulator, const Expr *value,
                  StmtList *out)
{
    const Expr *old = *accumulator;
    stmt_add(ctx, out, (Stmt){STMT_SET, .variable = old->slot}, value, NULL);
    *accumulator = variable_value(ctx, tile->function, old->slot, old->range, old->version + 1);
}
