/* Operators that put the elements of windows back in an image. */
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"

/* The indices count the elements of the result. */
Value *onnx_max_unpool(const Node *n)
{
    const Builder *b = n->b;
    Shape shape = shape_of(n->in[0]);
    require_least_rank(n, n->in[0], 3);
    require_shape(n, n->in[1], "indices", shape);
    if (n->in[2]) {
        shape = operand_shape(n, 2, "output shape");
    } else {
        const Sliding w = node_window(n, shape.rank - 2, NULL);
        for (int a = 0; a < w.axes; a++)
            shape.dims[a + 2] = (shape.dims[a + 2] - 1) * w.stride[a] + w.kernel[a] - w.pad[2 * a] -
                                w.pad[2 * a + 1];
    }
    const Elem elem = n->in[0]->type->elem;
    Value *zeros = make_splat(b, elem, SHAPE(type_count(checked_type(b, elem, shape))), 0);
    Value *offsets = make_reshape(b, n->in[1], SHAPE(type_count(n->in[1]->type), 1));
    return make_reshape(b, make_scatter_nd(b, zeros, offsets, n->in[0]), shape);
}

/* Axis 1 holds the kernel's taps along spatial axis `a`. Each tap is spread to its places in the
 * image, and they are summed. `axis` is that spatial axis once axis 1 is gone. */
static Value *overlap_taps(const Builder *b, Value *x, int axis, const Sliding *w, int a,
                           int64_t extent)
{
    Value *sum = NULL;
    for (int64_t tap = 0; tap < w->kernel[a]; tap++) {
        Value *term = make_slice_at(b, x, 1, tap);
        term = make_spread(b, term, axis, w->stride[a] - 1, 0);
        term = make_pad_along(b, term, axis, tap * w->dilation[a], 0, 0);
        term = make_slice_along(b, make_extent(b, term, axis, w->pad[2 * a] + extent), axis,
                                w->pad[2 * a], extent);
        sum = sum ? make_binary(b, TOSA_ADD, sum, term) : term;
    }
    return sum;
}

Value *onnx_col2im(const Node *n)
{
    enum { MAX_TAPS = 1 << 12 };
    const Builder *b = n->b;
    const Shape image = operand_shape(n, 1, "image shape");
    const Shape block = operand_shape(n, 2, "block shape");
    require_rank(b, n->in[0], 3, "input");
    require_count(n, "block shape", block.rank, image.rank);
    checked_type(b, ELEM_I1, image);
    const Sliding w = node_window(n, image.rank, block.dims);
    const int64_t batch = n->in[0]->type->dims[0];
    const int64_t channels = n->in[0]->type->dims[1] / type_count(checked_type(b, ELEM_I1, block));
    Shape shape = SHAPE(batch * channels);
    shape_append(b, &shape, block.rank, block.dims);
    for (int a = 0; a < w.axes; a++) {
        if (w.kernel[a] > MAX_TAPS)
            node_fail(n, "has a block that is longer than the limit of %d", MAX_TAPS);
        shape_push(b, &shape, window_count(&w, a, image.dims[a]));
    }
    Value *x = make_reshape(b, n->in[0], shape);
    for (int a = 0; a < w.axes; a++)
        x = overlap_taps(b, x, w.axes, &w, a, image.dims[a]);
    shape = SHAPE(batch, channels);
    shape_append(b, &shape, image.rank, image.dims);
    return make_reshape(b, x, shape);
}
