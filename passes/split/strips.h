/* Makes a tensor strip by strip, each from strips of the tensors before it. */
#ifndef TOSA2C_PASSES_SPLIT_STRIPS_H
#define TOSA2C_PASSES_SPLIT_STRIPS_H

#include "ir/op.h"

enum { IMAGE_RANK = 4, ROW_AXIS = 1, COLUMN_AXIS = 2, CHANNEL_AXIS = 3 };

/* Puts a concatenation of strips, each `width` long on `axis`, in the place of an op's result. The
 * strips reach back through every op that can make a part of its result and has no other reader.
 * What neighbouring strips both need is made twice. The old ops are left dead. */
void make_in_strips(Context *ctx, Value *tensor, int axis, int64_t width);

/* Whether the op can make some of its result's channels from just those of its first operand. */
bool keeps_channels_apart(Context *ctx, const Op *op);

#endif
