/* Fuses an elementwise reader into each of the generics that write its operand piece by piece, as
 * the phases of a transposed convolution and the operands of a concatenation do.
 *
 *     t[2 i] = a(i);  t[2 i + 1] = b(i);  u[j] = f(t[j])
 * ->  u[2 i] = f(a(i));  u[2 i + 1] = f(b(i)) */
#ifndef TOSA2C_PASSES_FUSE_DISTRIBUTE_H
#define TOSA2C_PASSES_FUSE_DISTRIBUTE_H

#include "loops/generic.h"

/* False, with nothing changed, unless that is possible and a piece is a reduction. */
bool distribute_over_pieces(Context *ctx, Op *reader, int slot);

#endif
