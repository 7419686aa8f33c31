/* Both forms are monotone, so they are equal if they agree on both sides of each step. */
#include "passes/quantized/float_scale.h"

#include <string.h>

#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

enum { NEIGHBOURS_TRIED = 9, TRIMS_TRIED = 20000 };

/* The float form must give at least `low` and at most `high` for `value`. */
typedef struct {
    float value;
    double low, high;
} Probe;

typedef struct {
    Probe items[2 * MAX_FLOAT_SCALE_STEPS + 4];
    int count;
} Probes;

static int64_t exact_result(const IntegerScale *exact, int64_t value)
{
    const int32_t scaled =
        exact->double_round
            ? tosa_apply_scale_32_double((int32_t)value, exact->multiplier, exact->shift)
            : tosa_apply_scale_32((int32_t)value, exact->multiplier, exact->shift);
    return min64(max64((int64_t)scaled + exact->zero_point, exact->results.low),
                 exact->results.high);
}

/* The clamp makes the outermost results open-ended. */
static void add_probe(Probes *probes, const IntegerScale *exact, int64_t value)
{
    const int64_t result = exact_result(exact, value);
    probes->items[probes->count++] =
        (Probe){(float)value, result == exact->results.low ? -INFINITY : (double)result - 0.5,
                result == exact->results.high ? INFINITY : (double)result + 0.5};
}

static void find_probes(Probes *probes, const IntegerScale *exact, double scale, Range values)
{
    probes->count = 0;
    if (values.low > values.high)
        return;
    add_probe(probes, exact, values.low);
    add_probe(probes, exact, values.high);
    const int64_t last = exact_result(exact, values.high);
    for (int64_t result = exact_result(exact, values.low) + 1; result <= last; result++) {
        const double estimate = ((double)(result - exact->zero_point) - 0.5) / scale;
        int64_t step = (int64_t)fmin(fmax(estimate, (double)values.low + 1), (double)values.high);
        while (exact_result(exact, step - 1) >= result)
            step--;
        while (exact_result(exact, step) < result)
            step++;
        add_probe(probes, exact, step - 1);
        add_probe(probes, exact, step);
    }
}

/* A tie goes to the even side. */
static bool rounds_into(double value, const Probe *probe)
{
    if (value == probe->low || value == probe->high)
        value = rint(value);
    return value > probe->low && value < probe->high;
}

static bool satisfies(const Probe *probe, FloatScaleForm form, float scale, float offset,
                      float trim)
{
    const float product = probe->value * scale;
    const float sums[] = {fmaf(probe->value, scale, offset), product + offset};
    if (form == FLOAT_SCALE_FUSED || form == FLOAT_SCALE_TRIMMED)
        return rounds_into((double)sums[0] * trim, probe);
    return rounds_into(sums[0] * trim, probe) && rounds_into(sums[1] * trim, probe);
}

/* A probe that fails moves to the front, where it rejects later candidates at once. */
static bool passes(Probes *probes, FloatScaleForm form, float scale, float offset, float trim)
{
    for (int i = 0; i < probes->count; i++) {
        const Probe probe = probes->items[i];
        if (!satisfies(&probe, form, scale, offset, trim)) {
            memmove(probes->items + 1, probes->items, (size_t)i * sizeof probe);
            probes->items[0] = probe;
            return false;
        }
    }
    return true;
}

/* The middle of the offsets that would serve in exact arithmetic. NaN if there are none, and the
 * gap is too wide for rounding to bridge. */
static double ideal_offset(const Probes *probes, double scale, double estimate)
{
    double low = estimate - 1;
    double high = estimate + 1;
    for (const Probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        const double product = probe->value * scale;
        low = probe->low - product > low ? probe->low - product : low;
        high = probe->high - product < high ? probe->high - product : high;
    }
    return low <= high + 0x1p-16 ? (low + high) / 2 : NAN;
}

static bool find_offset(Probes *probes, FloatScaleForm form, double ideal, FloatScale *found,
                        int side)
{
    const int32_t nearest = tosa_to_bits_f32((float)(ideal / found->trim));
    /* With no offset between them, Clang 14's -ffast-math would merge the two factors. */
    if (form >= FLOAT_SCALE_TRIMMED && ideal == 0)
        return false;
    for (int i = 0; i < 3 && !isnan(ideal); i++) {
        found->offsets[side] = tosa_from_bits_i32(tosa_add_i32(nearest, i == 2 ? -1 : i));
        if (passes(probes, form, found->scale, found->offsets[side], found->trim))
            return true;
    }
    return false;
}

static bool find_untrimmed(Probes *sides, int side_count, FloatScaleForm form, double scale,
                           double zero_point, FloatScale *found)
{
    const int32_t nearest = tosa_to_bits_f32((float)scale);
    found->trim = 1;
    for (int i = 0; i < (scale > 0 ? NEIGHBOURS_TRIED : 1); i++) {
        found->scale = tosa_from_bits_i32(nearest + (i % 2 ? (i + 1) / 2 : -i / 2));
        int side = 0;
        while (side < side_count &&
               find_offset(&sides[side], form, ideal_offset(&sides[side], found->scale, zero_point),
                           found, side))
            side++;
        if (side == side_count)
            return true;
    }
    return false;
}

static bool find_trimmed(Probes *sides, int side_count, FloatScaleForm form, double scale,
                         double zero_point, FloatScale *found)
{
    double ideals[2];
    for (int side = 0; side < side_count; side++)
        ideals[side] = ideal_offset(&sides[side], scale, zero_point);
    for (int i = 0; i < TRIMS_TRIED; i++) {
        const int32_t scattered = (int32_t)((uint32_t)i * 0x9E3779B9U >> 9);
        found->trim = tosa_from_bits_i32(tosa_to_bits_f32(1) + scattered);
        found->scale = (float)(scale / found->trim);
        int side = 0;
        while (side < side_count && find_offset(&sides[side], form, ideals[side], found, side))
            side++;
        if (side == side_count)
            return true;
    }
    return false;
}

bool find_float_scale(const IntegerScale *exact, FloatScaleForm form, bool by_sign,
                      FloatScale *found)
{
    if (exact->multiplier < 0 || exact->shift < 2 || exact->shift > 62)
        return false;
    const double scale = ldexp(exact->multiplier, -exact->shift);
    const Range values = exact->values;
    const bool is_trimmed = form >= FLOAT_SCALE_TRIMMED;
    if (scale * (double)max64(-values.low, values.high) > (is_trimmed ? 0x1p21 : 0x1p30) ||
        abs64(exact->zero_point) > 1 << 20)
        return false;

    IntegerScale centred = *exact;
    const int64_t middle = is_trimmed ? range_middle(exact->results) : 0;
    centred.zero_point -= (int32_t)middle;
    centred.results = range_add(exact->results, (Range){-middle, -middle});
    Probes sides[2];
    find_probes(&sides[0], &centred, scale,
                (Range){by_sign ? max64(values.low, 0) : values.low, values.high});
    if (by_sign)
        find_probes(&sides[1], &centred, scale, (Range){values.low, min64(values.high, -1)});
    const int side_count = 1 + by_sign;
    if (is_trimmed ? !find_trimmed(sides, side_count, form, scale, centred.zero_point, found)
                   : !find_untrimmed(sides, side_count, form, scale, centred.zero_point, found))
        return false;
    found->offsets[1] = found->offsets[side_count - 1];
    return true;
}
