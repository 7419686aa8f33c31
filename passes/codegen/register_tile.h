/* The innermost, straight-line part of a nest: one piece for each scalar or vector of the tile. */
#ifndef TOSA2C_PASSES_CODEGEN_REGISTER_TILE_H
#define TOSA2C_PASSES_CODEGEN_REGISTER_TILE_H

#include "loops/kernel.h"
#include "passes/codegen/site.h"
#include "passes/codegen/vectorize.h"
#include "target/target.h"

typedef struct Piece {
    Site site;
    const Expr **accumulators;
    /* Under an instruction of two rows: the piece with which this one shares its registers. A spare
     * one repeats a row that has no other partner, and is not stored. */
    int partner;
    bool is_spare;
    struct Piece *lanes; /* if each lane's sum is a scalar with instructions of its own */
} Piece;

typedef struct {
    const Target *target;
    const Instruction *instruction;
    Function *function;
    int lane_axis;           /* or NO_AXIS */
    bool is_block;           /* a piece is a copy of any length */
    int64_t version;         /* of the step's operands */
    const Expr *matrix_sums; /* the load of sums that need no more steps; or NULL */
    VEC(Piece) pieces;
} RegisterTile;

RegisterTile register_tile_start(const Generic *g, const Target *target, Function *function);

/* Adds the lanes at a site, in several pieces where a border runs through them. */
void register_tile_add(RegisterTile *tile, const Generic *body, const Site *site);

/* Moves out the first piece and, in a reduction, those that have as many lanes; `lanes` is 0 for
 * scalars. Other pieces keep their order, as a tensor that slides down in place needs them to. */
RegisterTile register_tile_take_alike(RegisterTile *tile, const Generic *body, int64_t *lanes);

int64_t piece_lanes(const RegisterTile *tile, const Piece *piece);

/* The parts that hold a piece's sums: its lanes, or else the piece itself. */
int64_t piece_part_count(const RegisterTile *tile, const Piece *piece);
Piece *piece_parts(Piece *piece);

Widening piece_widening(const RegisterTile *tile, const Generic *body, const Piece *piece);

/* An argument of a contraction's step, as this piece reads it. */
const Expr *piece_operand(const RegisterTile *tile, const Generic *body, const Piece *piece,
                          int which);

void tile_set_sum(RegisterTile *tile, Context *ctx, const Expr **accumulator, const Expr *value,
                  StmtList *out);

#endif
