/* tosa2c runtime: dot products of operands that hold several elements in each 32-bit lane.
 *
 * An operand's type is named by its elements as stored: u8x4 is four ui8. i8x2 widens to i16x2 as
 * it loads. A target's header may first define a name as a macro for its own function. The plain
 * twin here is then left out. */
#ifndef TOSA2C_WORDS_H
#define TOSA2C_WORDS_H

#include "tosa2c_vector.h"

typedef int32_t tosa_u8x4, tosa_i8x4, tosa_i16x2, tosa_i8x2;
typedef tosa_vi32 tosa_vu8x4, tosa_vi8x4, tosa_vi16x2, tosa_vi8x2;

#define tosa_load_u8x4 tosa_load_word
#define tosa_load_i8x4 tosa_load_word
#define tosa_load_i16x2 tosa_load_word

TOSA_INLINE int32_t tosa_load_i8x2(const int8_t *from)
{
    const uint32_t halves = ((uint32_t)from[0] & 0xFFFFU) | (uint32_t)from[1] << 16;
    return (int32_t)halves;
}

#ifndef tosa_vloadn_i8x2
#define tosa_vloadn_i8x2 tosa_plain_vloadn_i8x2
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_i8x2(const int8_t *from, int n)
{
    tosa_vi32 words = tosa_vsplat_i32(0);
    for (int i = 0; i < n; i++) {
        TOSA_LANE(words, i) = tosa_load_i8x2(&from[2 * i]);
    }
    return words;
}
#endif

#define tosa_vsplat_word(from) tosa_vsplat_i32(tosa_load_word(from))
#define tosa_vload_i8x2(from) tosa_vloadn_i8x2(from, TOSA_LANES)
#define tosa_vsplat_i8x2(from) tosa_vsplat_i32(tosa_load_i8x2(from))

TOSA_INLINE int32_t tosa_dot_u8_i8x4(int32_t sum, int32_t a, int32_t b)
{
    int32_t total = sum;
    for (int bit = 0; bit < 32; bit += 8) {
        total = tosa_mac_i32(total, tosa_low_u8(a >> bit), (int8_t)(b >> bit));
    }
    return total;
}

TOSA_INLINE int32_t tosa_dot_i8_i8x4(int32_t sum, int32_t a, int32_t b)
{
    int32_t total = sum;
    for (int bit = 0; bit < 32; bit += 8) {
        total = tosa_mac_i32(total, (int8_t)(a >> bit), (int8_t)(b >> bit));
    }
    return total;
}

TOSA_INLINE int32_t tosa_dot_i16_i16x2(int32_t sum, int32_t a, int32_t b)
{
    return tosa_mac_i32(tosa_mac_i32(sum, (int16_t)a, (int16_t)b), a >> 16, b >> 16);
}

#ifndef tosa_vdot_i8_i8x4
#define tosa_vdot_i8_i8x4 tosa_plain_vdot_i8_i8x4
TOSA_INLINE tosa_vi32 tosa_plain_vdot_i8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    TOSA_SET_LANES(sum, int32_t,
                   tosa_dot_i8_i8x4(TOSA_LANE(sum, i), TOSA_LANE(a, i), TOSA_LANE(b, i)));
    return sum;
}
#endif

#ifndef tosa_vdot_i16_i16x2
#define tosa_vdot_i16_i16x2 tosa_plain_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_plain_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    const tosa_vi32 half = tosa_vsplat_i32(16);
    const tosa_vi32 partial = tosa_vmac_i32(sum, tosa_vshr_i32(tosa_vshl_i32(a, half), half),
                                            tosa_vshr_i32(tosa_vshl_i32(b, half), half));
    return tosa_vmac_i32(partial, tosa_vshr_i32(a, half), tosa_vshr_i32(b, half));
}
#endif

#ifndef tosa_vdot_u8_i8x4
#if TOSA_GNU_VECTORS
typedef TOSA_VECTOR_SIZE(sizeof(tosa_part_i32)) int16_t tosa_signed_halves;
typedef TOSA_VECTOR_SIZE(sizeof(tosa_part_i32)) uint16_t tosa_halves;

TOSA_INLINE tosa_part_i32 tosa_join_halves(tosa_halves halves)
{
    return (tosa_part_i32)halves;
}

TOSA_INLINE tosa_part_i32 tosa_join_signed_halves(tosa_signed_halves halves)
{
    return (tosa_part_i32)halves;
}

/* The even bytes as one pair of 16 bits, and the odd ones as another. A tile shares that work. */
#define tosa_vdot_u8_i8x4 tosa_plain_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_plain_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vi32 x;
    tosa_vi32 y;
    TOSA_EACH_PART(x.part[i] = tosa_join_halves((tosa_halves)a.part[i] & 255U));
    TOSA_EACH_PART(y.part[i] = tosa_join_signed_halves(
                       (tosa_signed_halves)tosa_join_halves((tosa_halves)b.part[i] << 8) >> 8));
    const tosa_vi32 partial = tosa_vdot_i16_i16x2(sum, x, y);
    TOSA_EACH_PART(x.part[i] = tosa_join_halves((tosa_halves)a.part[i] >> 8));
    TOSA_EACH_PART(y.part[i] = tosa_join_signed_halves((tosa_signed_halves)b.part[i] >> 8));
    return tosa_vdot_i16_i16x2(partial, x, y);
}
#else
#define tosa_vdot_u8_i8x4 tosa_plain_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_plain_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(sum.part[i] = tosa_dot_u8_i8x4(sum.part[i], a.part[i], b.part[i]));
    return sum;
}
#endif
#endif

#define tosa_dot_i16_i8x2 tosa_dot_i16_i16x2
#define tosa_vdot_i16_i8x2 tosa_vdot_i16_i16x2

#endif
