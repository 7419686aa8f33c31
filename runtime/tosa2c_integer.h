/* tosa2c runtime: the specification's integer arithmetic.
 *
 * Every function is defined for every argument. Where the specification has a REQUIRE, sums and
 * products wrap, shift counts are taken modulo the width, and a division by zero gives zero. */
#ifndef TOSA2C_INTEGER_H
#define TOSA2C_INTEGER_H

#include "tosa2c_base.h"

/* A target whose sums are scalars defines this as TOSA_PIN. */
#ifndef TOSA_KEEP_ORDER
#define TOSA_KEEP_ORDER(sum)
#endif

TOSA_INLINE int32_t tosa_add_i32(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

TOSA_INLINE int32_t tosa_sub_i32(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

TOSA_INLINE int32_t tosa_mul_i32(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

TOSA_INLINE int32_t tosa_mac_i32(int32_t sum, int32_t a, int32_t b)
{
    sum = tosa_add_i32(sum, tosa_mul_i32(a, b));
    TOSA_KEEP_ORDER(sum);
    return sum;
}

TOSA_INLINE int32_t tosa_div_i32(int32_t a, int32_t b)
{
    if (b == 0 || b == -1)
        return tosa_mul_i32(a, b);
    return a / b;
}

TOSA_INLINE int32_t tosa_abs_i32(int32_t a)
{
    return a < 0 ? tosa_sub_i32(0, a) : a;
}

TOSA_INLINE int32_t tosa_min_i32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

TOSA_INLINE int32_t tosa_max_i32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

#ifndef tosa_clamp_i32
TOSA_INLINE int32_t tosa_clamp_i32(int32_t a, int32_t low, int32_t high)
{
    return tosa_min_i32(tosa_max_i32(a, low), high);
}
#endif

TOSA_INLINE int32_t tosa_shl_i32(int32_t a, int32_t count)
{
    return (int32_t)((uint32_t)a << (count & 31));
}

TOSA_INLINE int32_t tosa_shr_i32(int32_t a, int32_t count)
{
    return a >> (count & 31);
}

TOSA_INLINE int32_t tosa_ushr_i32(int32_t a, int32_t count)
{
    return (int32_t)((uint32_t)a >> (count & 31));
}

TOSA_INLINE int64_t tosa_add_i64(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

TOSA_INLINE int64_t tosa_sub_i64(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

TOSA_INLINE int64_t tosa_mul_i64(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

TOSA_INLINE int64_t tosa_mac_i64(int64_t sum, int64_t a, int64_t b)
{
    return tosa_add_i64(sum, tosa_mul_i64(a, b));
}

TOSA_INLINE int64_t tosa_div_i64(int64_t a, int64_t b)
{
    if (b == 0 || b == -1)
        return tosa_mul_i64(a, b);
    return a / b;
}

TOSA_INLINE int64_t tosa_abs_i64(int64_t a)
{
    return a < 0 ? tosa_sub_i64(0, a) : a;
}

TOSA_INLINE int64_t tosa_min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

TOSA_INLINE int64_t tosa_max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

TOSA_INLINE int64_t tosa_shl_i64(int64_t a, int64_t count)
{
    return (int64_t)((uint64_t)a << (count & 63));
}

TOSA_INLINE int64_t tosa_shr_i64(int64_t a, int64_t count)
{
    return a >> (count & 63);
}

TOSA_INLINE int64_t tosa_ushr_i64(int64_t a, int64_t count)
{
    return (int64_t)((uint64_t)a >> (count & 63));
}

TOSA_INLINE int32_t tosa_clz_i64(int64_t a)
{
#if TOSA_GNU
    return a ? __builtin_clzll((uint64_t)a) : 64;
#else
    int32_t zeros = 64;
    for (uint64_t bits = (uint64_t)a; bits; bits >>= 1)
        zeros--;
    return zeros;
#endif
}

TOSA_INLINE int32_t tosa_clz_i32(int32_t a)
{
    return tosa_clz_i64((uint32_t)a) - 32;
}

/* (value + half) >> shift, where half is 0 if the shift is. */
TOSA_INLINE int64_t tosa_round_shift(int64_t value, int32_t shift)
{
    const uint64_t half = (uint64_t)1 << (shift & 63) >> 1;
    return tosa_shr_i64(tosa_add_i64(value, (int64_t)half), shift);
}

TOSA_INLINE int32_t tosa_apply_scale_32(int32_t value, int32_t multiplier, int32_t shift)
{
    return (int32_t)tosa_round_shift((int64_t)value * multiplier, shift);
}

TOSA_INLINE int32_t tosa_apply_scale_32_double(int32_t value, int32_t multiplier, int32_t shift)
{
    const int32_t nudge = value < 0 ? -0x40000000 : 0x40000000;
    return (int32_t)tosa_round_shift((int64_t)value * multiplier + (shift > 31 ? nudge : 0), shift);
}

TOSA_INLINE int32_t tosa_apply_scale_16(int64_t value, int32_t multiplier, int32_t shift)
{
    return (int32_t)tosa_round_shift(tosa_mul_i64(value, multiplier), shift);
}

TOSA_INLINE int32_t tosa_mul_high(int32_t a, int32_t b)
{
    return (int32_t)((int64_t)a * b >> 32);
}

#ifndef tosa_mac_high
TOSA_INLINE int32_t tosa_mac_high(int32_t sum, int32_t a, int32_t b)
{
    return tosa_add_i32(sum, tosa_mul_high(a, b));
}
#endif

TOSA_INLINE int32_t tosa_shl_sat(int32_t a, int32_t count)
{
    const int32_t shifted = tosa_shl_i32(a, count);
    return tosa_shr_i32(shifted, count) == a ? shifted : (a >> 31) ^ INT32_MAX;
}

/* The rounded product of Q31 numbers, the core of the cheap forms of apply_scale_32. Every target
 * gives the same for |value| < 2^30 and multiplier >= 0. */
#ifndef tosa_mul_q31
TOSA_INLINE int32_t tosa_mul_q31(int32_t value, int32_t multiplier)
{
    return (int32_t)(((int64_t)tosa_add_i32(value, value) * multiplier + 0x80000000) >> 32);
}
#endif

/* The two halves of reciprocal_scale(), for a count of at least 1. */
TOSA_INLINE int32_t tosa_reciprocal_shift(int32_t count)
{
    return 62 - tosa_clz_i32(count - 1);
}

TOSA_INLINE int32_t tosa_reciprocal_multiplier(int32_t count)
{
    return (int32_t)tosa_div_i64(tosa_shl_i64(0x40000001, tosa_reciprocal_shift(count) - 30),
                                 count);
}

TOSA_INLINE int32_t tosa_load_word(const void *from)
{
    int32_t word;
    tosa_memcpy(&word, from, sizeof word);
    return word;
}

TOSA_INLINE void tosa_store_word(void *to, int32_t word)
{
    tosa_memcpy(to, &word, sizeof word);
}

/* Of two words' signed bytes, place by place. */
TOSA_INLINE int32_t tosa_max_i8x4(int32_t a, int32_t b)
{
    uint32_t larger = 0;
    for (int bit = 0; bit < 32; bit += 8)
        larger |= (uint32_t)((int8_t)(a >> bit) > (int8_t)(b >> bit) ? a : b) & 0xFFU << bit;
    return (int32_t)larger;
}

TOSA_INLINE int32_t tosa_min_i8x4(int32_t a, int32_t b)
{
    return a ^ b ^ tosa_max_i8x4(a, b);
}

/* Each byte of a word, from a table of 256. */
TOSA_INLINE int32_t tosa_lookup_word(const void *table, int32_t word)
{
    uint32_t entries = 0;
    for (int bit = 0; bit < 32; bit += 8)
        entries |= (uint32_t)((const uint8_t *)table)[(uint8_t)(word >> bit)] << bit;
    return (int32_t)entries;
}

/* An index outside [0, extent) sets the status and reads as 0. */
TOSA_INLINE int32_t tosa_check_index(int *status, int32_t index, int32_t extent)
{
    if (index >= 0 && index < extent)
        return index;
    *status |= TOSA2C_ERROR_INDEX;
    return 0;
}

#endif
