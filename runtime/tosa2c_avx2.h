/* tosa2c runtime: x86-64 with AVX2 and FMA. */
#ifndef TOSA2C_AVX2_H
#define TOSA2C_AVX2_H

#include "tosa2c_base.h"

#define TOSA_LANES 8
#define TOSA_STORES_SATURATE 1
#define TOSA_MAC_ROUNDS_ONCE 1

#if defined(TOSA2C_EMULATE)
/* The plain twins serve. */
#elif !TOSA_GNU_VECTORS || !(defined(TOSA_TIER_AVX2) || (defined(__AVX2__) && defined(__FMA__)))
#error                                                                                             \
    "this model needs GCC or Clang with -mavx2 -mfma; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include "tosa2c_intrinsics.h"

#define TOSA_X86(narrow, wide) narrow
#define TOSA_BLEND_ODD(even, odd) _mm256_blend_epi32(even, odd, 0xAA)

#include "tosa2c_x86.h"

#define tosa_vany_i32 tosa_avx2_vany_i32
TOSA_INLINE int32_t tosa_avx2_vany_i32(tosa_vi32 truths)
{
    return !__builtin_expect(_mm256_testz_si256(TOSA_I(truths), TOSA_I(truths)), 1);
}

/* In pieces of 4, 2 and 1 bytes. A copy of an odd size would go through the stack, and stall. */
TOSA_INLINE uint64_t tosa_avx2_load_few(const uint8_t *from, int bytes)
{
    uint64_t four = 0;
    uint64_t two = 0;
    tosa_memcpy(&four, from, (size_t)bytes & 4U);
    tosa_memcpy(&two, &from[bytes & 4], (size_t)bytes & 2U);
    const uint64_t one = (bytes & 1) != 0 ? from[bytes - 1] : 0U;
    const int bit_of_two = 8 * (bytes & 4);
    const int bit_of_one = 8 * (bytes & 6);
    return four | two << bit_of_two | one << bit_of_one;
}

TOSA_INLINE __m128i tosa_avx2_load(const void *from, int bytes)
{
    if (bytes == 16) {
        return _mm_loadu_si128((const __m128i *)from);
    }
    const long long rest =
        (long long)tosa_avx2_load_few(&((const uint8_t *)from)[bytes & 8], bytes & 7);
    if (bytes < 8) {
        return _mm_set_epi64x(0, rest);
    }
    const __m128i eight = _mm_loadl_epi64((const __m128i *)from);
    return bytes == 8 ? eight : _mm_unpacklo_epi64(eight, _mm_set_epi64x(0, rest));
}

TOSA_INLINE void tosa_avx2_store(void *to, __m128i value, int bytes)
{
    if ((bytes & (bytes - 1)) == 0) {
        tosa_memcpy(to, &value, (size_t)bytes);
        return;
    }
    typedef TOSA_VECTOR_SIZE(16) uint64_t pair;
    const pair halves = (pair)value;
    const uint64_t eight = halves[0];
    const uint64_t four = halves[bytes / 8];
    const int bit_of_two = 8 * (bytes & 4);
    const int bit_of_one = 8 * (bytes & 6);
    const uint64_t two = four >> bit_of_two;
    const uint64_t one = four >> bit_of_one;
    tosa_memcpy(to, &eight, (size_t)bytes & 8U);
    tosa_memcpy(&((char *)to)[bytes & 8], &four, (size_t)bytes & 4U);
    tosa_memcpy(&((char *)to)[bytes & 12], &two, (size_t)bytes & 2U);
    tosa_memcpy(&((char *)to)[bytes & 14], &one, (size_t)bytes & 1U);
}

TOSA_INLINE __m128i tosa_avx2_pack_i16(tosa_vi32 a)
{
    return _mm_packs_epi32(_mm256_castsi256_si128(TOSA_I(a)),
                           _mm256_extracti128_si256(TOSA_I(a), 1));
}

#define tosa_vloadn_i8 tosa_avx2_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_i8(const int8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi8_epi32(tosa_avx2_load(from, n)));
}

#define tosa_vloadn_u8 tosa_avx2_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepu8_epi32(tosa_avx2_load(from, n)));
}

#define tosa_vloadn_i16 tosa_avx2_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_i16(const int16_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi16_epi32(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vloadn_u16 tosa_avx2_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_u16(const uint16_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepu16_epi32(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vloadn_word tosa_avx2_vloadn_word
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_word(const void *from, int n)
{
    const tosa_part_i32 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    if (n == 4) {
        return tosa_x86_vi32(_mm256_zextsi128_si256(_mm_loadu_si128((const __m128i *)from)));
    }
    return tosa_x86_pinned(n == 8 ? _mm256_loadu_si256((const __m256i *)from)
                                  : _mm256_maskload_epi32((const int *)from, (__m256i)(lanes < n)));
}

#define tosa_vappend_i32 tosa_avx2_vappend_i32
TOSA_INLINE tosa_vi32 tosa_avx2_vappend_i32(tosa_vi32 a, tosa_vi32 b, int n)
{
    (void)n;
    return tosa_x86_vi32(_mm256_inserti128_si256(TOSA_I(a), _mm256_castsi256_si128(TOSA_I(b)), 1));
}

#define tosa_vloadn_i8x2 tosa_avx2_vloadn_i8x2
TOSA_INLINE tosa_vi32 tosa_avx2_vloadn_i8x2(const int8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi8_epi16(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vlookup_top tosa_avx2_vlookup_top
TOSA_INLINE tosa_vi32 tosa_avx2_vlookup_top(const void *table, tosa_vi32 index)
{
    const __m256i word = (__m256i)(index.part[0] & 252);
    return tosa_x86_byte_to_top(_mm256_i32gather_epi32((const int *)table, word, 1), index);
}

/* Looks up in 16 bytes of each half of a table. A shuffle gives 0 where an index is negative, so
 * the index's top bit chooses the half. */
TOSA_INLINE __m256i tosa_avx2_lookup_row(const void *table, int row, __m256i index)
{
    const __m256i low =
        _mm256_broadcastsi128_si256(_mm_loadu_si128(&((const __m128i *)table)[row]));
    const __m256i high =
        _mm256_broadcastsi128_si256(_mm_loadu_si128(&((const __m128i *)table)[row + 8]));
    return _mm256_or_si256(
        _mm256_shuffle_epi8(low, index),
        _mm256_shuffle_epi8(high, _mm256_xor_si256(index, _mm256_set1_epi8(INT8_MIN))));
}

#define tosa_vlookup_word tosa_avx2_vlookup_word
TOSA_INLINE tosa_vi32 tosa_avx2_vlookup_word(const void *table, tosa_vi32 words)
{
    const __m256i index = TOSA_I(words);
    __m256i rows[4];
    TOSA_EACH (i, 4) {
        rows[i] = _mm256_blendv_epi8(tosa_avx2_lookup_row(table, 2 * i, index),
                                     tosa_avx2_lookup_row(table, 2 * i + 1, index),
                                     _mm256_slli_epi16(index, 3));
    }
    return tosa_x86_vi32(
        _mm256_blendv_epi8(_mm256_blendv_epi8(rows[0], rows[1], _mm256_slli_epi16(index, 2)),
                           _mm256_blendv_epi8(rows[2], rows[3], _mm256_slli_epi16(index, 2)),
                           _mm256_slli_epi16(index, 1)));
}

#define tosa_vif_negative_f32 tosa_avx2_vif_negative_f32
TOSA_INLINE tosa_vf32 tosa_avx2_vif_negative_f32(tosa_vi32 sign, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(_mm256_blendv_ps(TOSA_F(b), TOSA_F(a), TOSA_F(sign)));
}

/* Every processor with AVX2 has F16C, though the C compiler's flags may not say so. */
TOSA_INLINE tosa_vf32 tosa_avx2_widen_f16(__m128i halves)
{
    __m256 floats;
    __asm__("vcvtph2ps {%1, %0|%0, %1}" : "=x"(floats) : "xm"(halves));
    return tosa_x86_vf32(floats);
}

#define tosa_vload_f16(from) tosa_avx2_widen_f16(tosa_avx2_load(from, 16))
#define tosa_vdecode_f16(bits) tosa_avx2_widen_f16(tosa_avx2_low_halves(bits))
TOSA_INLINE __m128i tosa_avx2_low_halves(tosa_vi32 a)
{
    return _mm_packus_epi32(_mm256_castsi256_si128(TOSA_I(a)),
                            _mm256_extracti128_si256(TOSA_I(a), 1));
}

/* maxps and minps keep a NaN in `a`. One in `b` sets all the bits, which is a NaN too. */
#define tosa_vmax_f32 tosa_avx2_vmax_f32
TOSA_INLINE tosa_vf32 tosa_avx2_vmax_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(_mm256_or_ps(_mm256_max_ps(TOSA_F(b), TOSA_F(a)),
                                      _mm256_cmp_ps(TOSA_F(b), TOSA_F(b), _CMP_UNORD_Q)));
}

#define tosa_vmin_f32 tosa_avx2_vmin_f32
TOSA_INLINE tosa_vf32 tosa_avx2_vmin_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(_mm256_or_ps(_mm256_min_ps(TOSA_F(b), TOSA_F(a)),
                                      _mm256_cmp_ps(TOSA_F(b), TOSA_F(b), _CMP_UNORD_Q)));
}

#define tosa_vevens_i32 tosa_avx2_vevens_i32
TOSA_INLINE tosa_vi32 tosa_avx2_vevens_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(
        _mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(TOSA_F(a), TOSA_F(b), 0x88), 0xD8));
}

#define tosa_vodds_i32 tosa_avx2_vodds_i32
TOSA_INLINE tosa_vi32 tosa_avx2_vodds_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_vi32(
        _mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(TOSA_F(a), TOSA_F(b), 0xDD), 0xD8));
}

#define tosa_vstoren_i16 tosa_avx2_vstoren_i16
TOSA_INLINE void tosa_avx2_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    tosa_avx2_store(to, tosa_avx2_pack_i16(a), 2 * n);
}

/* Packing works within each half of a register, so a permutation restores the order. */
TOSA_INLINE __m256i tosa_avx2_pack2_i16(tosa_vi32 a, tosa_vi32 b)
{
    return _mm256_permute4x64_epi64(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)), 0xD8);
}

#define tosa_vstore2_i16 tosa_avx2_vstore2_i16
TOSA_INLINE void tosa_avx2_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    _mm256_storeu_si256((__m256i *)(void *)to, tosa_avx2_pack2_i16(a, b));
}

#define tosa_vstoren_i8 tosa_avx2_vstoren_i8
TOSA_INLINE void tosa_avx2_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = tosa_avx2_pack_i16(a);
    tosa_avx2_store(to, _mm_packs_epi16(halves, halves), n);
}

#define tosa_vstore2_i8 tosa_avx2_vstore2_i8
TOSA_INLINE void tosa_avx2_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m256i halves = tosa_avx2_pack2_i16(a, b);
    tosa_avx2_store(
        to, _mm_packs_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
        16);
}

#define tosa_vstore4_i8 tosa_avx2_vstore4_i8
TOSA_INLINE void tosa_avx2_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                             _mm256_packs_epi32(TOSA_I(c), TOSA_I(d)));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((__m256i *)(void *)to, _mm256_permutevar8x32_epi32(bytes, order));
}

#define tosa_vstoren_u8 tosa_avx2_vstoren_u8
TOSA_INLINE void tosa_avx2_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = tosa_avx2_pack_i16(a);
    tosa_avx2_store(to, _mm_packus_epi16(halves, halves), n);
}

#define tosa_vstore2_u8 tosa_avx2_vstore2_u8
TOSA_INLINE void tosa_avx2_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m256i halves = tosa_avx2_pack2_i16(a, b);
    tosa_avx2_store(
        to, _mm_packus_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
        16);
}

#define tosa_vstore4_u8 tosa_avx2_vstore4_u8
TOSA_INLINE void tosa_avx2_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                              _mm256_packs_epi32(TOSA_I(c), TOSA_I(d)));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((__m256i *)(void *)to, _mm256_permutevar8x32_epi32(bytes, order));
}

/* AVX-512 has the same instructions under another encoding. */
#if defined(__AVXVNNI__)
#define TOSA_DPBUSD _mm256_dpbusd_avx_epi32
#define TOSA_DPWSSD _mm256_dpwssd_avx_epi32
#elif defined(__AVX512VNNI__) && defined(__AVX512VL__)
#define TOSA_DPBUSD _mm256_dpbusd_epi32
#define TOSA_DPWSSD _mm256_dpwssd_epi32
#endif

#ifdef TOSA_DPBUSD
#define tosa_vdot_u8_i8x4 tosa_avx2_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_avx2_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_pinned(TOSA_DPBUSD(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
}
#endif

#define tosa_vdot_i16_i16x2 tosa_avx2_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_avx2_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
#ifdef TOSA_DPWSSD
    return tosa_x86_pinned(TOSA_DPWSSD(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
#else
    return tosa_x86_pinned(_mm256_add_epi32(TOSA_I(sum), _mm256_madd_epi16(TOSA_I(a), TOSA_I(b))));
#endif
}

#endif

#include "tosa2c_words.h"

#endif
