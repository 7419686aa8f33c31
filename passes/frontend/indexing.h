/* Builders that move elements to places given by tensors. */
#ifndef TOSA2C_PASSES_FRONTEND_INDEXING_H
#define TOSA2C_PASSES_FRONTEND_INDEXING_H

#include "passes/frontend/build.h"

/* Converts indices to i32. An i64 beyond 32 bits saturates, so it stays out of range. */
Value *make_index(const Builder *b, Value *indices);

/* The same, where a negative index counts from the end. The i32 `extents` broadcast to them. */
Value *make_index_from_start(const Builder *b, Value *indices, Value *extents);

/* The shape of `indices` takes the place of `axis`. Their first `batch_rank` axes are those of
 * `x`. An index out of range is an error at run time. */
Value *make_gather(const Builder *b, Value *x, Value *indices, int axis, int batch_rank);

/* The last axis of `indices` holds coordinates in the first axes of `x`. */
Value *make_gather_nd(const Builder *b, Value *x, Value *indices);

/* Both give `x` with the rows at such coordinates changed. The first replaces them by `updates`.
 * The second combines them with `updates` by a binary op. It may name a row twice, and so it is a
 * loop, whose trips each take `at_once` updates. Those must name different rows. */
Value *make_scatter_nd(const Builder *b, Value *x, Value *indices, Value *updates);
Value *make_scatter_combining(const Builder *b, TosaCode code, Value *x, Value *indices,
                              Value *updates, int64_t at_once);

typedef struct {
    int64_t count, step;      /* of the frames */
    int64_t length, dilation; /* of each */
} Framing;

/* Replaces the axis by two: the frame, and the place in it. */
Value *make_frames(const Builder *b, Value *x, int axis, Framing framing);

/* `count` elements, `step` apart, from a `start` that is data and has one element. */
Value *make_dynamic_slice(const Builder *b, Value *x, int axis, Value *start, int64_t step,
                          int64_t count);

/* Gives `x` with `update` written at `starts`, which is a vector. The starts are clamped so that
 * the update fits. */
Value *make_update_slice(const Builder *b, Value *x, Value *update, Value *starts);

/* Reverses each sequence of [batch, step, ...] up to its own length, and leaves the rest. */
Value *make_reversed_sequences(const Builder *b, Value *x, Value *lengths);

/* An i1 tensor with a new `axis` of `depth` places, of which each index marks one. */
Value *make_one_hot_mask(const Builder *b, Value *indices, int axis, int64_t depth);

/* start, start + step, and so on. Both have one element. */
Value *make_range(const Builder *b, Value *start, Value *step, int64_t count);

/* The numbers from 0 to count - 1, in any type. A long list is the sum of two short ones, so that
 * no large constant is stored. */
Value *make_count(const Builder *b, Elem elem, int64_t count);

/* The same, along `axis` of a tensor of this rank, whose other extents are 1. */
Value *make_positions(const Builder *b, Elem elem, int rank, int axis, int64_t count);

#endif
