/* tosa2c runtime: what moves values between the lanes of vectors. */
#ifndef TOSA2C_VECTOR_SHUFFLE_H
#define TOSA2C_VECTOR_SHUFFLE_H

#include "tosa2c_vector_float.h"

/* Lanes first, first + step... of three parts, taken as one row. Clang finds the shuffles by
 * itself. */
TOSA_INLINE tosa_part_i32 tosa_pick(const tosa_part_i32 *parts, int first, int step)
{
#if !TOSA_GNU_VECTORS
    (void)step;
    return parts[first];
#elif defined(__clang__)
    tosa_part_i32 picked = {0};
    TOSA_EACH (i, TOSA_PART_LANES) {
        picked[i] =
            parts[(first + i * step) / TOSA_PART_LANES][(first + i * step) % TOSA_PART_LANES];
    }
    return picked;
#else
    const tosa_part_i32 lanes = tosa_vramp(0, 1).part[0];
    const tosa_part_i32 places = lanes * step + first;
    const tosa_part_i32 picked = TOSA_SHUFFLE(parts[0], parts[1], places);
    const tosa_part_i32 is_late = -(places / (2 * TOSA_PART_LANES));
    if (step == 2) {
        return picked;
    }
    return TOSA_SHUFFLE(picked, parts[2],
                        (lanes & ~is_late) | ((places - TOSA_PART_LANES) & is_late));
#endif
}

TOSA_INLINE tosa_vi32 tosa_vpick(tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, int first, int step)
{
    tosa_part_i32 parts[3 * TOSA_PARTS];
    TOSA_EACH_PART(parts[i] = a.part[i]);
    TOSA_EACH_PART(parts[TOSA_PARTS + i] = b.part[i]);
    TOSA_EACH_PART(parts[2 * TOSA_PARTS + i] = c.part[i]);
    TOSA_EACH_PART(a.part[i] = tosa_pick(&parts[i * step], first, step));
    return a;
}

TOSA_INLINE float tosa_vfirst_f32(tosa_vf32 a)
{
    float first;
    tosa_memcpy(&first, &a, sizeof first);
    return first;
}

#ifndef tosa_vevens_i32
#define tosa_vevens_i32 tosa_plain_vevens_i32
TOSA_INLINE tosa_vi32 tosa_plain_vevens_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vpick(a, b, b, 0, 2);
}

#define tosa_vodds_i32 tosa_plain_vodds_i32
TOSA_INLINE tosa_vi32 tosa_plain_vodds_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vpick(a, b, b, 1, 2);
}
#endif

TOSA_INLINE tosa_vi32 tosa_vthirds_i32(tosa_vi32 a, tosa_vi32 b, tosa_vi32 c)
{
    return tosa_vpick(a, b, c, 0, 3);
}

/* Interleaves the lanes of `count` vectors, and gives the n-th vector of the result. */
TOSA_INLINE tosa_vi32 tosa_vinterleave(tosa_vi32 a, tosa_vi32 b, tosa_vi32 c, int count, int n)
{
#if TOSA_GNU_VECTORS && TOSA_PARTS == 1 && !defined(__clang__)
    const tosa_part_i32 lanes = tosa_vramp(0, 1).part[0];
    const tosa_part_i32 places = (lanes + n * TOSA_LANES) / count;
    const tosa_part_i32 sources = lanes + n * TOSA_LANES - places * count;
    a.part[0] = TOSA_SHUFFLE(a.part[0], b.part[0], places + sources % 2 * TOSA_LANES);
    if (count == 3) {
        a.part[0] =
            TOSA_SHUFFLE(a.part[0], c.part[0], lanes + sources / 2 * (places + TOSA_LANES - lanes));
    }
    return a;
#else
    tosa_vi32 sources[3];
    sources[0] = a;
    sources[1] = b;
    sources[2] = c;
    TOSA_EACH_LANE (i) {
        TOSA_LANE(a, i) =
            TOSA_LANE(sources[(n * TOSA_LANES + i) % count], (n * TOSA_LANES + i) / count);
    }
    return a;
#endif
}

TOSA_INLINE tosa_vi32 tosa_vweave_i32(tosa_vi32 a, tosa_vi32 b, int n)
{
    return tosa_vinterleave(a, b, b, 2, n);
}

#define tosa_vbraid0_i32(a, b, c) tosa_vinterleave(a, b, c, 3, 0)
#define tosa_vbraid1_i32(a, b, c) tosa_vinterleave(a, b, c, 3, 1)
#define tosa_vbraid2_i32(a, b, c) tosa_vinterleave(a, b, c, 3, 2)

#ifndef tosa_vpermute_i32
#define tosa_vpermute_i32 tosa_plain_vpermute_i32
TOSA_INLINE tosa_vi32 tosa_plain_vpermute_i32(tosa_vi32 a, tosa_vi32 places)
{
    TOSA_SET_LANES(a, int32_t, TOSA_LANE(a, TOSA_LANE(places, i) & (TOSA_LANES - 1)));
    return a;
}
#endif

#ifndef tosa_vappend_i32
#define tosa_vappend_i32 tosa_plain_vappend_i32
TOSA_INLINE tosa_vi32 tosa_plain_vappend_i32(tosa_vi32 a, tosa_vi32 b, int n)
{
    TOSA_SET_LANES(a, int32_t, i < n ? TOSA_LANE(a, i) : TOSA_LANE(b, i - n));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vzip(tosa_vi32 a, tosa_vi32 b, int first)
{
    TOSA_SET_LANES(a, int32_t, TOSA_LANE(i % 2 != 0 ? b : a, i - i % 4 + i % 4 / 2 + first));
    return a;
}

#define tosa_vzip_low_i32(a, b) tosa_vzip(a, b, 0)
#define tosa_vzip_high_i32(a, b) tosa_vzip(a, b, 2)
#endif

TOSA_INLINE tosa_vf32 tosa_vevens_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vfrom_bits_i32(tosa_vevens_i32(tosa_vto_bits_f32(a), tosa_vto_bits_f32(b)));
}

TOSA_INLINE tosa_vf32 tosa_vodds_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vfrom_bits_i32(tosa_vodds_i32(tosa_vto_bits_f32(a), tosa_vto_bits_f32(b)));
}

TOSA_INLINE tosa_vf32 tosa_vthirds_f32(tosa_vf32 a, tosa_vf32 b, tosa_vf32 c)
{
    return tosa_vfrom_bits_i32(
        tosa_vthirds_i32(tosa_vto_bits_f32(a), tosa_vto_bits_f32(b), tosa_vto_bits_f32(c)));
}

#endif
