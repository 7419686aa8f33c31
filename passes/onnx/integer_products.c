/* Products of bytes that give their sums, and dynamic quantization, which is made of them.
 *
 * TOSA takes one constant zero point for each operand. Any other is multiplied out:
 *
 *     sum((x - a) * (w - b)) = sum(x * w) - a * sum(w) - b * sum(x - a) */
#include <float.h>
#include <math.h>

#include "passes/frontend/division.h"
#include "passes/onnx/quantized_rules.h"

typedef struct {
    Value *bytes;       /* signed */
    int64_t zero_point; /* counts only if the next is NULL */
    Value *zero_points; /* in i32, where they vary or are data */
} Factor;

static Factor factor_of(const Node *n, Value *x, Value *zero_point)
{
    Factor f = {as_signed(n, x), .zero_point = signed_zero(x)};
    if (!zero_point)
        return f;
    if (zero_point->type->elem != x->type->elem)
        node_fail(n, "needs zero points of their tensors' types");
    zero_point = as_signed(n, zero_point);
    const Attr *known = known_elements(n, zero_point);
    const bool is_one = known && known->count && dense_is_uniform(known);
    f.zero_point = is_one ? dense_at(known, 0).i : 0;
    f.zero_points = is_one ? NULL : make_cast(n->b, zero_point, ELEM_I32);
    return f;
}

/* sums - others * zero_points. It is an error if that broadcasts the sums to a larger shape. */
static Value *less_product(const Node *n, Value *sums, Value *zero_points, Value *others)
{
    Value *term = make_binary(n->b, TOSA_MUL, others, zero_points);
    Value *result = make_binary(n->b, TOSA_SUB, sums, term);
    require_shape(n, result, "sums with their zero points", shape_of(sums));
    return result;
}

/* Shapes a scale or a zero point to broadcast against matrices. A vector has one number for each
 * row. */
static Value *along_rows(const Builder *b, Value *x)
{
    if (type_count(x->type) == 1)
        return make_rank_0(b, x);
    return x->type->rank == 1 ? make_unsqueeze(b, x, 1) : x;
}

static Value *integer_matmul(const Node *n, Factor x, Factor w)
{
    const Builder *b = n->b;
    require_least_rank(n, x.bytes, 1);
    require_least_rank(n, w.bytes, 1);
    const int64_t depth = x.bytes->type->dims[x.bytes->type->rank - 1];
    const Contraction c = {x.bytes, w.bytes, NULL, x.zero_point, .weight_zero_point = w.zero_point};
    Value *sums = node_matmul(n, c);
    const Shape shape = shape_of(sums);
    x.bytes = x.bytes->type->rank == 1 ? make_unsqueeze(b, x.bytes, 0) : x.bytes;
    w.bytes = w.bytes->type->rank == 1 ? make_unsqueeze(b, w.bytes, 1) : w.bytes;
    sums = w.bytes == c.weights ? sums : make_unsqueeze(b, sums, sums->type->rank);
    sums = x.bytes == c.input ? sums : make_unsqueeze(b, sums, sums->type->rank - 1);
    if (x.zero_points) {
        Value *ones = make_splat(b, ELEM_I8, SHAPE(1, depth), 1);
        Value *columns =
            make_matmul(b, (Contraction){ones, w.bytes, .weight_zero_point = w.zero_point});
        sums = less_product(n, sums, along_rows(b, x.zero_points), folded_throughout(b, columns));
    }
    if (w.zero_points) {
        Value *rows = make_centered(b, x.bytes, x.zero_point);
        rows = x.zero_points ? make_binary(b, TOSA_SUB, rows, along_rows(b, x.zero_points)) : rows;
        rows = make_reduction(b, TOSA_REDUCE_SUM, rows, axis_bit(rows->type->rank - 1), true);
        sums = less_product(n, sums, w.zero_points, rows);
    }
    return make_reshape(b, sums, shape);
}

Value *onnx_matmul_integer(const Node *n)
{
    const Factor x = factor_of(n, n->in[0], n->in[2]);
    return integer_matmul(n, x, factor_of(n, n->in[1], n->in[3]));
}

/* Subtracts the input's zero point, but only one constant zero point of the weights. Both have
 * their channels last. An input that has `zero_points` must be padded already. */
static Value *centered_convolution(const Node *n, Factor x, Factor w, const Sliding *window)
{
    const Builder *b = n->b;
    const Contraction c = {x.bytes, w.bytes, NULL, x.zero_point, .weight_zero_point = w.zero_point};
    Value *sums = make_convolution(b, c, window);
    if (!x.zero_points)
        return sums;
    Value *filters = make_centered(b, w.bytes, w.zero_point);
    filters = make_reduction(b, TOSA_REDUCE_SUM, filters, axes_from(1, w.bytes->type->rank), false);
    return less_product(n, sums, x.zero_points, folded_throughout(b, filters));
}

Value *onnx_conv_integer(const Node *n)
{
    const Builder *b = n->b;
    Factor x = factor_of(n, n->in[0], n->in[2]);
    Factor w = factor_of(n, n->in[1], n->in[3]);
    Sliding window = convolution_window(n, x.bytes, w.bytes);
    x.bytes = channels_last(b, x.bytes);
    w.bytes = channels_last(b, w.bytes);
    if (x.zero_points) {
        require_count(n, "input's zero point", type_count(x.zero_points->type), 1);
        x.bytes = make_window_padding(b, x.bytes, &window, make_cast(b, x.zero_points, ELEM_I8));
    }
    Value *sums = centered_convolution(n, x, w, &window);
    if (w.zero_points) {
        Shape shape = shape_of(w.bytes);
        shape.dims[0] = node_int(n, "group", 1) == 1 ? 1 : shape.dims[0];
        const Factor ones = {.bytes = make_splat(b, ELEM_I8, shape, 1)};
        sums = less_product(n, sums, w.zero_points, centered_convolution(n, x, ones, &window));
    }
    return channels_first(b, sums);
}

/* The least or greatest of all elements. An image is reduced over its spatial axes first, since
 * that needs no transpose in either layout. */
static Value *extreme(const Builder *b, TosaCode code, Value *x)
{
    if (x->type->rank > 2)
        x = make_reduction(b, code, x, axes_from(2, x->type->rank), false);
    return make_reduction(b, code, x, axes_from(0, x->type->rank), false);
}

/* The range always holds 0. The scale is kept normal, which spares each element a product. */
static Scaling dynamic_scaling(const Node *n, Value *x)
{
    const Builder *b = n->b;
    Value *low = make_clamp(b, extreme(b, TOSA_REDUCE_MIN, x), -INFINITY, 0);
    Value *high = make_clamp(b, extreme(b, TOSA_REDUCE_MAX, x), 0, INFINITY);
    Value *range = make_binary(b, TOSA_SUB, high, low);
    Value *scale = make_exact_divide(b, range, make_scalar(b, ELEM_F32, UINT8_MAX));
    scale = make_clamp(b, scale, FLT_MIN, INFINITY);
    scale = make_select(b, make_with(b, TOSA_EQUAL, range, 0), make_scalar(b, ELEM_F32, 1), scale);
    const Scaling unshifted = {.scale = scale};
    Value *depth = make_unary(b, TOSA_NEGATE, low);
    return (Scaling){scale,
                     .zero_point = quantize_tensor(n, depth, unshifted, ONNX_UINT8, ELEM_F32)};
}

Value *onnx_dynamic_quantize(const Node *n)
{
    const Scaling scaling = dynamic_scaling(n, n->in[0]);
    n->results[1] = scaling.scale;
    n->results[2] = scaling.zero_point;
    return quantize_tensor(n, n->in[0], scaling, ONNX_UINT8, ELEM_F32);
}

Value *scaled_product(const Node *n, Value *x, Scaling of_x, Value *y, Scaling of_y)
{
    const Builder *b = n->b;
    const Factor left = factor_of(n, x, of_x.zero_point);
    Value *sums = integer_matmul(n, left, factor_of(n, y, of_y.zero_point));
    Value *scale = along_rows(b, make_cast(b, of_x.scale, ELEM_F32));
    scale = make_binary(b, TOSA_MUL, scale, make_cast(b, of_y.scale, ELEM_F32));
    Value *product = make_binary(b, TOSA_MUL, make_cast(b, sums, ELEM_F32), scale);
    return make_reshape(b, product, shape_of(sums));
}

static Value *with_bias(const Builder *b, Value *x, Value *bias)
{
    return bias ? make_binary(b, TOSA_ADD, x, make_cast(b, bias, ELEM_F32)) : x;
}

Value *onnx_matmul_integer_to_float(const Node *n)
{
    Value *const *in = n->in;
    Value *product = scaled_product(n, in[0], (Scaling){in[2], .zero_point = in[4]}, in[1],
                                    (Scaling){in[3], .zero_point = in[5]});
    return make_cast(n->b, with_bias(n->b, product, in[6]), in[2]->type->elem);
}

Value *onnx_dynamic_quantize_matmul(const Node *n)
{
    Value *real = make_cast(n->b, n->in[0], ELEM_F32);
    const Scaling scaling = dynamic_scaling(n, real);
    Value *x = quantize_tensor(n, real, scaling, ONNX_UINT8, ELEM_F32);
    return with_bias(n->b, scaled_product(n, x, scaling, n->in[1], operand_scaling(n, 2, 0)),
                     n->in[4]);
}
