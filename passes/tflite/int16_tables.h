/* The functions that TensorFlow Lite's kernels for int16 look up in tables, bit for bit. */
#ifndef TOSA2C_PASSES_TFLITE_INT16_TABLES_H
#define TOSA2C_PASSES_TFLITE_INT16_TABLES_H

#include "passes/frontend/quantized.h"

/* A table for make_interpolation(), of a function from one quantized i16 to another. */
Value *interpolation_table(const Builder *b, float (*function)(float), Quantization from,
                           Quantization to);

/* Both take an i16, and give an i16 of the scale 2^-15. `factor` converts x to steps of 1 / (3 *
 * 4096). Its multiplier has at most 16 bits, and its shift may be 0. */
Value *logistic_of_i16(const Builder *b, Value *x, Multiplier factor);
Value *tanh_of_i16(const Builder *b, Value *x, Multiplier factor);

#endif
