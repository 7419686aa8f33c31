/* One step of a reduction for all pieces of a register tile, in the order that suits its
 * instruction. */
#ifndef TOSA2C_PASSES_CODEGEN_TILE_STEP_H
#define TOSA2C_PASSES_CODEGEN_TILE_STEP_H

#include "passes/codegen/register_tile.h"

/* `site` gives the reduction axes. */
void tile_step(RegisterTile *tile, const Generic *body, const Site *site, StmtList *out);

#endif
