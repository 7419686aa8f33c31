/* tosa2c runtime: vector loads and stores, and with them the whole vector vocabulary.
 *
 * Narrow integers widen to 32-bit lanes as they load. loadn and storen touch only the first `n`
 * lanes' elements. No pointer need be aligned beyond its type.
 *
 * A target's header may first define a name as a macro for its own function. The plain twin here is
 * then left out. */
#ifndef TOSA2C_VECTOR_H
#define TOSA2C_VECTOR_H

#include "tosa2c_vector_bytes.h"
#include "tosa2c_vector_double.h"
#include "tosa2c_vector_gather.h"
#include "tosa2c_vector_narrow.h"
#include "tosa2c_vector_shuffle.h"

/* Whether narrowing stores saturate. Otherwise the values are known to fit. */
#ifndef TOSA_STORES_SATURATE
#define TOSA_STORES_SATURATE 0
#endif

TOSA_INLINE tosa_vi32 tosa_vsaturate(tosa_vi32 a, int32_t low, int32_t high)
{
    if (TOSA_STORES_SATURATE == 0) {
        return a;
    }
    return tosa_vmin_i32(tosa_vmax_i32(a, tosa_vsplat_i32(low)), tosa_vsplat_i32(high));
}

#ifndef tosa_vloadn_i8
#define tosa_vloadn_i8 tosa_plain_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_i8(const int8_t *from, int n)
{
    tosa_part_i8 narrow[TOSA_PARTS];
    tosa_vi32 result;
    tosa_memset(narrow, 0, sizeof narrow);
    tosa_memcpy(narrow, from, (size_t)n * sizeof *from);
    TOSA_EACH_PART(result.part[i] =
                       TOSA_CONVERT(TOSA_CONVERT(narrow[i], tosa_part_i16), tosa_part_i32));
    return result;
}
#endif

#ifndef tosa_vstoren_i8
#define tosa_vstoren_i8 tosa_plain_vstoren_i8
TOSA_INLINE void tosa_plain_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    const tosa_vi32 fitting = tosa_vsaturate(a, INT8_MIN, INT8_MAX);
    tosa_part_i8 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] =
                       TOSA_CONVERT(TOSA_CONVERT(fitting.part[i], tosa_part_i16), tosa_part_i8));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_i8(from) tosa_vloadn_i8(from, TOSA_LANES)
#define tosa_vstore_i8(to, a) tosa_vstoren_i8(to, a, TOSA_LANES)

#ifndef tosa_vstore2_i8
#define tosa_vstore2_i8 tosa_plain_vstore2_i8
TOSA_INLINE void tosa_plain_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_i8(to, a);
    tosa_vstore_i8(&to[TOSA_LANES], b);
}
#endif

#ifndef tosa_vstore4_i8
#define tosa_vstore4_i8 tosa_plain_vstore4_i8
TOSA_INLINE void tosa_plain_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                       tosa_vi32 d)
{
    tosa_vstore2_i8(to, a, b);
    tosa_vstore2_i8(&to[2 * TOSA_LANES], c, d);
}
#endif

#ifndef tosa_vloadn_u8
#define tosa_vloadn_u8 tosa_plain_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_u8(const uint8_t *from, int n)
{
    tosa_part_u8 narrow[TOSA_PARTS];
    tosa_vi32 result;
    tosa_memset(narrow, 0, sizeof narrow);
    tosa_memcpy(narrow, from, (size_t)n * sizeof *from);
    TOSA_EACH_PART(result.part[i] =
                       TOSA_CONVERT(TOSA_CONVERT(narrow[i], tosa_part_i16), tosa_part_i32));
    return result;
}
#endif

#ifndef tosa_vstoren_u8
#define tosa_vstoren_u8 tosa_plain_vstoren_u8
TOSA_INLINE void tosa_plain_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    const tosa_vi32 fitting = tosa_vsaturate(a, 0, UINT8_MAX);
    tosa_part_u8 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] =
                       TOSA_CONVERT(TOSA_CONVERT(fitting.part[i], tosa_part_i16), tosa_part_u8));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_u8(from) tosa_vloadn_u8(from, TOSA_LANES)
#define tosa_vstore_u8(to, a) tosa_vstoren_u8(to, a, TOSA_LANES)

#ifndef tosa_vstore2_u8
#define tosa_vstore2_u8 tosa_plain_vstore2_u8
TOSA_INLINE void tosa_plain_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_u8(to, a);
    tosa_vstore_u8(&to[TOSA_LANES], b);
}
#endif

#ifndef tosa_vstore4_u8
#define tosa_vstore4_u8 tosa_plain_vstore4_u8
TOSA_INLINE void tosa_plain_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                       tosa_vi32 d)
{
    tosa_vstore2_u8(to, a, b);
    tosa_vstore2_u8(&to[2 * TOSA_LANES], c, d);
}
#endif

#ifndef tosa_vloadn_i16
#define tosa_vloadn_i16 tosa_plain_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_i16(const int16_t *from, int n)
{
    tosa_part_i16 narrow[TOSA_PARTS];
    tosa_vi32 result;
    tosa_memset(narrow, 0, sizeof narrow);
    tosa_memcpy(narrow, from, (size_t)n * sizeof *from);
    TOSA_EACH_PART(result.part[i] = TOSA_CONVERT(narrow[i], tosa_part_i32));
    return result;
}
#endif

#ifndef tosa_vstoren_i16
#define tosa_vstoren_i16 tosa_plain_vstoren_i16
TOSA_INLINE void tosa_plain_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    const tosa_vi32 fitting = tosa_vsaturate(a, INT16_MIN, INT16_MAX);
    tosa_part_i16 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] = TOSA_CONVERT(fitting.part[i], tosa_part_i16));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_i16(from) tosa_vloadn_i16(from, TOSA_LANES)
#define tosa_vstore_i16(to, a) tosa_vstoren_i16(to, a, TOSA_LANES)

#ifndef tosa_vstore2_i16
#define tosa_vstore2_i16 tosa_plain_vstore2_i16
TOSA_INLINE void tosa_plain_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_i16(to, a);
    tosa_vstore_i16(&to[TOSA_LANES], b);
}
#endif

#ifndef tosa_vloadn_u16
#define tosa_vloadn_u16 tosa_plain_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_u16(const uint16_t *from, int n)
{
    tosa_part_u16 narrow[TOSA_PARTS];
    tosa_vi32 result;
    tosa_memset(narrow, 0, sizeof narrow);
    tosa_memcpy(narrow, from, (size_t)n * sizeof *from);
    TOSA_EACH_PART(result.part[i] = TOSA_CONVERT(narrow[i], tosa_part_i32));
    return result;
}
#endif

#ifndef tosa_vstoren_u16
TOSA_INLINE void tosa_vstoren_u16(uint16_t *to, tosa_vi32 a, int n)
{
    tosa_part_u16 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] = TOSA_CONVERT(a.part[i], tosa_part_u16));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_u16(from) tosa_vloadn_u16(from, TOSA_LANES)
#define tosa_vstore_u16(to, a) tosa_vstoren_u16(to, a, TOSA_LANES)

#ifndef tosa_vload_f16
#define tosa_vload_f16(from) tosa_vdecode_f16(tosa_vload_u16(from))
#endif

/* Part by part, since GCC may copy a whole vector through the stack in halves, which stalls. */
#ifndef tosa_vloadn_word
TOSA_INLINE tosa_part_i32 tosa_load_part(const void *from, int first, int n)
{
    const char *bytes = &((const char *)from)[first * 4];
    tosa_part_i32 part = {0};
    if (first + TOSA_PART_LANES <= n) {
        tosa_memcpy(&part, bytes, sizeof part);
        TOSA_PIN_VECTOR(part);
    }
#if TOSA_GNU_VECTORS
    TOSA_EACH (i, TOSA_PART_LANES - 1) {
        if (first + i < n && first + TOSA_PART_LANES > n) {
            part[i] = tosa_load_word(&bytes[i * 4]);
        }
    }
#endif
    return part;
}

#define tosa_vloadn_word tosa_plain_vloadn_word
TOSA_INLINE tosa_vi32 tosa_plain_vloadn_word(const void *from, int n)
{
    tosa_vi32 words = tosa_vsplat_i32(0);
    TOSA_EACH_PART(if (TOSA_FIRST_LANE(i) < n) {
        words.part[i] = tosa_load_part(from, TOSA_FIRST_LANE(i), n);
    });
    return words;
}
#endif

#ifndef tosa_vstoren_word
TOSA_INLINE void tosa_store_part(void *to, tosa_part_i32 part, int first, int n)
{
    if (first < n) {
        tosa_memcpy(&((char *)to)[first * 4], &part,
                    (size_t)tosa_min_i32(n - first, TOSA_PART_LANES) * 4U);
    }
}

#define tosa_vstoren_word tosa_plain_vstoren_word
TOSA_INLINE void tosa_plain_vstoren_word(void *to, tosa_vi32 words, int n)
{
    TOSA_EACH_PART(tosa_store_part(to, words.part[i], TOSA_FIRST_LANE(i), n));
}
#endif

#ifndef tosa_vloadn_i32
#define tosa_vloadn_i32 tosa_vloadn_word
#define tosa_vstoren_i32 tosa_vstoren_word
#endif

#ifndef tosa_vloadn_f32
#define tosa_vloadn_f32(from, n) tosa_vfrom_bits_i32(tosa_vloadn_word(from, n))
#define tosa_vstoren_f32(to, a, n) tosa_vstoren_word(to, tosa_vto_bits_f32(a), n)
#endif

#ifndef tosa_vload_word
#define tosa_vload_word(from) tosa_vloadn_word(from, TOSA_LANES)
#define tosa_vstore_word(to, words) tosa_vstoren_word(to, words, TOSA_LANES)
#define tosa_vload_i32(from) tosa_vloadn_i32(from, TOSA_LANES)
#define tosa_vstore_i32(to, a) tosa_vstoren_i32(to, a, TOSA_LANES)
#define tosa_vload_f32(from) tosa_vloadn_f32(from, TOSA_LANES)
#define tosa_vstore_f32(to, a) tosa_vstoren_f32(to, a, TOSA_LANES)
#endif

#endif
