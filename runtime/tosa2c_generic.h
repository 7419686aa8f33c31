/* tosa2c runtime: the portable target, without intrinsics. */
#ifndef TOSA2C_GENERIC_H
#define TOSA2C_GENERIC_H

#define TOSA_LANES 16

#include "tosa2c_vector.h"

/* A long sum runs for one part of its vectors at a time, so that it fits the registers. */

TOSA_INLINE tosa_part_i32 tosa_pload_i32(const void *from, int part)
{
    return tosa_load_part((const char *)from + part * TOSA_PART_LANES * 4, 0, TOSA_LANES);
}

TOSA_INLINE tosa_part_f32 tosa_pload_f32(const float *from, int part)
{
    const tosa_part_i32 bits = tosa_pload_i32(from, part);
    tosa_part_f32 value;
    TOSA_COPY_BITS(value, tosa_part_f32, bits);
    return value;
}

TOSA_INLINE tosa_part_i32 tosa_pload_i8(const int8_t *from, int part)
{
    return tosa_vloadn_i8(from + part * TOSA_PART_LANES, TOSA_PART_LANES).part[0];
}

TOSA_INLINE tosa_part_i32 tosa_pload_i16(const int16_t *from, int part)
{
    return tosa_vloadn_i16(from + part * TOSA_PART_LANES, TOSA_PART_LANES).part[0];
}

TOSA_INLINE tosa_part_f32 tosa_pto_f32_i32(tosa_part_i32 a)
{
    return TOSA_CONVERT(a, tosa_part_f32);
}

TOSA_INLINE tosa_part_f32 tosa_pmul_f32(tosa_part_f32 a, tosa_part_f32 b)
{
    return a * b;
}

TOSA_INLINE tosa_part_i32 tosa_psplat_i32(int32_t value)
{
    const tosa_part_i32 zero = {0};
    return zero + value;
}

TOSA_INLINE tosa_part_f32 tosa_psplat_f32(float value)
{
    const tosa_part_f32 part = {TOSA_COPIES(value)};
    return part;
}

TOSA_INLINE tosa_part_i32 tosa_pmac_i32(tosa_part_i32 sum, tosa_part_i32 a, tosa_part_i32 b)
{
    return (tosa_part_i32)((tosa_part_u32)sum + (tosa_part_u32)a * (tosa_part_u32)b);
}

TOSA_INLINE tosa_part_f32 tosa_pmac_f32(tosa_part_f32 sum, tosa_part_f32 a, tosa_part_f32 b)
{
    return sum + a * b;
}

#endif
