/* What a model keeps between calls, as TOSA variables. */
#ifndef TOSA2C_PASSES_TFLITE_STATE_H
#define TOSA2C_PASSES_TFLITE_STATE_H

#include "passes/tflite/layer.h"

/* These read and write an operand that holds a recurrent layer's state, of [batch, n]. Usually it
 * is a variable tensor. Any other only gives the state that each call starts from. */
Value *read_state(const Layer *l, int index, Shape shape);
void write_state(const Layer *l, int index, Value *value);

/* Whether the operand is a variable tensor that no other operator sees. Its elements may then be
 * stored in any order. */
bool is_own_state(const Layer *l, int index);

/* A new variable for the layer's own use, with `fill` in each element after a reset. */
Op *private_variable(const Builder *b, Conversion *c, const char *name, Elem elem, Shape shape,
                     double fill);

#endif
