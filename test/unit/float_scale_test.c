/* The search proves its forms at the steps alone; this tries every value. */
#include "passes/quantized/float_scale.h"
#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"
#include "test/unit/suite.h"

enum { CHANNELS = 40, LARGEST_VALUE = 150000 };

static int64_t clamped(int64_t value, Range range)
{
    return min64(max64(value, range.low), range.high);
}

static int count_differences(const IntegerScale *exact, FloatScaleForm form,
                             const FloatScale *found)
{
    const bool is_fused = form == FLOAT_SCALE_FUSED || form == FLOAT_SCALE_TRIMMED;
    const int64_t middle = form >= FLOAT_SCALE_TRIMMED ? range_middle(exact->results) : 0;
    int differences = 0;
    for (int32_t value = -LARGEST_VALUE; value <= LARGEST_VALUE; value++) {
        const int32_t scaled = tosa_apply_scale_32_double(value, exact->multiplier, exact->shift);
        const int64_t want = clamped(scaled + exact->zero_point, exact->results);
        const float offset = found->offsets[value < 0];
        const float product = (float)value * found->scale;
        const float sums[] = {fmaf((float)value, found->scale, offset), product + offset};
        for (int i = 0; i < (is_fused ? 1 : 2); i++) {
            const double trimmed = is_fused ? (double)sums[i] * found->trim : sums[i] * found->trim;
            differences += clamped(llrint(trimmed) + middle, exact->results) != want;
        }
    }
    return differences;
}

START_TEST(found_forms_equal_the_integer_form)
{
    const FloatScaleForm form = (FloatScaleForm)_i;
    uint32_t random = 1;
    int found_count = 0;
    for (int channel = 0; channel < CHANNELS; channel++) {
        random = random * 1664525 + 1013904223;
        const IntegerScale exact = {.multiplier = (int32_t)(random >> 2 | 1U << 30),
                                    .shift = 34 + channel % 7,
                                    .zero_point = channel % 2 ? -128 : channel,
                                    .double_round = true,
                                    .values = {-LARGEST_VALUE, LARGEST_VALUE},
                                    .results = {-128, 127}};
        FloatScale found;
        if (!find_float_scale(&exact, form, exact.zero_point > -128, &found))
            continue;
        found_count++;
        ck_assert_int_eq(count_differences(&exact, form, &found), 0);
    }
    ck_assert_int_ge(found_count, form >= FLOAT_SCALE_TRIMMED ? CHANNELS : CHANNELS / 2);
}
END_TEST

START_TEST(steps_that_floats_cannot_tell_apart_have_no_form)
{
    const IntegerScale exact = {1234567891, 53, 0, true, {INT32_MIN / 2, INT32_MAX / 2},
                                {-128, 127}};
    FloatScale found;
    ck_assert(!find_float_scale(&exact, (FloatScaleForm)_i, true, &found));
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("forms");
    tcase_add_loop_test(tests, found_forms_equal_the_integer_form, 0,
                        FLOAT_SCALE_TRIMMED_ANYHOW + 1);
    tcase_add_loop_test(tests, steps_that_floats_cannot_tell_apart_have_no_form, 0,
                        FLOAT_SCALE_TRIMMED_ANYHOW + 1);
    return run_suite("float scale", tests);
}
