#include "passes/frontend/contraction.h"

#include <inttypes.h>

#include "ir/print.h"
#include "passes/frontend/layout.h"
#include "support/integer.h"

static Elem sum_elem(const Value *input)
{
    const Elem elem = input->type->elem;
    return elem_is_float(elem) || elem == ELEM_I64 ? elem : elem == ELEM_I16 ? ELEM_I48 : ELEM_I32;
}

static Value *zero_point_of(const Builder *b, const Value *x, int64_t zero_point)
{
    return make_splat(b, x->type->elem, SHAPE(1), (double)zero_point);
}

/* Narrows or rescales the sums. It must come before any change of layout, since TOSA cannot move an
 * i48. */
static Value *finish_sums(const Builder *b, const Contraction *c, Value *sums)
{
    if (c->sums_in_32_bits && sums->type->elem == ELEM_I48)
        sums = make_scaled(b, sums, multiplier_of(1));
    return c->rescaling ? make_rescale(b, sums, 0, c->rescaling) : sums;
}

static Value *convolve(const Builder *b, TosaCode code, const Contraction *c, const Sliding *window)
{
    const Elem sum = sum_elem(c->input);
    Value *operands[] = {c->input, c->weights, NULL, NULL, NULL};
    operands[2] = c->bias ? make_cast(b, c->bias, sum) : make_splat(b, sum, SHAPE(1), 0);
    if (sum == ELEM_I48)
        operands[2] = folded(b, operands[2]);
    operands[3] = zero_point_of(b, c->input, c->input_zero_point);
    operands[4] = zero_point_of(b, c->weights, c->weight_zero_point);
    const bool is_transposed = code == TOSA_TRANSPOSE_CONV2D;
    Value *sums =
        make_op(b, code, sum,
                ATTRS({"acc_type", attr_type(b->ctx, type_scalar(b->ctx, sum))},
                      {"stride", attr_ints(b->ctx, ELEM_I64, window->axes, window->stride)},
                      {is_transposed ? "out_pad" : "pad",
                       attr_ints(b->ctx, ELEM_I64, 2 * window->axes, window->pad)},
                      {is_transposed ? NULL : "dilation",
                       attr_ints(b->ctx, ELEM_I64, window->axes, window->dilation)}),
                COUNT_OF(operands), operands);
    return finish_sums(b, c, sums);
}

static void check_channels(const Builder *b, Contraction *c, int64_t channels)
{
    if (c->bias && type_count(c->bias->type) != channels)
        build_fail(b, "it has %" PRId64 " output channels, but the bias is %s", channels,
                   type_string(b->ctx, c->bias->type));
    if (c->rescaling && c->rescaling->count != 1 && c->rescaling->count != channels)
        build_fail(b, "it has %" PRId64 " output channels, but %" PRId64 " scales", channels,
                   c->rescaling->count);
    if (c->bias)
        c->bias = make_reshape(b, c->bias, SHAPE(channels));
}

Value *make_depthwise(const Builder *b, Contraction c, const Sliding *window)
{
    require_rank(b, c.weights, 4, "weights");
    check_channels(b, &c, extent_product(c.weights, 2, 4));
    return convolve(b, TOSA_DEPTHWISE_CONV2D, &c, window);
}

static Value *convolve_group(const Builder *b, Contraction c, const Sliding *window, int64_t group,
                             int64_t groups)
{
    const int last = window->axes + 1;
    const int64_t inputs = c.weights->type->dims[last];
    const int64_t outputs = c.weights->type->dims[0] / groups;
    c.input = make_slice_along(b, c.input, last, group * inputs, inputs);
    c.weights = make_slice_along(b, c.weights, 0, group * outputs, outputs);
    if (c.bias)
        c.bias = make_slice_along(b, c.bias, 0, group * outputs, outputs);
    Rescaling share;
    if (c.rescaling && c.rescaling->count > 1) {
        share = *c.rescaling;
        share.count = outputs;
        share.multipliers += group * outputs;
        c.rescaling = &share;
    }
    return convolve(b, window->axes == 3 ? TOSA_CONV3D : TOSA_CONV2D, &c, window);
}

/* Turns a convolution along one axis into that of an image of height 1. */
static Sliding as_one_row(const Builder *b, Contraction *c, const Sliding *w)
{
    require_rank(b, c->input, 3, "input");
    require_rank(b, c->weights, 3, "weights");
    c->input = make_unsqueeze(b, c->input, 1);
    c->weights = make_unsqueeze(b, c->weights, 1);
    return (Sliding){
        2, {1, w->kernel[0]}, {1, w->stride[0]}, {1, w->dilation[0]}, {0, 0, w->pad[0], w->pad[1]}};
}

Value *make_convolution(const Builder *b, Contraction c, const Sliding *window)
{
    if (window->axes == 1) {
        const Sliding row = as_one_row(b, &c, window);
        return make_squeeze(b, make_convolution(b, c, &row), 1);
    }
    const int last = window->axes + 1;
    require_rank(b, c.input, last + 1, "input");
    require_rank(b, c.weights, last + 1, "weights");
    const int64_t *dims = c.weights->type->dims;
    const int64_t channels = c.input->type->dims[last];
    const int64_t groups = channels / max64(dims[last], 1);
    if (!groups || groups * dims[last] != channels || dims[0] % groups || groups > MAX_OPS)
        build_fail(b, "the channels of its input, %s, do not fit its weights, %s",
                   type_string(b->ctx, c.input->type), type_string(b->ctx, c.weights->type));
    check_channels(b, &c, dims[0]);
    if (groups > 1 && groups == channels && window->axes == 2) {
        c.weights = make_reshape(b, make_transpose(b, c.weights, SHAPE(1, 2, 0, 3)),
                                 SHAPE(dims[1], dims[2], groups, dims[0] / groups));
        return make_depthwise(b, c, window);
    }
    Value **parts = NEW_ARRAY(b->ctx, Value *, groups);
    for (int64_t group = 0; group < groups; group++)
        parts[group] = convolve_group(b, c, window, group, groups);
    return make_concat(b, (int)groups, parts, last);
}

/* Computes a transposed convolution as a plain one: the input gets zeros between its elements, and
 * the weights are reversed. */
static Value *convolve_spread(const Builder *b, Contraction c, const Sliding *window,
                              const int64_t *extents)
{
    Sliding plain = *window;
    const double zero = (double)c.input_zero_point;
    for (int a = 0; a < window->axes; a++) {
        const int64_t reach = window_span(window, a) - 1;
        Value *x = make_spread(b, c.input, a + 1, window->stride[a] - 1, zero);
        const int64_t lack = window->pad[2 * a] + extents[a] - x->type->dims[a + 1];
        x = make_pad_along(b, x, a + 1, reach, max64(lack, 0), zero);
        c.input = make_slice_along(b, x, a + 1, window->pad[2 * a], extents[a] + reach);
        c.weights = make_reverse(b, c.weights, a + 1);
        plain.stride[a] = 1;
        plain.pad[2 * a] = plain.pad[2 * a + 1] = 0;
    }
    return make_convolution(b, c, &plain);
}

/* Whether TOSA's transpose_conv2d can serve. It has no groups or dilation, and it must cut off less
 * than a kernel. */
static bool fits_transpose_conv2d(const Contraction *c, const Sliding *window)
{
    for (int a = 0; a < window->axes; a++)
        if (window->dilation[a] > 1 || window->pad[2 * a] >= window->kernel[a])
            return false;
    return window->axes == 2 && c->input->type->dims[3] == c->weights->type->dims[3];
}

Value *make_transposed_convolution(const Builder *b, Contraction c, const Sliding *window,
                                   const int64_t *extents)
{
    if (window->axes == 1) {
        const Sliding row = as_one_row(b, &c, window);
        return make_squeeze(b, make_transposed_convolution(b, c, &row, (int64_t[]){1, extents[0]}),
                            1);
    }
    require_rank(b, c.input, window->axes + 2, "input");
    require_rank(b, c.weights, window->axes + 2, "weights");
    if (!fits_transpose_conv2d(&c, window))
        return convolve_spread(b, c, window, extents);
    check_channels(b, &c, c.weights->type->dims[0]);
    Sliding outward = *window;
    for (int a = 0; a < 2; a++) {
        const int64_t whole =
            (c.input->type->dims[a + 1] - 1) * window->stride[a] + window->kernel[a];
        outward.pad[2 * a] = -window->pad[2 * a];
        outward.pad[2 * a + 1] =
            max64(extents[a] + window->pad[2 * a] - whole, 1 - window->kernel[a]);
    }
    Value *result = convolve(b, TOSA_TRANSPOSE_CONV2D, &c, &outward);
    return make_slice_along(b, make_slice_along(b, result, 1, 0, extents[0]), 2, 0, extents[1]);
}

Value *make_dense(const Builder *b, Contraction c)
{
    require_rank(b, c.weights, 2, "weights");
    const int64_t outputs = c.weights->type->dims[0];
    const int64_t depth = c.weights->type->dims[1];
    if (!depth || type_count(c.input->type) % depth)
        build_fail(b, "its input, %s, has no rows that fit its weights, %s",
                   type_string(b->ctx, c.input->type), type_string(b->ctx, c.weights->type));
    const int64_t rows = type_count(c.input->type) / depth;
    c.input = make_reshape(b, c.input, SHAPE(rows, 1, 1, depth));
    c.weights = make_reshape(b, c.weights, SHAPE(outputs, 1, 1, depth));
    const Sliding point = {2, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    return make_reshape(b, make_convolution(b, c, &point), SHAPE(rows, outputs));
}

static Shape batch_shape(const Builder *b, const Value *matrices)
{
    Shape shape = shape_of(matrices);
    shape.rank = checked_axis(b, -2, shape.rank);
    return shape;
}

/* Broadcasts the matrices to `batch`, and gives them as [batch, row, column]. */
static Value *as_batch(const Builder *b, Value *x, Shape batch)
{
    const int64_t *matrix = x->type->dims + x->type->rank - 2;
    shape_append(b, &batch, 2, matrix);
    x = make_broadcast(b, x, batch);
    return make_reshape(b, x, SHAPE(extent_product(x, 0, batch.rank - 2), matrix[0], matrix[1]));
}

Value *make_matmul(const Builder *b, Contraction c)
{
    Shape shape = broadcast_shape(b, batch_shape(b, c.input), batch_shape(b, c.weights));
    const int64_t *right = c.weights->type->dims + c.weights->type->rank - 2;
    Value *operands[] = {as_batch(b, c.input, shape), NULL, NULL, NULL};
    const int64_t *left = operands[0]->type->dims;
    if (extent_product(c.weights, 0, c.weights->type->rank - 2) == 1) {
        operands[0] = make_reshape(b, operands[0], SHAPE(1, left[0] * left[1], left[2]));
        operands[1] = make_reshape(b, c.weights, SHAPE(1, right[0], right[1]));
    } else {
        operands[1] = as_batch(b, c.weights, shape);
    }
    check_channels(b, &c, right[1]);
    operands[1] = make_cast(b, operands[1], c.input->type->elem);
    operands[2] = zero_point_of(b, c.input, c.input_zero_point);
    operands[3] = zero_point_of(b, c.input, c.weight_zero_point);
    Value *sums = make_op(b, TOSA_MATMUL, sum_elem(c.input), NULL, COUNT_OF(operands), operands);
    shape_append(b, &shape, 2, (int64_t[]){left[1], right[1]});
    return make_reshape(b, finish_sums(b, &c, sums), shape);
}
