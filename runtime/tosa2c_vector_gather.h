/* tosa2c runtime: vector loads and stores with an offset for each lane. They touch only the first
 * `n` lanes' elements.
 *
 * A target's header may first define a name as a macro for its own function. The plain twin here is
 * then left out. */
#ifndef TOSA2C_VECTOR_GATHER_H
#define TOSA2C_VECTOR_GATHER_H

#include "tosa2c_vector_float.h"

#ifndef tosa_vgather_i8
#define tosa_vgather_i8 tosa_plain_vgather_i8
TOSA_INLINE tosa_vi32 tosa_plain_vgather_i8(const int8_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

#ifndef tosa_vscatter_i8
#define tosa_vscatter_i8 tosa_plain_vscatter_i8
TOSA_INLINE void tosa_plain_vscatter_i8(int8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = (int8_t)TOSA_LANE(a, i);
        }
    }
}
#endif

#ifndef tosa_vgather_u8
#define tosa_vgather_u8 tosa_plain_vgather_u8
TOSA_INLINE tosa_vi32 tosa_plain_vgather_u8(const uint8_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

#ifndef tosa_vscatter_u8
#define tosa_vscatter_u8 tosa_plain_vscatter_u8
TOSA_INLINE void tosa_plain_vscatter_u8(uint8_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = (uint8_t)TOSA_LANE(a, i);
        }
    }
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
#define tosa_vgather_i16 tosa_plain_vgather_i16
TOSA_INLINE tosa_vi32 tosa_plain_vgather_i16(const int16_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

#ifndef tosa_vscatter_i16
#define tosa_vscatter_i16 tosa_plain_vscatter_i16
TOSA_INLINE void tosa_plain_vscatter_i16(int16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = (int16_t)TOSA_LANE(a, i);
        }
    }
}
#endif

#ifndef tosa_vgather_u16
#define tosa_vgather_u16 tosa_plain_vgather_u16
TOSA_INLINE tosa_vi32 tosa_plain_vgather_u16(const uint16_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

#ifndef tosa_vscatter_u16
#define tosa_vscatter_u16 tosa_plain_vscatter_u16
TOSA_INLINE void tosa_plain_vscatter_u16(uint16_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = (uint16_t)TOSA_LANE(a, i);
        }
    }
}
#endif

#ifndef tosa_vgather_i32
#define tosa_vgather_i32 tosa_plain_vgather_i32
TOSA_INLINE tosa_vi32 tosa_plain_vgather_i32(const int32_t *from, tosa_vi32 offsets, int n)
{
    tosa_vi32 result = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

/* A gather at offsets that are computed at run time. A target's gather instruction may pay for
 * those, and yet be slower than single loads where the offsets are constants. */
#ifndef tosa_vlookup_i32
#define tosa_vlookup_i32 tosa_vgather_i32
#endif

#ifndef tosa_vscatter_i32
#define tosa_vscatter_i32 tosa_plain_vscatter_i32
TOSA_INLINE void tosa_plain_vscatter_i32(int32_t *to, int32_t step, tosa_vi32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = TOSA_LANE(a, i);
        }
    }
}
#endif

#ifndef tosa_vgather_f32
#define tosa_vgather_f32 tosa_plain_vgather_f32
TOSA_INLINE tosa_vf32 tosa_plain_vgather_f32(const float *from, tosa_vi32 offsets, int n)
{
    tosa_vf32 result = tosa_vsplat_f32(0);
    TOSA_EACH_LANE (i) {
        if (i < n) {
            TOSA_LANE(result, i) = from[TOSA_LANE(offsets, i)];
        }
    }
    return result;
}
#endif

#ifndef tosa_vscatter_f32
#define tosa_vscatter_f32 tosa_plain_vscatter_f32
TOSA_INLINE void tosa_plain_vscatter_f32(float *to, int32_t step, tosa_vf32 a, int n)
{
    TOSA_EACH_LANE (i) {
        if (i < n) {
            to[i * step] = TOSA_LANE(a, i);
        }
    }
}
#endif

#endif
