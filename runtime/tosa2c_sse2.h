/* tosa2c runtime: x86-64 with SSE2, which each such processor has. */
#ifndef TOSA2C_SSE2_H
#define TOSA2C_SSE2_H

#include "tosa2c_base.h"

#define TOSA_LANES 4
#define TOSA_STORES_SATURATE 1

#if !defined(TOSA2C_EMULATE) && !defined(__x86_64__) && !defined(_M_X64) && !defined(__SSE2__)
#error "this model is for x86-64; compile it for another --target, or -DTOSA2C_EMULATE builds it \
anywhere, slowly"
#elif !defined(TOSA2C_EMULATE) && TOSA_GNU_VECTORS && defined(__SSE2__)
#include <emmintrin.h>

#include "tosa2c_lanes.h"

#define TOSA_I(vector) ((__m128i)(vector).part[0])
#define TOSA_F(vector) ((__m128)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_sse2_vi32(__m128i value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

TOSA_INLINE tosa_vf32 tosa_sse2_vf32(__m128 value)
{
    const tosa_vf32 vector = {{(tosa_part_f32)value}};
    return vector;
}

/* maxps and minps give their second operand if either is a NaN. */
#define tosa_vat_least_f32 tosa_sse2_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_sse2_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_sse2_vf32(_mm_max_ps(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vat_most_f32 tosa_sse2_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_sse2_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_sse2_vf32(_mm_min_ps(TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vnearest_f32 tosa_sse2_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_sse2_vnearest_f32(tosa_vf32 a)
{
    return tosa_sse2_vi32(_mm_cvtps_epi32(TOSA_F(a)));
}

#define tosa_vsqrt_f32 tosa_sse2_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_sse2_vsqrt_f32(tosa_vf32 a)
{
    return tosa_sse2_vf32(_mm_sqrt_ps(TOSA_F(a)));
}

/* Up to 8 bytes. */
TOSA_INLINE __m128i tosa_sse2_load(const void *from, int bytes)
{
    long long bits = 0;
    tosa_memcpy(&bits, from, (size_t)bytes);
    return _mm_set_epi64x(0, bits);
}

TOSA_INLINE void tosa_sse2_store(void *to, __m128i value, int bytes)
{
    tosa_memcpy(to, &value, (size_t)bytes);
}

/* A signed element widens as two copies of itself and a shift. */
#define tosa_vloadn_i8x2 tosa_sse2_vloadn_i8x2
TOSA_INLINE tosa_vi32 tosa_sse2_vloadn_i8x2(const int8_t *from, int n)
{
    const __m128i bytes = tosa_sse2_load(from, 2 * n);
    return tosa_sse2_vi32(_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8));
}

#define tosa_vloadn_i8 tosa_sse2_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_sse2_vloadn_i8(const int8_t *from, int n)
{
    const __m128i bytes = tosa_sse2_load(from, n);
    const __m128i pairs = _mm_unpacklo_epi8(bytes, bytes);
    return tosa_sse2_vi32(_mm_srai_epi32(_mm_unpacklo_epi16(pairs, pairs), 24));
}

#define tosa_vloadn_u8 tosa_sse2_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_sse2_vloadn_u8(const uint8_t *from, int n)
{
    const __m128i zero = _mm_setzero_si128();
    return tosa_sse2_vi32(
        _mm_unpacklo_epi16(_mm_unpacklo_epi8(tosa_sse2_load(from, n), zero), zero));
}

#define tosa_vloadn_i16 tosa_sse2_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_sse2_vloadn_i16(const int16_t *from, int n)
{
    const __m128i pairs = tosa_sse2_load(from, 2 * n);
    return tosa_sse2_vi32(_mm_srai_epi32(_mm_unpacklo_epi16(pairs, pairs), 16));
}

#define TOSA_PACK_I16(a, b) _mm_packs_epi32(TOSA_I(a), TOSA_I(b))

#define tosa_vstoren_i16 tosa_sse2_vstoren_i16
TOSA_INLINE void tosa_sse2_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    tosa_sse2_store(to, TOSA_PACK_I16(a, a), 2 * n);
}

#define tosa_vstore2_i16 tosa_sse2_vstore2_i16
TOSA_INLINE void tosa_sse2_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_sse2_store(to, TOSA_PACK_I16(a, b), 16);
}

#define tosa_vstoren_i8 tosa_sse2_vstoren_i8
TOSA_INLINE void tosa_sse2_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = TOSA_PACK_I16(a, a);
    tosa_sse2_store(to, _mm_packs_epi16(halves, halves), n);
}

#define tosa_vstore2_i8 tosa_sse2_vstore2_i8
TOSA_INLINE void tosa_sse2_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m128i halves = TOSA_PACK_I16(a, b);
    tosa_sse2_store(to, _mm_packs_epi16(halves, halves), 8);
}

#define tosa_vstore4_i8 tosa_sse2_vstore4_i8
TOSA_INLINE void tosa_sse2_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    tosa_sse2_store(to, _mm_packs_epi16(TOSA_PACK_I16(a, b), TOSA_PACK_I16(c, d)), 16);
}

#define tosa_vstoren_u8 tosa_sse2_vstoren_u8
TOSA_INLINE void tosa_sse2_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    const __m128i halves = TOSA_PACK_I16(a, a);
    tosa_sse2_store(to, _mm_packus_epi16(halves, halves), n);
}

#define tosa_vstore2_u8 tosa_sse2_vstore2_u8
TOSA_INLINE void tosa_sse2_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const __m128i halves = TOSA_PACK_I16(a, b);
    tosa_sse2_store(to, _mm_packus_epi16(halves, halves), 8);
}

#define tosa_vstore4_u8 tosa_sse2_vstore4_u8
TOSA_INLINE void tosa_sse2_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    tosa_sse2_store(to, _mm_packus_epi16(TOSA_PACK_I16(a, b), TOSA_PACK_I16(c, d)), 16);
}

#define tosa_vdot_i16_i16x2 tosa_sse2_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_sse2_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vi32 total =
        tosa_sse2_vi32(_mm_add_epi32(TOSA_I(sum), _mm_madd_epi16(TOSA_I(a), TOSA_I(b))));
    TOSA_PIN_VECTOR(total.part[0]);
    return total;
}

#endif

#include "tosa2c_words.h"

#endif
