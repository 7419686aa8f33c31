/* Tensor operators: the convolutions and matmul.
 *
 * Operands are widened once, less their zero points. Sums are taken in 64 bits, which gives the
 * bits of any narrower integer accumulator and more precision than any float one. */
#include <string.h>

#include "runtime/tosa2c_integer.h"
#include "support/integer.h"
#include "tosa/interpret/evaluation.h"

enum { SPATIAL_RANK = 3 };

/* One of depth, height and width. A 2-D convolution has a depth of 1. */
typedef struct {
    int64_t input, output, kernel, stride, dilation, pad;
} Axis;

typedef struct {
    bool is_float, is_depthwise, is_transposed;
    Axis axes[SPATIAL_RANK];
    int64_t input_channels, output_channels, taps;
    Scalar *input, *weight;
} Convolution;

static Scalar *widen(Evaluation *e, int operand, int zero_point_operand)
{
    const Scalar zero_point = tensor_read(e, zero_point_operand, 0);
    const Elem wide = elem_is_float(e->type->elem) ? ELEM_F64 : ELEM_I64;
    Scalar *values = heap_alloc(e->ctx, (size_t)e->in[operand]->count, sizeof *values);
    for (int64_t i = 0; i < e->in[operand]->count; i++)
        values[i] = apply_sub(e, wide, tensor_read(e, operand, i), zero_point);
    return values;
}

/* Four sums, so that each addition need not wait for the last. */
static double dot_floats(const Scalar *a, const Scalar *b, int64_t length)
{
    double sum[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= length; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sum[lane] += a[i + lane].f * b[i + lane].f;
    for (; i < length; i++)
        sum[0] += a[i].f * b[i].f;
    return sum[0] + sum[1] + sum[2] + sum[3];
}

static void add_dot(Scalar *acc, bool floats, const Scalar *a, const Scalar *b, int64_t length)
{
    if (floats) {
        acc->f += dot_floats(a, b, length);
        return;
    }
    int64_t sum = acc->i;
    for (int64_t i = 0; i < length; i++)
        sum = tosa_mac_i64(sum, a[i].i, b[i].i);
    acc->i = sum;
}

static void add_scaled(Scalar *acc, bool floats, Scalar factor, const Scalar *row, int64_t length)
{
    if (floats)
        for (int64_t i = 0; i < length; i++)
            acc[i].f += factor.f * row[i].f;
    else
        for (int64_t i = 0; i < length; i++)
            acc[i].i = tosa_mac_i64(acc[i].i, factor.i, row[i].i);
}

static Convolution describe(const Evaluation *e)
{
    const int rank = e->type->rank;
    Convolution c = {.is_float = elem_is_float(e->type->elem),
                     .is_depthwise = tosa_code(e->op) == TOSA_DEPTHWISE_CONV2D,
                     .is_transposed = tosa_code(e->op) == TOSA_TRANSPOSE_CONV2D,
                     .axes = {{.input = 1, .output = 1, .kernel = 1, .stride = 1}},
                     .input_channels = operand_dims(e, 0)[rank - 1],
                     .output_channels = e->type->dims[rank - 1],
                     .taps = 1};
    for (int64_t d = 0; d < rank - 2; d++) {
        const Axis axis = {.input = operand_dims(e, 0)[d + 1],
                           .output = e->type->dims[d + 1],
                           .kernel = operand_dims(e, 1)[c.is_depthwise ? d : d + 1],
                           .stride = op_ints(e->op, "stride")[d],
                           .dilation = c.is_transposed ? 1 : op_ints(e->op, "dilation")[d],
                           .pad = op_ints(e->op, c.is_transposed ? "out_pad" : "pad")[2 * d]};
        c.axes[SPATIAL_RANK - (rank - 2) + d] = axis;
        c.taps *= axis.kernel;
    }
    return c;
}

/* The input pixel that a tap of an output pixel reads, or -1 if it reads none. */
static int64_t input_pixel(const Convolution *c, int64_t output_pixel, int64_t tap)
{
    int64_t pixel = 0;
    int64_t pixels = 1;
    for (int d = SPATIAL_RANK - 1; d >= 0; d--) {
        const Axis *axis = &c->axes[d];
        const int64_t o = output_pixel % axis->output;
        const int64_t k = tap % axis->kernel;
        int64_t i;
        if (!c->is_transposed)
            i = o * axis->stride - axis->pad + k * axis->dilation;
        else if ((o - axis->pad - k) % axis->stride == 0)
            i = (o - axis->pad - k) / axis->stride;
        else
            return -1;
        if (i < 0 || i >= axis->input)
            return -1;
        pixel += i * pixels;
        pixels *= axis->input;
        output_pixel /= axis->output;
        tap /= axis->kernel;
    }
    return output_pixel * pixels + pixel; /* output_pixel is now the batch index */
}

static void add_tap(const Convolution *c, Scalar *acc, int64_t pixel, int64_t tap)
{
    const Scalar *input = &c->input[pixel * c->input_channels];
    if (c->is_depthwise) {
        const int64_t multiplier = c->output_channels / c->input_channels;
        const Scalar *weight = &c->weight[tap * c->output_channels];
        for (int64_t ic = 0; ic < c->input_channels; ic++)
            add_scaled(&acc[ic * multiplier], c->is_float, input[ic], &weight[ic * multiplier],
                       multiplier);
        return;
    }
    for (int64_t oc = 0; oc < c->output_channels; oc++)
        add_dot(&acc[oc], c->is_float, input, &c->weight[(oc * c->taps + tap) * c->input_channels],
                c->input_channels);
}

static void convolution(Evaluation *e)
{
    Convolution c = describe(e);
    c.input = widen(e, 0, 3);
    c.weight = widen(e, 1, 4);
    Scalar *acc = heap_alloc(e->ctx, (size_t)c.output_channels, sizeof *acc);
    for (int64_t pixel = 0; pixel < e->count / c.output_channels; pixel++) {
        memset(acc, 0, (size_t)c.output_channels * sizeof *acc);
        for (int64_t tap = 0; tap < c.taps; tap++) {
            const int64_t source = input_pixel(&c, pixel, tap);
            if (source >= 0)
                add_tap(&c, acc, source, tap);
        }
        for (int64_t oc = 0; oc < c.output_channels; oc++)
            tensor_write(e, pixel * c.output_channels + oc,
                         apply_add(e, e->type->elem, acc[oc], tensor_read(e, 2, oc)));
    }
    heap_free(e->ctx, acc);
    heap_free(e->ctx, c.weight);
    heap_free(e->ctx, c.input);
}

static void matmul(Evaluation *e)
{
    const bool floats = elem_is_float(e->type->elem);
    const int64_t height = e->type->dims[1];
    const int64_t width = e->type->dims[2];
    const int64_t depth = operand_dims(e, 0)[2];
    Scalar *a = widen(e, 0, 2);
    Scalar *b = widen(e, 1, 3);
    Scalar *acc = heap_alloc(e->ctx, (size_t)width, sizeof *acc);
    for (int64_t row = 0; row < e->count / width; row++) {
        memset(acc, 0, (size_t)width * sizeof *acc);
        for (int64_t c = 0; c < depth; c++)
            add_scaled(acc, floats, a[row * depth + c], &b[(row / height * depth + c) * width],
                       width);
        for (int64_t w = 0; w < width; w++)
            tensor_write(e, row * width + w,
                         floats ? acc[w] : apply_fit(e, e->type->elem, acc[w].i));
    }
    heap_free(e->ctx, acc);
    heap_free(e->ctx, b);
    heap_free(e->ctx, a);
}

static int64_t weights_per_channel(const Op *op)
{
    const Type *result = op_result(op)->type;
    return type_count(op_operand_type(op, 1)) / max64(result->dims[result->rank - 1], 1);
}

static int64_t matmul_depth(const Op *op)
{
    return op_operand_type(op, 0)->dims[2];
}

const Operator contraction_operators[TOSA_COUNT] = {
    [TOSA_CONV2D] = {.tensor = convolution, .work = weights_per_channel},
    [TOSA_CONV3D] = {.tensor = convolution, .work = weights_per_channel},
    [TOSA_DEPTHWISE_CONV2D] = {.tensor = convolution, .work = weights_per_channel},
    [TOSA_MATMUL] = {.tensor = matmul, .work = matmul_depth},
    [TOSA_TRANSPOSE_CONV2D] = {.tensor = convolution, .work = weights_per_channel},
};
