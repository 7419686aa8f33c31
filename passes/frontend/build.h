/* Builders of TOSA for the front ends: any op, constants, and elementwise arithmetic.
 *
 * All shapes are static. A builder infers its result's type, and operands that do not fit are a
 * fatal error at the builder's location. A small result of constants is itself a constant, which
 * is how arithmetic on shapes folds away. */
#ifndef TOSA2C_PASSES_FRONTEND_BUILD_H
#define TOSA2C_PASSES_FRONTEND_BUILD_H

#include "tosa/build.h"

typedef struct {
    int rank;
    int64_t dims[MAX_RANK];
} Shape;

#define SHAPE(...) ((Shape){COUNT_OF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})

typedef struct {
    int count;
    const int64_t *items;
} Ints;

Shape shape_of(const Value *value);
void shape_append(const Builder *b, Shape *shape, int count, const int64_t *dims);
void shape_push(const Builder *b, Shape *shape, int64_t extent);

/* The product of the extents from axis `first` up to `end`. */
int64_t extent_product(const Value *value, int first, int end);

/* Refuses negative extents, and more elements than generated code can count. */
const Type *checked_type(const Builder *b, Elem elem, Shape shape);

_Noreturn void build_fail(const Builder *b, const char *format, ...) PRINTF_LIKE(2, 3);
void require_rank(const Builder *b, const Value *value, int rank, const char *role);

/* TOSA has no empty tensors. Those inside a model fold away, but an output cannot. */
void require_output_elements(const Builder *b, int index, const Value *result);

/* A negative axis counts from the end. */
int checked_axis(const Builder *b, int64_t axis, int rank);

/* An op with one result of `elem`. `attrs` is NULL, or ends with a NULL name. */
Value *make_op(const Builder *b, TosaCode code, Elem elem, const NamedAttr *attrs, int count,
               Value *const *operands);
#define ATTRS(...) ((const NamedAttr[]){__VA_ARGS__, {0}})
#define MAKE_OP(b, code, elem, attrs, ...)                                                         \
    make_op(b, code, elem, attrs, COUNT_OF(((Value *[]){__VA_ARGS__})), (Value *[]){__VA_ARGS__})

/* Gives the value as a constant, if its op has only constant operands and is not too costly to
 * evaluate. Otherwise it gives the value itself. */
Value *folded(const Builder *b, Value *value);

/* The same, but it first folds the ops that make the operands, such as a dequantization of
 * weights. */
Value *folded_throughout(const Builder *b, Value *value);

Value *make_splat(const Builder *b, Elem elem, Shape shape, double value);
Value *make_scalar(const Builder *b, Elem elem, double value); /* of rank 0 */
Value *make_ints(const Builder *b, Elem elem, Shape shape, const int64_t *values);
Value *make_reals(const Builder *b, Elem elem, Shape shape, const double *values);
Value *make_iota(const Builder *b, Elem elem, int64_t first, int64_t step, int64_t count);

/* These broadcast as NumPy does, and widen integers for which TOSA lacks the op. The result has the
 * operands' element type, or i1. make_with() has a number as its second operand, and make_from() as
 * its first. */
Value *make_unary(const Builder *b, TosaCode code, Value *x);
Value *make_binary(const Builder *b, TosaCode code, Value *x, Value *y);
Value *make_with(const Builder *b, TosaCode code, Value *x, double y);
Value *make_from(const Builder *b, TosaCode code, double x, Value *y);
Value *make_is_negative(const Builder *b, Value *x);
Value *make_biased(const Builder *b, Value *x, Value *bias); /* x + bias; x if that is NULL */
Value *make_select(const Builder *b, Value *condition, Value *then, Value *otherwise);

/* Of i32: (x * y + half) >> shift. */
Value *make_shifted_product(const Builder *b, Value *x, Value *y, int shift);

/* (x + half) >> count. */
Value *make_rounding_shift(const Builder *b, Value *x, Value *count);

/* The bounds may be infinite, or beyond an integer's range. */
Value *make_clamp(const Builder *b, Value *x, double low, double high);

/* As TOSA converts: a float rounds to the nearest integer, and an integer wraps. */
Value *make_cast(const Builder *b, Value *x, Elem elem);

/* These take and give floats. */
Value *make_truncation(const Builder *b, Value *x);
Value *make_round_to_even(const Builder *b, Value *x);
Value *make_sqrt(const Builder *b, Value *x);

#endif
