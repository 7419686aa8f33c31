/* Both forms are monotone, so they are equal if they agree on both sides of each step. */
#include "loops/float_scale.h"

#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

/* How many neighbours of the true scale are tried. */
enum { SCALE_CANDIDATES = 25 };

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

/* A tie goes to the even side, and a bound of n + 0.5 has it on the inside if the result is even.
 */
static bool rounds_into(float sum, const Probe *probe)
{
    if (sum != probe->low && sum != probe->high)
        return sum > probe->low && sum < probe->high;
    const float nearest = rintf(sum);
    return nearest > probe->low && nearest < probe->high;
}

static bool passes(const Probes *probes, float scale, float offset, bool may_round_twice)
{
    for (const Probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        const float product = probe->value * scale;
        if (!rounds_into(fmaf(probe->value, scale, offset), probe) ||
            (may_round_twice && !rounds_into(product + offset, probe)))
            return false;
    }
    return true;
}

static bool find_offset(const Probes *probes, const IntegerScale *exact, float scale, float *offset)
{
    /* Rounding the sum can rescue an offset that is this far outside the exact bounds. */
    const double slack = 0x1p-16;
    double low = exact->zero_point - 1.0;
    double high = exact->zero_point + 1.0;
    for (const Probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        const double product = (double)probe->value * scale;
        low = probe->low - product > low ? probe->low - product : low;
        high = probe->high - product < high ? probe->high - product : high;
    }
    const float middle = (float)((low + high) / 2);
    const float candidates[] = {middle, nextafterf(middle, INFINITY),
                                nextafterf(middle, -INFINITY)};
    for (int i = 0; low <= high + slack && i < COUNT_OF(candidates); i++) {
        *offset = candidates[i];
        if (passes(probes, scale, *offset, exact->may_round_twice))
            return true;
    }
    return false;
}

bool find_float_scale(const IntegerScale *exact, bool by_sign, FloatScale *found)
{
    if (exact->multiplier < 0 || exact->shift < 2 || exact->shift > 62)
        return false;
    const double scale = ldexp(exact->multiplier, -exact->shift);
    const Range values = exact->values;
    if (scale * (double)max64(-values.low, values.high) > 0x1p30 ||
        abs64(exact->zero_point) > 1 << 20)
        return false;
    Probes sides[2];
    find_probes(&sides[0], exact, scale,
                (Range){by_sign ? max64(values.low, 0) : values.low, values.high});
    find_probes(&sides[1], exact, scale,
                by_sign ? (Range){values.low, min64(values.high, -1)} : (Range){1, 0});
    const int32_t nearest = tosa_to_bits_f32((float)scale);
    for (int i = 0; i < (scale > 0 ? SCALE_CANDIDATES : 1); i++) {
        found->scale = tosa_from_bits_i32(nearest + (i % 2 ? (i + 1) / 2 : -i / 2));
        if (!find_offset(&sides[0], exact, found->scale, &found->offsets[0]))
            continue;
        found->offsets[1] = found->offsets[0];
        if (!by_sign || find_offset(&sides[1], exact, found->scale, &found->offsets[1]))
            return true;
    }
    return false;
}
