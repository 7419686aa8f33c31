/* The vector forms of the small floats against the scalar ones. */
#include "runtime/tosa2c_generic.h"
#include "test/unit/suite.h"

static void check_same(tosa_vf32 got, float want)
{
    const float last = TOSA_LANE(got, TOSA_LANES - 1);
    if (isnan(want) ? !isnan(last) : tosa_to_bits_f32(last) != tosa_to_bits_f32(want))
        ck_abort_msg("%a is not %a", last, want);
}

START_TEST(decodes_every_pattern)
{
    for (int32_t bits = 0; bits <= UINT16_MAX; bits++) {
        const tosa_vi32 byte = tosa_vsplat_i32((uint8_t)bits);
        check_same(tosa_vdecode_f16(tosa_vsplat_i32(bits)), tosa_decode_f16((uint16_t)bits));
        check_same(tosa_vdecode_f8e4m3(byte), tosa_decode_f8e4m3((uint8_t)bits));
        check_same(tosa_vdecode_f8e5m2(byte), tosa_decode_f8e5m2((uint8_t)bits));
    }
}
END_TEST

/* Every tie of every format has its low 12 bits clear. */
START_TEST(rounds_at_and_beside_every_tie)
{
    for (uint32_t high = 0; high < 1U << 20; high++) {
        for (uint32_t beside = 0; beside < 3; beside++) {
            const float x = tosa_from_bits_i32((int32_t)((high << 12) + beside - 1));
            check_same(tosa_vround_f16(tosa_vsplat_f32(x)), tosa_round_f16(x));
            check_same(tosa_vround_bf16(tosa_vsplat_f32(x)), tosa_round_bf16(x));
            check_same(tosa_vround_f8e4m3(tosa_vsplat_f32(x)), tosa_round_f8e4m3(x));
            check_same(tosa_vround_f8e5m2(tosa_vsplat_f32(x)), tosa_round_f8e5m2(x));
        }
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("vector_narrow");
    tcase_add_test(tests, decodes_every_pattern);
    tcase_add_test(tests, rounds_at_and_beside_every_tie);
    return run_suite("vector_narrow", tests);
}
