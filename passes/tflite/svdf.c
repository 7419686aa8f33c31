/* SVDF. Each filter makes one feature of the input, remembers its last few, and weighs those. A
 * unit is the sum of `rank` filters. */
#include <inttypes.h>

#include "passes/frontend/contraction.h"
#include "passes/frontend/reduce.h"
#include "passes/tflite/rules.h"
#include "passes/tflite/state.h"
#include "support/integer.h"

enum { INPUT, FEATURE_WEIGHTS, TIME_WEIGHTS, BIAS, STATE };

/* The two layouts of the state, each as the axis that holds a feature's age. The file's is
 * BY_FILTER, [batch, filter, age]. BY_AGE is [batch, age, filter], which is faster for a short
 * memory: the shift is one move, and the filters are a vector's lanes. */
enum { BY_AGE = 1, BY_FILTER = 2 };
enum { LONGEST_SHORT_MEMORY = 20, WIDEST_DOT_BYTES = 16 };

static int64_t checked_units(const Layer *l)
{
    require_rank(l->b, l->in[INPUT], 2, "input");
    require_rank(l->b, l->in[TIME_WEIGHTS], 2, "time weights");
    const int64_t filters = l->in[TIME_WEIGHTS]->type->dims[0];
    const int64_t rank = layer_int(l, "rank");
    if (!type_count(l->in[INPUT]->type))
        layer_fail(l, "has an input without elements");
    if (!type_count(l->in[TIME_WEIGHTS]->type))
        layer_fail(l, "has no time weights");
    if (rank < 1 || filters % rank)
        layer_fail(l, "cannot divide %" PRId64 " filters by its rank, %" PRId64, filters, rank);
    require_operand_shape(l, FEATURE_WEIGHTS, SHAPE(filters, l->in[INPUT]->type->dims[1]));
    if (l->in[BIAS])
        require_operand_shape(l, BIAS, SHAPE(filters / rank));
    return filters / rank;
}

/* Shifts new features of [batch, filter] into the state, and gives the new state. `ages` is its
 * layout. */
static Value *remember(const Layer *l, Value *features, int ages, int64_t memory)
{
    const Builder *b = l->b;
    const int64_t batch = features->type->dims[0];
    const int64_t filters = features->type->dims[1];
    Value *past = read_state(l, STATE, SHAPE(batch, filters * memory));
    past = make_reshape(
        b, past, ages == BY_AGE ? SHAPE(batch, memory, filters) : SHAPE(batch, filters, memory));
    past = make_slice_along(b, past, ages, 1, memory - 1);
    Value *state = make_concat(b, 2, (Value *[]){past, make_unsqueeze(b, features, ages)}, ages);
    write_state(l, STATE, state);
    return state;
}

/* A state that anything else gives or reads must keep the file's order. */
static Value *remember_by_age(const Layer *l, Value *features)
{
    const int64_t memory = l->in[TIME_WEIGHTS]->type->dims[1];
    return is_own_state(l, STATE)
               ? remember(l, features, BY_AGE, memory)
               : make_transpose(l->b, remember(l, features, BY_FILTER, memory), SHAPE(0, 2, 1));
}

/* Weighs a state that is laid out BY_AGE, and gives sums of [batch, filter]. */
static Value *weigh(const Builder *b, Value *state, Value *weights)
{
    Value *terms = make_binary(b, TOSA_MUL, state, make_transpose(b, weights, SHAPE(1, 0)));
    return make_reduction(b, TOSA_REDUCE_SUM, terms, axis_bit(1), false);
}

/* The same for bytes. It is a depthwise convolution, so that the weights stay bytes. */
static Value *weigh_bytes(const Builder *b, Value *state, Value *weights, int64_t zero_point)
{
    const int64_t filters = weights->type->dims[0];
    const int64_t memory = weights->type->dims[1];
    weights =
        make_reshape(b, make_transpose(b, weights, SHAPE(1, 0)), SHAPE(1, memory, filters, 1));
    const Sliding window = {2, {1, memory}, .stride = {1, 1}, .dilation = {1, 1}};
    return make_depthwise(
        b, (Contraction){make_unsqueeze(b, state, 1), weights, .input_zero_point = zero_point},
        &window);
}

static Value *sum_by_unit(const Builder *b, Value *filters, int64_t units)
{
    const int64_t batch = filters->type->dims[0];
    filters =
        make_reshape(b, filters, SHAPE(batch, units, type_count(filters->type) / (batch * units)));
    return make_reduction(b, TOSA_REDUCE_SUM, filters, axis_bit(2), false);
}

/* In a state that is laid out BY_FILTER, each unit is one dot product of consecutive elements. */
static Value *dot_by_unit(const Builder *b, Value *state, Value *weights, int64_t zero_point,
                          int64_t units)
{
    const int64_t batch = state->type->dims[0];
    const int64_t length = type_count(weights->type) / units;
    state = make_transpose(b, make_reshape(b, state, SHAPE(batch, units, length)), SHAPE(1, 0, 2));
    weights = make_reshape(b, weights, SHAPE(units, length, 1));
    Value *sums = make_matmul(b, (Contraction){state, weights, .input_zero_point = zero_point});
    return make_transpose(b, make_reshape(b, sums, SHAPE(units, batch)), SHAPE(1, 0));
}

/* The same for int16, which TOSA's matmul would sum in 48 bits. */
static Value *weigh_by_unit(const Builder *b, Value *state, Value *weights, int64_t units)
{
    const int64_t length = type_count(weights->type) / units;
    Value *terms =
        make_binary(b, TOSA_MUL, make_reshape(b, state, SHAPE(state->type->dims[0], units, length)),
                    make_reshape(b, weights, SHAPE(1, units, length)));
    return make_reduction(b, TOSA_REDUCE_SUM, terms, axis_bit(2), false);
}

Value *tfl_svdf(const Layer *l)
{
    const int64_t units = checked_units(l);
    if (l->in[STATE]->type->elem != ELEM_F32)
        layer_fail(l, "needs float32 for its state");
    const Contraction features = {l->in[INPUT], .weights = real_operand(l, FEATURE_WEIGHTS)};
    Value *state = remember_by_age(l, make_dense(l->b, features));
    Value *sums = sum_by_unit(l->b, weigh(l->b, state, real_operand(l, TIME_WEIGHTS)), units);
    return activated(l, make_biased(l->b, sums, real_operand(l, BIAS)));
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

static Value *integer_sums(const Layer *l, Value *features, int64_t zero_point, int64_t units)
{
    const Builder *b = l->b;
    Value *weights = l->in[TIME_WEIGHTS];
    const bool are_bytes = weights->type->elem == ELEM_I8;
    const int64_t memory = weights->type->dims[1];
    if (memory > LONGEST_SHORT_MEMORY) {
        /* The memory is lengthened to whole dot instructions, with weights of 0 for the added ages.
         * The last instruction would otherwise need a padded copy of the state. */
        const int64_t dot = WIDEST_DOT_BYTES / elem_bytes(weights->type->elem);
        const int64_t kept = is_own_state(l, STATE) ? round_up(memory, dot) : memory;
        Value *state = remember(l, features, BY_FILTER, kept);
        weights = make_pad_along(b, weights, 1, kept - memory, 0, 0);
        return are_bytes ? dot_by_unit(b, state, weights, zero_point, units)
                         : weigh_by_unit(b, make_centered(b, state, zero_point), weights, units);
    }
    Value *state = remember_by_age(l, features);
    return sum_by_unit(b,
                       are_bytes ? weigh_bytes(b, state, weights, zero_point)
                                 : weigh(b, make_centered(b, state, zero_point), weights),
                       units);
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
    Value *sums = integer_sums(l, features, kept.zero_point, units);
    const Rescaling to_result =
        rescaling_by(l->ctx, multiplier_of(kept.scale * time_scale / result.scale), result.elem,
                     result.zero_point);
    return make_rescale(b, make_biased(b, sums, l->in[BIAS]), 0, &to_result);
}
