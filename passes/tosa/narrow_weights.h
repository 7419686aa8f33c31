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

/* Whether the op starts to rescale a large constant of bytes for a quantized addition, such as that
 * of a positional embedding. Folded, the constant would take four times the room. */
bool widens_a_term(const Op *op);

#endif
