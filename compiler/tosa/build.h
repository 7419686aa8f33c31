/* Shorthands for rewrites that create TOSA ops. */
#ifndef TOSA2C_TOSA_BUILD_H
#define TOSA2C_TOSA_BUILD_H

#include "tosa/ops.h"

/* An op with one result, which is returned. The caller sets the attributes on `value->op`. */
Value *tosa_build(const Builder *b, TosaCode code, const Type *type, int count,
                  Value *const *operands);
#define TOSA_BUILD(b, code, type, ...)                                                             \
    tosa_build(b, code, type, COUNT_OF(((Value *[]){__VA_ARGS__})), (Value *[]){__VA_ARGS__})

Value *tosa_const(const Builder *b, const Attr *dense);
Value *tosa_const_shape(const Builder *b, int length, const int64_t *values);

/* A tensor<1 x elem>, as zero points, shifts and pad values are. */
Value *tosa_const_scalar(const Builder *b, Elem elem, Scalar value);

/* An extent in `dims` may be DYNAMIC. A reshape allows at most one such extent. */
Value *tosa_reshape(const Builder *b, Value *input, int rank, const int64_t *dims);
Value *tosa_slice(const Builder *b, Value *input, const int64_t *start, const int64_t *dims);
Value *tosa_cast(const Builder *b, Value *input, Elem elem);
Value *tosa_transpose(const Builder *b, Value *input, const int64_t *perms);

#endif
