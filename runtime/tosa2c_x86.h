/* tosa2c runtime: the functions that AVX2 and AVX-512 spell alike.
 *
 * The including header defines TOSA_X86(name) as the intrinsic of its width, and the register
 * types. */
#ifndef TOSA2C_X86_H
#define TOSA2C_X86_H

#include "tosa2c_lanes.h"

#define TOSA_I(vector) ((tosa_x86_int)(vector).part[0])
#define TOSA_F(vector) ((tosa_x86_float)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_x86_vi32(tosa_x86_int value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

/* Pinned in its own type: GCC would keep a sum that changes type around a loop in two registers. */
TOSA_INLINE tosa_vi32 tosa_x86_pinned(tosa_x86_int value)
{
    tosa_part_i32 sum = (tosa_part_i32)value;
    TOSA_PIN_VECTOR(sum);
    const tosa_vi32 vector = {{sum}};
    return vector;
}

TOSA_INLINE tosa_vf32 tosa_x86_vf32(tosa_x86_float value)
{
    const tosa_vf32 vector = {{(tosa_part_f32)value}};
    return vector;
}

/* Kernels inline thousands of these, so they do without the branches for partial vectors. */
typedef tosa_part_i32 tosa_x86_unaligned TOSA_UNALIGNED;

#define tosa_vload_word tosa_vload_word
TOSA_INLINE tosa_vi32 tosa_vload_word(const void *from)
{
    return tosa_x86_pinned((tosa_x86_int) * (const tosa_x86_unaligned *)from);
}

TOSA_INLINE void tosa_vstore_word(void *to, tosa_vi32 words)
{
    *(tosa_x86_unaligned *)to = words.part[0];
}

TOSA_INLINE tosa_vf32 tosa_vload_f32(const float *from)
{
    return tosa_x86_vf32(TOSA_F(tosa_vload_word(from)));
}

TOSA_INLINE void tosa_vstore_f32(float *to, tosa_vf32 a)
{
    *(tosa_x86_unaligned *)to = (tosa_part_i32)a.part[0];
}

#define tosa_vload_i32 tosa_vload_word
#define tosa_vstore_i32 tosa_vstore_word

#define tosa_vmin_i32 tosa_vmin_i32
TOSA_INLINE tosa_vi32 tosa_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(min_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i32 tosa_vmax_i32
TOSA_INLINE tosa_vi32 tosa_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(max_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i8x4 tosa_vmax_i8x4
TOSA_INLINE tosa_vi32 tosa_vmax_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(max_epi8)(TOSA_I(a), TOSA_I(b)));
}

TOSA_INLINE tosa_vi32 tosa_vmin_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(min_epi8)(TOSA_I(a), TOSA_I(b)));
}

TOSA_INLINE tosa_vi32 tosa_vzip_low_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(unpacklo_epi32)(TOSA_I(a), TOSA_I(b)));
}

TOSA_INLINE tosa_vi32 tosa_vzip_high_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(unpackhi_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmac_f32 tosa_vmac_f32
TOSA_INLINE tosa_vf32 tosa_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(TOSA_X86(fmadd_ps)(TOSA_F(a), TOSA_F(b), TOSA_F(sum)));
}

/* maxps and minps give their second operand if either is a NaN. */
#define tosa_vat_least_f32 tosa_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_x86_vf32(TOSA_X86(max_ps)(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vat_most_f32 tosa_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_x86_vf32(TOSA_X86(min_ps)(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vnearest_f32 tosa_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_vnearest_f32(tosa_vf32 a)
{
    return tosa_x86_vi32(TOSA_X86(cvtps_epi32)(TOSA_F(a)));
}

#define tosa_vsqrt_f32 tosa_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_vsqrt_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(sqrt_ps)(TOSA_F(a)));
}

#define tosa_vfloor_f32 tosa_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_vfloor_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(floor_ps)(TOSA_F(a)));
}

#define tosa_vceil_f32 tosa_vceil_f32
TOSA_INLINE tosa_vf32 tosa_vceil_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(ceil_ps)(TOSA_F(a)));
}

/* Moves the byte that each index names to the top of its word. */
TOSA_INLINE tosa_vi32 tosa_x86_byte_to_top(tosa_x86_int words, tosa_vi32 index)
{
    const tosa_part_u32 below = ~(tosa_part_u32)index.part[0] << 3 & 24;
    return tosa_x86_vi32(TOSA_X86(sllv_epi32)(words, (tosa_x86_int)below));
}

/* Products of 64 bits are made for the even lanes, then for the odd ones. */
typedef TOSA_VECTOR_SIZE(TOSA_LANES * 4) uint64_t tosa_x86_pairs;
#define TOSA_EVEN(vector) ((tosa_x86_pairs)(vector).part[0])
#define TOSA_ODD(vector) (TOSA_EVEN(vector) >> 32)

TOSA_INLINE tosa_x86_pairs tosa_x86_product(tosa_x86_pairs a, tosa_x86_pairs b)
{
    return (tosa_x86_pairs)TOSA_X86(mul_epi32)((tosa_x86_int)a, (tosa_x86_int)b);
}

#define tosa_vmul_high tosa_vmul_high
TOSA_INLINE tosa_vi32 tosa_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    const tosa_x86_pairs even = tosa_x86_product(TOSA_EVEN(a), TOSA_EVEN(b)) >> 32;
    const tosa_x86_pairs odd = tosa_x86_product(TOSA_ODD(a), TOSA_ODD(b));
    return tosa_x86_vi32(TOSA_BLEND_ODD((tosa_x86_int)even, (tosa_x86_int)odd));
}

#define tosa_vmul_q31 tosa_vmul_q31
TOSA_INLINE tosa_vi32 tosa_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    const tosa_x86_pairs even = (tosa_x86_product(TOSA_EVEN(a), TOSA_EVEN(b)) + 0x40000000) >> 31;
    const tosa_x86_pairs odd = (tosa_x86_product(TOSA_ODD(a), TOSA_ODD(b)) + 0x40000000) << 1;
    return tosa_x86_vi32(TOSA_BLEND_ODD((tosa_x86_int)even, (tosa_x86_int)odd));
}

TOSA_INLINE tosa_x86_pairs tosa_x86_scale(tosa_x86_pairs a, tosa_x86_pairs multiplier,
                                          tosa_x86_pairs shift, tosa_x86_pairs nudge)
{
    const tosa_x86_pairs zero = {0};
    shift &= 63;
    const tosa_x86_pairs half = ((zero + 1) << shift) >> 1;
    const tosa_x86_pairs sum =
        tosa_x86_product(a, multiplier) + half + tosa_x86_product(nudge, zero + 0x40000000);
#if TOSA_LANES == 16
    return (tosa_x86_pairs)_mm512_srav_epi64((__m512i)sum, (__m512i)shift);
#else
    /* A logical shift of the value made positive stands in for the one that AVX2 lacks. */
    const tosa_x86_pairs top = zero + ((uint64_t)1 << 63);
    return ((sum ^ top) >> shift) - (top >> shift);
#endif
}

TOSA_INLINE tosa_vi32 tosa_x86_apply_scale(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift,
                                           tosa_vi32 nudge)
{
    const tosa_x86_pairs even =
        tosa_x86_scale(TOSA_EVEN(a), TOSA_EVEN(multiplier), TOSA_EVEN(shift), TOSA_EVEN(nudge));
    const tosa_x86_pairs odd =
        tosa_x86_scale(TOSA_ODD(a), TOSA_ODD(multiplier), TOSA_ODD(shift), TOSA_ODD(nudge));
    return tosa_x86_vi32(TOSA_BLEND_ODD((tosa_x86_int)even, (tosa_x86_int)(odd << 32)));
}

#define tosa_vapply_scale_32 tosa_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift)
{
    const tosa_vi32 none = {{{0}}};
    return tosa_x86_apply_scale(a, multiplier, shift, none);
}

#define tosa_vapply_scale_32_double tosa_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                  tosa_vi32 shift)
{
    const tosa_vi32 nudge = {{((a.part[0] >> 31) | 1) & (shift.part[0] > 31)}};
    return tosa_x86_apply_scale(a, multiplier, shift, nudge);
}

#endif
