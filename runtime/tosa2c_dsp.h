/* tosa2c runtime: Arm's DSP extension, as in the Cortex-M4, M7 and M33. Any compiler with ACLE's
 * intrinsics will do; GNU C's extensions keep the instructions in the order of the source.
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

/* A mask, since tcc leaves out a cast from int8_t to uint16_t. */
#define tosa_even_bytes tosa_plain_even_bytes
TOSA_INLINE int32_t tosa_plain_even_bytes(int32_t word)
{
    const uint32_t halves = ((uint32_t)(int8_t)word & 0xFFFFU) | (uint32_t)(int8_t)(word >> 16)
                                                                     << 16;
    return (int32_t)halves;
}

#define tosa_smlad tosa_plain_smlad
TOSA_INLINE int32_t tosa_plain_smlad(int32_t a, int32_t b, int32_t sum)
{
    const int32_t low = (int32_t)(int16_t)a * (int16_t)b;
    const int32_t high = (a >> 16) * (b >> 16);
    const uint32_t total = (uint32_t)sum + (uint32_t)low + (uint32_t)high;
    return (int32_t)total;
}

#elif !defined(__ARM_FEATURE_SIMD32) && !defined(__ARM_FEATURE_DSP)
#error "this model needs -mcpu=cortex-m4 -mthumb, or another core with the DSP extension; \
-DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include <arm_acle.h>

#include "tosa2c_thumb.h"

#define tosa_even_bytes __sxtb16
#define tosa_smlad __smlad
#endif

#include "tosa2c_scalar.h"

#if TOSA_GNU && !defined(TOSA2C_EMULATE)

/* The intrinsic may put its result in any register. A full tile's sums then move about, and spill.
 */
TOSA_INLINE int32_t tosa_mac_halves(int32_t sum, int32_t a, int32_t b)
{
    TOSA_ASM_IN_ORDER("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

/* ACLE has no intrinsics for these three, and GCC makes several instructions of their C. */
TOSA_INLINE int32_t tosa_low_halves(uint32_t a, uint32_t b)
{
    int32_t halves;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(halves) : "r"(a), "r"(b));
    return halves;
}

TOSA_INLINE int32_t tosa_high_halves(uint32_t a, uint32_t b)
{
    int32_t halves;
    __asm__("pkhtb %0, %2, %1, asr #16" : "=r"(halves) : "r"(a), "r"(b));
    return halves;
}

TOSA_INLINE int32_t tosa_odd_bytes(int32_t word)
{
    int32_t halves;
    __asm__("sxtb16 %0, %1, ror #8" : "=r"(halves) : "r"(word));
    return halves;
}

typedef TOSA_UNALIGNED int32_t tosa_unaligned_word;
typedef TOSA_UNALIGNED uint16_t tosa_unaligned_half;

/* Volatile, since GCC would otherwise save the word on the stack for a later step or tile. */
TOSA_INLINE int32_t tosa_fetch_word(const void *from)
{
    return *(const volatile tosa_unaligned_word *)from;
}

TOSA_INLINE uint32_t tosa_fetch_half(const void *from)
{
    return *(const volatile tosa_unaligned_half *)from;
}

/* newlib moves bytes singly unless both places are aligned. */
TOSA_INLINE void tosa_move_words(void *to, const void *from, size_t bytes)
{
    if ((tosa_address(to) | tosa_address(from)) % 4U == 0U ||
        tosa_address(to) - tosa_address(from) < bytes) {
        tosa_memmove(to, from, bytes);
        return;
    }
    for (size_t at = 0; at < bytes / 4U * 4U; at += 4U) {
        *(tosa_unaligned_word *)(void *)&((char *)to)[at] =
            tosa_fetch_word(&((const char *)from)[at]);
    }
    for (size_t at = bytes / 4U * 4U; at < bytes; at++) {
        ((char *)to)[at] = ((const volatile char *)from)[at];
    }
}

#undef tosa_memmove
#define tosa_memmove tosa_move_words

#else

TOSA_INLINE int32_t tosa_mac_halves(int32_t sum, int32_t a, int32_t b)
{
    return tosa_smlad(a, b, sum);
}

TOSA_INLINE int32_t tosa_low_halves(uint32_t a, uint32_t b)
{
    const uint32_t halves = (a & 0xFFFFU) | b << 16;
    return (int32_t)halves;
}

TOSA_INLINE int32_t tosa_high_halves(uint32_t a, uint32_t b)
{
    const uint32_t halves = a >> 16 | (b & 0xFFFF0000U);
    return (int32_t)halves;
}

TOSA_INLINE int32_t tosa_odd_bytes(int32_t word)
{
    const uint32_t rotated = (uint32_t)word >> 8 | (uint32_t)word << 24;
    return tosa_even_bytes((int32_t)rotated);
}

TOSA_INLINE int32_t tosa_fetch_word(const void *from)
{
    int32_t word;
    tosa_memcpy(&word, from, sizeof word);
    return word;
}

TOSA_INLINE uint32_t tosa_fetch_half(const void *from)
{
    uint16_t half;
    tosa_memcpy(&half, from, sizeof half);
    return half;
}

#endif

/* Operands widen where they are first used, so that loads may follow each other. */
typedef int32_t tosa_i8x4, tosa_i16x2, tosa_u8x2;

#if TOSA_GNU || defined(TOSA2C_EMULATE)
#define tosa_load_i8x4 tosa_fetch_word
#else
/* Volatile keeps the loads in order, and stops them from being merged into an LDRD or LDM, which
 * would fault at an odd address. The memory is bytes or constant, so its type does not matter. */
#define tosa_load_i8x4(from) (*(const volatile int32_t *)(const void *)(from))
#endif
#define tosa_load_i16x2 tosa_load_i8x4

TOSA_INLINE int32_t tosa_dot_i8_i8x4(int32_t sum, tosa_i8x4 a, tosa_i8x4 b)
{
    const int32_t partial = tosa_mac_halves(sum, tosa_odd_bytes(a), tosa_odd_bytes(b));
    return tosa_mac_halves(partial, tosa_even_bytes(a), tosa_even_bytes(b));
}

/* Overlaid weights. A half of `a` holds the bytes p and q, and one of `b` is 256 x + y. These give
 *
 *     p (256 x + y)  +  (256 q + 127 - p) y  =  256 (p x + q y) + 127 y
 *
 * with one instruction to prepare each word of weights, where the plain dot takes two. */
TOSA_INLINE int32_t tosa_dot_even(int32_t sum, tosa_i8x4 a, tosa_i16x2 b)
{
    return tosa_mac_halves(sum, tosa_even_bytes(a), b);
}

TOSA_INLINE int32_t tosa_dot_odd(int32_t sum, tosa_i8x4 a, tosa_i16x2 b)
{
    return tosa_mac_halves(sum, a ^ 0x007F007F, tosa_even_bytes(b));
}

/* The plain dot of overlaid weights, which is exact even where 256 x + y has wrapped round. */
TOSA_INLINE int32_t tosa_dot_i8_i16x2(int32_t sum, tosa_i8x4 a, tosa_i16x2 b)
{
    /* Gives x back what a negative y borrowed. A carry between the halves ends in cleared bits. */
    const uint32_t rounded = ((uint32_t)b & 0xFF80FF80U) + 0x00800080U;
    const int32_t partial =
        tosa_mac_halves(sum, tosa_even_bytes(a), tosa_odd_bytes((int32_t)rounded));
    return tosa_mac_halves(partial, tosa_odd_bytes(a), tosa_even_bytes(b));
}

TOSA_INLINE tosa_u8x2 tosa_load_u8x2(const uint8_t *from)
{
    const uint32_t pairs = tosa_fetch_half(from);
    const uint32_t bytes = (pairs | pairs << 20) & 0xF0F0F0F0U;
    return (int32_t)bytes;
}

#define tosa_dot_i8_u8x2 tosa_dot_i8_i8x4

typedef struct {
    uint32_t first;
    uint32_t second;
} tosa_i16x4;

TOSA_INLINE tosa_i16x4 tosa_load_i16x4(const int16_t *from)
{
    tosa_i16x4 halves;
    halves.first = (uint32_t)tosa_fetch_word(from);
    halves.second = (uint32_t)tosa_fetch_word(&from[2]);
    return halves;
}

TOSA_INLINE int32_t tosa_dot_i16_i8x4(int32_t sum, tosa_i16x4 a, tosa_i8x4 b)
{
    const int32_t partial =
        tosa_mac_halves(sum, tosa_high_halves(a.first, a.second), tosa_odd_bytes(b));
    return tosa_mac_halves(partial, tosa_low_halves(a.first, a.second), tosa_even_bytes(b));
}

#endif
