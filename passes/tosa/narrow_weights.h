/* Weights that a model stores narrow and widens in its graph.
 *
 *     matmul(x, transpose(mul(cast(w : i8), scale)))
 *
 * Folding leaves these ops alone, so that they fuse into the contraction as its decoding. */
#ifndef TOSA2C_PASSES_TOSA_NARROW_WEIGHTS_H
#define TOSA2C_PASSES_TOSA_NARROW_WEIGHTS_H

#include "ir/op.h"

/* Whether the op is the first step from narrow constants to the weights of float contractions. */
bool starts_decoding(const Op *op);

/* Whether the op helps to unpack integers, as masks and shifts do, that a later op decodes to
 * such weights. */
bool unpacks_weights(const Op *op);

#endif
