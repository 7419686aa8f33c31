#include "passes/frontend/dynamic_range.h"

#include <float.h>

#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"

/* Smaller layers do not repay the quantization, and longer sums of products of bytes might not fit
 * 32 bits. */
enum { MIN_WEIGHTS = 16384, MIN_CHANNELS = 32, MAX_SUM_LENGTH = 65536 };

bool pays_to_quantize(const Value *weights)
{
    const Type *type = weights->type;
    return type->elem == ELEM_I8 && type->rank > 1 && type_count(type) >= MIN_WEIGHTS &&
           type->dims[0] >= MIN_CHANNELS && type_count(type) / type->dims[0] <= MAX_SUM_LENGTH;
}

/* The quantization of each row or image, that is, of each place along the first axis. */
typedef struct {
    Value *scale, *zero_point; /* an f32 and an i8 */
} Ranges;

/* The 255 steps span all the values, and 0. A NaN or an infinity spoils the scale, and so every
 * result of its row. */
static Ranges find_ranges(const Builder *b, Value *x)
{
    Value *rows = make_reshape(b, x, SHAPE(x->type->dims[0], extent_product(x, 1, x->type->rank)));
    Shape shape = shape_of(x);
    for (int d = 1; d < shape.rank; d++)
        shape.dims[d] = 1;
    Value *ends[2];
    for (int i = 0; i < 2; i++) {
        Value *end =
            make_reduction(b, i ? TOSA_REDUCE_MAX : TOSA_REDUCE_MIN, rows, axis_bit(1), true);
        ends[i] = make_with(b, TOSA_MUL, make_with(b, i ? TOSA_MAXIMUM : TOSA_MINIMUM, end, 0),
                            1.0 / UINT8_MAX);
        ends[i] = make_reshape(b, ends[i], shape);
    }
    Value *scale =
        make_with(b, TOSA_MAXIMUM, make_binary(b, TOSA_SUB, ends[1], ends[0]), 2 * FLT_MIN);
    Value *lowest = make_binary(b, TOSA_MUL, make_with(b, TOSA_MUL, ends[0], UINT8_MAX),
                                make_unary(b, TOSA_RECIPROCAL, scale));
    return (Ranges){scale, make_cast(b, make_from(b, TOSA_SUB, INT8_MIN, lowest), ELEM_I8)};
}

static Value *quantized(const Builder *b, Value *x, Ranges ranges)
{
    Value *steps = make_binary(b, TOSA_MUL, x, make_unary(b, TOSA_RECIPROCAL, ranges.scale));
    return make_cast(b, make_binary(b, TOSA_ADD, steps, make_cast(b, ranges.zero_point, ELEM_F32)),
                     ELEM_I8);
}

static Value *filter_sums(const Builder *b, const Value *weights)
{
    const int64_t filters = weights->type->dims[0];
    const int64_t length = type_count(weights->type) / filters;
    const Attr *constant = value_constant(weights);
    int64_t *sums = NEW_ARRAY(b->ctx, int64_t, filters);
    for (int64_t filter = 0; filter < filters; filter++)
        for (int64_t i = 0; i < length; i++)
            sums[filter] += dense_at(constant, filter * length + i).i;
    return make_ints(b, ELEM_I32, SHAPE(filters), sums);
}

/* Takes the input's zero point out of the integer sums, scales them to floats and adds the bias. */
static Value *real_sums(const Builder *b, const Contraction *c, Value *sums, Value *scales,
                        Ranges ranges)
{
    Value *excess = make_binary(b, TOSA_MUL, make_cast(b, ranges.zero_point, ELEM_I32),
                                filter_sums(b, c->weights));
    Value *real = make_cast(b, make_binary(b, TOSA_SUB, sums, excess), ELEM_F32);
    real = make_binary(b, TOSA_MUL, make_binary(b, TOSA_MUL, real, scales), ranges.scale);
    if (c->bias && type_count(c->bias->type) != c->weights->type->dims[0])
        build_fail(b, "its bias does not have one element for each output channel");
    return c->bias ? make_binary(b, TOSA_ADD, real,
                                 make_reshape(b, c->bias, SHAPE(c->weights->type->dims[0])))
                   : real;
}

Value *make_dynamic_dense(const Builder *b, Contraction c, Value *scales)
{
    require_rank(b, c.weights, 2, "weights");
    const int64_t length = c.weights->type->dims[1];
    Value *rows = make_reshape(b, c.input, SHAPE(type_count(c.input->type) / length, length));
    const Ranges ranges = find_ranges(b, rows);
    return real_sums(b, &c,
                     make_dense(b, (Contraction){quantized(b, rows, ranges), .weights = c.weights}),
                     scales, ranges);
}

/* The input is padded before it is quantized, since TOSA's own padding needs a constant zero
 * point. */
Value *make_dynamic_convolution(const Builder *b, Contraction c, Value *scales,
                                const Sliding *window)
{
    Sliding unpadded = *window;
    const Ranges ranges = find_ranges(b, c.input);
    Value *padded = make_window_padding(b, c.input, &unpadded, make_scalar(b, ELEM_F32, 0));
    Value *bytes = quantized(b, padded, ranges);
    return real_sums(b, &c,
                     make_convolution(b, (Contraction){bytes, .weights = c.weights}, &unpadded),
                     scales, ranges);
}
