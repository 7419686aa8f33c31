/* A contraction of fixed operands is exact in integers, whether or not a quantization follows.
 *
 *     conv2d(x * sx, w * sw, bias)   ->   cast(conv2d(x, w, bias / (sx * sw))) * (sx * sw) */
#include <math.h>

#include "passes/qdq/fixed.h"

enum { INPUT, WEIGHTS, BIAS };

typedef struct {
    Builder b;
    const Op *op;
    const Fixed *input, *weights;
    int64_t channels; /* of the result, along its last axis */
    int64_t run;      /* how many consecutive weights belong to one channel */
    int64_t depth;    /* products in a sum */
    double *scales, *biases;
} Product;

static bool is_contraction(TosaCode code)
{
    return code == TOSA_CONV2D || code == TOSA_CONV3D || code == TOSA_DEPTHWISE_CONV2D ||
           code == TOSA_TRANSPOSE_CONV2D || code == TOSA_MATMUL;
}

static bool is_matmul(const Product *p)
{
    return tosa_code(p->op) == TOSA_MATMUL;
}

static bool has_integer_op(const Product *p)
{
    const Channels channels = p->weights->channels;
    return is_narrow(p->input) && is_narrow(p->weights) &&
           (is_matmul(p) || p->weights->integers->type->elem == ELEM_I8) &&
           (channels.count == 1 || (channels.run == p->run && p->channels % channels.count == 0));
}

static int64_t weight_zero_point(const Product *p, int64_t channel)
{
    return p->weights->zero_points[channel % p->weights->channels.count];
}

static bool has_one_zero_point(const Product *p)
{
    for (int64_t c = 1; c < p->channels; c++)
        if (weight_zero_point(p, c) != weight_zero_point(p, 0))
            return false;
    return true;
}

/* A bound on the products of one sum; a tighter one if `weights` is given. Quantizers give a
 * channel of tiny weights a bias near the limit of 32 bits, and only the tighter bound shows that
 * such a sum still fits. */
static double greatest_sum(const Product *p, int64_t channel, const Attr *weights)
{
    if (!weights)
        return fixed_reach(p->input) * fixed_reach(p->weights) * (double)p->depth;
    double sum = 0;
    for (int64_t start = channel * p->run; start < weights->count; start += p->channels * p->run)
        for (int64_t i = start; i < start + p->run; i++)
            sum += fabs((double)(dense_at(weights, i).i - weight_zero_point(p, channel)));
    return fixed_reach(p->input) * sum;
}

static double greatest_result(const Product *p, const Attr *weights)
{
    double greatest = 0;
    for (int64_t c = 0; c < p->channels; c++)
        greatest = fmax(greatest, greatest_sum(p, c, weights) + fabs(p->biases[c]));
    return greatest;
}

/* Takes the bias into the integer sums, if it is a whole number in their scale to the precision of
 * f32. */
static bool take_bias(Product *p)
{
    const Attr *bias = value_constant(folded_throughout(&p->b, op_operand(p->op, BIAS)));
    double *biases = NEW_ARRAY(p->b.ctx, double, p->channels);
    for (int64_t c = 0; bias && c < p->channels; c++) {
        const double steps = dense_at(bias, c % bias->count).f / p->scales[c];
        biases[c] = nearbyint(steps);
        if (!(fabs(steps - biases[c]) <= 0x1p-21 * fabs(steps) && fabs(steps) <= INT32_MAX))
            return false;
    }
    p->biases = biases;
    return bias;
}

static Value *channel_vector(const Product *p, Elem elem, const double *numbers)
{
    int64_t *whole = NEW_ARRAY(p->b.ctx, int64_t, p->channels);
    for (int64_t c = 0; c < p->channels; c++)
        whole[c] = (int64_t)numbers[c];
    return make_ints(&p->b, elem, SHAPE(p->channels), whole);
}

static Elem sum_elem(const Product *p)
{
    const bool has_bytes =
        p->input->integers->type->elem == ELEM_I8 && p->weights->integers->type->elem == ELEM_I8;
    return has_bytes ? ELEM_I32 : ELEM_I48;
}

/* Gives i32, which is divided by 2^`shift` if TOSA sums in 48 bits. */
static Value *contract(const Product *p, Value *weights, int64_t zero_point, Value *bias, int shift)
{
    const Builder *b = &p->b;
    const Elem sum = sum_elem(p);
    const Elem factor = sum == ELEM_I48 ? ELEM_I16 : ELEM_I8;
    Value *operands[] = {make_cast(b, p->input->integers, factor), weights, bias, NULL, NULL};
    operands[WEIGHTS] = is_matmul(p) ? make_cast(b, weights, factor) : weights;
    Value **zero_points = &operands[p->op->operand_count - 2];
    zero_points[0] = make_splat(b, factor, SHAPE(1), (double)p->input->zero_points[0]);
    zero_points[1] = make_splat(b, operands[WEIGHTS]->type->elem, SHAPE(1), (double)zero_point);
    Value *sums = make_like(b, p->op, sum, operands);
    return sum == ELEM_I48 ? make_scaled(b, sums, multiplier_of(ldexp(1, -shift))) : sums;
}

/* TOSA has one zero point for all the weights. Where the channels differ, each one's zero point
 * times the sum of the input is subtracted afterwards. This gives those terms. */
static Value *zero_point_terms(const Product *p)
{
    const Builder *b = &p->b;
    Shape shape = shape_of(p->weights->integers);
    if (tosa_code(p->op) != TOSA_DEPTHWISE_CONV2D)
        shape.dims[is_matmul(p) ? 2 : 0] = 1;
    Value *sums = contract(p, make_splat(b, ELEM_I8, shape, 1), 0,
                           make_splat(b, sum_elem(p), SHAPE(1), 0), 0);
    double *zero_points = NEW_ARRAY(b->ctx, double, p->channels);
    for (int64_t c = 0; c < p->channels; c++)
        zero_points[c] = (double)weight_zero_point(p, c);
    return make_binary(b, TOSA_MUL, sums, channel_vector(p, ELEM_I32, zero_points));
}

/* fixed_form() widens weights of 4 bits to bytes. A convolution of bytes can take them in 4 bits
 * again. */
static Value *narrowest_weights(const Product *p)
{
    Value *weights = p->weights->integers;
    if (is_matmul(p) || sum_elem(p) != ELEM_I32 || p->weights->high > (double)elem_max(ELEM_I4))
        return weights;
    Value *nibbles = folded_throughout(&p->b, make_cast(&p->b, weights, ELEM_I4));
    return value_constant(nibbles) ? nibbles : weights;
}

/* Builds the integer contraction. False if its sums might overflow. */
static bool make_sums(Product *p, Fixed *sums)
{
    const bool is_plain = has_one_zero_point(p);
    double greatest = greatest_result(p, NULL) * (is_plain ? 1 : 2);
    if (greatest > INT32_MAX && is_plain && sum_elem(p) == ELEM_I32)
        greatest =
            greatest_result(p, value_constant(folded_throughout(&p->b, p->weights->integers)));
    const int shift =
        greatest > INT32_MAX / 2 && sum_elem(p) == ELEM_I48 ? ilogb(greatest) - 28 : 0;
    if (ldexp(greatest, -shift) > INT32_MAX || greatest >= 0x1p47 || (shift && !is_plain))
        return false;
    Value *x = contract(p, narrowest_weights(p), is_plain ? weight_zero_point(p, 0) : 0,
                        channel_vector(p, sum_elem(p), p->biases), shift);
    for (int64_t c = 0; c < p->channels; c++)
        p->scales[c] = ldexp(p->scales[c], shift);
    greatest = ceil(ldexp(greatest, -shift));
    *sums = (Fixed){is_plain ? x : make_binary(&p->b, TOSA_SUB, x, zero_point_terms(p)),
                    -greatest,
                    greatest,
                    {is_per_tensor(p->weights) ? 1 : p->channels, 1},
                    p->scales,
                    NEW_ARRAY(p->b.ctx, int64_t, p->channels)};
    return true;
}

/* For a bias so near the limit that it leaves the products no room. Such a channel counts in steps
 * of two; its results are above 2^29, so the lost bit is far below the precision of f32. */
static bool make_halved_sums(Product p, Fixed *sums)
{
    const Builder *b = &p.b;
    double *biases = p.biases;
    double *shifts = NEW_ARRAY(b->ctx, double, p.channels);
    p.biases = NEW_ARRAY(b->ctx, double, p.channels);
    if (sum_elem(&p) != ELEM_I32 || !make_sums(&p, sums) || sums->high > 0x1p29)
        return false;
    for (int64_t c = 0; c < p.channels; c++) {
        shifts[c] = fabs(biases[c]) > 0x1p30;
        biases[c] /= 1 + shifts[c];
        p.scales[c] *= 1 + shifts[c];
    }
    Value *x = make_binary(b, TOSA_ARITHMETIC_RIGHT_SHIFT, sums->integers,
                           channel_vector(&p, ELEM_I32, shifts));
    sums->integers = make_binary(b, TOSA_ADD, x, channel_vector(&p, ELEM_I32, biases));
    sums->high += 0x1p30;
    sums->low = -sums->high;
    sums->channels.count = p.channels;
    return true;
}

static bool make_biased_sums(Product p, Fixed *sums)
{
    return take_bias(&p) && (make_sums(&p, sums) || make_halved_sums(p, sums));
}

static bool find_product(Forms *forms, Op *op, Product *p)
{
    const Type *result = op_result(op)->type;
    const Value *weights = op_operand(op, WEIGHTS);
    *p = (Product){builder_before(forms->ctx, op), op, .channels = result->dims[result->rank - 1]};
    p->input = fixed_form(forms, op_operand(op, INPUT));
    p->weights = is_per_tensor(p->input) ? fixed_form(forms, op_operand(op, WEIGHTS)) : NULL;
    if (!p->weights)
        return false;
    p->depth = is_matmul(p) ? weights->type->dims[1] : type_count(weights->type) / p->channels;
    p->run = is_matmul(p) || tosa_code(op) == TOSA_DEPTHWISE_CONV2D ? 1 : p->depth;
    p->scales = NEW_ARRAY(forms->ctx, double, p->channels);
    p->biases = NEW_ARRAY(forms->ctx, double, p->channels);
    for (int64_t c = 0; c < p->channels; c++) {
        p->scales[c] = p->input->scales[0] * p->weights->scales[c % p->weights->channels.count];
        if (!isnormal((float)p->scales[c]))
            return false;
    }
    return has_integer_op(p);
}

void contract_integers(Forms *forms, Op *op)
{
    Product p;
    Fixed sums;
    if (!is_contraction(tosa_code(op)) || !find_product(forms, op, &p))
        return;
    const Builder *b = &p.b;
    const bool holds_bias = !is_matmul(&p) && make_biased_sums(p, &sums);
    if (!holds_bias && !make_sums(&p, &sums))
        return;
    Value *real = make_binary(b, TOSA_MUL, make_cast(b, sums.integers, ELEM_F32),
                              channel_constant(b, &sums, ELEM_F32, sums.scales));
    map_put(b->ctx, &forms->fixed, real, COPY_ARRAY(b->ctx, Fixed, &sums, 1));
    if (!holds_bias && !is_matmul(&p))
        real = make_binary(b, TOSA_ADD, real, op_operand(op, BIAS));
    op_replace(op, &real);
}
