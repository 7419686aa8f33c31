#ifndef TOSA2C_PASSES_TFLITE_CIRCULAR_BUFFER_H
#define TOSA2C_PASSES_TFLITE_CIRCULAR_BUFFER_H

#include "passes/tflite/layer.h"

/* Makes the function that `b` has built return early at each of the conversion's exits. Its
 * `results` are replaced by reads of variables, so that a call that ends early gives those of the
 * last full call. `source` is the subgraph's function type. */
void take_early_exits(Conversion *c, const Builder *b, const Type *source, Value **results);

#endif
