/* Reads the options of a custom operator, which are a FlexBuffer map. FlatBuffers has no reader of
 * those for C. */
#ifndef TOSA2C_TFLITE_FLEXBUFFER_H
#define TOSA2C_TFLITE_FLEXBUFFER_H

#include "ir/op.h"

/* The number or boolean under `key`, or `fallback` if there is no such key. A fatal error if the
 * options are damaged. */
double custom_option(Context *ctx, const Op *op, const char *key, double fallback);

#endif
