/* Operators that scale a tensor by its statistics. */
#include <math.h>

#include "ir/builtin.h"
#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/functions.h"
#include "passes/frontend/movement.h"
#include "passes/frontend/pool.h"
#include "passes/onnx/rules.h"

static double epsilon(const Node *n)
{
    return node_float(n, "epsilon", 1e-5);
}

/* An operand in the type that the input is computed in; or NULL. */
static Value *parameter(const Node *n, int index)
{
    return n->in[index] ? make_cast(n->b, n->in[index], n->in[0]->type->elem) : NULL;
}

static Value *scaled_and_shifted(const Builder *b, Value *x, Value *scale, Value *bias)
{
    return make_biased(b, make_binary(b, TOSA_MUL, x, scale), bias);
}

static Value *running_statistic(const Node *n, int index, Value *current)
{
    const Builder *b = n->b;
    const double momentum = node_float(n, "momentum", 0.9);
    Value *old = make_with(b, TOSA_MUL, parameter(n, index), momentum);
    current = make_with(b, TOSA_MUL, make_reshape(b, current, shape_of(old)), 1 - momentum);
    return make_cast(b, make_binary(b, TOSA_ADD, old, current), n->in[index]->type->elem);
}

/* Shapes a parameter to broadcast along the channels. With spatial = 0 it has a whole sample's
 * shape already. */
static Value *per_channel(const Node *n, Value *x)
{
    const Type *input = n->in[0]->type;
    if (x->type->rank > 1)
        return x;
    require_count(n, "channels", type_count(x->type), input->rank > 1 ? input->dims[1] : 1);
    return along_channels(n, x, n->in[0]);
}

/* From opset 7 to 13 there is no attribute for this. A node is in training if it names outputs for
 * the statistics. */
static bool is_training(const Node *n)
{
    if (n->frame->opset < 7 || n->frame->opset > 13)
        return node_int(n, "training_mode", 0);
    return n->op->result_count > 1 && value_name(&n->op->results[1]);
}

Value *onnx_batch_normalization(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    if (is_training(n)) {
        const Moments m =
            make_moments(b, x, axes_from(0, x->type->rank) & ~axis_bit(1), epsilon(n));
        n->results[1] = running_statistic(n, 3, m.mean);
        n->results[2] = running_statistic(n, 4, m.variance);
        Value *scale = per_channel(n, parameter(n, 1));
        return scaled_and_shifted(b, m.normalized, scale, per_channel(n, parameter(n, 2)));
    }
    Value *scale = make_unary(b, TOSA_RSQRT, make_with(b, TOSA_ADD, parameter(n, 4), epsilon(n)));
    scale = folded_throughout(b, make_binary(b, TOSA_MUL, scale, parameter(n, 1)));
    Value *bias = make_binary(b, TOSA_MUL, scale, parameter(n, 3));
    bias = folded_throughout(b, make_binary(b, TOSA_SUB, parameter(n, 2), bias));
    scale = per_channel(n, scale);
    return scaled_and_shifted(b, x, scale, per_channel(n, bias));
}

/* Works with the channels last, as the convolutions around it do. There is a scale and a bias for
 * each channel or, in opset 18, for each group. */
static Value *normalize_groups(const Node *n, Value *input, int64_t groups)
{
    const Builder *b = n->b;
    Value *x = channels_last(b, input);
    const Shape shape = shape_of(x);
    const int64_t channels = shape.dims[shape.rank - 1];
    if (!type_count(x->type))
        return input;
    const int64_t places = extent_product(x, 1, shape.rank - 1);
    x = make_reshape(b, x, SHAPE(shape.dims[0], places, groups, channels / groups));
    x = make_moments(b, x, axis_bit(1) | axis_bit(3), epsilon(n)).normalized;
    const Shape each = SHAPE(groups, type_count(n->in[1]->type) == groups ? 1 : channels / groups);
    Value *scale = make_reshape(b, parameter(n, 1), each);
    x = scaled_and_shifted(b, x, scale, make_reshape(b, parameter(n, 2), each));
    return channels_first(b, make_reshape(b, x, shape));
}

/* PyTorch exports a group norm as a reshape to one channel for each group, followed by this
 * operator. Normalizing the image from before that reshape lets it keep its channels last. */
Value *onnx_instance_normalization(const Node *n)
{
    Value *x = n->in[0];
    require_least_rank(n, x, 2);
    const int64_t *d = x->type->dims;
    Value *image = before_reshapes(x);
    const bool is_grouped = image->type->rank > 2 && image->type->dims[0] == d[0] && d[1] &&
                            image->type->dims[1] % d[1] == 0 && type_count(n->in[1]->type) == d[1];
    return make_reshape(n->b, normalize_groups(n, is_grouped ? image : x, d[1]), shape_of(x));
}

Value *onnx_group_normalization(const Node *n)
{
    require_least_rank(n, n->in[0], 2);
    return normalize_groups(n, n->in[0], node_size(n, "num_groups", 0, 1));
}

static Axes trailing_axes(const Node *n)
{
    const int rank = n->in[0]->type->rank;
    return axes_from(node_axis(n, -1, rank), rank);
}

Value *onnx_layer_normalization(const Node *n)
{
    const Builder *b = n->b;
    const Moments m = make_moments(b, n->in[0], trailing_axes(n), epsilon(n));
    const Elem stash = node_elem(n, "stash_type", ELEM_F32);
    n->results[1] = make_cast(b, m.mean, stash);
    n->results[2] = make_cast(b, m.inverse_deviation, stash);
    return scaled_and_shifted(b, m.normalized, n->in[1], n->in[2]);
}

/* The result has the type of the scale. */
Value *onnx_rms_normalization(const Node *n)
{
    const Builder *b = n->b;
    Value *x = make_rms_normalized(b, n->in[0], trailing_axes(n), epsilon(n));
    return make_cast(b, make_binary(b, TOSA_MUL, x, parameter(n, 1)), n->in[1]->type->elem);
}

Value *onnx_mean_variance_normalization(const Node *n)
{
    const Builder *b = n->b;
    const Ints listed =
        node_attr(n, "axes") ? node_ints(n, "axes") : (Ints){3, (int64_t[]){0, 2, 3}};
    const Moments m =
        make_moments(b, n->in[0], axes_in(distinct_axes(n, listed, n->in[0]->type->rank)), 0);
    Value *deviation =
        make_with(b, TOSA_ADD, make_sqrt(b, m.variance), node_float(n, "epsilon", 1e-9));
    return make_divide(b, m.centered, deviation);
}

Value *onnx_lp_normalization(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    const int64_t p = node_int(n, "p", 2);
    if (p != 1 && p != 2)
        node_fail(n, "needs 1 or 2 for its attribute 'p'");
    const Axes axes = axis_bit(node_axis(n, -1, x->type->rank));
    Value *terms = p == 1 ? make_unary(b, TOSA_ABS, x) : make_square(b, x);
    Value *sum = make_reduction(b, TOSA_REDUCE_SUM, terms, axes, true);
    if (p == 1)
        moderate_divisor(b, &x, &sum);
    Value *inverse = make_unary(b, p == 1 ? TOSA_RECIPROCAL : TOSA_RSQRT, sum);
    return make_binary(b, TOSA_MUL, x,
                       make_select(b, make_with(b, TOSA_EQUAL, sum, 0), sum, inverse));
}

/* The sums of squares are a pool along the channels. */
Value *onnx_lrn(const Node *n)
{
    const Builder *b = n->b;
    require_least_rank(n, n->in[0], 2);
    const int64_t size = node_size(n, "size", 0, 1);
    Value *x = channels_last(b, n->in[0]);
    const int last = x->type->rank - 1;
    const int64_t channels = x->type->dims[last];
    const Pooling pooling = {{1, {size}, {1}, {1}, {(size - 1) / 2, size / 2}}, {channels}};
    Value *sums =
        make_reshape(b, make_square(b, x), SHAPE(extent_product(x, 0, last), channels, 1));
    sums = make_reshape(b, make_pooled_sum(b, sums, &pooling), shape_of(x));
    sums = make_with(b, TOSA_MUL, sums, node_float(n, "alpha", 1e-4) / (double)size);
    sums = make_with(b, TOSA_ADD, sums, node_float(n, "bias", 1));
    Value *gain = make_with(b, TOSA_POW, sums, -node_float(n, "beta", 0.75));
    return channels_first(b, make_binary(b, TOSA_MUL, x, gain));
}
