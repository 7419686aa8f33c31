/* The integer forms of quantization against the float arithmetic that they stand for. */
#include <float.h>

#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_quantize.h"
#include "test/unit/suite.h"

static const float scales[] = {1,     0.5847F, 1.0F / 255,      0x1.fffffep-3F, 0x1.000002p4F,
                               3e-7F, 1e35F,   FLT_MIN * 1.25F, FLT_MIN,        FLT_MAX};

static void check_quantize(float real, float scale, int32_t low, int32_t high)
{
    const float steps = fminf(roundf(real / scale), (float)high);
    const int32_t want = isnan(real) || steps < (float)low ? low : (int32_t)steps;
    const int32_t got = tosa_quantize(real, scale, low, high);
    if (got != want)
        ck_abort_msg("%a / %a gives %d, not %d", real, scale, got, want);
}

START_TEST(quantizes_at_and_beside_every_half)
{
    for (int32_t whole = -UINT16_MAX; whole <= UINT16_MAX; whole++) {
        const int32_t half = tosa_to_bits_f32(((float)whole + 0.5F) * scales[_i]);
        for (int32_t beside = -2; beside <= 2; beside++)
            check_quantize(tosa_from_bits_i32(half + beside), scales[_i], -UINT16_MAX, UINT16_MAX);
    }
}
END_TEST

START_TEST(quantizes_floats_of_every_size)
{
    for (uint32_t high = 0; high <= UINT16_MAX; high++) {
        check_quantize(tosa_from_bits_i32((int32_t)(high << 16)), scales[_i], -211, 44);
        check_quantize(tosa_from_bits_i32((int32_t)(high * 0x10001)), scales[_i], 0, UINT16_MAX);
    }
}
END_TEST

START_TEST(dequantizes_every_step)
{
    for (int32_t steps = -UINT16_MAX; steps <= UINT16_MAX; steps++) {
        const float got = tosa_dequantize(steps, scales[_i]);
        if (tosa_to_bits_f32(got) != tosa_to_bits_f32((float)steps * scales[_i]))
            ck_abort_msg("%d * %a gives %a", steps, scales[_i], got);
    }
}
END_TEST

int main(void)
{
    const int count = sizeof scales / sizeof scales[0];
    TCase *tests = tcase_create("quantize");
    tcase_add_loop_test(tests, quantizes_at_and_beside_every_half, 0, count);
    tcase_add_loop_test(tests, quantizes_floats_of_every_size, 0, count);
    tcase_add_loop_test(tests, dequantizes_every_step, 0, count);
    return run_suite("quantize", tests);
}
