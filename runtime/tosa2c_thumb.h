/* tosa2c runtime: the scalar instructions that the DSP extension and Helium share. */
#ifndef TOSA2C_THUMB_H
#define TOSA2C_THUMB_H

#include "tosa2c_base.h"

#define tosa_clamp_i32 tosa_clamp_i32
TOSA_INLINE int32_t tosa_clamp_i32(int32_t a, int32_t low, int32_t high)
{
    int32_t clamped;
    if (low >= INT8_MIN && high == INT8_MAX) {
        __asm__("ssat %0, #8, %1" : "=r"(clamped) : "r"(a));
        return low == INT8_MIN || clamped > low ? clamped : low;
    }
    if (low == INT16_MIN && high == INT16_MAX) {
        __asm__("ssat %0, #16, %1" : "=r"(clamped) : "r"(a));
        return clamped;
    }
    clamped = a > low ? a : low;
    return clamped < high ? clamped : high;
}

#define tosa_mul_q31 tosa_mul_q31
TOSA_INLINE int32_t tosa_mul_q31(int32_t value, int32_t multiplier)
{
    int32_t product;
    TOSA_ASM_IN_ORDER("smmulr %0, %1, %2"
                      : "=r"(product)
                      : "r"((uint32_t)value << 1), "r"(multiplier));
    return product;
}

#endif
