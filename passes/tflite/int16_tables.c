#include "passes/tflite/int16_tables.h"

#include <math.h>

#include "passes/frontend/indexing.h"

/* Each entry is moved by half of the error that interpolation would make in the middle of its
 * segment. The arithmetic is in f32, as the kernels' own is. */
Value *interpolation_table(const Builder *b, float (*function)(float), Quantization from,
                           Quantization to)
{
    enum { SEGMENTS = 512 };
    const float low = from.scale * (float)(INT16_MIN - from.zero_point);
    const float high = from.scale * (float)(INT16_MAX - from.zero_point);
    const float gain = 0x1p16F / (to.scale * INT16_MAX - to.scale * INT16_MIN);
    const float step = (high - low) / SEGMENTS;
    int64_t entries[SEGMENTS + 1];
    for (int i = 0; i <= SEGMENTS; i++) {
        const float x = i < SEGMENTS ? low + (float)i * step : high;
        float entry = roundf(function(x) * gain);
        if (i < SEGMENTS) {
            const float chord = roundf((function(low + (float)(i + 1) * step) * gain + entry) / 2);
            const float error = chord - roundf(function(x + step / 2) * gain);
            entry -= roundf(error / 2);
        }
        entries[i] = (int64_t)fminf(fmaxf(entry, INT16_MIN), INT16_MAX);
    }
    return make_ints(b, ELEM_I16, SHAPE(SEGMENTS + 1), entries);
}

enum { LOGISTIC_ENTRIES = 256 };

static double logistic_entry(double place)
{
    return 0x1p16 / (1 + exp(-place / 24));
}

/* The entries are corrected as in interpolation_table(). The last one is 65535. */
static Value *logistic_table(const Builder *b)
{
    int64_t entries[LOGISTIC_ENTRIES] = {[LOGISTIC_ENTRIES - 1] = UINT16_MAX};
    for (int i = 0; i < LOGISTIC_ENTRIES - 1; i++) {
        const double chord = (logistic_entry(i) + logistic_entry(i + 1)) / 2;
        entries[i] = llround(logistic_entry(i) + (logistic_entry(i + 0.5) - chord) / 2);
    }
    return make_ints(b, ELEM_I32, SHAPE(LOGISTIC_ENTRIES), entries);
}

static Value *table_argument(const Builder *b, Value *x, Multiplier factor)
{
    x = make_with(b, TOSA_MUL, make_cast(b, x, ELEM_I32), (double)factor.multiplier);
    return make_rounding_shift(b, x, make_scalar(b, ELEM_I32, (double)factor.shift));
}

/* Interpolates the table at |x| / 2^bits, which gives the result `bits` more bits. Past the table's
 * end the result is `limit`. */
static Value *logistic_of_magnitude(const Builder *b, Value *x, int bits, int limit)
{
    Value *table = logistic_table(b);
    Value *magnitude = make_unary(b, TOSA_ABS, x);
    Value *place = make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, magnitude, bits);
    Value *index = make_clamp(b, place, 0, LOGISTIC_ENTRIES - 2);
    Value *low = make_gather(b, table, index, 0, 0);
    Value *high = make_gather(b, table, make_with(b, TOSA_ADD, index, 1), 0, 0);
    Value *fraction = make_with(b, TOSA_BITWISE_AND, magnitude, (1 << bits) - 1);
    Value *rise = make_binary(b, TOSA_MUL, fraction, make_binary(b, TOSA_SUB, high, low));
    Value *between =
        make_binary(b, TOSA_ADD, make_with(b, TOSA_LOGICAL_LEFT_SHIFT, low, bits), rise);
    Value *is_past = make_with(b, TOSA_GREATER, place, LOGISTIC_ENTRIES - 2);
    return make_select(b, is_past, make_scalar(b, ELEM_I32, limit), between);
}

/* For a negative x, `value` is mirrored about `one` / 2. Then `bits` are rounded off. */
static Value *mirrored(const Builder *b, Value *x, Value *value, int one, int bits)
{
    Value *is_negative = make_is_negative(b, x);
    value = make_select(b, is_negative, make_from(b, TOSA_SUB, one - 1, value), value);
    return make_cast(b, make_rounding_shift(b, value, make_scalar(b, ELEM_I32, bits)), ELEM_I16);
}

Value *logistic_of_i16(const Builder *b, Value *x, Multiplier factor)
{
    x = table_argument(b, x, factor);
    return mirrored(b, x, logistic_of_magnitude(b, x, 9, INT16_MAX << 10), 1 << 25, 10);
}

/* tanh(x) is 2 * logistic(2x) - 1. */
Value *tanh_of_i16(const Builder *b, Value *x, Multiplier factor)
{
    x = table_argument(b, x, factor);
    Value *logistic = logistic_of_magnitude(b, x, 8, UINT16_MAX << 8);
    return mirrored(b, x, make_with(b, TOSA_SUB, logistic, 1 << 23), 0, 8);
}
