#include "passes/onnx/windows.h"

#include <inttypes.h>

#include "ir/print.h"

Value *channels_last(const Builder *b, Value *x)
{
    return make_moved_axis(b, x, 1, x->type->rank - 1);
}

Value *channels_first(const Builder *b, Value *x)
{
    return make_moved_axis(b, x, x->type->rank - 1, 1);
}

Value *along_channels(const Node *n, Value *vector, const Value *like)
{
    Shape shape = SHAPE(type_count(vector->type));
    for (int d = 2; d < like->type->rank; d++)
        shape_push(n->b, &shape, 1);
    return make_reshape(n->b, vector, shape);
}

/* `least` is also the default. */
static void read_sizes(const Node *n, const char *name, int count, int64_t least, int64_t *sizes)
{
    const Ints listed = node_ints(n, name);
    if (listed.items)
        require_count(n, name, listed.count, count);
    for (int i = 0; i < count; i++) {
        sizes[i] = listed.items ? listed.items[i] : least;
        if (sizes[i] < least || sizes[i] > INT32_MAX)
            node_fail(n, "cannot have %" PRId64 " among its %s", sizes[i], name);
    }
}

int checked_spatial_axes(const Node *n, int axes)
{
    if (axes < 1 || axes > MAX_SPATIAL_AXES)
        node_fail(n, "has %d spatial axes, but tosa2c takes from 1 to %d", axes, MAX_SPATIAL_AXES);
    return axes;
}

Sliding node_window(const Node *n, int axes, const int64_t *kernel)
{
    Sliding window = {.axes = checked_spatial_axes(n, axes)};
    int64_t pads[2 * MAX_SPATIAL_AXES];
    const bool has_shape = node_ints(n, "kernel_shape").items;
    if (!kernel && !has_shape)
        node_fail(n, "lacks its attribute 'kernel_shape'");
    read_sizes(n, "kernel_shape", axes, 1, window.kernel);
    read_sizes(n, "strides", axes, 1, window.stride);
    read_sizes(n, "dilations", axes, 1, window.dilation);
    read_sizes(n, "pads", 2 * axes, 0, pads);
    for (int a = 0; a < axes; a++) {
        if (kernel && (kernel[a] < 1 || kernel[a] > INT32_MAX ||
                       (has_shape && kernel[a] != window.kernel[a])))
            node_fail(n, "has a kernel of %" PRId64 " along an axis, which does not fit",
                      kernel[a]);
        window.kernel[a] = kernel ? kernel[a] : window.kernel[a];
        window.pad[2 * a] = pads[a];
        window.pad[2 * a + 1] = pads[axes + a];
    }
    return window;
}

AutoPad node_auto_pad(const Node *n)
{
    if (!*node_string(n, "auto_pad", ""))
        return PAD_EXPLICIT;
    return (AutoPad)NODE_CHOICE(n, "auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
}

Sliding window_over(const Node *n, const Value *x, const int64_t *kernel)
{
    require_least_rank(n, x, 3);
    Sliding window = node_window(n, x->type->rank - 2, kernel);
    const AutoPad mode = node_auto_pad(n);
    if (mode >= PAD_SAME_UPPER)
        pad_to_same(n->b, &window, x->type->dims + 2);
    for (int a = 0; a < window.axes; a++) {
        int64_t *pad = &window.pad[2 * a];
        const int64_t after = pad[1];
        if (mode == PAD_VALID)
            pad[0] = pad[1] = 0;
        if (mode == PAD_SAME_LOWER) {
            pad[1] = pad[0];
            pad[0] = after;
        }
    }
    return window;
}

Sliding convolution_window(const Node *n, const Value *input, const Value *weights)
{
    require_least_rank(n, input, 3);
    require_rank(n->b, weights, input->type->rank, "weights");
    const Sliding window = window_over(n, input, weights->type->dims + 2);
    const int64_t groups = node_size(n, "group", 1, 1);
    if (input->type->dims[1] != groups * weights->type->dims[1])
        node_fail(n, "has %" PRId64 " groups, but the input %s and the weights %s", groups,
                  type_string(n->ctx, input->type), type_string(n->ctx, weights->type));
    return window;
}

Value *node_convolution(const Node *n, Contraction c)
{
    const Builder *b = n->b;
    const Sliding window = convolution_window(n, c.input, c.weights);
    c.input = channels_last(b, c.input);
    c.weights = channels_last(b, c.weights);
    return channels_first(b, make_convolution(b, c, &window));
}
