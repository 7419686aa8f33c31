/* tosa2c runtime: the scalar instructions that the DSP extension and Helium share. */
#ifndef TOSA2C_THUMB_H
#define TOSA2C_THUMB_H

#include <arm_acle.h>

#include "tosa2c_base.h"

/* GCC 12's __ssat() sets off this warning by itself. */
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#endif

#define tosa_clamp_i32 tosa_thumb_clamp_i32
TOSA_INLINE int32_t tosa_thumb_clamp_i32(int32_t a, int32_t low, int32_t high)
{
    int32_t clamped;
    if (low >= INT8_MIN && high == INT8_MAX) {
        clamped = __ssat(a, 8);
        return low == INT8_MIN || clamped > low ? clamped : low;
    }
    if (low == INT16_MIN && high == INT16_MAX) {
        return __ssat(a, 16);
    }
    clamped = a > low ? a : low;
    return clamped < high ? clamped : high;
}

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#if TOSA_GNU
#define tosa_mul_q31 tosa_thumb_mul_q31
TOSA_INLINE int32_t tosa_thumb_mul_q31(int32_t value, int32_t multiplier)
{
    int32_t product;
    TOSA_ASM_IN_ORDER("smmulr %0, %1, %2"
                      : "=r"(product)
                      : "r"((uint32_t)value << 1), "r"(multiplier));
    return product;
}

#define tosa_mac_high tosa_thumb_mac_high
TOSA_INLINE int32_t tosa_thumb_mac_high(int32_t sum, int32_t a, int32_t b)
{
    TOSA_ASM_IN_ORDER("smmla %0, %1, %2, %3" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}
#endif

#endif
