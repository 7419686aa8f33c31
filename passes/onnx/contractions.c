/* Convolutions and products of matrices. */
#include <inttypes.h>

#include "passes/frontend/control.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

Value *onnx_conv(const Node *n)
{
    return node_convolution(n, (Contraction){n->in[0], n->in[1], .bias = n->in[2]});
}

/* Sets the padding before each axis, and gives the result's extents. */
static Shape transposed_extents(const Node *n, Sliding *window)
{
    const Type *input = n->in[0]->type;
    const Ints extra = node_ints(n, "output_padding");
    const Ints wanted = node_ints(n, "output_shape");
    const AutoPad mode = node_auto_pad(n);
    if (extra.items)
        require_count(n, "output_padding", extra.count, window->axes);
    if (wanted.items && wanted.count != input->rank)
        require_count(n, "output_shape", wanted.count, window->axes);
    Shape extents = {.rank = window->axes};
    for (int a = 0; a < window->axes; a++) {
        const int64_t added = extra.items ? min64(max64(extra.items[a], 0), INT32_MAX) : 0;
        const int64_t whole =
            (input->dims[a + 2] - 1) * window->stride[a] + window_span(window, a) + added;
        int64_t *pad = &window->pad[2 * a];
        if (mode == PAD_VALID)
            pad[0] = pad[1] = 0;
        extents.dims[a] = wanted.items             ? wanted.items[wanted.count - window->axes + a]
                          : mode >= PAD_SAME_UPPER ? input->dims[a + 2] * window->stride[a]
                                                   : whole - pad[0] - pad[1];
        checked_type(n->b, input->elem, SHAPE(extents.dims[a]));
        const int64_t total = max64(whole - extents.dims[a], 0);
        if (wanted.items || mode >= PAD_SAME_UPPER)
            pad[0] = mode == PAD_SAME_UPPER ? total / 2 : total - total / 2;
    }
    return extents;
}

/* The weights are [input channel, output channel of its group, kernel...]. */
Value *onnx_conv_transpose(const Node *n)
{
    const Builder *b = n->b;
    Value *weights = n->in[1];
    require_least_rank(n, n->in[0], 3);
    require_rank(b, weights, n->in[0]->type->rank, "weights");
    const Shape stored = shape_of(weights);
    Sliding window = node_window(n, stored.rank - 2, stored.dims + 2);
    const Shape extents = transposed_extents(n, &window);
    const int64_t groups = node_size(n, "group", 1, 1);
    require_count(n, "input channels", stored.dims[0], n->in[0]->type->dims[1]);
    const int64_t taps = extent_product(weights, 2, stored.rank);
    weights =
        make_reshape(b, weights, SHAPE(groups, stored.dims[0] / groups, stored.dims[1], taps));
    Shape shape = SHAPE(groups * stored.dims[1]);
    shape_append(b, &shape, window.axes, window.kernel);
    shape_push(b, &shape, stored.dims[0] / groups);
    weights = make_reshape(b, make_transpose(b, weights, SHAPE(0, 2, 3, 1)), shape);
    const Contraction c = {channels_last(b, n->in[0]), weights, .bias = n->in[2]};
    return channels_first(b, make_transposed_convolution(b, c, &window, extents.dims));
}

Value *node_matmul(const Node *n, Contraction c)
{
    const Builder *b = n->b;
    require_least_rank(n, c.input, 1);
    require_least_rank(n, c.weights, 1);
    const bool is_row = c.input->type->rank == 1;
    const bool is_column = c.weights->type->rank == 1;
    c.input = is_row ? make_unsqueeze(b, c.input, 0) : c.input;
    c.weights = is_column ? make_unsqueeze(b, c.weights, 1) : c.weights;
    Value *product = make_matmul(b, c);
    product = is_row ? make_squeeze(b, product, product->type->rank - 2) : product;
    return is_column ? make_squeeze(b, product, product->type->rank - 1) : product;
}

Value *onnx_matmul(const Node *n)
{
    return node_matmul(n, (Contraction){n->in[0], .weights = n->in[1]});
}

/* Multiplies by the attribute `factor`. Integers are scaled as floats, and the final sum is
 * truncated. */
static Value *gemm_term(const Node *n, Value *x, const char *factor)
{
    const bool is_plain = node_float(n, "alpha", 1) == 1 && node_float(n, "beta", 1) == 1;
    if (!is_plain && !elem_is_float(x->type->elem))
        x = make_cast(n->b, x, ELEM_F64);
    return make_scaled_by(n->b, x, node_float(n, factor, 1));
}

/* A product of floats with alpha = 1 is a dense layer, if what is added to it is a single row,
 * which becomes the bias. */
Value *onnx_gemm(const Node *n)
{
    const Builder *b = n->b;
    require_least_rank(n, n->in[0], 1);
    require_rank(b, n->in[1], 2, "second matrix");
    const int last = n->in[0]->type->rank - 1;
    const bool is_by_rows = node_int(n, "transB", 0);
    Value *x =
        last && node_int(n, "transA", 0) ? make_moved_axis(b, n->in[0], last, last - 1) : n->in[0];
    Shape shape = shape_of(x);
    require_count(n, "inner extent", shape.dims[last], n->in[1]->type->dims[is_by_rows]);
    shape.dims[last] = n->in[1]->type->dims[!is_by_rows];
    Value *addend =
        n->in[2] && node_float(n, "beta", 1) != 0 ? gemm_term(n, n->in[2], "beta") : NULL;
    const bool is_dense = elem_is_float(x->type->elem) && type_count(x->type) && shape.dims[last] &&
                          node_float(n, "alpha", 1) == 1;
    if (is_dense && (!addend || extent_product(addend, 0, addend->type->rank - 1) == 1)) {
        Contraction c = {x, .weights = make_moved_axis(b, n->in[1], !is_by_rows, 0)};
        c.bias =
            addend ? make_broadcast(b, as_matrix(b, addend, 0), SHAPE(1, shape.dims[last])) : NULL;
        return make_reshape(b, make_dense(b, c), shape);
    }
    Value *product =
        node_matmul(n, (Contraction){x, .weights = make_moved_axis(b, n->in[1], is_by_rows, 0)});
    product = gemm_term(n, product, "alpha");
    return addend ? make_binary(b, TOSA_ADD, product, make_broadcast(b, addend, shape)) : product;
}

/* Loops over each token's choices of a group, so that only one group's weights are copied at a
 * time. */
Value *onnx_grouped_matmul(const Node *n)
{
    const Builder *b = n->b;
    require_rank(b, n->in[0], 2, "input");
    require_rank(b, n->in[1], 3, "weights");
    require_rank(b, n->in[2], 2, "groups");
    Value *weights =
        folded_throughout(b, make_moved_axis(b, n->in[1], node_int(n, "transB", 0) ? 2 : 1, 1));
    const Shape shape =
        SHAPE(n->in[0]->type->dims[0], n->in[2]->type->dims[1], weights->type->dims[2]);
    const int64_t choices = shape.dims[0] * shape.dims[1];
    Value *groups = make_reshape(b, n->in[2], SHAPE(choices));
    Value *rows = make_splat(b, weights->type->elem, SHAPE(choices, shape.dims[2]), 0);
    if (type_count(rows->type) && type_count(weights->type)) {
        const CountedLoop loop = begin_counted(b, choices, 1, &rows);
        Value *token = make_with(&loop.b, TOSA_INTDIV, loop.index, (double)shape.dims[1]);
        Contraction c = {
            .input = make_unsqueeze(&loop.b, make_gather(&loop.b, n->in[0], token, 0, 0), 0)};
        c.weights =
            make_gather(&loop.b, weights, make_gather(&loop.b, groups, loop.index, 0, 0), 0, 0);
        loop.carried[0] = with_trip_row(&loop, loop.carried[0], make_matmul(&loop.b, c));
        rows = end_counted(&loop, NULL)[0];
    }
    if (n->in[3]) {
        require_shape(n, n->in[3], "bias", SHAPE(weights->type->dims[0], shape.dims[2]));
        rows = make_binary(b, TOSA_ADD, rows, make_gather(b, n->in[3], groups, 0, 0));
    }
    return make_reshape(b, rows, shape);
}
