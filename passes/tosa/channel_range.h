/* Bounds on each channel of an integer tensor, whose channels are its last axis. */
#ifndef TOSA2C_PASSES_TOSA_CHANNEL_RANGE_H
#define TOSA2C_PASSES_TOSA_CHANNEL_RANGE_H

#include "tosa/ops.h"

typedef struct {
    int64_t low, high;
} ChannelRange;

static inline int64_t channel_count(const Value *value)
{
    return value->type->dims[value->type->rank - 1];
}

/* Reads a constant operand's element for a channel. An operand of one element serves all
 * channels. */
static inline int64_t operand_at(const Op *op, int operand, int64_t channel)
{
    return dense_at(value_constant(op_operand(op, operand)), channel).i;
}

/* Whether the op is an integer conv2d of static shape, and all its operands but the input are
 * constant. */
bool is_constant_conv(const Op *op);

/* Whether each channel of the result depends only on that channel of the first operand, in a way
 * that channelwise_range() knows. */
bool is_channelwise(const Op *op);

/* The range of one output channel of such a convolution, for any input. */
ChannelRange filter_range(const Op *conv, int64_t filter);

ChannelRange channelwise_range(const Op *op, int64_t channel, ChannelRange input);

#endif
