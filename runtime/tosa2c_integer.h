/* tosa2c runtime: the specification's integer arithmetic.
 *
 * Every function is defined for every argument. Where the specification has a REQUIRE, sums and
 * products wrap, shift counts are taken modulo the width, and a division by zero gives zero. */
#ifndef TOSA2C_INTEGER_H
#define TOSA2C_INTEGER_H

#include <stdbool.h>

#include "tosa2c_base.h"

/* A target with scalar sums defines this as TOSA_PIN, which keeps each product by its loads. */
#ifndef TOSA_KEEP_ORDER
#define TOSA_KEEP_ORDER(sum)
#endif

/* Kernels convert the result of an operator with these, where they would cast a plain value. */
TOSA_INLINE int32_t tosa_from_bool(bool truth)
{
    return truth ? 1 : 0;
}

TOSA_INLINE int64_t tosa_to_i64_i32(int32_t value)
{
    return value;
}

TOSA_INLINE uint8_t tosa_low_u8(int32_t value)
{
    return (uint8_t)value;
}

TOSA_INLINE uint16_t tosa_low_u16(int32_t value)
{
    return (uint16_t)value;
}

TOSA_INLINE uint32_t tosa_low_u32(int64_t value)
{
    return (uint32_t)value;
}

TOSA_INLINE int32_t tosa_add_i32(int32_t a, int32_t b)
{
    const uint32_t sum = (uint32_t)a + (uint32_t)b;
    return (int32_t)sum;
}

TOSA_INLINE int32_t tosa_sub_i32(int32_t a, int32_t b)
{
    const uint32_t difference = (uint32_t)a - (uint32_t)b;
    return (int32_t)difference;
}

TOSA_INLINE int32_t tosa_mul_i32(int32_t a, int32_t b)
{
    const uint32_t product = (uint32_t)a * (uint32_t)b;
    return (int32_t)product;
}

TOSA_INLINE int32_t tosa_mac_i32(int32_t sum, int32_t a, int32_t b)
{
    int32_t total = tosa_add_i32(sum, tosa_mul_i32(a, b));
    TOSA_KEEP_ORDER(total);
    return total;
}

TOSA_INLINE int32_t tosa_div_i32(int32_t a, int32_t b)
{
    if (b == 0 || b == -1) {
        return tosa_mul_i32(a, b);
    }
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
#define tosa_clamp_i32 tosa_plain_clamp_i32
TOSA_INLINE int32_t tosa_plain_clamp_i32(int32_t a, int32_t low, int32_t high)
{
    return tosa_min_i32(tosa_max_i32(a, low), high);
}
#endif

TOSA_INLINE int32_t tosa_shl_i32(int32_t a, int32_t count)
{
    const uint32_t shifted = (uint32_t)a << (count & 31);
    return (int32_t)shifted;
}

TOSA_INLINE int32_t tosa_shr_i32(int32_t a, int32_t count)
{
    return a >> (count & 31);
}

TOSA_INLINE int32_t tosa_ushr_i32(int32_t a, int32_t count)
{
    const uint32_t shifted = (uint32_t)a >> (count & 31);
    return (int32_t)shifted;
}

TOSA_INLINE int64_t tosa_add_i64(int64_t a, int64_t b)
{
    const uint64_t sum = (uint64_t)a + (uint64_t)b;
    return (int64_t)sum;
}

TOSA_INLINE int64_t tosa_sub_i64(int64_t a, int64_t b)
{
    const uint64_t difference = (uint64_t)a - (uint64_t)b;
    return (int64_t)difference;
}

TOSA_INLINE int64_t tosa_mul_i64(int64_t a, int64_t b)
{
    const uint64_t product = (uint64_t)a * (uint64_t)b;
    return (int64_t)product;
}

TOSA_INLINE int64_t tosa_mac_i64(int64_t sum, int64_t a, int64_t b)
{
    return tosa_add_i64(sum, tosa_mul_i64(a, b));
}

TOSA_INLINE int64_t tosa_div_i64(int64_t a, int64_t b)
{
    if (b == 0 || b == -1) {
        return tosa_mul_i64(a, b);
    }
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
    const uint64_t shifted = (uint64_t)a << (count & 63);
    return (int64_t)shifted;
}

TOSA_INLINE int64_t tosa_shr_i64(int64_t a, int64_t count)
{
    return a >> (count & 63);
}

TOSA_INLINE int64_t tosa_ushr_i64(int64_t a, int64_t count)
{
    const uint64_t shifted = (uint64_t)a >> (count & 63);
    return (int64_t)shifted;
}

TOSA_INLINE int32_t tosa_clz_i64(int64_t a)
{
#if TOSA_GNU
    return a != 0 ? __builtin_clzll((uint64_t)a) : 64;
#else
    int32_t zeros = 64;
    for (uint64_t bits = (uint64_t)a; bits != 0U; bits >>= 1) {
        zeros--;
    }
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
#define tosa_mac_high tosa_plain_mac_high
TOSA_INLINE int32_t tosa_plain_mac_high(int32_t sum, int32_t a, int32_t b)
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
#define tosa_mul_q31 tosa_plain_mul_q31
TOSA_INLINE int32_t tosa_plain_mul_q31(int32_t value, int32_t multiplier)
{
    return (int32_t)(((int64_t)tosa_add_i32(value, value) * multiplier + ((int64_t)1 << 31)) >> 32);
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

/* For tests of alignment and overlap. */
TOSA_INLINE uintptr_t tosa_address(const void *pointer)
{
    uintptr_t address;
    tosa_memcpy(&address, &pointer, sizeof address);
    return address;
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

/* The larger and the smaller of two words' signed bytes, in each of the four places. */
TOSA_INLINE int32_t tosa_max_i8x4(int32_t a, int32_t b)
{
    uint32_t larger = 0;
    for (int bit = 0; bit < 32; bit += 8) {
        larger |= ((int8_t)(a >> bit) > (int8_t)(b >> bit) ? (uint32_t)a : (uint32_t)b) &
                  (uint32_t)0xFFU << bit;
    }
    return (int32_t)larger;
}

TOSA_INLINE int32_t tosa_min_i8x4(int32_t a, int32_t b)
{
    return a ^ b ^ tosa_max_i8x4(a, b);
}

/* Replaces each byte of a word by its entry in a table of 256. */
TOSA_INLINE int32_t tosa_lookup_word(const void *table, int32_t word)
{
    uint32_t entries = 0;
    for (int bit = 0; bit < 32; bit += 8) {
        entries |= (uint32_t)((const uint8_t *)table)[tosa_low_u8(word >> bit)] << bit;
    }
    return (int32_t)entries;
}

/* An index outside [0, extent) sets the status and reads as 0. */
TOSA_INLINE int32_t tosa_check_index(int *status, int32_t index, int32_t extent)
{
    if (index >= 0 && index < extent) {
        return index;
    }
    *status |= TOSA2C_ERROR_INDEX;
    return 0;
}

#endif
