/* Builders that convert numbers as C does, and as NumPy does. */
#ifndef TOSA2C_PASSES_FRONTEND_CONVERSION_H
#define TOSA2C_PASSES_FRONTEND_CONVERSION_H

#include "passes/frontend/build.h"

/* Between any two types. A float is truncated, and an integer wraps. */
Value *make_conversion(const Builder *b, Value *x, Elem elem);

/* The same numbers in a type that TOSA computes with: f32, f64, i32 or i64. */
Value *make_widened(const Builder *b, Value *x);

/* The extremes of a type, as scalars. For floats they are the infinities. */
Value *make_lowest(const Builder *b, Elem elem);
Value *make_highest(const Builder *b, Elem elem);

#endif
