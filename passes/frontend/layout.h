/* Builders that move elements to places known at compile time. */
#ifndef TOSA2C_PASSES_FRONTEND_LAYOUT_H
#define TOSA2C_PASSES_FRONTEND_LAYOUT_H

#include "passes/frontend/build.h"

Value *make_reshape(const Builder *b, Value *x, Shape shape);
Value *make_rank(const Builder *b, Value *x, int rank); /* with extents of 1 in front */
Value *make_rank_0(const Builder *b, Value *x);         /* of one element */
Value *make_flat(const Builder *b, Value *x);
Value *make_unsqueeze(const Builder *b, Value *x, int axis);
Value *make_squeeze(const Builder *b, Value *x, int axis);

/* The first extent of -1 becomes whatever keeps the number of elements. */
Value *make_open_reshape(const Builder *b, Value *x, Shape shape);

/* `order` holds, for each axis of the result, that of `x`. */
Value *make_transpose(const Builder *b, Value *x, Shape order);
Value *make_moved_axis(const Builder *b, Value *x, int from, int to);
Value *make_reverse(const Builder *b, Value *x, int axis);
Value *make_tile(const Builder *b, Value *x, Shape copies);
Value *make_broadcast(const Builder *b, Value *x, Shape shape);

/* The shape that both broadcast to. */
Shape broadcast_shape(const Builder *b, Shape x, Shape y);

Value *make_slice_along(const Builder *b, Value *x, int axis, int64_t start, int64_t count);
Value *make_slice_at(const Builder *b, Value *x, int axis, int64_t index); /* drops the axis */

/* `count` elements, `step` apart, which may be negative. */
Value *make_strided_slice(const Builder *b, Value *x, int axis, int64_t start, int64_t step,
                          int64_t count);

/* Empty parts are left out. */
Value *make_concat(const Builder *b, int count, Value *const *parts, int axis);
Value *make_stack(const Builder *b, int count, Value *const *parts, int axis); /* on a new axis */

/* Puts `gap` copies of `fill` after each element of the axis but the last. */
Value *make_spread(const Builder *b, Value *x, int axis, int64_t gap, double fill);

/* `padding` holds the amounts before and after each axis; `fill` has one element. */
Value *make_pad(const Builder *b, Value *x, const int64_t *padding, Value *fill);
Value *make_pad_along(const Builder *b, Value *x, int axis, int64_t before, int64_t after,
                      double fill);

/* Gives the axis this extent, by cutting it short or by padding it with zeros. */
Value *make_extent(const Builder *b, Value *x, int axis, int64_t extent);

/* Pads with a mirror image, which starts with the edge itself if `repeats_edge`. */
Value *make_mirror_pad(const Builder *b, Value *x, const int64_t *padding, bool repeats_edge);

/* Pads with elements of `x`, by any amount: mirrored about the edge, the edge, or the other end. */
typedef enum { EXTEND_MIRRORED, EXTEND_EDGE, EXTEND_WRAPPED } Extension;
Value *make_extension(const Builder *b, Value *x, const int64_t *padding, Extension how);

#endif
