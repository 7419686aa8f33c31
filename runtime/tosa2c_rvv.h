/* tosa2c runtime: RISC-V's vectors.
 *
 * A vector is a GNU one of 16 lanes. Clang gives it enough registers for the least VLEN of -march,
 * and sets the length itself, so the code is right at any greater VLEN. Most portable functions
 * become one instruction. */
#ifndef TOSA2C_RVV_H
#define TOSA2C_RVV_H

#include "tosa2c_base.h"

#define TOSA_LANES 16
#define TOSA_STORES_SATURATE 1
#define TOSA_MAC_ROUNDS_ONCE 1

#if defined(TOSA2C_EMULATE)
/* The plain twins serve. */
#elif !TOSA_GNU_VECTORS || !defined(__clang__) || __clang_major__ < 19 ||                          \
    !defined(__riscv_vector) || __riscv_v_min_vlen < 128 || __riscv_v_elen < __riscv_xlen
#error                                                                                             \
    "this model needs Clang 19 or later with -march=rv64gcv, -march=rv32imac_zve32x_zvl128b or \
more; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#define TOSA_GROUPS_REGISTERS /* so a vector has one part, whatever their width */

#include "tosa2c_rvv_memory.h"

#define TOSA_U(vector) ((tosa_part_u32)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_rvv_vi32(tosa_part_u32 value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

#define tosa_vmin_i32 tosa_rvv_vmin_i32
TOSA_INLINE tosa_vi32 tosa_rvv_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    a.part[0] = __builtin_elementwise_min(a.part[0], b.part[0]);
    return a;
}

#define tosa_vmax_i32 tosa_rvv_vmax_i32
TOSA_INLINE tosa_vi32 tosa_rvv_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    a.part[0] = __builtin_elementwise_max(a.part[0], b.part[0]);
    return a;
}

#define tosa_vany_i32 tosa_rvv_vany_i32
TOSA_INLINE int32_t tosa_rvv_vany_i32(tosa_vi32 truths)
{
    return __builtin_reduce_or(truths.part[0]) != 0;
}

/* This is vmulh, which needs no elements of 64 bits. */
#define tosa_vmul_high tosa_rvv_vmul_high
TOSA_INLINE tosa_vi32 tosa_rvv_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    typedef TOSA_PART_OF(int64_t) wide;
    const wide product = TOSA_CONVERT(a.part[0], wide) * TOSA_CONVERT(b.part[0], wide);
    return tosa_rvv_vi32(TOSA_CONVERT(product >> 32, tosa_part_u32));
}

/* The low half of the product holds the bit that rounds. */
#define tosa_vmul_q31 tosa_rvv_vmul_q31
TOSA_INLINE tosa_vi32 tosa_rvv_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    const tosa_vi32 twice = tosa_rvv_vi32(TOSA_U(a) << 1);
    return tosa_rvv_vi32(TOSA_U(tosa_vmul_high(twice, b)) + (TOSA_U(twice) * TOSA_U(b) >> 31));
}

/* tosa_round_shift() of a number in two halves. `dropped` starts with the bit that rounds. */
TOSA_INLINE tosa_vi32 tosa_rvv_round_shift(tosa_part_u32 high, tosa_part_u32 low, tosa_vi32 shift)
{
    const tosa_part_u32 is_far = -(TOSA_U(shift) >> 5 & 1U);
    const tosa_part_u32 right = TOSA_U(shift) & 31U;
    const tosa_part_u32 left = ~TOSA_U(shift) & 31U;
    const tosa_part_i32 sign = (tosa_part_i32)high >> 31;
    const tosa_part_u32 above = ((tosa_part_u32)sign & is_far) | (high & ~is_far);
    const tosa_part_u32 word = (high & is_far) | (low & ~is_far);
    const tosa_part_u32 dropped = word << 1 << left | (low & is_far) >> right;
    return tosa_rvv_vi32((above << 1 << left | word >> right) + (dropped >> 31));
}

#define tosa_vapply_scale_32 tosa_rvv_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_rvv_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift)
{
    return tosa_rvv_round_shift(TOSA_U(tosa_vmul_high(a, multiplier)),
                                TOSA_U(a) * TOSA_U(multiplier), shift);
}

#define tosa_vapply_scale_32_double tosa_rvv_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_rvv_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                      tosa_vi32 shift)
{
    const tosa_part_i32 is_far = -TOSA_MASK(shift.part[0] > 31);
    /* In units of 2^30. */
    const tosa_part_i32 nudge = (a.part[0] >> 31 | 1) & -is_far;
    const tosa_part_u32 low = TOSA_U(a) * TOSA_U(multiplier);
    const tosa_part_i32 carry = ((tosa_part_i32)(low >> 30) + nudge) >> 2;
    return tosa_rvv_round_shift(TOSA_U(tosa_vmul_high(a, multiplier)) + (tosa_part_u32)carry,
                                low + ((tosa_part_u32)nudge << 30), shift);
}

#define tosa_vmac_f32 tosa_rvv_vmac_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
    sum.part[0] = __builtin_elementwise_fma(a.part[0], b.part[0], sum.part[0]);
    return sum;
}

#define tosa_vnearest_f32 tosa_rvv_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_rvv_vnearest_f32(tosa_vf32 a)
{
    const tosa_vi32 whole = {{TOSA_CONVERT(__builtin_elementwise_rint(a.part[0]), tosa_part_i32)}};
    return whole;
}

/* C's conversion is undefined for a number that does not fit, so it sees none. */
#define tosa_vto_i32_f32 tosa_rvv_vto_i32_f32
TOSA_INLINE tosa_vi32 tosa_rvv_vto_i32_f32(tosa_vf32 a)
{
    const tosa_part_i32 bits = (tosa_part_i32)a.part[0];
    const tosa_part_i32 fits = -TOSA_MASK((bits & INT32_MAX) < 0x4F000000);
    const tosa_part_i32 is_number = -TOSA_MASK((bits & INT32_MAX) <= 0x7F800000);
    const tosa_part_i32 fitting = bits & -fits;
    a.part[0] = (tosa_part_f32)fitting;
    tosa_vi32 whole = tosa_vnearest_f32(a);
    whole.part[0] |= (bits >> 31 ^ INT32_MAX) & -is_number & ~-fits;
    return whole;
}

#define tosa_vsqrt_f32 tosa_rvv_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vsqrt_f32(tosa_vf32 a)
{
    a.part[0] = __builtin_elementwise_sqrt(a.part[0]);
    return a;
}

#define tosa_vfloor_f32 tosa_rvv_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vfloor_f32(tosa_vf32 a)
{
    a.part[0] = __builtin_elementwise_floor(a.part[0]);
    return a;
}

#define tosa_vceil_f32 tosa_rvv_vceil_f32
TOSA_INLINE tosa_vf32 tosa_rvv_vceil_f32(tosa_vf32 a)
{
    a.part[0] = __builtin_elementwise_ceil(a.part[0]);
    return a;
}

#endif

#include "tosa2c_rvv_dot.h"

/* From here on only, since the headers above need the compiler's own to move bits. */
#if !defined(TOSA2C_EMULATE)
#undef tosa_memcpy
#undef tosa_memset
#define tosa_memcpy tosa_rvv_copy
#define tosa_memset tosa_rvv_fill
#endif

#endif
