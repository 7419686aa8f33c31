/* Operators that combine the elements along axes. */
#include "passes/frontend/reduce.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

/* A scalar has no axis, whatever the operand says. */
static Axes reduced_axes(const Layer *l)
{
    const int rank = l->in[0]->type->rank;
    const Ints listed = known_ints(l, 1, "axes");
    Axes axes = 0;
    for (int i = 0; i < listed.count && rank; i++)
        axes |= axis_bit(checked_axis(l->b, listed.items[i], rank));
    return axes;
}

static Value *reduced(const Layer *l, TosaCode code, Value *x)
{
    return make_reduction(l->b, code, x, reduced_axes(l), layer_int(l, "keep_dims"));
}

static int64_t term_count(const Layer *l)
{
    return reduced_count(l->in[0], reduced_axes(l));
}

/* TOSA has no reduce_product of integers, but one over a shape folds away. */
Value *tfl_reduce(const Layer *l)
{
    return reduced(l, (TosaCode)l->variant, l->in[0]);
}

Value *tfl_mean(const Layer *l)
{
    return (elem_is_float(l->in[0]->type->elem) ? make_mean : make_integer_mean)(
        l->b, l->in[0], reduced_axes(l), layer_int(l, "keep_dims"));
}

/* The sum, rescaled and divided by `divisor`. As in the kernels, the multiplier is rounded first,
 * then shifted left as far as it fits, and only then divided. */
static Value *rescaled_sum(const Layer *l, int64_t divisor)
{
    const Quantization from = operand_quantization(l, 0);
    Rescaling rescaling = result_rescaling(l, (double)from.scale / result_quantization(l).scale);
    Multiplier m = rescaling.multipliers[0];
    const int64_t extra = min64(63 - __builtin_clzll((uint64_t)divisor), 62 - m.shift);
    m = (Multiplier){(m.multiplier << extra) / divisor, m.shift + extra};
    rescaling.multipliers = &m;
    Value *sum = reduced(l, TOSA_REDUCE_SUM, make_cast(l->b, l->in[0], ELEM_I32));
    return make_rescale(l->b, make_centered(l->b, sum, from.zero_point * term_count(l)), 0,
                        &rescaling);
}

Value *tfl_quantized_sum(const Layer *l)
{
    return rescaled_sum(l, 1);
}

Value *tfl_quantized_mean(const Layer *l)
{
    return rescaled_sum(l, max64(term_count(l), 1));
}

Value *tfl_quantized_extreme(const Layer *l)
{
    if (declared_operand(l, 0)->quant == declared_result(l)->quant)
        return tfl_reduce(l);
    return make_requantize(l->b, tfl_reduce(l), operand_quantization(l, 0), result_quantization(l));
}

static Value *index_of_extreme(const Layer *l, Value *(*find)(const Builder *, Value *, int))
{
    Value *x = l->in[0]->type->elem == ELEM_I1 ? make_cast(l->b, l->in[0], ELEM_I8) : l->in[0];
    return make_cast(l->b, find(l->b, x, known_axis(l, 1, x->type->rank)),
                     declared_result(l)->elem);
}

Value *tfl_arg_max(const Layer *l)
{
    return index_of_extreme(l, make_argmax);
}

Value *tfl_arg_min(const Layer *l)
{
    return index_of_extreme(l, make_argmin);
}

Value *tfl_cumsum(const Layer *l)
{
    return make_running(l->b, RUNNING_SUM, l->in[0], known_axis(l, 1, l->in[0]->type->rank),
                        layer_int(l, "exclusive"), layer_int(l, "reverse"));
}
