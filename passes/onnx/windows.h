/* ONNX's images are [batch, channel, spatial axes...], and TOSA's have their channels last. A rule
 * transposes on its way in and out, and leaves it to a later pass to cancel those. */
#ifndef TOSA2C_PASSES_ONNX_WINDOWS_H
#define TOSA2C_PASSES_ONNX_WINDOWS_H

#include "passes/frontend/contraction.h"
#include "passes/onnx/node.h"

Value *channels_last(const Builder *b, Value *x);
Value *channels_first(const Builder *b, Value *x);

/* A vector, shaped to broadcast along axis 1 of `like`. */
Value *along_channels(const Node *n, Value *vector, const Value *like);

/* Gives their number back, or refuses it. */
int checked_spatial_axes(const Node *n, int axes);

/* From the attributes strides, dilations and pads; and from kernel_shape, unless `kernel` gives
 * the extents. */
Sliding node_window(const Node *n, int axes, const int64_t *kernel);

typedef enum { PAD_EXPLICIT, PAD_VALID, PAD_SAME_UPPER, PAD_SAME_LOWER } AutoPad;
AutoPad node_auto_pad(const Node *n);

/* node_window() for this image, after auto_pad. */
Sliding window_over(const Node *n, const Value *x, const int64_t *kernel);

/* The node's convolution. The input, the weights and the result are in ONNX's layout. */
Sliding convolution_window(const Node *n, const Value *input, const Value *weights);
Value *node_convolution(const Node *n, Contraction c);

#endif
