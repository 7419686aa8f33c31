/* tosa2c runtime: between real numbers and quantized ones, for a model's header.
 *
 * These give what f32 arithmetic gives when it rounds to nearest. They become part of the caller's
 * code, whose flags and floating-point state may be anything, so they use only integers. */
#ifndef TOSA2C_QUANTIZE_H
#define TOSA2C_QUANTIZE_H

#include "tosa2c_base.h"

/* A float's magnitude, as significand * 2^(exponent - 150). */
typedef struct {
    uint32_t significand;
    int32_t exponent;
    int is_negative;
} tosa_unpacked;

TOSA_INLINE tosa_unpacked tosa_unpack(float value)
{
    uint32_t bits;
    tosa_memcpy(&bits, &value, sizeof bits);
    const uint32_t field = bits >> 23 & 0xFFU;
    const uint32_t sign = bits >> 31;
    const tosa_unpacked unpacked = {(bits & 0x7FFFFFU) | (field != 0U ? 0x800000U : 0U),
                                    field != 0U ? (int32_t)field : 1, (int)sign};
    return unpacked;
}

/* dividend / divisor * 2^23 to nearest, for a quotient in [1, 2). It cannot be a tie. The divisor
 * is a constant, so its reciprocal folds; the estimate is at most 1 short. */
TOSA_INLINE uint32_t tosa_divide_significands(uint32_t dividend, uint32_t divisor)
{
    const uint32_t reciprocal = (uint32_t)((((uint64_t)1 << 55) - 1U) / divisor);
    const uint32_t estimate = (uint32_t)((uint64_t)dividend * reciprocal >> 31);
    const uint32_t rest = (dividend << 24) - estimate * divisor;
    return (estimate + (rest >= divisor ? 2U : 1U)) >> 1;
}

/* real / scale to a whole number, halves away from zero, within [low, high]; `low` for a NaN.
 * The scale is normal, and the limits lie within 2^16 of 0, on either side of it. */
TOSA_INLINE int32_t tosa_quantize(float real, float scale, int32_t low, int32_t high)
{
    const tosa_unpacked step = tosa_unpack(scale);
    tosa_unpacked x = tosa_unpack(real);
    if (x.exponent == 0xFF) {
        return x.is_negative != 0 || x.significand != 0x800000U ? low : high;
    }
    if (x.significand == 0U) {
        return 0;
    }
    while (x.significand < 0x800000U) {
        x.significand *= 2U;
        x.exponent--;
    }
    const uint8_t doubling = x.significand < step.significand ? 1U : 0U;
    const int32_t power = x.exponent - step.exponent - (int32_t)doubling;
    if (power < -2) {
        return 0;
    }
    const uint32_t quotient = tosa_divide_significands(x.significand << doubling, step.significand);
    const uint32_t size = ((quotient >> (power < 22 ? 22 - power : 0)) + 1U) >> 1;
    const int32_t steps = x.is_negative != 0 ? -(int32_t)size : (int32_t)size;
    return steps < low ? low : steps > high ? high : steps;
}

TOSA_INLINE int tosa_bit_length(uint32_t positive)
{
#if TOSA_GNU
    return 32 - __builtin_clz(positive);
#else
    int length = 0;
    for (uint32_t rest = positive; rest != 0U; rest >>= 1) {
        length++;
    }
    return length;
#endif
}

/* steps * scale, for a normal scale and fewer than 2^16 steps. */
TOSA_INLINE float tosa_dequantize(int32_t steps, float scale)
{
    const tosa_unpacked step = tosa_unpack(scale);
    uint32_t bits = 0;
    if (steps != 0) {
        const int32_t size = steps < 0 ? -steps : steps;
        const uint64_t product = (uint64_t)size * step.significand;
        const int dropped = tosa_bit_length((uint32_t)(product >> 23)) - 1;
        /* In units of 2^-32 of the last place that is kept. */
        const int room = 32 - dropped;
        const uint64_t fine = product << room;
        bits = (uint32_t)((fine + 0x7FFFFFFFU + (fine >> 32 & 1U)) >> 32);
        bits += ((uint32_t)step.exponent + (uint32_t)dropped - 1U) << 23;
        bits = (bits < 0x7F800000U ? bits : 0x7F800000U) | (steps < 0 ? 0x80000000U : 0U);
    }
    float real;
    tosa_memcpy(&real, &bits, sizeof real);
    return real;
}

#endif
