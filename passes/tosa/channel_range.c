#include "passes/tosa/channel_range.h"

#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

enum { MAX_SPLAT_WEIGHTS = 1 << 16, MAX_EXACT_AVERAGE = 1 << 12 };

static bool has_constant_parameters(const Op *op)
{
    for (int i = 1; i < op->operand_count; i++) {
        const Attr *elements = value_constant(op_operand(op, i));
        if (!elements || (elements->is_splat && elements->count > MAX_SPLAT_WEIGHTS))
            return false;
    }
    return true;
}

static bool is_signed_tensor(const Type *type)
{
    const Elem elem = type->elem;
    return (elem == ELEM_I8 || elem == ELEM_I16 || elem == ELEM_I32 || elem == ELEM_I48) &&
           type->rank > 0 && type_is_static(type) && !(type->quant && type->quant->per_axis);
}

static bool has_known_form(const Op *op)
{
    return op->operand_count && op->result_count == 1 && is_signed_tensor(op_operand_type(op, 0)) &&
           is_signed_tensor(op_result(op)->type) && has_constant_parameters(op);
}

static bool has_narrow_factors(const Op *conv)
{
    const Elem weight = op_operand_type(conv, CONV_WEIGHT)->elem;
    return elem_bits(op_operand_type(conv, CONV_INPUT)->elem) <= 16 &&
           (weight == ELEM_I4 || weight == ELEM_I8) && elem_bits(op_result(conv)->type->elem) >= 32;
}

bool is_constant_conv(const Op *op)
{
    return tosa_code(op) == TOSA_CONV2D && has_known_form(op) && has_narrow_factors(op);
}

bool is_channelwise(const Op *op)
{
    if (!tosa_code(op) || !has_known_form(op) ||
        channel_count(op_operand(op, 0)) != channel_count(op_result(op)))
        return false;
    switch (tosa_code(op)) {
    case TOSA_DEPTHWISE_CONV2D: return has_narrow_factors(op);
    case TOSA_RESCALE: return !op_int(op, "input_unsigned") && !op_int(op, "output_unsigned");
    case TOSA_AVG_POOL2D:
    case TOSA_CLAMP:
    case TOSA_MAX_POOL2D:
    case TOSA_PAD:
    case TOSA_RESHAPE:
    case TOSA_SLICE: return true;
    case TOSA_TABLE:
        return op_operand_type(op, 0)->elem == ELEM_I8 && op_operand_type(op, 1)->dims[0] == 256;
    default: return false;
    }
}

static ChannelRange full_range(const Value *value)
{
    return (ChannelRange){elem_min(value->type->elem), elem_max(value->type->elem)};
}

static ChannelRange including(ChannelRange range, int64_t value)
{
    return (ChannelRange){min64(range.low, value), max64(range.high, value)};
}

static ChannelRange shifted(ChannelRange range, int64_t offset)
{
    return (ChannelRange){range.low + offset, range.high + offset};
}

static ChannelRange clipped(ChannelRange range, ChannelRange bounds)
{
    return (ChannelRange){max64(bounds.low, min64(range.low, bounds.high)),
                          max64(bounds.low, min64(range.high, bounds.high))};
}

static void add_product(ChannelRange *sum, ChannelRange input, int64_t weight)
{
    sum->low += weight * (weight < 0 ? input.high : input.low);
    sum->high += weight * (weight < 0 ? input.low : input.high);
}

static ChannelRange with_bias(const Op *conv, int64_t channel, ChannelRange sum)
{
    const ChannelRange full = full_range(op_result(conv));
    sum = shifted(sum, operand_at(conv, CONV_BIAS, channel));
    return sum.low < full.low || sum.high > full.high ? full : sum;
}

ChannelRange filter_range(const Op *conv, int64_t filter)
{
    const Attr *weights = value_constant(op_operand(conv, CONV_WEIGHT));
    const int64_t size = weights->count / weights->type->dims[0];
    const int64_t weight_zp = operand_at(conv, CONV_WEIGHT_ZP, 0);
    const ChannelRange input =
        shifted(full_range(op_operand(conv, CONV_INPUT)), -operand_at(conv, CONV_INPUT_ZP, 0));
    ChannelRange sum = {0, 0};
    for (int64_t i = 0; i < size; i++)
        add_product(&sum, input, dense_at(weights, filter * size + i).i - weight_zp);
    return with_bias(conv, filter, sum);
}

/* Whether the tap reads padding for some output. */
static bool tap_meets_border(const Op *conv, int64_t axis, int64_t tap)
{
    const int64_t first = tap * op_ints(conv, "dilation")[axis] - op_ints(conv, "pad")[2 * axis];
    const int64_t steps = op_result(conv)->type->dims[1 + axis] - 1;
    return first < 0 || first + steps * op_ints(conv, "stride")[axis] >=
                            op_operand_type(conv, 0)->dims[1 + axis];
}

static ChannelRange depthwise_range(const Op *conv, int64_t channel, ChannelRange input)
{
    const Attr *weights = value_constant(op_operand(conv, CONV_WEIGHT));
    const int64_t *dims = weights->type->dims;
    const int64_t weight_zp = operand_at(conv, CONV_WEIGHT_ZP, 0);
    ChannelRange sum = {0, 0};
    input = shifted(input, -operand_at(conv, CONV_INPUT_ZP, 0));
    for (int64_t y = 0; y < dims[0]; y++) {
        for (int64_t x = 0; x < dims[1]; x++) {
            const bool may_be_absent = tap_meets_border(conv, 0, y) || tap_meets_border(conv, 1, x);
            add_product(&sum, may_be_absent ? including(input, 0) : input,
                        dense_at(weights, (y * dims[1] + x) * dims[2] + channel).i - weight_zp);
        }
    }
    return with_bias(conv, channel, sum);
}

/* Rescaling is monotonic as long as its result fits 32 bits. */
static ChannelRange rescale_range(const Op *op, int64_t channel, ChannelRange input)
{
    const ChannelRange full = full_range(op_result(op));
    const int32_t multiplier = (int32_t)operand_at(op, 1, channel);
    const int32_t shift = (int32_t)operand_at(op, 2, channel);
    input = shifted(input, -operand_at(op, 3, 0));
    const int64_t largest = max64(abs64(input.low), abs64(input.high));
    if (multiplier < 0 || shift < 2 || shift > 62 || largest > INT32_MAX ||
        (largest * multiplier) >> shift >= INT32_MAX / 2)
        return full;
    const bool rounds_twice =
        op_int(op, "scale32") && op_string_is(op, "rounding_mode", "DOUBLE_ROUND");
    int32_t (*scale)(int32_t, int32_t, int32_t) =
        rounds_twice ? tosa_apply_scale_32_double : tosa_apply_scale_32;
    const ChannelRange scaled = {scale((int32_t)input.low, multiplier, shift),
                                 scale((int32_t)input.high, multiplier, shift)};
    return clipped(shifted(scaled, operand_at(op, 4, 0)), full);
}

/* reciprocal_scale() errs by about 2^-30 of the sum, too little to move the average of a small
 * window of 16-bit values. */
static ChannelRange average_range(const Op *op, ChannelRange input)
{
    const int64_t *kernel = op_ints(op, "kernel");
    const ChannelRange full = full_range(op_result(op));
    if (saturating_mul(kernel[0], kernel[1]) > MAX_EXACT_AVERAGE ||
        elem_bits(op_result(op)->type->elem) > 16)
        return full;
    return clipped(shifted(input, operand_at(op, 2, 0) - operand_at(op, 1, 0)), full);
}

static ChannelRange table_range(const Op *op, ChannelRange input)
{
    ChannelRange range = {INT64_MAX, INT64_MIN};
    for (int64_t value = input.low; value <= input.high; value++)
        range = including(range, operand_at(op, 1, value - INT8_MIN));
    return range;
}

ChannelRange channelwise_range(const Op *op, int64_t channel, ChannelRange input)
{
    switch (tosa_code(op)) {
    case TOSA_AVG_POOL2D: return average_range(op, input);
    case TOSA_CLAMP:
        return clipped(input, (ChannelRange){op_int(op, "min_val"), op_int(op, "max_val")});
    case TOSA_DEPTHWISE_CONV2D: return depthwise_range(op, channel, input);
    case TOSA_PAD: return including(input, operand_at(op, 2, 0));
    case TOSA_RESCALE: return rescale_range(op, channel, input);
    case TOSA_TABLE: return table_range(op, input);
    default: return input;
    }
}
