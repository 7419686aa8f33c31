/* Pools. */
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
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

/* The index that MaxPool reports for each element of `x`. */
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

/* The specification does not say whether what lies past the padding counts as padding. Without
 * dilation PyTorch and ONNX Runtime agree that it does not; with it, nothing settles that. */
static void refuse_unsettled_mean(const Node *n, const Pooling *pooling)
{
    const Sliding *w = &pooling->window;
    for (int a = 0; a < w->axes; a++)
        if (w->dilation[a] > 1 &&
            (pooling->extents[a] - 1) * w->stride[a] + window_span(w, a) >
                w->pad[2 * a] + n->in[0]->type->dims[a + 2] + w->pad[2 * a + 1])
            node_fail(n, "counts its padding, and has a dilated window that ceil_mode takes past "
                         "it; ONNX's reference and ONNX Runtime divide that by different numbers, "
                         "so pad the input instead");
}

Value *onnx_average_pool(const Node *n)
{
    const Builder *b = n->b;
    const Pooling pooling = node_pooling(n, n->in[0]);
    const bool counts_padding = node_int(n, "count_include_pad", 0);
    if (counts_padding)
        refuse_unsettled_mean(n, &pooling);
    return channels_first(
        b, make_pooled_mean(b, channels_last(b, n->in[0]), &pooling, counts_padding));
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

/* Gives [region, bin, place]: whether each bin covers each place along spatial axis `a`. Bins are
 * widened to whole pixels. */
static Value *bin_holds(const Node *n, int a, int64_t bins)
{
    const Builder *b = n->b;
    const Elem elem = n->in[0]->type->elem;
    Value *ends[2];
    for (int i = 0; i < 2; i++) {
        Value *x = make_unsqueeze(b, make_slice_along(b, n->in[1], 1, 2 - a + 2 * i, 1), 1);
        x = make_with(b, TOSA_MUL, x, node_float(n, "spatial_scale", 1));
        ends[i] = make_truncation(
            b, make_binary(b, TOSA_ADD, x, make_with(b, TOSA_MUL, make_sign(b, x), 0.5)));
    }
    Value *size = make_with(b, TOSA_ADD, make_binary(b, TOSA_SUB, ends[1], ends[0]), 1);
    size =
        make_exact_divide(b, make_clamp(b, size, 1, INFINITY), make_scalar(b, elem, (double)bins));
    Value *numbers = make_positions(b, elem, 3, 1, bins);
    Value *first = make_unary(b, TOSA_FLOOR, make_binary(b, TOSA_MUL, numbers, size));
    Value *end = make_unary(b, TOSA_CEIL,
                            make_binary(b, TOSA_MUL, make_with(b, TOSA_ADD, numbers, 1), size));
    Value *places =
        make_binary(b, TOSA_SUB, make_count(b, elem, n->in[0]->type->dims[2 + a]), ends[0]);
    Value *has_begun = make_binary(b, TOSA_GREATER_EQUAL, places, first);
    return make_binary(b, TOSA_LOGICAL_AND, has_begun, make_binary(b, TOSA_GREATER, end, places));
}

/* Each pass pools one axis, and moves it behind the other. An empty bin gives 0. */
Value *onnx_max_roi_pool(const Node *n)
{
    const Builder *b = n->b;
    const Ints bins = node_ints(n, "pooled_shape");
    require_rank(b, n->in[0], 4, "input");
    require_rank(b, n->in[1], 2, "regions");
    require_count(n, "pooled_shape", bins.count, 2);
    Value *images = make_conversion(b, make_slice_at(b, n->in[1], 1, 0), ELEM_I32);
    Value *x = make_gather(b, channels_last(b, n->in[0]), images, 0, 0);
    Value *lowest = make_lowest(b, x->type->elem);
    Value *is_filled = make_scalar(b, ELEM_I1, true);
    for (int a = 0; a < 2; a++) {
        checked_type(b, ELEM_I1, SHAPE(bins.items[a]));
        Value *holds = make_unsqueeze(b, make_unsqueeze(b, bin_holds(n, a, bins.items[a]), 3), 3);
        x = make_select(b, holds, make_unsqueeze(b, x, 1), lowest);
        x = make_moved_axis(b, make_reduction(b, TOSA_REDUCE_MAX, x, axis_bit(2), false), 1, 2);
        holds = make_reduction(b, TOSA_REDUCE_ANY, holds, axis_bit(2), false);
        is_filled =
            make_binary(b, TOSA_LOGICAL_AND, is_filled, make_moved_axis(b, holds, 1, 1 + a));
    }
    return channels_first(b, make_select(b, is_filled, x, make_scalar(b, x->type->elem, 0)));
}
