/* tosa2c runtime: x86-64 with AVX-512 and its VNNI instructions. */
#ifndef TOSA2C_AVX512_H
#define TOSA2C_AVX512_H

#include "tosa2c_base.h"

#define TOSA_LANES 16
#define TOSA_STORES_SATURATE 1
#define TOSA_MAC_ROUNDS_ONCE 1

#if defined(TOSA2C_EMULATE)
/* The plain twins serve. */
#elif !TOSA_GNU_VECTORS ||                                                                         \
    !(defined(TOSA_TIER_AVX512) ||                                                                 \
      (defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512DQ__) &&                   \
       defined(__AVX512VL__) && defined(__AVX512VNNI__)))
#error                                                                                             \
    "this model needs GCC or Clang with -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include "tosa2c_intrinsics.h"

#define TOSA_X86(narrow, wide) wide
#define TOSA_BLEND_ODD(even, odd) _mm512_mask_blend_epi32(0xAAAA, even, odd)

#include "tosa2c_x86.h"

#define TOSA_FIRST(n) ((__mmask16)(((uint32_t)1U << (n)) - 1U))

#define tosa_vany_i32 tosa_avx512_vany_i32
TOSA_INLINE int32_t tosa_avx512_vany_i32(tosa_vi32 truths)
{
    return __builtin_expect(_mm512_test_epi32_mask(TOSA_I(truths), TOSA_I(truths)), 0) != 0;
}

#define tosa_vloadn_i8 tosa_avx512_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_avx512_vloadn_i8(const int8_t *from, int n)
{
    return tosa_x86_vi32(
        _mm512_cvtepi8_epi32(n == 16 ? _mm_loadu_si128((const __m128i *)(const void *)from)
                                     : _mm_maskz_loadu_epi8(TOSA_FIRST(n), from)));
}

#define tosa_vloadn_u8 tosa_avx512_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_avx512_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_x86_vi32(
        _mm512_cvtepu8_epi32(n == 16 ? _mm_loadu_si128((const __m128i *)(const void *)from)
                                     : _mm_maskz_loadu_epi8(TOSA_FIRST(n), from)));
}

#define tosa_vloadn_i16 tosa_avx512_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_avx512_vloadn_i16(const int16_t *from, int n)
{
    return tosa_x86_vi32(
        _mm512_cvtepi16_epi32(n == 16 ? _mm256_loadu_si256((const __m256i *)(const void *)from)
                                      : _mm256_maskz_loadu_epi16(TOSA_FIRST(n), from)));
}

#define tosa_vloadn_u16 tosa_avx512_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_avx512_vloadn_u16(const uint16_t *from, int n)
{
    return tosa_x86_vi32(
        _mm512_cvtepu16_epi32(n == 16 ? _mm256_loadu_si256((const __m256i *)(const void *)from)
                                      : _mm256_maskz_loadu_epi16(TOSA_FIRST(n), from)));
}

/* The narrowest access that holds the lanes is the least likely to span two cache lines. */
#define tosa_vloadn_word tosa_avx512_vloadn_word
TOSA_INLINE tosa_vi32 tosa_avx512_vloadn_word(const void *from, int n)
{
    if (n <= 4) {
        return tosa_x86_vi32(
            _mm512_zextsi128_si512(n == 4 ? _mm_loadu_si128((const __m128i *)from)
                                          : _mm_maskz_loadu_epi32((__mmask8)TOSA_FIRST(n), from)));
    }
    if (n <= 8) {
        return tosa_x86_pinned(_mm512_zextsi256_si512(
            n == 8 ? _mm256_loadu_si256((const __m256i *)from)
                   : _mm256_maskz_loadu_epi32((__mmask8)TOSA_FIRST(n), from)));
    }
    return tosa_x86_pinned(n == 16 ? _mm512_loadu_si512(from)
                                   : _mm512_maskz_loadu_epi32(TOSA_FIRST(n), from));
}

#define tosa_vappend_i32 tosa_avx512_vappend_i32
TOSA_INLINE tosa_vi32 tosa_avx512_vappend_i32(tosa_vi32 a, tosa_vi32 b, int n)
{
    if (n == 4) {
        return tosa_x86_vi32(_mm512_castsi256_si512(_mm256_inserti128_si256(
            _mm512_castsi512_si256(TOSA_I(a)), _mm512_castsi512_si128(TOSA_I(b)), 1)));
    }
    return tosa_x86_vi32(_mm512_inserti64x4(TOSA_I(a), _mm512_castsi512_si256(TOSA_I(b)), 1));
}

#define tosa_vstoren_word tosa_avx512_vstoren_word
TOSA_INLINE void tosa_avx512_vstoren_word(void *to, tosa_vi32 words, int n)
{
    if (n == 16) {
        _mm512_storeu_si512(to, TOSA_I(words));
    } else if (n == 8) {
        _mm256_storeu_si256((__m256i *)to, _mm512_castsi512_si256(TOSA_I(words)));
    } else if (n == 4) {
        _mm_storeu_si128((__m128i *)to, _mm512_castsi512_si128(TOSA_I(words)));
    } else if (n < 4) {
        _mm_mask_storeu_epi32(to, (__mmask8)TOSA_FIRST(n), _mm512_castsi512_si128(TOSA_I(words)));
    } else if (n < 8) {
        _mm256_mask_storeu_epi32(to, (__mmask8)TOSA_FIRST(n),
                                 _mm512_castsi512_si256(TOSA_I(words)));
    } else {
        _mm512_mask_storeu_epi32(to, TOSA_FIRST(n), TOSA_I(words));
    }
}

TOSA_INLINE void tosa_avx512_store_bytes(void *to, __m128i bytes, int n)
{
    if (n == 16 || n == 8 || n == 4) {
        tosa_memcpy(to, &bytes, (size_t)n);
    } else {
        _mm_mask_storeu_epi8(to, TOSA_FIRST(n), bytes);
    }
}

#define tosa_vstoren_i8 tosa_avx512_vstoren_i8
TOSA_INLINE void tosa_avx512_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    tosa_avx512_store_bytes(to, _mm512_cvtsepi32_epi8(TOSA_I(a)), n);
}

#define tosa_vstoren_u8 tosa_avx512_vstoren_u8
TOSA_INLINE void tosa_avx512_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    tosa_avx512_store_bytes(
        to, _mm512_cvtusepi32_epi8(_mm512_max_epi32(TOSA_I(a), _mm512_setzero_si512())), n);
}

#define tosa_vstoren_i16 tosa_avx512_vstoren_i16
TOSA_INLINE void tosa_avx512_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    _mm256_mask_storeu_epi16(to, TOSA_FIRST(n), _mm512_cvtsepi32_epi16(TOSA_I(a)));
}

/* Unoptimised, GCC's intrinsic is a macro that passes its mask as a signed number. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#define tosa_vlookup_i32 tosa_avx512_vlookup_i32
TOSA_INLINE tosa_vi32 tosa_avx512_vlookup_i32(const int32_t *table, tosa_vi32 index, int n)
{
    return tosa_x86_vi32(_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), TOSA_FIRST(n),
                                                     TOSA_I(index), table, 4));
}

#define tosa_vfraction_f32 tosa_avx512_vfraction_f32
TOSA_INLINE tosa_vf32 tosa_avx512_vfraction_f32(tosa_vf32 a)
{
    return tosa_x86_vf32(
        _mm512_maskz_reduce_ps(0xFFFF, TOSA_F(a), _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC));
}
#pragma GCC diagnostic pop

#define tosa_vtimes_exp2_f32 tosa_avx512_vtimes_exp2_f32
TOSA_INLINE tosa_vf32 tosa_avx512_vtimes_exp2_f32(tosa_vf32 a, tosa_vf32 exponent)
{
    return tosa_x86_vf32(_mm512_scalef_ps(TOSA_F(a), TOSA_F(exponent)));
}

/* maxps and minps keep a NaN in `a`, and the mask keeps one in `b`. */
#define tosa_vmax_f32 tosa_avx512_vmax_f32
TOSA_INLINE tosa_vf32 tosa_avx512_vmax_f32(tosa_vf32 a, tosa_vf32 b)
{
    const __mmask16 is_number = _mm512_cmp_ps_mask(TOSA_F(b), TOSA_F(b), _CMP_ORD_Q);
    return tosa_x86_vf32(_mm512_mask_max_ps(TOSA_F(b), is_number, TOSA_F(b), TOSA_F(a)));
}

#define tosa_vmin_f32 tosa_avx512_vmin_f32
TOSA_INLINE tosa_vf32 tosa_avx512_vmin_f32(tosa_vf32 a, tosa_vf32 b)
{
    const __mmask16 is_number = _mm512_cmp_ps_mask(TOSA_F(b), TOSA_F(b), _CMP_ORD_Q);
    return tosa_x86_vf32(_mm512_mask_min_ps(TOSA_F(b), is_number, TOSA_F(b), TOSA_F(a)));
}

/* The permutation reads only the low four bits of each lane. */
#define tosa_vnibble_i32 tosa_avx512_vnibble_i32
TOSA_INLINE tosa_vf32 tosa_avx512_vnibble_i32(tosa_vi32 word, tosa_vi32 place)
{
    const __m512 values = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1);
    word.part[0] >>= 4 * (place.part[0] & 7);
    return tosa_x86_vf32(_mm512_permutexvar_ps(TOSA_I(word), values));
}

TOSA_INLINE __m512i tosa_avx512_quarter(const void *table, int quarter)
{
    return _mm512_loadu_si512(&((const char *)table)[64 * quarter]);
}

/* The table fills four registers, and a permutation reads two. */
#define tosa_vlookup_top tosa_avx512_vlookup_top
TOSA_INLINE tosa_vi32 tosa_avx512_vlookup_top(const void *table, tosa_vi32 index)
{
    __m512i quarters[4];
    TOSA_EACH (i, 4) {
        quarters[i] = tosa_avx512_quarter(table, i);
    }
    const __mmask16 is_high = _mm512_test_epi32_mask(TOSA_I(index), _mm512_set1_epi32(128));
    const __m512i word = (__m512i)(index.part[0] >> 2);
    const __m512i low = _mm512_permutex2var_epi32(quarters[0], word, quarters[1]);
    const __m512i high = _mm512_permutex2var_epi32(quarters[2], word, quarters[3]);
    return tosa_x86_byte_to_top(_mm512_mask_blend_epi32(is_high, low, high), index);
}

/* A table of 256 bytes as one of 128 pairs, by the low seven bits of each 16. */
TOSA_INLINE __m512i tosa_avx512_lookup_pairs(const void *table, __m512i index)
{
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(index, _mm512_set1_epi16(64)),
                                   _mm512_permutex2var_epi16(tosa_avx512_quarter(table, 0), index,
                                                             tosa_avx512_quarter(table, 1)),
                                   _mm512_permutex2var_epi16(tosa_avx512_quarter(table, 2), index,
                                                             tosa_avx512_quarter(table, 3)));
}

#define tosa_vlookup_word tosa_avx512_vlookup_word
TOSA_INLINE tosa_vi32 tosa_avx512_vlookup_word(const void *table, tosa_vi32 words)
{
    const __m512i index = TOSA_I(words);
#if defined(__AVX512VBMI__)
    return tosa_x86_vi32(
        _mm512_mask_blend_epi8(_mm512_movepi8_mask(index),
                               _mm512_permutex2var_epi8(tosa_avx512_quarter(table, 0), index,
                                                        tosa_avx512_quarter(table, 1)),
                               _mm512_permutex2var_epi8(tosa_avx512_quarter(table, 2), index,
                                                        tosa_avx512_quarter(table, 3))));
#else
    /* Each byte then takes its entry from its own pair's low or high half. */
    const __m512i even = tosa_avx512_lookup_pairs(table, _mm512_srli_epi16(index, 1));
    const __m512i odd = tosa_avx512_lookup_pairs(table, _mm512_srli_epi16(index, 9));
    const __m512i pairs =
        _mm512_broadcast_i32x4(_mm_setr_epi32(0x02020000, 0x06060404, 0x0A0A0808, 0x0E0E0C0C));
    const __m512i places = _mm512_or_si512(pairs, _mm512_and_si512(index, _mm512_set1_epi8(1)));
    return tosa_x86_vi32(_mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(even, places),
                                                  0xAAAAAAAAAAAAAAAAU, odd, places));
#endif
}

#define tosa_vpermute_i32 tosa_avx512_vpermute_i32
TOSA_INLINE tosa_vi32 tosa_avx512_vpermute_i32(tosa_vi32 a, tosa_vi32 lanes)
{
    return tosa_x86_vi32(_mm512_permutexvar_epi32(TOSA_I(lanes), TOSA_I(a)));
}

#define tosa_vif_negative_f32 tosa_avx512_vif_negative_f32
TOSA_INLINE tosa_vf32 tosa_avx512_vif_negative_f32(tosa_vi32 sign, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_x86_vf32(
        _mm512_mask_blend_ps(_mm512_movepi32_mask(TOSA_I(sign)), TOSA_F(b), TOSA_F(a)));
}

/* In halves: Zen 4 converts those faster than it does a whole. */
#define tosa_vload_f16 tosa_avx512_vload_f16
TOSA_INLINE tosa_vf32 tosa_avx512_vload_f16(const uint16_t *from)
{
    const __m512 low = _mm512_castps256_ps512(
        _mm256_maskz_cvtph_ps(0xFF, _mm_loadu_si128((const __m128i *)(const void *)from)));
    return tosa_x86_vf32(_mm512_insertf32x8(
        low, _mm256_maskz_cvtph_ps(0xFF, _mm_loadu_si128((const __m128i *)(const void *)&from[8])),
        1));
}

#define tosa_vdecode_f16 tosa_avx512_vdecode_f16
TOSA_INLINE tosa_vf32 tosa_avx512_vdecode_f16(tosa_vi32 bits)
{
    return tosa_x86_vf32(_mm512_cvtph_ps(_mm512_cvtepi32_epi16(TOSA_I(bits))));
}

#define tosa_vencode_f16 tosa_avx512_vencode_f16
TOSA_INLINE tosa_vi32 tosa_avx512_vencode_f16(tosa_vf32 a)
{
    const __m256i bits = _mm512_maskz_cvtps_ph(0xFFFF, TOSA_F(a), _MM_FROUND_TO_NEAREST_INT);
    return tosa_x86_vi32(_mm512_cvtepu16_epi32(bits));
}

/* Packing works within each quarter of a register, so a permutation restores the order. */
TOSA_INLINE __m512i tosa_avx512_in_order(__m512i bytes)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
}

#define tosa_vstore2_i8 tosa_avx512_vstore2_i8
TOSA_INLINE void tosa_avx512_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m512i halves = _mm512_packs_epi32(TOSA_I(a), TOSA_I(b));
    tosa_vstoren_word(to, tosa_x86_vi32(tosa_avx512_in_order(_mm512_packs_epi16(halves, halves))),
                      8);
}

#define tosa_vstore4_i8 tosa_avx512_vstore4_i8
TOSA_INLINE void tosa_avx512_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                        tosa_vi32 d)
{
    const __m512i bytes = _mm512_packs_epi16(_mm512_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                             _mm512_packs_epi32(TOSA_I(c), TOSA_I(d)));
    _mm512_storeu_si512(to, tosa_avx512_in_order(bytes));
}

#define tosa_vstore2_u8 tosa_avx512_vstore2_u8
TOSA_INLINE void tosa_avx512_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m512i halves = _mm512_packs_epi32(TOSA_I(a), TOSA_I(b));
    tosa_vstoren_word(to, tosa_x86_vi32(tosa_avx512_in_order(_mm512_packus_epi16(halves, halves))),
                      8);
}

#define tosa_vstore4_u8 tosa_avx512_vstore4_u8
TOSA_INLINE void tosa_avx512_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                        tosa_vi32 d)
{
    const __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32(TOSA_I(a), TOSA_I(b)),
                                              _mm512_packs_epi32(TOSA_I(c), TOSA_I(d)));
    _mm512_storeu_si512(to, tosa_avx512_in_order(bytes));
}

#define tosa_vdot_u8_i8x4 tosa_avx512_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_avx512_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_pinned(_mm512_dpbusd_epi32(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
}

#define tosa_vdot_i16_i16x2 tosa_avx512_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_avx512_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_x86_pinned(_mm512_dpwssd_epi32(TOSA_I(sum), TOSA_I(a), TOSA_I(b)));
}

#endif

#include "tosa2c_words.h"

#endif
