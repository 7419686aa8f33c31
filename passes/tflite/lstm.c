/* UNIDIRECTIONAL_SEQUENCE_LSTM. */
#include <inttypes.h>
#include <math.h>

#include "passes/frontend/contraction.h"
#include "passes/frontend/recurrent.h"
#include "passes/tflite/int16_tables.h"
#include "passes/tflite/rules.h"
#include "passes/tflite/state.h"

/* The operands. Weights, peepholes, biases and norm weights have one for each gate, except that the
 * cell gate has no peephole. */
enum {
    INPUT,
    WEIGHTS,
    RECURRENT_WEIGHTS = WEIGHTS + GATE_COUNT,
    PEEPHOLES = RECURRENT_WEIGHTS + GATE_COUNT,
    BIASES = PEEPHOLES + GATE_COUNT - 1,
    PROJECTION = BIASES + GATE_COUNT,
    PROJECTION_BIAS,
    HIDDEN,
    CELL,
    NORM_WEIGHTS
};

/* In integers, a gate's sum has 12 bits of fraction and its value 15. */
#define SUM_SCALE 0x1p-12F
#define GATE_SCALE 0x1p-15F

typedef struct {
    int64_t features, units, hidden;
} Sizes;

static int peephole_operand(Gate gate)
{
    return PEEPHOLES + (gate == GATE_OUTPUT ? GATE_CELL : (int)gate);
}

static void check_operand(const Layer *l, int index, bool is_wanted, Shape shape)
{
    if (is_wanted != (l->in[index] != NULL))
        layer_fail(l, "%s its operand #%d, which does not fit the others",
                   is_wanted ? "lacks" : "has", index);
    if (is_wanted)
        require_operand_shape(l, index, shape);
}

static Sizes checked_sizes(const Layer *l)
{
    const Value *weights = l->in[WEIGHTS + GATE_OUTPUT];
    const Value *projection = l->in[PROJECTION];
    if (layer_int(l, "diagonal_recurrent_tensors"))
        layer_fail(l, "has diagonal recurrent weights, which tosa2c lacks");
    require_rank(l->b, l->in[INPUT], 3, "input");
    require_rank(l->b, weights, 2, "weights");
    if (projection)
        require_rank(l->b, projection, 2, "projection");
    const Sizes s = {l->in[INPUT]->type->dims[2], weights->type->dims[0],
                     (projection ? projection : weights)->type->dims[0]};
    for (Gate gate = 0; gate < GATE_COUNT; gate++) {
        const bool exists = gate != GATE_INPUT || l->in[WEIGHTS + GATE_INPUT];
        check_operand(l, WEIGHTS + (int)gate, exists, SHAPE(s.units, s.features));
        check_operand(l, RECURRENT_WEIGHTS + (int)gate, exists, SHAPE(s.units, s.hidden));
        check_operand(l, BIASES + (int)gate, exists, SHAPE(s.units));
        check_operand(l, peephole_operand(gate), exists && l->in[peephole_operand(GATE_FORGET)],
                      SHAPE(s.units));
        check_operand(l, NORM_WEIGHTS + (int)gate, exists && l->in[NORM_WEIGHTS + GATE_FORGET],
                      SHAPE(s.units));
    }
    check_operand(l, PROJECTION, projection, SHAPE(s.hidden, s.units));
    check_operand(l, PROJECTION_BIAS, projection && l->in[PROJECTION_BIAS], SHAPE(s.hidden));
    return s;
}

static Value *activate(const Builder *b, LstmActivation which, Value *x, const void *layer)
{
    if (which == LSTM_OF_GATES)
        return make_unary(b, TOSA_SIGMOID, x);
    Layer inside = *(const Layer *)layer;
    inside.b = b;
    return activated(&inside, x);
}

static double limit_of(const Layer *l, const char *option)
{
    return layer_float(l, option) > 0 ? layer_float(l, option) : INFINITY;
}

static bool are_bytes_of_one_scale(const Layer *l, int index)
{
    const Quant *quant = declared_operand(l, index)->quant;
    return l->in[index]->type->elem == ELEM_I8 && quant && !quant->per_axis;
}

/* The real weights of all gates, from the operand `first` on. Quantized ones are joined before they
 * are scaled, so that they can still be stored as bytes. */
static Value *joined_weights(const Layer *l, int first)
{
    const int64_t units = l->in[first + GATE_OUTPUT]->type->dims[0];
    double *scales = NEW_ARRAY(l->ctx, double, GATE_COUNT *units + 1);
    int64_t *zero_points = NEW_ARRAY(l->ctx, int64_t, GATE_COUNT * units + 1);
    Value *reals[GATE_COUNT];
    int rows = 0;
    for (int gate = 0; gate < GATE_COUNT; gate++) {
        reals[gate] = real_operand(l, first + gate);
        if (!reals[gate] || !are_bytes_of_one_scale(l, first + gate))
            continue;
        const Quantization q = operand_quantization(l, first + gate);
        for (int64_t unit = 0; unit < units; unit++, rows++) {
            scales[rows] = q.scale;
            zero_points[rows] = q.zero_point;
        }
    }
    if (!rows || rows != (GATE_COUNT - !reals[GATE_INPUT]) * units)
        return make_joined_gates(l->b, reals);
    Value *bytes = make_joined_gates(l->b, l->in + first);
    return make_dequantize(l->b, bytes, 0, rows, scales, zero_points);
}

static Value *float_lstm(const Layer *l, Value *sequence, Value **state)
{
    Lstm lstm = {
        .cell_limit = limit_of(l, "cell_clip"),
        .projection_limit = limit_of(l, "proj_clip"),
        .activate = activate,
        .user = l,
    };
    for (Gate gate = 0; gate < GATE_COUNT; gate++) {
        lstm.biases[gate] = real_operand(l, BIASES + (int)gate);
        lstm.peepholes[gate] = gate == GATE_CELL ? NULL : real_operand(l, peephole_operand(gate));
        lstm.norm_weights[gate] = real_operand(l, NORM_WEIGHTS + (int)gate);
    }
    lstm.weights = joined_weights(l, WEIGHTS);
    lstm.recurrent_weights = joined_weights(l, RECURRENT_WEIGHTS);
    lstm.projection = real_operand(l, PROJECTION);
    lstm.projection_bias = real_operand(l, PROJECTION_BIAS);
    return make_lstm(l->b, &lstm, (Sequence){.steps = sequence}, state);
}

typedef struct {
    Contraction recurrent; /* all but its input */
    Quantization hidden;
    float cell_scale;
    double cell_limit;
} IntegerCell;

/* The product of the operand `source` with the weights from `first` on, for all gates, in i16. */
static Contraction gate_sums(const Layer *l, int source, int first)
{
    const Quantization from = operand_quantization(l, source);
    const int64_t units = l->in[first]->type->dims[0];
    Multiplier *multipliers = NEW_ARRAY(l->ctx, Multiplier, GATE_COUNT * units);
    for (Gate gate = 0; gate < GATE_COUNT; gate++) {
        const Quantization weights = operand_quantization(l, first + (int)gate);
        if (weights.elem != ELEM_I8 || weights.zero_point)
            layer_fail(l, "needs int8 weights without a zero point");
        const Multiplier multiplier = multiplier_of((double)from.scale * weights.scale / SUM_SCALE);
        for (int64_t unit = 0; unit < units; unit++)
            multipliers[gate * units + unit] = multiplier;
    }
    const Rescaling rescaling = {GATE_COUNT * units, multipliers,         ELEM_I16, 0, -INFINITY,
                                 INFINITY,           .rounds_once = false};
    return (Contraction){
        .weights = make_joined_gates(l->b, l->in + first),
        .input_zero_point = from.zero_point,
        .rescaling = COPY_ARRAY(l->ctx, Rescaling, &rescaling, 1),
    };
}

static Value *saturating_sum(const Builder *b, Value *x, Value *y)
{
    x = make_cast(b, x, ELEM_I32);
    return make_saturated(b, make_binary(b, TOSA_ADD, x, y), ELEM_I16, 0);
}

static Value *gated(const Builder *b, Value *gate, Value *x, float scale, Quantization to)
{
    const double factor = (double)GATE_SCALE * scale / to.scale;
    const Rescaling rescaling = rescaling_by(b->ctx, multiplier_of(factor), to.elem, to.zero_point);
    gate = make_cast(b, gate, ELEM_I32);
    return make_rescale(b, make_binary(b, TOSA_MUL, gate, x), 0, &rescaling);
}

/* The factor for logistic_of_i16() and tanh_of_i16(). The scale is rounded to a power of two. */
static Multiplier table_factor(float scale)
{
    const int power = (int)lroundf(log2f(scale / SUM_SCALE));
    return power < 0 ? (Multiplier){3, -power} : (Multiplier){3 << power, 0};
}

static void integer_step(const Builder *b, const void *user, Value *input, Value **state)
{
    const IntegerCell *c = user;
    const Quantization to_cell = {ELEM_I16, c->cell_scale, 0};
    Contraction recurrent = c->recurrent;
    recurrent.input = state[LSTM_HIDDEN];
    Value *sums = saturating_sum(b, input, make_dense(b, recurrent));
    Value *gates[GATE_COUNT];
    for (Gate gate = 0; gate < GATE_COUNT; gate++) {
        Value *sum = make_gate_slice(b, sums, gate, state[LSTM_CELL]->type->dims[1]);
        gates[gate] =
            (gate == GATE_CELL ? tanh_of_i16 : logistic_of_i16)(b, sum, table_factor(SUM_SCALE));
    }
    Value *kept = gated(b, gates[GATE_FORGET], state[LSTM_CELL], c->cell_scale, to_cell);
    Value *added = gated(b, gates[GATE_INPUT], gates[GATE_CELL], GATE_SCALE, to_cell);
    state[LSTM_CELL] = make_clamp(b, saturating_sum(b, kept, added), -c->cell_limit, c->cell_limit);
    Value *shown = tanh_of_i16(b, state[LSTM_CELL], table_factor(c->cell_scale));
    state[LSTM_HIDDEN] = gated(b, gates[GATE_OUTPUT], shown, GATE_SCALE, c->hidden);
}

static void check_integer_form(const Layer *l)
{
    if (!l->in[WEIGHTS + GATE_INPUT] || l->in[peephole_operand(GATE_FORGET)] || l->in[PROJECTION] ||
        l->in[NORM_WEIGHTS + GATE_FORGET] ||
        !layer_option_is(l, "fused_activation_function", "TANH"))
        layer_fail(l, "has coupled gates, peepholes, a projection, a normalization or another "
                      "activation than tanh, which tosa2c takes only in float32");
    for (int index = BIASES; index < BIASES + GATE_COUNT; index++)
        if (l->in[index]->type->elem != ELEM_I32 && l->in[index]->type->elem != ELEM_I64)
            layer_fail(l, "needs int32 or int64 for its biases");
}

static Value *integer_lstm(const Layer *l, Value *sequence, Value **state)
{
    check_integer_form(l);
    const float cell_scale = operand_quantization(l, CELL).scale;
    if (cell_scale < 0x1p-30F || cell_scale > 1)
        layer_fail(l, "has the scale %g for its cell state", cell_scale);
    const double limit = limit_of(l, "cell_clip");
    const IntegerCell cell = {
        gate_sums(l, HIDDEN, RECURRENT_WEIGHTS),
        operand_quantization(l, HIDDEN),
        cell_scale,
        isinf(limit) ? limit : fmin(trunc(limit / cell_scale), INT16_MAX),
    };
    Contraction forward = gate_sums(l, INPUT, WEIGHTS);
    forward.input = sequence;
    forward.bias = make_joined_gates(l->b, l->in + BIASES);
    Shape shape = shape_of(sequence);
    shape.dims[2] = forward.rescaling->count;
    sequence = make_reshape(l->b, make_dense(l->b, forward), shape);
    return make_recurrence(l->b, (Sequence){.steps = sequence}, LSTM_STATES, state, integer_step,
                           &cell);
}

Value *tfl_lstm(const Layer *l)
{
    const Sizes sizes = checked_sizes(l);
    const bool is_float = l->in[INPUT]->type->elem == ELEM_F32;
    if (l->in[CELL]->type->elem != (is_float ? ELEM_F32 : ELEM_I16))
        layer_fail(l, "needs %s for its cell state", is_float ? "float32" : "int16");
    const Shape steps_first = layer_int(l, "time_major") ? SHAPE(0, 1, 2) : SHAPE(1, 0, 2);
    Value *sequence = make_transpose(l->b, l->in[INPUT], steps_first);
    const int64_t batch = sequence->type->dims[1];
    Value *state[LSTM_STATES];
    state[LSTM_HIDDEN] = read_state(l, HIDDEN, SHAPE(batch, sizes.hidden));
    state[LSTM_CELL] = read_state(l, CELL, SHAPE(batch, sizes.units));
    sequence = (is_float ? float_lstm : integer_lstm)(l, sequence, state);
    write_state(l, HIDDEN, state[LSTM_HIDDEN]);
    write_state(l, CELL, state[LSTM_CELL]);
    return make_transpose(l->b, sequence, steps_first);
}
