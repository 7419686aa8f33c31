/* tosa2c runtime: Arm's DSP extension, as in the Cortex-M4, M7 and M33.
 *
 * SMLAD multiplies two pairs of 16-bit halves. A word of four bytes widens into two such pairs: its
 * even bytes, and its odd ones.
 *
 * A word of ui8 holds int4 weights: the first two in its high nibbles, the others in its low ones.
 * Each counts as 16 times itself. */
#ifndef TOSA2C_DSP_H
#define TOSA2C_DSP_H

#include "tosa2c_base.h"

#if defined(TOSA2C_EMULATE)

#define tosa_fetch_word tosa_load_word
#define tosa_fetch_half(from) ((uint32_t)(from)[0] | (uint32_t)(from)[1] << 8)

TOSA_INLINE int32_t tosa_low_halves(int32_t a, int32_t b)
{
    return (int32_t)(((uint32_t)a & 0xFFFF) | (uint32_t)b << 16);
}

TOSA_INLINE int32_t tosa_high_halves(int32_t a, int32_t b)
{
    return tosa_low_halves(a >> 16, b >> 16);
}

TOSA_INLINE int32_t tosa_even_bytes(int32_t word)
{
    return tosa_low_halves((int8_t)word, (int8_t)(word >> 16));
}

TOSA_INLINE int32_t tosa_odd_bytes(int32_t word)
{
    return tosa_even_bytes(word >> 8);
}

TOSA_INLINE int32_t tosa_mac_halves(int32_t sum, int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)sum + (uint32_t)((int16_t)a * (int16_t)b) +
                     (uint32_t)((a >> 16) * (b >> 16)));
}

#elif !TOSA_GNU || !defined(__ARM_FEATURE_SIMD32)
#error "this model needs GCC or Clang with -mcpu=cortex-m4 -mthumb, or another core with the DSP \
extension; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else

TOSA_INLINE int32_t tosa_low_halves(int32_t a, int32_t b)
{
    TOSA_ASM_IN_ORDER("pkhbt %0, %1, %2, lsl #16" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

TOSA_INLINE int32_t tosa_high_halves(int32_t a, int32_t b)
{
    TOSA_ASM_IN_ORDER("pkhtb %0, %2, %1, asr #16" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

TOSA_INLINE int32_t tosa_even_bytes(int32_t word)
{
    int32_t halves;
    TOSA_ASM_IN_ORDER("sxtb16 %0, %1" : "=r"(halves) : "r"(word));
    return halves;
}

TOSA_INLINE int32_t tosa_odd_bytes(int32_t word)
{
    int32_t halves;
    TOSA_ASM_IN_ORDER("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
    return halves;
}

TOSA_INLINE int32_t tosa_mac_halves(int32_t sum, int32_t a, int32_t b)
{
    TOSA_ASM_IN_ORDER("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

/* Volatile, since GCC would keep a word for a later step or tile, on the stack. */
TOSA_INLINE int32_t tosa_fetch_word(const void *from)
{
    typedef TOSA_UNALIGNED int32_t unaligned_word;
    return *(const volatile unaligned_word *)from;
}

TOSA_INLINE uint32_t tosa_fetch_half(const void *from)
{
    typedef TOSA_UNALIGNED uint16_t unaligned_half;
    return *(const volatile unaligned_half *)from;
}

#include "tosa2c_thumb.h"

#endif

#include "tosa2c_scalar.h"

typedef struct {
    int32_t even, odd;
} tosa_i8x4, tosa_i16x4, tosa_u8x2;

TOSA_INLINE tosa_i8x4 tosa_widen_bytes(int32_t word)
{
    tosa_i8x4 bytes;
    bytes.odd = tosa_odd_bytes(word);
    bytes.even = tosa_even_bytes(word);
    return bytes;
}

#define tosa_load_i8x4(from) tosa_widen_bytes(tosa_fetch_word(from))

TOSA_INLINE tosa_i16x4 tosa_load_i16x4(const int16_t *from)
{
    const int32_t first = tosa_fetch_word(from);
    const int32_t second = tosa_fetch_word(from + 2);
    tosa_i16x4 halves;
    halves.odd = tosa_high_halves(first, second);
    halves.even = tosa_low_halves(first, second);
    return halves;
}

TOSA_INLINE tosa_u8x2 tosa_load_u8x2(const uint8_t *from)
{
    const uint32_t pairs = tosa_fetch_half(from);
    return tosa_widen_bytes((int32_t)((pairs | pairs << 20) & 0xF0F0F0F0));
}

TOSA_INLINE int32_t tosa_dot_i8_i8x4(int32_t sum, tosa_i8x4 a, tosa_i8x4 b)
{
    return tosa_mac_halves(tosa_mac_halves(sum, a.even, b.even), a.odd, b.odd);
}

#define tosa_dot_i16_i8x4 tosa_dot_i8_i8x4
#define tosa_dot_i8_u8x2 tosa_dot_i8_i8x4

#endif
