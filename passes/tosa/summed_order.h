/* A dense layer sums all of a flattened tensor, so its weights can take that tensor's order.
 *
 *     matmul(reshape(transpose(x)), w)   ->   matmul(reshape(x), reshape(transpose(reshape(w)))) */
#ifndef TOSA2C_PASSES_TOSA_SUMMED_ORDER_H
#define TOSA2C_PASSES_TOSA_SUMMED_ORDER_H

#include "passes/tosa/permutation.h"

/* Whether the user flattens the value for such a layer, and the layer could take it in this
 * layout. */
bool sums_in_any_order(const Use *use, const Permutation *layout);

/* Makes the rewrite above, if `op` is its reshape of the transpose. It suits op_walk(). */
void move_transpose_to_weights(Op *op, void *ctx);

#endif
