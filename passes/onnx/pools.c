/* Pools, and the operators that undo windows. */
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/pool.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

/* With ceil_mode a last window may reach past the padding, unless it would start in it. */
static Pooling node_pooling(const Node *n, const Value *x)
{
    Pooling pooling = {.window = window_over(n, x, NULL)};
    const Sliding *window = &pooling.window;
    const bool rounds_up = node_int(n, "ceil_mode", 0) && node_auto_pad(n) < PAD_SAME_UPPER;
    for (int a = 0; a < window->axes; a++) {
        const int64_t end = window->pad[2 * a] + x->type->dims[a + 2];
        const int64_t room = end + window->pad[2 * a + 1] - window_span(window, a);
        int64_t last = (rounds_up ? ceil_div : floor_div)(room, window->stride[a]);
        last -= rounds_up && last * window->stride[a] >= end;
        if (last < 0)
            node_fail(n, "has a window that is larger than its padded input");
        pooling.extents[a] = last + 1;
    }
    return pooling;
}

/* Of each element, as MaxPool counts them. */
static Value *element_numbers(const Node *n, const Value *x)
{
    Shape shape = shape_of(x);
    Shape order = SHAPE(0, 1);
    for (int d = 2; d < shape.rank; d++) {
        shape_push(n->b, &order, node_int(n, "storage_order", 0) ? shape.rank + 1 - d : d);
        shape.dims[d] = x->type->dims[order.dims[d]];
    }
    Value *numbers = make_reshape(n->b, make_count(n->b, ELEM_I32, type_count(x->type)), shape);
    return make_transpose(n->b, numbers, order);
}

/* The first of the greatest elements of each window. */
static Value *pooled_indices(const Node *n, Value *x, const Pooling *pooling)
{
    const Builder *b = n->b;
    const int last = x->type->rank;
    Value *numbers = channels_last(b, element_numbers(n, n->in[0]));
    numbers = make_pool_windows(b, numbers, pooling, make_scalar(b, ELEM_I32, -1));
    Value *windows = make_pool_windows(b, x, pooling, make_lowest(b, x->type->elem));
    Value *greatest = make_reduction(b, TOSA_REDUCE_MAX, windows, axis_bit(last), true);
    Value *is_best = make_binary(b, TOSA_GREATER_EQUAL, windows, greatest);
    Value *is_inside = make_with(b, TOSA_GREATER_EQUAL, numbers, 0);
    is_best = make_binary(b, TOSA_LOGICAL_AND, is_best, is_inside);
    Value *best = make_argmax(b, make_cast(b, is_best, ELEM_I8), last);
    return make_cast(b, make_gather(b, numbers, best, last, last), ELEM_I64);
}

Value *onnx_max_pool(const Node *n)
{
    const Builder *b = n->b;
    const bool is_unsigned = n->in[0]->type->elem == ELEM_U8;
    const Pooling pooling = node_pooling(n, n->in[0]);
    Value *x = channels_last(b, is_unsigned ? make_signed(b, n->in[0]) : n->in[0]);
    if (node_gives(n, 1))
        n->results[1] = channels_first(b, pooled_indices(n, x, &pooling));
    x = channels_first(b, make_pooled_max(b, x, &pooling));
    return is_unsigned ? make_unsigned(b, x) : x;
}

Value *onnx_average_pool(const Node *n)
{
    const Builder *b = n->b;
    const Pooling pooling = node_pooling(n, n->in[0]);
    return channels_first(b, make_pooled_mean(b, channels_last(b, n->in[0]), &pooling,
                                              node_int(n, "count_include_pad", 0)));
}

static Value *magnitudes_to_p(const Node *n)
{
    Value *magnitudes = make_unary(n->b, TOSA_ABS, n->in[0]);
    return make_with(n->b, TOSA_POW, magnitudes, (double)node_size(n, "p", 2, 1));
}

static Value *root_of_p(const Node *n, Value *sums)
{
    return make_with(n->b, TOSA_POW, sums, 1 / (double)node_size(n, "p", 2, 1));
}

Value *onnx_lp_pool(const Node *n)
{
    const Builder *b = n->b;
    const Pooling pooling = node_pooling(n, n->in[0]);
    Value *sums = make_pooled_sum(b, channels_last(b, magnitudes_to_p(n)), &pooling);
    return root_of_p(n, channels_first(b, sums));
}

/* With channels last, as the convolution before it leaves them. */
static Value *pool_globally(const Node *n, TosaCode code, Value *x)
{
    const Builder *b = n->b;
    require_least_rank(n, x, 2);
    const Axes axes = axes_from(1, x->type->rank - 1);
    x = channels_last(b, x);
    return channels_first(b, code == TOSA_NONE ? make_mean(b, x, axes, true)
                                               : make_reduction(b, code, x, axes, true));
}

Value *onnx_global_pool(const Node *n)
{
    return pool_globally(n, (TosaCode)n->variant, n->in[0]);
}

Value *onnx_global_lp_pool(const Node *n)
{
    return root_of_p(n, pool_globally(n, TOSA_REDUCE_SUM, magnitudes_to_p(n)));
}
