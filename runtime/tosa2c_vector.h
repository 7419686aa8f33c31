/* tosa2c runtime: vector loads and stores, and with them the whole vector vocabulary.
 *
 * Narrow integers widen to 32-bit lanes as they load. loadn and storen touch only the first `n`
 * lanes' elements; gather and scatter do the same at an offset for each lane. No pointer need be
 * aligned beyond its type. A target's header may define a function first, and a macro of the same
 * name. */
#ifndef TOSA2C_VECTOR_H
#define TOSA2C_VECTOR_H

#include "tosa2c_vector_double.h"
#include "tosa2c_vector_narrow.h"
#include "tosa2c_vector_shuffle.h"

/* Whether narrowing stores saturate. Otherwise the values are known to fit. */
#ifndef TOSA_STORES_SATURATE
#define TOSA_STORES_SATURATE 0
#endif

typedef TOSA_PART_OF(int8_t) tosa_part_i8;
typedef TOSA_PART_OF(uint8_t) tosa_part_u8;
typedef TOSA_PART_OF(int16_t) tosa_part_i16;
typedef TOSA_PART_OF(uint16_t) tosa_part_u16;

/* GCC converts between eight bytes and eight lanes in up to ten steps, where one shuffle does. */
#if TOSA_PART_LANES == 8 && !defined(__clang__) && !defined(tosa_vloadn_i8)
typedef TOSA_VECTOR_SIZE(32) uint64_t tosa_eights;
typedef TOSA_VECTOR_SIZE(32) uint8_t tosa_bytes;

/* These move the bytes of one part, which starts at lane `first`, as far as lane `n`. */
TOSA_INLINE tosa_part_i32 tosa_load_top(const void *from, int first, int n)
{
    const tosa_bytes order = {0,  0,  0,  0,  1,  1,  1,  1,  2,  2,  2,  2,  3,  3,  3,  3,
                              20, 20, 20, 20, 21, 21, 21, 21, 22, 22, 22, 22, 23, 23, 23, 23};
    uint64_t bytes = 0;
    if (first < n)
        tosa_memcpy(&bytes, (const char *)from + first, (size_t)tosa_min_i32(n - first, 8));
    const tosa_eights copies = {bytes, bytes, bytes, bytes};
    return (tosa_part_i32)TOSA_SHUFFLE((tosa_bytes)copies, order);
}

TOSA_INLINE void tosa_store_bottom(void *to, tosa_part_i32 part, int first, int n)
{
    const tosa_bytes order = {0, 4, 8, 12, 16, 20, 24, 28};
    const tosa_eights words = (tosa_eights)TOSA_SHUFFLE((tosa_bytes)part, order);
    const uint64_t bytes = words[0];
    if (first < n)
        tosa_memcpy((char *)to + first, &bytes, (size_t)tosa_min_i32(n - first, 8));
}

TOSA_INLINE tosa_vi32 tosa_vload_top(const void *from, int n)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = tosa_load_top(from, i * 8, n));
    return result;
}

TOSA_INLINE void tosa_vstore_bottom(void *to, tosa_vi32 a, int n)
{
    TOSA_EACH_PART(tosa_store_bottom(to, a.part[i], i * 8, n));
}

#define tosa_vstoren_i8(to, a, n) tosa_vstore_bottom(to, tosa_vsaturate(a, INT8_MIN, INT8_MAX), n)
#define tosa_vstoren_u8(to, a, n) tosa_vstore_bottom(to, tosa_vsaturate(a, 0, UINT8_MAX), n)
#define tosa_vloadn_i8(from, n) tosa_vshr_i32(tosa_vload_top(from, n), tosa_vsplat_i32(24))
#define tosa_vloadn_u8(from, n) tosa_vushr_i32(tosa_vload_top(from, n), tosa_vsplat_i32(24))
#endif

/* Sixteen bytes take it eight steps. */
#if TOSA_PART_LANES == 16 && defined(__AVX512BW__) && defined(__SIZEOF_INT128__) &&                \
    !defined(__clang__) && !defined(tosa_vloadn_i8)
__extension__ typedef __int128 tosa_sixteen;
typedef TOSA_VECTOR_SIZE(64) tosa_sixteen tosa_sixteens;
typedef TOSA_VECTOR_SIZE(64) uint8_t tosa_bytes;

TOSA_INLINE tosa_vi32 tosa_vload_top(const void *from, int n)
{
    const tosa_part_i32 sources = {0, 1, 2, 3, 20, 21, 22, 23, 40, 41, 42, 43, 60, 61, 62, 63};
    tosa_sixteen bytes = 0;
    tosa_memcpy(&bytes, from, (size_t)n);
    const tosa_sixteens copies = {bytes, bytes, bytes, bytes};
    const tosa_vi32 result = {
        {(tosa_part_i32)TOSA_SHUFFLE((tosa_bytes)copies, (tosa_bytes)(sources * 0x01010101))}};
    return result;
}

#define tosa_vloadn_i8(from, n) tosa_vshr_i32(tosa_vload_top(from, n), tosa_vsplat_i32(24))
#define tosa_vloadn_u8(from, n) tosa_vushr_i32(tosa_vload_top(from, n), tosa_vsplat_i32(24))
#endif

/* With SSE2 alone it takes 13 steps to widen four bytes, where two interleavings and a shift do. */
#if TOSA_PART_LANES == 4 && defined(__SSE2__) && !defined(__clang__) && !defined(tosa_vloadn_i8)
typedef TOSA_VECTOR_SIZE(16) uint64_t tosa_eights;
typedef TOSA_VECTOR_SIZE(16) uint16_t tosa_pairs;
typedef TOSA_VECTOR_SIZE(16) uint8_t tosa_bytes;

/* Fills each lane with copies of an element of one or two bytes, as far as lane `n`. */
TOSA_INLINE tosa_part_i32 tosa_load_copies(const void *from, int size, int first, int n)
{
    const tosa_bytes each_byte = {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7};
    const tosa_pairs each_pair = {0, 0, 1, 1, 2, 2, 3, 3};
    uint64_t bits = 0;
    if (first < n)
        tosa_memcpy(&bits, (const char *)from + first * size,
                    (size_t)(tosa_min_i32(n - first, 4) * size));
    const tosa_eights low = {bits, 0};
    const tosa_bytes pairs = size == 1 ? TOSA_SHUFFLE((tosa_bytes)low, each_byte) : (tosa_bytes)low;
    return (tosa_part_i32)TOSA_SHUFFLE((tosa_pairs)pairs, each_pair);
}

TOSA_INLINE tosa_vi32 tosa_vload_copies(const void *from, int size, int n)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = tosa_load_copies(from, size, i * 4, n));
    return result;
}

#define tosa_vloadn_i8(from, n) tosa_vshr_i32(tosa_vload_copies(from, 1, n), tosa_vsplat_i32(24))
#define tosa_vloadn_u8(from, n) tosa_vushr_i32(tosa_vload_copies(from, 1, n), tosa_vsplat_i32(24))
#define tosa_vloadn_i16(from, n) tosa_vshr_i32(tosa_vload_copies(from, 2, n), tosa_vsplat_i32(16))
#endif

TOSA_INLINE tosa_vi32 tosa_vsaturate(tosa_vi32 a, int32_t low, int32_t high)
{
    if (!TOSA_STORES_SATURATE)
        return a;
    return tosa_vmin_i32(tosa_vmax_i32(a, tosa_vsplat_i32(low)), tosa_vsplat_i32(high));
}

#ifndef tosa_vgather_i8
TOSA_INLINE tosa_vi32 tosa_vgather_i8(const int8_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

#ifndef tosa_vscatter_i8
TOSA_INLINE void tosa_vscatter_i8(int8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = (int8_t)TOSA_LANE(a, i);
}
#endif

#ifndef tosa_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_vloadn_i8(const int8_t *from, int n)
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
TOSA_INLINE void tosa_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    a = tosa_vsaturate(a, INT8_MIN, INT8_MAX);
    tosa_part_i8 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] = TOSA_CONVERT(TOSA_CONVERT(a.part[i], tosa_part_i16), tosa_part_i8));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_i8(from) tosa_vloadn_i8(from, TOSA_LANES)
#define tosa_vstore_i8(to, a) tosa_vstoren_i8(to, a, TOSA_LANES)

#ifndef tosa_vstore2_i8
TOSA_INLINE void tosa_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_i8(to, a);
    tosa_vstore_i8(to + TOSA_LANES, b);
}
#endif

#ifndef tosa_vstore4_i8
TOSA_INLINE void tosa_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, tosa_vi32 d)
{
    tosa_vstore2_i8(to, a, b);
    tosa_vstore2_i8(to + 2 * TOSA_LANES, c, d);
}
#endif

#ifndef tosa_vgather_u8
TOSA_INLINE tosa_vi32 tosa_vgather_u8(const uint8_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

#ifndef tosa_vscatter_u8
TOSA_INLINE void tosa_vscatter_u8(uint8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = (uint8_t)TOSA_LANE(a, i);
}
#endif

#ifndef tosa_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_vloadn_u8(const uint8_t *from, int n)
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
TOSA_INLINE void tosa_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    a = tosa_vsaturate(a, 0, UINT8_MAX);
    tosa_part_u8 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] = TOSA_CONVERT(TOSA_CONVERT(a.part[i], tosa_part_i16), tosa_part_u8));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_u8(from) tosa_vloadn_u8(from, TOSA_LANES)
#define tosa_vstore_u8(to, a) tosa_vstoren_u8(to, a, TOSA_LANES)

#ifndef tosa_vstore2_u8
TOSA_INLINE void tosa_vstore2_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_u8(to, a);
    tosa_vstore_u8(to + TOSA_LANES, b);
}
#endif

#ifndef tosa_vstore4_u8
TOSA_INLINE void tosa_vstore4_u8(uint8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, tosa_vi32 d)
{
    tosa_vstore2_u8(to, a, b);
    tosa_vstore2_u8(to + 2 * TOSA_LANES, c, d);
}
#endif

/* From a table of 256 bytes, by the low byte of each lane. A target that reads whole words faster
 * defines tosa_vlookup_top, which leaves each entry at the top of its lane. */
TOSA_INLINE tosa_vi32 tosa_vlookup_i8(const int8_t *table, tosa_vi32 index, int n)
{
#ifdef tosa_vlookup_top
    (void)n;
    return tosa_vshr_i32(tosa_vlookup_top(table, index), tosa_vsplat_i32(24));
#else
    return tosa_vgather_i8(table, tosa_vand_i32(index, tosa_vsplat_i32(255)), n);
#endif
}

TOSA_INLINE tosa_vi32 tosa_vlookup_u8(const uint8_t *table, tosa_vi32 index, int n)
{
#ifdef tosa_vlookup_top
    (void)n;
    return tosa_vushr_i32(tosa_vlookup_top(table, index), tosa_vsplat_i32(24));
#else
    return tosa_vgather_u8(table, tosa_vand_i32(index, tosa_vsplat_i32(255)), n);
#endif
}

#ifndef tosa_vgather_i16
TOSA_INLINE tosa_vi32 tosa_vgather_i16(const int16_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

#ifndef tosa_vscatter_i16
TOSA_INLINE void tosa_vscatter_i16(int16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = (int16_t)TOSA_LANE(a, i);
}
#endif

#ifndef tosa_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_vloadn_i16(const int16_t *from, int n)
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
TOSA_INLINE void tosa_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    a = tosa_vsaturate(a, INT16_MIN, INT16_MAX);
    tosa_part_i16 narrow[TOSA_PARTS];
    TOSA_EACH_PART(narrow[i] = TOSA_CONVERT(a.part[i], tosa_part_i16));
    tosa_memcpy(to, narrow, (size_t)n * sizeof *to);
}
#endif

#define tosa_vload_i16(from) tosa_vloadn_i16(from, TOSA_LANES)
#define tosa_vstore_i16(to, a) tosa_vstoren_i16(to, a, TOSA_LANES)

#ifndef tosa_vstore2_i16
TOSA_INLINE void tosa_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    tosa_vstore_i16(to, a);
    tosa_vstore_i16(to + TOSA_LANES, b);
}
#endif

#ifndef tosa_vgather_u16
TOSA_INLINE tosa_vi32 tosa_vgather_u16(const uint16_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

#ifndef tosa_vscatter_u16
TOSA_INLINE void tosa_vscatter_u16(uint16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = (uint16_t)TOSA_LANE(a, i);
}
#endif

#ifndef tosa_vloadn_u16
TOSA_INLINE tosa_vi32 tosa_vloadn_u16(const uint16_t *from, int n)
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

#ifndef tosa_vgather_i32
TOSA_INLINE tosa_vi32 tosa_vgather_i32(const int32_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

/* The same at offsets that are computed, which an instruction may serve better than known ones. */
#ifndef tosa_vlookup_i32
#define tosa_vlookup_i32 tosa_vgather_i32
#endif

#ifndef tosa_vscatter_i32
TOSA_INLINE void tosa_vscatter_i32(int32_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = TOSA_LANE(a, i);
}
#endif

/* Part by part: GCC may copy a whole vector in halves through the stack, and then waits for them.
 */
#ifndef tosa_vloadn_word
TOSA_INLINE tosa_part_i32 tosa_load_part(const void *from, int first, int n)
{
    const char *bytes = (const char *)from + first * 4;
    tosa_part_i32 part = {0};
    if (first + TOSA_PART_LANES <= n) {
        tosa_memcpy(&part, bytes, sizeof part);
        TOSA_PIN_VECTOR(part);
    }
#if TOSA_GNU_VECTORS
    TOSA_UNROLL for (int i = 0; i < TOSA_PART_LANES - 1;
                     i++) if (first + i < n && first + TOSA_PART_LANES > n) part[i] =
        tosa_load_word(bytes + i * 4);
#endif
    return part;
}

TOSA_INLINE tosa_vi32 tosa_vloadn_word(const void *from, int n)
{
    tosa_vi32 words = tosa_vsplat_i32(0);
    TOSA_EACH_PART(if (i * TOSA_PART_LANES < n) words.part[i] =
                       tosa_load_part(from, i * TOSA_PART_LANES, n));
    return words;
}
#endif

#ifndef tosa_vstoren_word
TOSA_INLINE void tosa_store_part(void *to, tosa_part_i32 part, int first, int n)
{
    if (first < n)
        tosa_memcpy((char *)to + first * 4, &part,
                    (size_t)tosa_min_i32(n - first, TOSA_PART_LANES) * 4);
}

TOSA_INLINE void tosa_vstoren_word(void *to, tosa_vi32 words, int n)
{
    TOSA_EACH_PART(tosa_store_part(to, words.part[i], i * TOSA_PART_LANES, n));
}
#endif

#ifndef tosa_vloadn_i32
#define tosa_vloadn_i32 tosa_vloadn_word
#define tosa_vstoren_i32 tosa_vstoren_word
#endif
#define tosa_vload_i32(from) tosa_vloadn_i32(from, TOSA_LANES)
#define tosa_vstore_i32(to, a) tosa_vstoren_i32(to, a, TOSA_LANES)

#ifndef tosa_vgather_f32
TOSA_INLINE tosa_vf32 tosa_vgather_f32(const float *from, tosa_vi32 offsets, int n)
{
    tosa_vf32 result = tosa_vsplat_f32(0);
    TOSA_EACH_LANE (i)
        if (i < n)
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
    return result;
}
#endif

#ifndef tosa_vscatter_f32
TOSA_INLINE void tosa_vscatter_f32(float *to, int32_t step, tosa_vf32 a, int n)
{
    TOSA_EACH_LANE (i)
        if (i < n)
            to[i * step] = TOSA_LANE(a, i);
}
#endif

#ifndef tosa_vloadn_f32
#define tosa_vloadn_f32(from, n) tosa_vfrom_bits_i32(tosa_vloadn_word(from, n))
#define tosa_vstoren_f32(to, a, n) tosa_vstoren_word(to, tosa_vto_bits_f32(a), n)
#endif
#define tosa_vload_f32(from) tosa_vloadn_f32(from, TOSA_LANES)
#define tosa_vstore_f32(to, a) tosa_vstoren_f32(to, a, TOSA_LANES)

#endif
