/* SVDF. Each filter makes one feature of the input, remembers its last few, and weighs those. A
 * unit is the sum of `rank` filters. */
#include <inttypes.h>

#include "passes/frontend/contraction.h"
#include "passes/frontend/reduce.h"
#include "passes/tflite/rules.h"
#include "passes/tflite/state.h"

enum { INPUT, FEATURE_WEIGHTS, TIME_WEIGHTS, BIAS, STATE };

static int64_t checked_units(const Layer *l)
{
    require_rank(l->b, l->in[INPUT], 2, "input");
    require_rank(l->b, l->in[TIME_WEIGHTS], 2, "time weights");
    const int64_t filters = l->in[TIME_WEIGHTS]->type->dims[0];
    const int64_t rank = layer_int(l, "rank");
    if (!type_count(l->in[TIME_WEIGHTS]->type))
        layer_fail(l, "has no time weights");
    if (rank < 1 || filters % rank)
        layer_fail(l, "cannot divide %" PRId64 " filters by its rank, %" PRId64, filters, rank);
    require_operand_shape(l, FEATURE_WEIGHTS, SHAPE(filters, l->in[INPUT]->type->dims[1]));
    if (l->in[BIAS])
        require_operand_shape(l, BIAS, SHAPE(filters / rank));
    return filters / rank;
}

/* Shifts the features of [batch, filter] into the state, and gives it as [batch, age, filter]. In
 * that order the shift is one move, and the filters are the lanes of a vector. */
static Value *remember(const Layer *l, Value *features)
{
    const Builder *b = l->b;
    const int64_t batch = features->type->dims[0];
    const int64_t filters = features->type->dims[1];
    const int64_t memory = l->in[TIME_WEIGHTS]->type->dims[1];
    Value *past = read_state(l, STATE, SHAPE(batch, filters * memory));
    past = make_reshape(b, past, SHAPE(batch, memory, filters));
    past = make_slice_along(b, past, 1, 1, memory - 1);
    Value *state = make_concat(b, 2, (Value *[]){past, make_unsqueeze(b, features, 1)}, 1);
    write_state(l, STATE, state);
    return state;
}

static Value *weigh(const Builder *b, Value *state, Value *weights, Value *bias, int64_t units)
{
    Value *terms = make_binary(b, TOSA_MUL, state, make_transpose(b, weights, SHAPE(1, 0)));
    Value *sums = make_reduction(b, TOSA_REDUCE_SUM, terms, axis_bit(1), false);
    sums =
        make_reshape(b, sums, SHAPE(state->type->dims[0], units, weights->type->dims[0] / units));
    sums = make_reduction(b, TOSA_REDUCE_SUM, sums, axis_bit(2), false);
    return bias ? make_binary(b, TOSA_ADD, sums, bias) : sums;
}

Value *tfl_svdf(const Layer *l)
{
    const int64_t units = checked_units(l);
    if (l->in[STATE]->type->elem != ELEM_F32)
        layer_fail(l, "needs float32 for its state");
    const Contraction features = {l->in[INPUT], .weights = real_operand(l, FEATURE_WEIGHTS)};
    Value *state = remember(l, make_dense(l->b, features));
    Value *weights = real_operand(l, TIME_WEIGHTS);
    return activated(l, weigh(l->b, state, weights, real_operand(l, BIAS), units));
}

static void check_integer_types(const Layer *l)
{
    const Elem state = l->in[STATE]->type->elem;
    if (l->in[FEATURE_WEIGHTS]->type->elem != ELEM_I8 || (state != ELEM_I8 && state != ELEM_I16) ||
        l->in[TIME_WEIGHTS]->type->elem != state ||
        (l->in[BIAS] && l->in[BIAS]->type->elem != ELEM_I32))
        layer_fail(l, "needs int8 feature weights, an int32 bias, and either int8 or int16 for "
                      "both its state and its time weights");
}

/* As in TensorFlow Lite Micro, a feature is clamped before the state's zero point is added, and
 * the activation is left to the result's range. */
Value *tfl_quantized_svdf(const Layer *l)
{
    const Builder *b = l->b;
    const int64_t units = checked_units(l);
    check_integer_types(l);
    const Quantization input = operand_quantization(l, INPUT);
    const Quantization kept = operand_quantization(l, STATE);
    const Quantization result = result_quantization(l);
    const double feature_scale = operand_quantization(l, FEATURE_WEIGHTS).scale;
    const double time_scale = operand_quantization(l, TIME_WEIGHTS).scale;

    const Rescaling to_state =
        rescaling_by(l->ctx, multiplier_of(input.scale * feature_scale / kept.scale), kept.elem, 0);
    Value *features =
        make_dense(b, (Contraction){l->in[INPUT], l->in[FEATURE_WEIGHTS],
                                    .input_zero_point = input.zero_point, .rescaling = &to_state});
    features = make_with(b, TOSA_ADD, features, (double)kept.zero_point);
    Value *state = make_centered(b, remember(l, features), kept.zero_point);
    const Rescaling to_result =
        rescaling_by(l->ctx, multiplier_of(kept.scale * time_scale / result.scale), result.elem,
                     result.zero_point);
    return make_rescale(b, weigh(b, state, l->in[TIME_WEIGHTS], l->in[BIAS], units), 0, &to_result);
}
