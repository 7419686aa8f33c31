/* tosa2c runtime: the scalar instructions that the DSP extension and Helium share. */
#ifndef TOSA2C_THUMB_H
#define TOSA2C_THUMB_H

#include "tosa2c_base.h"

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
