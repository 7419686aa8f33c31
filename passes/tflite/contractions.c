/* Convolutions, products of matrices, and pools. */
#include <inttypes.h>

#include "passes/frontend/contraction.h"
#include "passes/frontend/dynamic_range.h"
#include "passes/frontend/pool.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"
#include "support/text.h"

/* Where an operator has its operands. */
typedef struct {
    int input, weights, bias; /* a negative bias is none */
    int channel_axis;         /* of the weights, for the result's channels */
} Roles;

static const Rescaling *channel_rescaling(const Layer *l, Roles roles)
{
    const double input = operand_quantization(l, roles.input).scale;
    const double output = result_quantization(l).scale;
    const Type *weights = declared_operand(l, roles.weights);
    const Quant *quant = weights->quant;
    Rescaling *rescaling = NEW(l->ctx, Rescaling);
    if (!quant || !quant->per_axis) {
        *rescaling =
            result_rescaling(l, input * operand_quantization(l, roles.weights).scale / output);
        return rescaling;
    }
    if (quant->axis != roles.channel_axis)
        layer_fail(l, "has scales along axis %" PRId64 " of its weights, not along axis %d",
                   quant->axis, roles.channel_axis);
    Multiplier *multipliers = NEW_ARRAY(l->ctx, Multiplier, quant->count);
    for (int c = 0; c < quant->count; c++) {
        if (quant->zero_points[c] != quant->zero_point || !(quant->scales[c] >= 0))
            layer_fail(l, "needs one zero point for all its weights, and no negative scale");
        multipliers[c] = multiplier_of(input * quant->scales[c] / output);
    }
    *rescaling = result_rescaling(l, 1);
    rescaling->count = quant->count;
    rescaling->multipliers = multipliers;
    return rescaling;
}

/* With a float input, quantized weights stand for their real values. */
static Contraction contraction_of(const Layer *l, Roles roles)
{
    Contraction c = {l->in[roles.input], l->in[roles.weights],
                     .bias = roles.bias < 0 ? NULL : l->in[roles.bias]};
    if (elem_is_float(c.input->type->elem)) {
        c.weights = real_operand(l, roles.weights);
        c.bias = c.bias ? real_operand(l, roles.bias) : NULL;
        return c;
    }
    const Elem weights = c.weights->type->elem;
    if (weights != ELEM_I8 && weights != ELEM_I4 && weights != c.input->type->elem)
        layer_fail(l, "cannot take weights of %s with an input of %s", elem_name(weights),
                   elem_name(c.input->type->elem));
    if (c.bias && elem_is_float(c.bias->type->elem))
        layer_fail(l, "cannot add a bias of floats to integers");
    c.rescaling = channel_rescaling(l, roles);
    c.input_zero_point = operand_quantization(l, roles.input).zero_point;
    c.weight_zero_point = lowered_zero(declared_operand(l, roles.weights));
    c.sums_in_32_bits = c.bias ? c.bias->type->elem == ELEM_I32
                               : op_string_is(l->op, "quantized_bias_type", "INT32");
    return c;
}

/* The weights' scales, if this is a dynamic-range layer that is to run in integers, as it does in
 * LiteRT. Otherwise NULL. */
static Value *dynamic_range_scales(const Layer *l)
{
    const Quant *quant = declared_operand(l, 1)->quant;
    if (l->in[0]->type->elem != ELEM_F32 || !quant || declared_operand(l, 1)->elem != ELEM_I8 ||
        !value_constant(l->in[1]) || !pays_to_quantize(l->in[1]) || !type_count(l->in[0]->type) ||
        quant->zero_point ||
        (quant->per_axis && (quant->axis != 0 || quant->count != l->in[1]->type->dims[0])))
        return NULL;
    if (!quant->per_axis)
        return make_scalar(l->b, ELEM_F32, quant->scale);
    for (int c = 0; c < quant->count; c++)
        if (quant->zero_points[c])
            return NULL;
    Value *ones = make_splat(l->b, ELEM_I8, SHAPE(quant->count), 1);
    return make_dequantize(l->b, ones, 0, quant->count, quant->scales, quant->zero_points);
}

static Contraction dynamic_contraction(const Layer *l)
{
    return (Contraction){l->in[0], l->in[1], .bias = real_operand(l, 2)};
}

/* Integers need nothing more, since their rescaling has applied the activation. */
static Value *finish(const Layer *l, Value *result)
{
    return elem_is_float(result->type->elem) ? activated(l, result) : result;
}

/* `letters` name the spatial axes as the options do, such as "hw". `image` is the input's shape,
 * with its batch first. */
static Sliding window_of(const Layer *l, const char *letters, bool dilates, const int64_t *kernel,
                         const int64_t *image)
{
    Sliding window = {0};
    for (int a = 0; letters[a]; window.axes = ++a) {
        window.kernel[a] = kernel[a];
        window.stride[a] = layer_int(l, format_string(l->ctx, "stride_%c", letters[a]));
        window.dilation[a] =
            dilates ? layer_int(l, format_string(l->ctx, "dilation_%c_factor", letters[a])) : 1;
        if (min64(window.kernel[a], min64(window.stride[a], window.dilation[a])) < 1)
            layer_fail(l, "needs a kernel, strides and dilations of at least 1");
    }
    if (layer_option_is(l, "padding", "SAME"))
        pad_to_same(l->b, &window, image + 1);
    return window;
}

static Sliding kernel_window(const Layer *l, const Contraction *c, const char *letters, int rank)
{
    require_rank(l->b, c->input, rank, "input");
    require_rank(l->b, c->weights, rank, "weights");
    return window_of(l, letters, true, c->weights->type->dims + 1, c->input->type->dims);
}

Value *tfl_conv_2d(const Layer *l)
{
    Value *scales = dynamic_range_scales(l);
    const Contraction c =
        scales ? dynamic_contraction(l) : contraction_of(l, (Roles){0, 1, 2, .channel_axis = 0});
    const Sliding window = kernel_window(l, &c, "hw", 4);
    return finish(l, scales ? make_dynamic_convolution(l->b, c, scales, &window)
                            : make_convolution(l->b, c, &window));
}

Value *tfl_conv_3d(const Layer *l)
{
    Contraction c = contraction_of(l, (Roles){0, 1, 2, .channel_axis = 4});
    c.weights = make_transpose(l->b, c.weights, SHAPE(4, 0, 1, 2, 3));
    const Sliding window = kernel_window(l, &c, "dhw", 5);
    return finish(l, make_convolution(l->b, c, &window));
}

/* The depth multiplier is taken from the shapes, since the option for it is often wrong. */
Value *tfl_depthwise_conv_2d(const Layer *l)
{
    Contraction c = contraction_of(l, (Roles){0, 1, 2, .channel_axis = 3});
    const Sliding window = kernel_window(l, &c, "hw", 4);
    const int64_t *dims = c.weights->type->dims;
    const int64_t channels = c.input->type->dims[3];
    c.weights = make_reshape(l->b, c.weights,
                             SHAPE(dims[1], dims[2], channels, dims[3] / max64(channels, 1)));
    return finish(l, make_depthwise(l->b, c, &window));
}

/* The padding is that of the convolution from the result back to the input. */
Value *tfl_transpose_conv(const Layer *l)
{
    Contraction c = contraction_of(l, (Roles){2, 1, 3, .channel_axis = 0});
    c.sums_in_32_bits = false;
    require_rank(l->b, c.weights, 4, "weights");
    const Type *declared = declared_result(l);
    const bool is_declared = type_is_static(declared) && declared->rank == 4;
    const int64_t *shape = !value_constant(l->in[0]) && is_declared
                               ? declared->dims
                               : known_ints_of_count(l, 0, "output shape", 4).items;
    const Sliding window = window_of(l, "hw", false, c.weights->type->dims + 1, shape);
    return finish(l, make_transposed_convolution(l->b, c, &window, shape + 1));
}

Value *tfl_fully_connected(const Layer *l)
{
    if (!layer_option_is(l, "weights_format", "DEFAULT"))
        layer_fail(l, "has shuffled weights; convert the model again without that option");
    Value *scales = dynamic_range_scales(l);
    const Contraction c =
        scales ? dynamic_contraction(l) : contraction_of(l, (Roles){0, 1, 2, .channel_axis = 0});
    Value *rows = finish(l, scales ? make_dynamic_dense(l->b, c, scales) : make_dense(l->b, c));
    const Type *declared = declared_result(l);
    Shape shape = shape_of(rows);
    if (layer_int(l, "keep_num_dims")) {
        shape = shape_of(c.input);
        shape.dims[checked_axis(l->b, -1, shape.rank)] = rows->type->dims[1];
    } else if (declared->rank > 2 && type_is_static(declared) &&
               type_count(declared) == type_count(rows->type)) {
        shape = shape_of(op_result(l->op));
    }
    return make_reshape(l->b, rows, shape);
}

static Value *transposed_if(const Layer *l, const char *option, Value *matrices)
{
    const int rows = checked_axis(l->b, -2, matrices->type->rank);
    Shape order = {0};
    for (int d = 0; d < matrices->type->rank; d++)
        shape_push(l->b, &order, d < rows || !layer_int(l, option) ? d : 2 * rows + 1 - d);
    return make_transpose(l->b, matrices, order);
}

Value *tfl_batch_matmul(const Layer *l)
{
    const int channel_axis = l->in[1]->type->rank - 1 - (int)layer_int(l, "adj_y");
    Contraction c = contraction_of(l, (Roles){0, 1, -1, channel_axis});
    c.input = transposed_if(l, "adj_x", c.input);
    c.weights = transposed_if(l, "adj_y", c.weights);
    return make_matmul(l->b, c);
}

static Sliding pool_window(const Layer *l)
{
    require_rank(l->b, l->in[0], 4, "input");
    const int64_t kernel[] = {layer_int(l, "filter_height"), layer_int(l, "filter_width")};
    return window_of(l, "hw", false, kernel, l->in[0]->type->dims);
}

Value *tfl_pool(const Layer *l)
{
    const Sliding window = pool_window(l);
    return activated(l, (l->variant == TOSA_MAX_POOL2D ? make_max_pool : make_average_pool)(
                            l->b, l->in[0], &window));
}

Value *tfl_l2_pool(const Layer *l)
{
    const Sliding window = pool_window(l);
    return activated(l, make_sqrt(l->b, make_average_pool(l->b, tfl_square(l), &window)));
}
