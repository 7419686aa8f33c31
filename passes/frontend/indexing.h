/* Builders that move elements to places given by tensors. */
#ifndef TOSA2C_PASSES_FRONTEND_INDEXING_H
#define TOSA2C_PASSES_FRONTEND_INDEXING_H

#include "passes/frontend/build.h"

/* The shape of `indices` takes the place of `axis`. Their first `batch_rank` axes are those of
 * `x`. An index out of range is an error at run time. */
Value *make_gather(const Builder *b, Value *x, Value *indices, int axis, int batch_rank);

/* The last axis of `indices` holds coordinates in the first axes of `x`. */
Value *make_gather_nd(const Builder *b, Value *x, Value *indices);

/* `x` with the rows at such coordinates replaced by `updates`, or increased by them. Only a sum
 * may name a row twice, and its work grows with the square of their number. */
Value *make_scatter_nd(const Builder *b, Value *x, Value *indices, Value *updates);
Value *make_scatter_sum(const Builder *b, Value *x, Value *indices, Value *updates);

/* `start` has one element. */
Value *make_dynamic_slice(const Builder *b, Value *x, int axis, Value *start, int64_t step,
                          int64_t count);

/* `x` with `update` written at `starts`, a vector, moved as far as it must be to fit. */
Value *make_update_slice(const Builder *b, Value *x, Value *update, Value *starts);

/* 0 to count - 1 along `axis` of a tensor of this rank, whose other extents are 1. */
Value *make_positions(const Builder *b, Elem elem, int rank, int axis, int64_t count);

#endif
