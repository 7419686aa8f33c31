/* tosa2c runtime: the functions that AVX2 and AVX-512 spell alike.
 *
 * The including header defines TOSA_X86(narrow, wide) as the one of two names that suits its width.
 */
#ifndef TOSA2C_X86_H
#define TOSA2C_X86_H

#include "tosa2c_lanes.h"

typedef TOSA_X86(__m256i, __m512i) tosa_x86_int;
typedef TOSA_X86(__m256, __m512) tosa_x86_float;

#define TOSA_I(vector) ((tosa_x86_int)(vector).part[0])
#define TOSA_F(vector) ((tosa_x86_float)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_x86_vi32(tosa_x86_int value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

/* Pinned as a part, not as a register type: GCC keeps two copies of a sum whose type changes. */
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

#define tosa_vload_word tosa_x86_vload_word
TOSA_INLINE tosa_vi32 tosa_x86_vload_word(const void *from)
{
    return tosa_x86_pinned((tosa_x86_int) * (const tosa_x86_unaligned *)from);
}

#define tosa_vstore_word tosa_x86_vstore_word
TOSA_INLINE void tosa_x86_vstore_word(void *to, tosa_vi32 words)
{
    *(tosa_x86_unaligned *)to = words.part[0];
}

#define tosa_vload_f32 tosa_x86_vload_f32
TOSA_INLINE tosa_vf32 tosa_x86_vload_f32(const float *from)
{
    return tosa_x86_vf32(TOSA_F(tosa_vload_word(from)));
}

#define tosa_vstore_f32 tosa_x86_vstore_f32
TOSA_INLINE void tosa_x86_vstore_f32(float *to, tosa_vf32 a)
{
    *(tosa_x86_unaligned *)(void *)to = (tosa_part_i32)a.part[0];
}

#define tosa_vload_i32 tosa_vload_word
#define tosa_vstore_i32 tosa_vstore_word

#define tosa_vmin_i32 tosa_x86_vmin_i32
TOSA_INLINE tosa_vi32 tosa_x86_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(_mm256_min_epi32, _mm512_min_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i32 tosa_x86_vmax_i32
TOSA_INLINE tosa_vi32 tosa_x86_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(_mm256_max_epi32, _mm512_max_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i8x4 tosa_x86_vmax_i8x4
TOSA_INLINE tosa_vi32 tosa_x86_vmax_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(_mm256_max_epi8, _mm512_max_epi8)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmin_i8x4 tosa_x86_vmin_i8x4
TOSA_INLINE tosa_vi32 tosa_x86_vmin_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(TOSA_X86(_mm256_min_epi8, _mm512_min_epi8)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vzip_low_i32 tosa_x86_vzip_low_i32
TOSA_INLINE tosa_vi32 tosa_x86_vzip_low_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(
        TOSA_X86(_mm256_unpacklo_epi32, _mm512_unpacklo_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vzip_high_i32 tosa_x86_vzip_high_i32
TOSA_INLINE tosa_vi32 tosa_x86_vzip_high_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(
        TOSA_X86(_mm256_unpackhi_epi32, _mm512_unpackhi_epi32)(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmac_f32 tosa_x86_vmac_f32
TOSA_INLINE tosa_vf32 tosa_x86_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(
        TOSA_X86(_mm256_fmadd_ps, _mm512_fmadd_ps)(TOSA_F(a), TOSA_F(b), TOSA_F(sum)));
}

/* maxps and minps give their second operand if either is a NaN. */
#define tosa_vat_least_f32 tosa_x86_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_x86_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_x86_vf32(TOSA_X86(_mm256_max_ps, _mm512_max_ps)(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vat_most_f32 tosa_x86_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_x86_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_x86_vf32(TOSA_X86(_mm256_min_ps, _mm512_min_ps)(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vnearest_f32 tosa_x86_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_x86_vnearest_f32(tosa_vf32 a)
{
    return tosa_x86_vi32(TOSA_X86(_mm256_cvtps_epi32, _mm512_cvtps_epi32)(TOSA_F(a)));
}

#define tosa_vsqrt_f32 tosa_x86_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_x86_vsqrt_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(_mm256_sqrt_ps, _mm512_sqrt_ps)(TOSA_F(a)));
}

#define tosa_vfloor_f32 tosa_x86_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_x86_vfloor_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(_mm256_floor_ps, _mm512_floor_ps)(TOSA_F(a)));
}

#define tosa_vceil_f32 tosa_x86_vceil_f32
TOSA_INLINE tosa_vf32 tosa_x86_vceil_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(TOSA_X86(_mm256_ceil_ps, _mm512_ceil_ps)(TOSA_F(a)));
}

/* Moves the byte that each index names to the top of its word. */
TOSA_INLINE tosa_vi32 tosa_x86_byte_to_top(tosa_x86_int words, tosa_vi32 index)
{
    const tosa_part_u32 below = ~(tosa_part_u32)index.part[0] << 3 & 24U;
    return tosa_x86_vi32(
        TOSA_X86(_mm256_sllv_epi32, _mm512_sllv_epi32)(words, (tosa_x86_int)below));
}

/* Products of 64 bits are made for the even lanes, then for the odd ones. */
typedef TOSA_VECTOR_SIZE(TOSA_LANES * 4) uint64_t tosa_x86_pairs;
#define TOSA_EVEN(vector) ((tosa_x86_pairs)(vector).part[0])
#define TOSA_ODD(vector) (TOSA_EVEN(vector) >> 32)

TOSA_INLINE tosa_x86_pairs tosa_x86_product(tosa_x86_pairs a, tosa_x86_pairs b)
{
    return (tosa_x86_pairs)TOSA_X86(_mm256_mul_epi32, _mm512_mul_epi32)((tosa_x86_int)a,
                                                                        (tosa_x86_int)b);
}

#define tosa_vmul_high tosa_x86_vmul_high
TOSA_INLINE tosa_vi32 tosa_x86_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    const tosa_x86_pairs even = tosa_x86_product(TOSA_EVEN(a), TOSA_EVEN(b)) >> 32;
    const tosa_x86_pairs odd = tosa_x86_product(TOSA_ODD(a), TOSA_ODD(b));
    return tosa_x86_vi32(TOSA_BLEND_ODD((tosa_x86_int)even, (tosa_x86_int)odd));
}

#define tosa_vmul_q31 tosa_x86_vmul_q31
TOSA_INLINE tosa_vi32 tosa_x86_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    const tosa_x86_pairs even = (tosa_x86_product(TOSA_EVEN(a), TOSA_EVEN(b)) + 0x40000000U) >> 31;
    const tosa_x86_pairs odd = (tosa_x86_product(TOSA_ODD(a), TOSA_ODD(b)) + 0x40000000U) << 1;
    return tosa_x86_vi32(TOSA_BLEND_ODD((tosa_x86_int)even, (tosa_x86_int)odd));
}

TOSA_INLINE tosa_x86_pairs tosa_x86_scale(tosa_x86_pairs a, tosa_x86_pairs multiplier,
                                          tosa_x86_pairs shift, tosa_x86_pairs nudge)
{
    const tosa_x86_pairs zero = {0};
    const tosa_x86_pairs count = shift & 63U;
    const tosa_x86_pairs half = ((zero + 1U) << count) >> 1;
    const tosa_x86_pairs sum =
        tosa_x86_product(a, multiplier) + half + tosa_x86_product(nudge, zero + 0x40000000U);
#if TOSA_LANES == 16
    return (tosa_x86_pairs)_mm512_srav_epi64((__m512i)sum, (__m512i)count);
#else
    /* A logical shift of the value made positive stands in for the one that AVX2 lacks. */
    const tosa_x86_pairs top = zero + ((uint64_t)1 << 63);
    return ((sum ^ top) >> count) - (top >> count);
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

#define tosa_vapply_scale_32 tosa_x86_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_x86_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift)
{
    const tosa_vi32 none = {0};
    return tosa_x86_apply_scale(a, multiplier, shift, none);
}

#define tosa_vapply_scale_32_double tosa_x86_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_x86_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                      tosa_vi32 shift)
{
    const tosa_part_i32 is_far = -TOSA_MASK(shift.part[0] > 31);
    const tosa_vi32 nudge = {{((a.part[0] >> 31) | 1) & -is_far}};
    return tosa_x86_apply_scale(a, multiplier, shift, nudge);
}

#endif
