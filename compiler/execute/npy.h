/* NumPy's .npy files: format versions 1 to 3, in C or Fortran order and either byte order. */
#ifndef TOSA2C_EXECUTE_NPY_H
#define TOSA2C_EXECUTE_NPY_H

#include "ir/attr.h"
#include "support/diagnostic.h"
#include "support/text.h"

typedef struct {
    const Attr *dense; /* never a splat */
    const char *dtype; /* as NumPy names it */
    bool is_raw_byte;  /* the file does not say which fp8 type it holds */
} NpyArray;

/* A fault is a fatal error. */
NpyArray npy_read(Context *ctx, Source *source);

/* The element type in which a file holds this one: NumPy has no i4, i48, bf16 or fp8. */
Elem npy_carrier(Elem elem);
const char *npy_dtype_name(Elem elem); /* of its carrier */

void npy_write(Text *out, const Attr *dense);

#endif
