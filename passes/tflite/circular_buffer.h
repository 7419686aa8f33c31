#ifndef TOSA2C_PASSES_TFLITE_CIRCULAR_BUFFER_H
#define TOSA2C_PASSES_TFLITE_CIRCULAR_BUFFER_H

#include "passes/tflite/layer.h"

/* Lets the function that `b` has built end early at each of the conversion's exits. Replaces its
 * `results` by ones that then keep their last values. `source` is the subgraph's function type. */
void take_early_exits(Conversion *c, const Builder *b, const Type *source, Value **results);

#endif
