/* tosa2c runtime: the loads and stores of RISC-V's vectors, as a part of tosa2c_rvv.h. */
#ifndef TOSA2C_RVV_MEMORY_H
#define TOSA2C_RVV_MEMORY_H

#include <riscv_vector.h>

#include "tosa2c_lanes.h"

/* The body of a function that loads `n` elements into a vector of type `result`. `whole` and `half`
 * name its own types. The usual loads are volatile: Clang would otherwise widen a tile's weights
 * before the loop, where they spill. */
#define TOSA_RVV_LOAD(result, part, type, whole, half)                                             \
    typedef TOSA_VECTOR_SIZE(16 * sizeof(type)) TOSA_ALIGNED(sizeof(type)) type whole;             \
    typedef TOSA_VECTOR_SIZE(8 * sizeof(type)) TOSA_ALIGNED(sizeof(type)) type half;               \
    const half zeros = {0};                                                                        \
    TOSA_PART_OF(type) elements = {0};                                                             \
    if (n == 16) {                                                                                 \
        elements = *(const volatile whole *)(const void *)from;                                    \
    } else if (n == 8) {                                                                           \
        elements = __builtin_shufflevector(*(const volatile half *)(const void *)from, zeros, 0,   \
                                           1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);     \
    } else {                                                                                       \
        tosa_memcpy(&elements, from, (size_t)n * sizeof(type));                                    \
    }                                                                                              \
    const result vector = {{TOSA_CONVERT(elements, part)}};                                        \
    return vector

#define tosa_vloadn_i8 tosa_rvv_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_rvv_vloadn_i8(const int8_t *from, int n)
{
    TOSA_RVV_LOAD(tosa_vi32, tosa_part_i32, int8_t, whole_i8, half_i8);
}

#define tosa_vloadn_u8 tosa_rvv_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_rvv_vloadn_u8(const uint8_t *from, int n)
{
    TOSA_RVV_LOAD(tosa_vi32, tosa_part_i32, uint8_t, whole_u8, half_u8);
}

#define tosa_vloadn_i16 tosa_rvv_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_rvv_vloadn_i16(const int16_t *from, int n)
{
    TOSA_RVV_LOAD(tosa_vi32, tosa_part_i32, int16_t, whole_i16, half_i16);
}

#define tosa_vloadn_u16 tosa_rvv_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_rvv_vloadn_u16(const uint16_t *from, int n)
{
    TOSA_RVV_LOAD(tosa_vi32, tosa_part_i32, uint16_t, whole_u16, half_u16);
}

#define tosa_vloadn_i32 tosa_rvv_vloadn_i32
TOSA_INLINE tosa_vi32 tosa_rvv_vloadn_i32(const int32_t *from, int n)
{
    TOSA_RVV_LOAD(tosa_vi32, tosa_part_i32, int32_t, whole_i32, half_i32);
}

#define tosa_vloadn_f32 tosa_rvv_vloadn_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vloadn_f32(const float *from, int n)
{
    TOSA_RVV_LOAD(tosa_vf32, tosa_part_f32, float, whole_f32, half_f32);
}

/* Unlike the portable ones, these tell Clang that whole elements are aligned. */
#define tosa_vstoren_i32 tosa_rvv_vstoren_i32
TOSA_INLINE void tosa_rvv_vstoren_i32(int32_t *to, tosa_vi32 a, int n)
{
    tosa_memcpy(to, &a.part[0], (size_t)n * sizeof *to);
}

#define tosa_vstoren_f32 tosa_rvv_vstoren_f32
TOSA_INLINE void tosa_rvv_vstoren_f32(float *to, tosa_vf32 a, int n)
{
    tosa_memcpy(to, &a.part[0], (size_t)n * sizeof *to);
}

/* Clang leaves a longer block to the C library, which seldom has vectors. */
#define TOSA_RVV_SHORT_BLOCK 64U

TOSA_INLINE void tosa_rvv_copy(void *to, const void *from, size_t bytes)
{
    if (bytes <= TOSA_RVV_SHORT_BLOCK) {
        tosa_memcpy(to, from, bytes);
        return;
    }
    size_t n = 0;
    for (size_t done = 0; done < bytes; done += n) {
        n = __riscv_vsetvl_e8m8(bytes - done);
        __riscv_vse8(&((uint8_t *)to)[done], __riscv_vle8_v_u8m8(&((const uint8_t *)from)[done], n),
                     n);
    }
}

TOSA_INLINE void tosa_rvv_fill(void *to, int byte, size_t bytes)
{
    if (bytes <= TOSA_RVV_SHORT_BLOCK) {
        tosa_memset(to, byte, bytes);
        return;
    }
    size_t n = 0;
    for (size_t done = 0; done < bytes; done += n) {
        n = __riscv_vsetvl_e8m8(bytes - done);
        __riscv_vse8(&((uint8_t *)to)[done], __riscv_vmv_v_x_u8m8((uint8_t)byte, n), n);
    }
}

/* Clang never chooses the indexed and strided instructions by itself. Their intrinsics take
 * sizeless vectors, so values pass through the stack. The processor reads offsets as unsigned, so
 * only those as wide as an address may be negative. */
TOSA_INLINE void tosa_rvv_gather(void *to, const void *from, int size, tosa_vi32 offsets, size_t n)
{
    const vint32m4_t places = __riscv_vle32_v_i32m4((const int32_t *)(const void *)&offsets, n);
#if __riscv_xlen == 64
    const vuint64m8_t bytes = __riscv_vreinterpret_u64m8(__riscv_vwmul(places, size, n));
#define TOSA_RVV_INDEXED __riscv_vluxei64
#else
    const vuint32m4_t bytes =
        __riscv_vreinterpret_u32m4(size == 1 ? places : __riscv_vmul(places, size, n));
#define TOSA_RVV_INDEXED __riscv_vluxei32
#endif
    if (size == 1) {
        __riscv_vse8((int8_t *)to, TOSA_RVV_INDEXED((const int8_t *)from, bytes, n), n);
    } else if (size == 2) {
        __riscv_vse16((int16_t *)to, TOSA_RVV_INDEXED((const int16_t *)from, bytes, n), n);
    } else {
        __riscv_vse32((int32_t *)to, TOSA_RVV_INDEXED((const int32_t *)from, bytes, n), n);
    }
}

TOSA_INLINE void tosa_rvv_scatter(void *to, ptrdiff_t step, const void *from, int size, size_t n)
{
    if (size == 1) {
        __riscv_vsse8((int8_t *)to, step, __riscv_vle8_v_i8m1((const int8_t *)from, n), n);
    } else if (size == 2) {
        __riscv_vsse16((int16_t *)to, 2 * step, __riscv_vle16_v_i16m2((const int16_t *)from, n), n);
    } else {
        __riscv_vsse32((int32_t *)to, 4 * step, __riscv_vle32_v_i32m4((const int32_t *)from, n), n);
    }
}

#define TOSA_RVV_GATHER(result, part, type)                                                        \
    TOSA_PART_OF(type) elements = {0};                                                             \
    tosa_rvv_gather(&elements, from, sizeof(type), offsets, (size_t)n);                            \
    const result vector = {{TOSA_CONVERT(elements, part)}};                                        \
    return vector

#define TOSA_RVV_SCATTER(narrow)                                                                   \
    const narrow elements = TOSA_CONVERT(a.part[0], narrow);                                       \
    tosa_rvv_scatter(to, step, &elements, sizeof *to, (size_t)n)

#define tosa_vgather_i8 tosa_rvv_vgather_i8
TOSA_INLINE tosa_vi32 tosa_rvv_vgather_i8(const int8_t *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vi32, tosa_part_i32, int8_t);
}

#define tosa_vgather_u8 tosa_rvv_vgather_u8
TOSA_INLINE tosa_vi32 tosa_rvv_vgather_u8(const uint8_t *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vi32, tosa_part_i32, uint8_t);
}

#define tosa_vgather_i16 tosa_rvv_vgather_i16
TOSA_INLINE tosa_vi32 tosa_rvv_vgather_i16(const int16_t *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vi32, tosa_part_i32, int16_t);
}

#define tosa_vgather_u16 tosa_rvv_vgather_u16
TOSA_INLINE tosa_vi32 tosa_rvv_vgather_u16(const uint16_t *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vi32, tosa_part_i32, uint16_t);
}

#define tosa_vgather_i32 tosa_rvv_vgather_i32
TOSA_INLINE tosa_vi32 tosa_rvv_vgather_i32(const int32_t *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vi32, tosa_part_i32, int32_t);
}

#define tosa_vgather_f32 tosa_rvv_vgather_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vgather_f32(const float *from, tosa_vi32 offsets, int n)
{
    TOSA_RVV_GATHER(tosa_vf32, tosa_part_f32, float);
}

#define tosa_vscatter_i8 tosa_rvv_vscatter_i8
TOSA_INLINE void tosa_rvv_vscatter_i8(int8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_i8);
}

#define tosa_vscatter_u8 tosa_rvv_vscatter_u8
TOSA_INLINE void tosa_rvv_vscatter_u8(uint8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_u8);
}

#define tosa_vscatter_i16 tosa_rvv_vscatter_i16
TOSA_INLINE void tosa_rvv_vscatter_i16(int16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_i16);
}

#define tosa_vscatter_u16 tosa_rvv_vscatter_u16
TOSA_INLINE void tosa_rvv_vscatter_u16(uint16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_u16);
}

#define tosa_vscatter_i32 tosa_rvv_vscatter_i32
TOSA_INLINE void tosa_rvv_vscatter_i32(int32_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_i32);
}

#define tosa_vscatter_f32 tosa_rvv_vscatter_f32
TOSA_INLINE void tosa_rvv_vscatter_f32(float *to, int32_t step, tosa_vf32 a, int n)
{
    TOSA_RVV_SCATTER(tosa_part_f32);
}

#endif
