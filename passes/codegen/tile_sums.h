/* Lays a register tile's sums into the registers that its instruction wants, and takes them back.
 */
#ifndef TOSA2C_PASSES_CODEGEN_TILE_SUMS_H
#define TOSA2C_PASSES_CODEGEN_TILE_SUMS_H

#include "passes/codegen/register_tile.h"

void tile_sums_init(RegisterTile *tile, const Generic *body, StmtList *out);

/* Whether the lanes' sums fill the scalar registers that may hold them. */
bool tile_sums_fill_registers(const RegisterTile *tile);

/* For a generic with shortcuts: adds the branch that starts the sums anew if a shortcut fails, and
 * gives its body, which is to hold the steps. */
StmtList *tile_sums_restart(RegisterTile *tile, const Generic *body, StmtList *out);

void tile_sums_finish(RegisterTile *tile, const Generic *body, StmtList *out);

#endif
