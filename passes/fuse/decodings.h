/* Generics that only decode constants: a few conversions, sums, products and rescales for each
 * element. */
#ifndef TOSA2C_PASSES_FUSE_DECODINGS_H
#define TOSA2C_PASSES_FUSE_DECODINGS_H

#include "loops/generic.h"

bool is_decoding(const Op *op);

/* Puts its result, as a constant, in the place of a decoding that no reader has absorbed. */
void fold_decoding(Context *ctx, Op *op);

#endif
