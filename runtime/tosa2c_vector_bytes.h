/* tosa2c runtime: vectors whose lanes are words of four bytes, each of which is a value.
 *
 * A target's header may first define a name as a macro for its own function. The plain twin here is
 * then left out. */
#ifndef TOSA2C_VECTOR_BYTES_H
#define TOSA2C_VECTOR_BYTES_H

#include "tosa2c_vector_integer.h"

#ifndef tosa_vmax_i8x4
TOSA_INLINE tosa_part_i32 tosa_larger_bytes(tosa_part_i32 a, tosa_part_i32 b)
{
#if TOSA_GNU_VECTORS
    typedef TOSA_VECTOR_SIZE(sizeof a) int8_t bytes;
    const bytes is_larger = -TOSA_MASK((bytes)a > (bytes)b);
    return b ^ ((a ^ b) & (tosa_part_i32)-is_larger);
#else
    return tosa_max_i8x4(a, b);
#endif
}

#define tosa_vmax_i8x4 tosa_plain_vmax_i8x4
TOSA_INLINE tosa_vi32 tosa_plain_vmax_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = tosa_larger_bytes(a.part[i], b.part[i]));
    return a;
}

#define tosa_vmin_i8x4 tosa_plain_vmin_i8x4
TOSA_INLINE tosa_vi32 tosa_plain_vmin_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vxor_i32(tosa_vxor_i32(a, b), tosa_vmax_i8x4(a, b));
}
#endif

#ifndef tosa_vlookup_word
#define tosa_vlookup_word tosa_plain_vlookup_word
TOSA_INLINE tosa_vi32 tosa_plain_vlookup_word(const void *table, tosa_vi32 words)
{
    uint8_t bytes[sizeof words];
    tosa_memcpy(bytes, &words, sizeof bytes);
    TOSA_EACH (i, 4 * TOSA_LANES) {
        bytes[i] = ((const uint8_t *)table)[bytes[i]];
    }
    tosa_memcpy(&words, bytes, sizeof bytes);
    return words;
}
#endif

#endif
