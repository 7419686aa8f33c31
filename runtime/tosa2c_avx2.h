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

typedef __m256i tosa_x86_int;
typedef __m256 tosa_x86_float;
#define TOSA_X86(name) _mm256_##name
#define TOSA_BLEND_ODD(even, odd) _mm256_blend_epi32(even, odd, 0xAA)

#include "tosa2c_x86.h"

#define tosa_vany_i32 tosa_vany_i32
TOSA_INLINE int32_t tosa_vany_i32(tosa_vi32 truths)
{
    return !__builtin_expect(_mm256_testz_si256(TOSA_I(truths), TOSA_I(truths)), 1);
}

TOSA_INLINE __m128i tosa_avx2_load(const void *from, int bytes)
{
    __m128i loaded = _mm_setzero_si128();
    if (bytes == 8)
        return _mm_loadl_epi64((const __m128i *)from);
    tosa_memcpy(&loaded, from, (size_t)bytes);
    return loaded;
}

TOSA_INLINE void tosa_avx2_store(void *to, __m128i value, int bytes)
{
    tosa_memcpy(to, &value, (size_t)bytes);
}

TOSA_INLINE __m128i tosa_avx2_pack_i16(tosa_vi32 a)
{
    return _mm_packs_epi32(_mm256_castsi256_si128(TOSA_I(a)),
                           _mm256_extracti128_si256(TOSA_I(a), 1));
}

#define tosa_vloadn_i8 tosa_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_vloadn_i8(const int8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi8_epi32(tosa_avx2_load(from, n)));
}

#define tosa_vloadn_u8 tosa_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepu8_epi32(tosa_avx2_load(from, n)));
}

#define tosa_vloadn_i16 tosa_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_vloadn_i16(const int16_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi16_epi32(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vloadn_u16 tosa_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_vloadn_u16(const uint16_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepu16_epi32(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vloadn_word tosa_vloadn_word
TOSA_INLINE tosa_vi32 tosa_vloadn_word(const void *from, int n)
{
    const tosa_part_i32 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    return tosa_x86_pinned(n == 8 ? _mm256_loadu_si256((const __m256i *)from)
                                  : _mm256_maskload_epi32((const int *)from, (__m256i)(lanes < n)));
}

#define tosa_vloadn_i8x2 tosa_vloadn_i8x2
TOSA_INLINE tosa_vi32 tosa_vloadn_i8x2(const int8_t *from, int n)
{
    return tosa_x86_vi32(_mm256_cvtepi8_epi16(tosa_avx2_load(from, 2 * n)));
}

#define tosa_vlookup_top tosa_vlookup_top
TOSA_INLINE tosa_vi32 tosa_vlookup_top(const void *table, tosa_vi32 index)
{
    const __m256i word = (__m256i)(index.part[0] & 252);
    return tosa_x86_byte_to_top(_mm256_i32gather_epi32((const int *)table, word, 1), index);
}

#define tosa_vstoren_i16 tosa_vstoren_i16
TOSA_INLINE void tosa_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    tosa_avx2_store(to, tosa_avx2_pack_i16(a), 2 * n);
}

/* Packing works within each half of a register, so a permutation restores the order. */
TOSA_INLINE __m256i tosa_avx2_pack2_i16(tosa_vi32 a, tosa_vi32 b)
{
    return _mm256_permute4x64_epi64(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)), 0xD8);
}

#define tosa_vstore2_i16 tosa_vstore2_i16
TOSA_INLINE void tosa_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    _mm256_storeu_si256((__m256i *)(void *)to, tosa_avx2_pack2_i16(a, b));
}

#define tosa_vstoren_i8 tosa_vstoren_i8
TOSA_INLINE void tosa_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = tosa_avx2_pack_i16(a);
    tosa_avx2_store(to, _mm_packs_epi16(halves, halves), n);
}

#define tosa_vstore2_i8 tosa_vstore2_i8
TOSA_INLINE void tosa_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m256i halves = tosa_avx2_pack2_i16(a, b);
    tosa_avx2_store(
        to, _mm_packs_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
        16);
}

#define tosa_vstore4_i8 tosa_vstore4_i8
TOSA_INLINE void tosa_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, tosa_vi32 d)
{
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                             _mm256_packs_epi32(TOSA_I(c), TOSA_I(d)));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((__m256i *)(void *)to, _mm256_permutevar8x32_epi32(bytes, order));
}

#define tosa_vstoren_u8 tosa_vstoren_u8
TOSA_INLINE void tosa_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = tosa_avx2_pack_i16(a);
    tosa_avx2_store(to, _mm_packus_epi16(halves, halves), n);
}

#define tosa_vstore2_u8 tosa_vstore2_u8
TOSA_INLINE void tosa_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m256i halves = tosa_avx2_pack2_i16(a, b);
    tosa_avx2_store(
        to, _mm_packus_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)),
        16);
}

#define tosa_vstore4_u8 tosa_vstore4_u8
TOSA_INLINE void tosa_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, tosa_vi32 d)
{
    const __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                              _mm256_packs_epi32(TOSA_I(c), TOSA_I(d)));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((__m256i *)(void *)to, _mm256_permutevar8x32_epi32(bytes, order));
}

/* AVX-512 has the same instructions under another encoding. */
#if defined(__AVXVNNI__)
#define TOSA_VNNI(name) _mm256_##name##_avx_epi32
#elif defined(__AVX512VNNI__) && defined(__AVX512VL__)
#define TOSA_VNNI(name) _mm256_##name##_epi32
#endif

#ifdef TOSA_VNNI
#define tosa_vdot_u8_i8x4 tosa_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_pinned(TOSA_VNNI(dpbusd)(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
}
#endif

#define tosa_vdot_i16_i16x2 tosa_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
#ifdef TOSA_VNNI
    return tosa_x86_pinned(TOSA_VNNI(dpwssd)(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
#else
    return tosa_x86_pinned(_mm256_add_epi32(TOSA_I(sum), _mm256_madd_epi16(TOSA_I(a), TOSA_I(b))));
#endif
}

#endif

#include "tosa2c_words.h"

#endif
