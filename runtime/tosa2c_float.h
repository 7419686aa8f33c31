/* tosa2c runtime: the specification's NaN rules, conversions, and floats narrower than f32. */
#ifndef TOSA2C_FLOAT_H
#define TOSA2C_FLOAT_H

#include "tosa2c_base.h"

#if TOSA_HOSTED
#include <math.h>
#else
/* A freestanding build need not have the header, and an integer model calls none of these. */
float fabsf(float x);
float floorf(float x);
float ceilf(float x);
float rintf(float x);
float sqrtf(float x);
float expf(float x);
float logf(float x);
float tanhf(float x);
float erff(float x);
float sinf(float x);
float cosf(float x);
float powf(float x, float y);
float fmaf(float x, float y, float z);
float ldexpf(float x, int exponent);
double fabs(double x);
double floor(double x);
double ceil(double x);
double rint(double x);
double sqrt(double x);
double exp(double x);
double log(double x);
double tanh(double x);
double erf(double x);
double sin(double x);
double cos(double x);
double pow(double x, double y);
#endif

TOSA_INLINE int32_t tosa_to_bits_f32(float value)
{
    int32_t bits;
    tosa_memcpy(&bits, &value, sizeof bits);
    return bits;
}

TOSA_INLINE float tosa_from_bits_i32(int32_t bits)
{
    float value;
    tosa_memcpy(&value, &bits, sizeof value);
    return value;
}

/* Kernels convert the result of an operator with these, where they would cast a plain value. */
TOSA_INLINE float tosa_to_f32_i32(int32_t value)
{
    return (float)value;
}

TOSA_INLINE float tosa_to_f32_i64(int64_t value)
{
    return (float)value;
}

TOSA_INLINE double tosa_to_f64_i32(int32_t value)
{
    return (double)value;
}

TOSA_INLINE double tosa_to_f64_i64(int64_t value)
{
    return (double)value;
}

TOSA_INLINE double tosa_to_f64_f32(float value)
{
    return (double)value;
}

TOSA_INLINE uint32_t tosa_unsigned_bits(float value)
{
    return (uint32_t)tosa_to_bits_f32(value);
}

TOSA_INLINE float tosa_from_unsigned_bits(uint32_t bits)
{
    return tosa_from_bits_i32((int32_t)bits);
}

/* One of the eight signed 4-bit numbers in a word. */
TOSA_INLINE float tosa_nibble_i32(int32_t word, int32_t place)
{
    const uint32_t at_top = (uint32_t)word << (28 - 4 * (place & 7));
    return tosa_to_f32_i32((int32_t)at_top >> 28);
}

#if TOSA_GNU
#define TOSA_INFINITY __builtin_inff()
#define TOSA_NAN __builtin_nanf("")
#else
#define TOSA_INFINITY tosa_from_bits_i32(0x7F800000)
#define TOSA_NAN tosa_from_bits_i32(0x7FC00000)
#endif

/* No pragma reaches Clang's unary minus, which under -fno-signed-zeros may lose a zero's sign. */
#if defined(__clang__)
#define TOSA_NEGATE(value) (-0.0F - (value))
#else
#define TOSA_NEGATE(value) (-(value))
#endif
#define tosa_neg_f32 TOSA_NEGATE
#define tosa_neg_f64 TOSA_NEGATE

/* Rounds once or twice as the C compiler chooses, unless the target promises once. */
TOSA_INLINE float tosa_mac_f32(float sum, float a, float b)
{
#if defined(TOSA_MAC_ROUNDS_ONCE) && defined(__MINGW32__)
#ifdef TOSA2C_EMULATE
#error "MinGW's fmaf() rounds twice, so it cannot emulate this target; use --target=generic"
#endif
    return __builtin_fmaf(a, b, sum); /* the instruction, even at -O0 */
#elif defined(TOSA_MAC_ROUNDS_ONCE) && defined(TOSA2C_EMULATE)
    /* Under -ffast-math and without the instruction, Clang 14 would split a plain call in two. */
    float (*const volatile fused)(float, float, float) = fmaf;
    return fused(a, b, sum);
#elif defined(TOSA_MAC_ROUNDS_ONCE)
    return fmaf(a, b, sum);
#else
    return sum + a * b;
#endif
}

TOSA_INLINE double tosa_mac_f64(double sum, double a, double b)
{
    return sum + a * b;
}

/* min and max propagate a NaN; minnum and maxnum ignore it. */
TOSA_INLINE float tosa_min_f32(float a, float b)
{
    return a < b || a != a ? a : b;
}

TOSA_INLINE float tosa_max_f32(float a, float b)
{
    return a >= b || a != a ? a : b;
}

TOSA_INLINE float tosa_minnum_f32(float a, float b)
{
    return a < b || b != b ? a : b;
}

TOSA_INLINE float tosa_maxnum_f32(float a, float b)
{
    return a >= b || b != b ? a : b;
}

TOSA_INLINE double tosa_min_f64(double a, double b)
{
    return a < b || a != a ? a : b;
}

TOSA_INLINE double tosa_max_f64(double a, double b)
{
    return a >= b || a != a ? a : b;
}

TOSA_INLINE double tosa_minnum_f64(double a, double b)
{
    return a < b || b != b ? a : b;
}

TOSA_INLINE double tosa_maxnum_f64(double a, double b)
{
    return a >= b || b != b ? a : b;
}

/* max and min with a bound that is no NaN. */
TOSA_INLINE float tosa_at_least_f32(float value, float bound)
{
    return bound > value ? bound : value;
}

TOSA_INLINE float tosa_at_most_f32(float value, float bound)
{
    return bound < value ? bound : value;
}

/* Up to here an angle has fewer than 2^16 quarter turns, which floats can take off exactly. */
#define TOSA_LARGE_ANGLE 1e5F

/* Takes the whole turns off a larger angle, by a product with 64 bits of 1 / (2 pi). The bits above
 * those only add whole turns, and the bits below them add next to nothing. */
TOSA_INLINE float tosa_wrap_angle_f32(float angle)
{
    static const uint32_t turns_per_radian[] = {0U,          0x28BE60DBU, 0x9391054AU, 0x7F09D5F4U,
                                                0x7D4D3770U, 0x36D8A566U, 0x4F10E410U};
    const int64_t pi_q29 = 0x6487ED51;
    const uint32_t bits = tosa_unsigned_bits(angle) & 0x7FFFFFFFU;
    if (bits <= tosa_unsigned_bits(TOSA_LARGE_ANGLE)) {
        return angle;
    }
    if (bits >= 0x7F800000U) {
        return TOSA_NAN;
    }
    const uint32_t first = (bits >> 23) - 150U + 32U;
    const uint32_t *words = &turns_per_radian[first / 32U];
    const uint32_t skipped = first % 32U;
    const uint32_t rest = 32U - skipped;
    const uint64_t window =
        ((uint64_t)words[0] << 32 | words[1]) << skipped | (uint64_t)words[2] >> rest;
    const uint32_t significand = (bits & 0x7FFFFFU) | 0x800000U;
    const int32_t turn_q32 = (int32_t)(uint32_t)(significand * window >> 32);
    return (float)(int32_t)(turn_q32 * pi_q29 >> 31) * (angle < 0.0F ? -0x1p-29F : 0x1p-29F);
}

TOSA_INLINE float tosa_if_negative_f32(int32_t sign, float a, float b)
{
    return sign < 0 ? a : b;
}

TOSA_INLINE float tosa_fraction_f32(float value)
{
    return fabsf(value) >= 0x1p23F ? 0.0F : value - floorf(value);
}

/* The exponent may be a NaN only if the value is one. */
TOSA_INLINE float tosa_times_exp2_f32(float value, float exponent)
{
    return ldexpf(value,
                  exponent > -512.0F ? (int)floorf(tosa_at_most_f32(exponent, 512.0F)) : -512);
}

/* Conversions to integers round to nearest, ties to even, and saturate. A NaN gives 0. */
TOSA_INLINE int32_t tosa_to_i32_f32(float value)
{
    if (fabsf(value) < 0x1p31F) {
        return (int32_t)rintf(value);
    }
    return value > 0.0F ? INT32_MAX : value < 0.0F ? INT32_MIN : 0;
}

/* The same where the value is known to fit, which is one instruction on most targets. */
TOSA_INLINE int32_t tosa_nearest_f32(float value)
{
    return tosa_to_i32_f32(value);
}

TOSA_INLINE int32_t tosa_truncate_f32(float value)
{
    return (int32_t)value;
}

TOSA_INLINE int64_t tosa_to_i64_f64(double value)
{
    if (fabs(value) < 0x1p63) {
        return (int64_t)rint(value);
    }
    return value > 0.0 ? INT64_MAX : value < 0.0 ? -INT64_MAX - 1 : 0;
}

/* A float that rounds to any narrower type as the double itself would. */
TOSA_INLINE float tosa_round_to_odd(double value)
{
    const float nearest = (float)value;
    if (nearest == value || value != value) {
        return nearest;
    }
    return tosa_from_bits_i32((tosa_to_bits_f32(nearest) - (fabsf(nearest) > fabs(value) ? 1 : 0)) |
                              1);
}

/* The exponent and fraction fields of a narrower format, rounded to nearest, ties to even. Past the
 * format's range the result keeps growing. */
TOSA_INLINE uint32_t tosa_encode_magnitude(float value, uint32_t fraction_bits, uint32_t bias)
{
    const uint32_t dropped = 23U - fraction_bits;
    const uint32_t bits = tosa_unsigned_bits(value) & 0x7FFFFFFFU;
    if (bits < (128U - bias) << 23) {
        /* Adding a number whose last place is the subnormal step makes the FPU round. */
        const uint32_t anchor = (128U - bias + dropped) << 23;
        return tosa_unsigned_bits(fabsf(value) + tosa_from_unsigned_bits(anchor)) - anchor;
    }
    const uint32_t half = ((uint32_t)1U << (dropped - 1U)) - 1U + (bits >> dropped & 1U);
    return (bits - ((127U - bias) << 23) + half) >> dropped;
}

TOSA_INLINE float tosa_decode_magnitude(uint32_t fields, uint32_t fraction_bits, uint32_t bias)
{
    if (fields >> fraction_bits == 0U) {
        return (float)fields * tosa_from_unsigned_bits((128U - bias - fraction_bits) << 23);
    }
    return tosa_from_unsigned_bits((fields << (23U - fraction_bits)) + ((127U - bias) << 23));
}

TOSA_INLINE uint32_t tosa_sign_bit(float value)
{
    return tosa_unsigned_bits(value) >> 31;
}

TOSA_INLINE uint16_t tosa_encode_f16(float value)
{
    const uint32_t fields = tosa_encode_magnitude(value, 10, 15);
    const uint32_t limited = value != value ? 0x7E00U : fields > 0x7C00U ? 0x7C00U : fields;
    return (uint16_t)(tosa_sign_bit(value) << 15 | limited);
}

TOSA_INLINE float tosa_decode_f16(uint16_t bits)
{
    const uint32_t fields = (uint32_t)bits & 0x7FFFU;
    const float magnitude = fields >= 0x7C00U ? tosa_from_unsigned_bits(0x7F800000U | fields << 13)
                                              : tosa_decode_magnitude(fields, 10, 15);
    return (uint32_t)bits >> 15 != 0U ? -magnitude : magnitude;
}

TOSA_INLINE uint16_t tosa_encode_bf16(float value)
{
    const uint32_t bits = tosa_unsigned_bits(value);
    const uint32_t rounded = value != value ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16 & 1U);
    return (uint16_t)(rounded >> 16);
}

TOSA_INLINE float tosa_decode_bf16(uint16_t bits)
{
    return tosa_from_unsigned_bits((uint32_t)bits << 16);
}

/* f8e4m3 has no infinity: what is too large for it becomes NaN. */
TOSA_INLINE uint8_t tosa_encode_f8e4m3(float value)
{
    const uint32_t fields = tosa_encode_magnitude(value, 3, 7);
    return (uint8_t)(tosa_sign_bit(value) << 7 | (fields > 0x7FU ? 0x7FU : fields));
}

TOSA_INLINE float tosa_decode_f8e4m3(uint8_t bits)
{
    const uint32_t fields = (uint32_t)bits & 0x7FU;
    const float magnitude =
        fields == 0x7FU ? tosa_from_bits_i32(0x7FC00000) : tosa_decode_magnitude(fields, 3, 7);
    return (uint32_t)bits >> 7 != 0U ? -magnitude : magnitude;
}

TOSA_INLINE uint8_t tosa_encode_f8e5m2(float value)
{
    const uint32_t fields = tosa_encode_magnitude(value, 2, 15);
    const uint32_t limited = value != value ? 0x7EU : fields > 0x7CU ? 0x7CU : fields;
    return (uint8_t)(tosa_sign_bit(value) << 7 | limited);
}

TOSA_INLINE float tosa_decode_f8e5m2(uint8_t bits)
{
    return tosa_decode_f16((uint16_t)((uint32_t)bits << 8));
}

TOSA_INLINE float tosa_round_f16(float value)
{
    return tosa_decode_f16(tosa_encode_f16(value));
}

TOSA_INLINE float tosa_round_bf16(float value)
{
    return tosa_decode_bf16(tosa_encode_bf16(value));
}

TOSA_INLINE float tosa_round_f8e4m3(float value)
{
    return tosa_decode_f8e4m3(tosa_encode_f8e4m3(value));
}

TOSA_INLINE float tosa_round_f8e5m2(float value)
{
    return tosa_decode_f8e5m2(tosa_encode_f8e5m2(value));
}

#endif
