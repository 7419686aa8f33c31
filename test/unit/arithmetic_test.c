/* The runtime's scalar arithmetic, against the definitions. The interpreter and compiled code both
 * stand on it, so comparing the two cannot find its faults. */
#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"

#include "ir/elem.h"
#include "support/context.h"
#include "test/unit/suite.h"

__extension__ typedef __int128 Wide;

/* Check records the place of each assertion that passes, which is too slow for these loops. */
#define EXPECT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

typedef struct {
    Elem elem;
    int fraction_bits, bias;
    unsigned largest; /* finite pattern */
    bool has_infinity;
} Format;

static const Format formats[] = {{ELEM_F8E4M3, 3, 7, 0x7E, false},
                                 {ELEM_F8E5M2, 2, 15, 0x7B, true},
                                 {ELEM_F16, 10, 15, 0x7BFF, true},
                                 {ELEM_BF16, 7, 127, 0x7F7F, true}};

static double defined_value(const Format *f, unsigned pattern)
{
    const int exponent = (int)(pattern >> f->fraction_bits);
    const double fraction = ldexp(pattern % (1U << f->fraction_bits), -f->fraction_bits);
    return exponent ? ldexp(1 + fraction, exponent - f->bias) : ldexp(fraction, 1 - f->bias);
}

static double decode(const Format *f, unsigned pattern)
{
    const uint8_t byte = (uint8_t)pattern;
    const uint16_t half = (uint16_t)pattern;
    return elem_load(f->elem, elem_bytes(f->elem) == 1 ? (const void *)&byte : &half, 0).f;
}

static bool is_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double meaning(const Format *f, unsigned pattern)
{
    if (pattern <= f->largest)
        return defined_value(f, pattern);
    return pattern == f->largest + 1 && f->has_infinity ? INFINITY : NAN;
}

START_TEST(every_small_float_decodes)
{
    const Format *f = &formats[_i];
    const unsigned sign = 1U << (elem_bits(f->elem) - 1);
    for (unsigned pattern = 0; pattern < sign; pattern++) {
        EXPECT(is_same(decode(f, pattern), meaning(f, pattern)), "pattern %x", pattern);
        EXPECT(is_same(decode(f, sign | pattern), -meaning(f, pattern)), "pattern -%x", pattern);
    }
}
END_TEST

static void expect_rounding(const Format *f, double value, unsigned pattern)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        const double got = elem_narrow(f->elem, (Scalar){.f = sign * value}).f;
        EXPECT(is_same(got, sign * meaning(f, pattern)), "%a gives %a", sign * value, got);
    }
}

START_TEST(every_midpoint_rounds_to_even)
{
    const Format *f = &formats[_i];
    for (unsigned pattern = 0; pattern <= f->largest; pattern++) {
        const double middle = (defined_value(f, pattern) + defined_value(f, pattern + 1)) / 2;
        expect_rounding(f, defined_value(f, pattern), pattern);
        expect_rounding(f, middle, pattern + pattern % 2);
        expect_rounding(f, nextafterf((float)middle, 0), pattern);
        expect_rounding(f, nextafterf((float)middle, INFINITY), pattern + 1);
        expect_rounding(f, nextafter(middle, 0), pattern);
        expect_rounding(f, nextafter(middle, INFINITY), pattern + 1);
    }
    expect_rounding(f, 1e-300, 0);
    expect_rounding(f, 1e300, f->largest + 1);
    expect_rounding(f, INFINITY, f->largest + 1);
    expect_rounding(f, NAN, f->largest + 2);
}
END_TEST

START_TEST(floats_become_integers_by_rounding_and_saturating)
{
    const struct {
        float from;
        int32_t to;
    } cases[] = {{0.5F, 0},
                 {1.5F, 2},
                 {-2.5F, -2},
                 {0x1.fffffep30F, 2147483520},
                 {0x1p31F, INT32_MAX},
                 {-0x1p31F, INT32_MIN},
                 {-INFINITY, INT32_MIN},
                 {NAN, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++)
        ck_assert_int_eq(tosa_to_i32_f32(cases[i].from), cases[i].to);
    ck_assert_int_eq(tosa_to_i64_f64(0x1p63), INT64_MAX);
    ck_assert_int_eq(tosa_to_i64_f64(-1e300), INT64_MIN);
    ck_assert_int_eq(tosa_to_i64_f64(NAN), 0);
}
END_TEST

START_TEST(extrema_propagate_or_ignore_nan)
{
    const float a = _i ? NAN : 1;
    const float b = _i ? 1 : NAN;
    ck_assert(isnan(tosa_min_f32(a, b)) && isnan(tosa_max_f32(a, b)));
    ck_assert(isnan(tosa_min_f64(a, b)) && isnan(tosa_max_f64(a, b)));
    ck_assert(tosa_minnum_f32(a, b) == 1 && tosa_maxnum_f32(a, b) == 1);
    ck_assert(tosa_minnum_f64(a, b) == 1 && tosa_maxnum_f64(a, b) == 1);
}
END_TEST

static const int32_t edges[] = {
    INT32_MIN, INT32_MIN + 1, -0x40000000, -123456789, -32769,     -3,       -2, -1, 0, 1, 2,
    3,         255,           32767,       987654321,  0x40000000, INT32_MAX};

static void expect_scaling(int32_t value, int32_t multiplier, int shift)
{
    const Wide once = (Wide)value * multiplier + ((Wide)1 << (shift - 1));
    const Wide twice = once + (shift <= 31 ? 0 : value >= 0 ? 1 << 30 : -(1 << 30));
    EXPECT(tosa_apply_scale_32(value, multiplier, shift) == (int32_t)(once >> shift) &&
               tosa_apply_scale_32_double(value, multiplier, shift) == (int32_t)(twice >> shift),
           "%d * %d >> %d", value, multiplier, shift);
    const int64_t wide = (int64_t)value * 65535;
    const Wide narrow = (Wide)wide * (multiplier >> 16) + ((Wide)1 << (shift - 1));
    EXPECT(tosa_apply_scale_16(wide, multiplier >> 16, shift) == (int32_t)(narrow >> shift),
           "%d * 65535 * %d >> %d", value, multiplier >> 16, shift);
}

START_TEST(scaling_is_exact)
{
    for (int v = 0; v < COUNT_OF(edges); v++)
        for (int m = 0; m < COUNT_OF(edges); m++)
            for (int shift = 2; shift <= 62 && edges[m] >= 0; shift++)
                expect_scaling(edges[v], edges[m], shift);
}
END_TEST

START_TEST(reciprocal_scale_follows_the_specification)
{
    for (int32_t count = 1, k = 0; count <= 1 << 17; count++) {
        k += count > 1 << k;
        EXPECT(tosa_reciprocal_shift(count) == 30 + k &&
                   tosa_reciprocal_multiplier(count) == (INT64_C(0x40000001) << k) / count,
               "count %d", count);
    }
}
END_TEST

START_TEST(integer_operations_are_total)
{
    for (int i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++) {
        const int32_t a = edges[i / COUNT_OF(edges)];
        const int32_t b = edges[i % COUNT_OF(edges)];
        ck_assert_int_eq(tosa_add_i32(a, b), (int32_t)((int64_t)a + b));
        ck_assert_int_eq(tosa_sub_i32(a, b), (int32_t)((int64_t)a - b));
        ck_assert_int_eq(tosa_mul_i32(a, b), (int32_t)((int64_t)a * b));
        ck_assert_int_eq(tosa_div_i32(a, b), b ? (int32_t)((int64_t)a / b) : 0);
        ck_assert_int_eq(tosa_shl_i32(a, b), (int32_t)(a * (INT64_C(1) << (b & 31))));
        ck_assert_int_eq(tosa_shr_i32(a, b), (int32_t)floor(ldexp(a, -(b & 31))));
    }
    ck_assert_int_eq(tosa_div_i64(INT64_MIN, -1), INT64_MIN);
    ck_assert_int_eq(tosa_clz_i32(0), 32);
    for (int bit = 0; bit < 32; bit++)
        ck_assert_int_eq(tosa_clz_i32(tosa_shl_i32(1, bit) | 1), 31 - bit);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("arithmetic");
    tcase_add_loop_test(tests, every_small_float_decodes, 0, COUNT_OF(formats));
    tcase_add_loop_test(tests, every_midpoint_rounds_to_even, 0, COUNT_OF(formats));
    tcase_add_test(tests, floats_become_integers_by_rounding_and_saturating);
    tcase_add_loop_test(tests, extrema_propagate_or_ignore_nan, 0, 2);
    tcase_add_test(tests, scaling_is_exact);
    tcase_add_test(tests, reciprocal_scale_follows_the_specification);
    tcase_add_test(tests, integer_operations_are_total);
    return run_suite("arithmetic", tests);
}
