/* tosa2c runtime: Arm64 with SMMLA, which multiplies two rows of eight bytes by two columns.
 *
 * An i8x8 is such a row or column, and a vector holds two. The sums lie row by row. */
#ifndef TOSA2C_I8MM_H
#define TOSA2C_I8MM_H

#if !defined(TOSA2C_EMULATE) && !defined(__ARM_FEATURE_MATMUL_INT8)
#error "this model needs -march=armv8.2-a+dotprod+i8mm; -DTOSA2C_EMULATE builds it anywhere, slowly"
#endif

#include "tosa2c_neon.h"

typedef tosa_vi32 tosa_vi8x8;

#if defined(TOSA2C_EMULATE)
TOSA_INLINE tosa_vi8x8 tosa_vgather_i8x8(const int8_t *from, int64_t stride, int n)
{
    tosa_vi8x8 rows = tosa_vsplat_i32(0);
    for (int i = 0; i < 2 * n; i++) {
        TOSA_LANE(rows, i) = tosa_load_word(&from[i / 2 * stride + i % 2 * 4]);
    }
    return rows;
}

TOSA_INLINE tosa_vi32 tosa_vdot_i8_i8x8(tosa_vi32 sum, tosa_vi8x8 rows, tosa_vi8x8 columns)
{
    for (int i = 0; i < 4; i++) {
        for (int word = 0; word < 2; word++) {
            TOSA_LANE(sum, i) =
                tosa_dot_i8_i8x4(TOSA_LANE(sum, i), TOSA_LANE(rows, i / 2 * 2 + word),
                                 TOSA_LANE(columns, i % 2 * 2 + word));
        }
    }
    return sum;
}

TOSA_INLINE tosa_vi32 tosa_vlow_halves_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_LANE(a, 2) = TOSA_LANE(b, 0);
    TOSA_LANE(a, 3) = TOSA_LANE(b, 1);
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vhigh_halves_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_LANE(b, 0) = TOSA_LANE(a, 2);
    TOSA_LANE(b, 1) = TOSA_LANE(a, 3);
    return b;
}
#else
TOSA_INLINE tosa_vi8x8 tosa_vgather_i8x8(const int8_t *from, int64_t stride, int n)
{
    const int8x8_t second = n > 1 ? vld1_s8(&from[stride]) : vdup_n_s8(0);
    return tosa_neon_vi32((int32x4_t)vcombine_s8(vld1_s8(from), second));
}

TOSA_INLINE tosa_vi32 tosa_vdot_i8_i8x8(tosa_vi32 sum, tosa_vi8x8 rows, tosa_vi8x8 columns)
{
    return tosa_neon_vi32(
        vmmlaq_s32(TOSA_I(sum), (int8x16_t)TOSA_I(rows), (int8x16_t)TOSA_I(columns)));
}

TOSA_INLINE tosa_vi32 tosa_vlow_halves_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32((int32x4_t)vzip1q_s64((int64x2_t)TOSA_I(a), (int64x2_t)TOSA_I(b)));
}

TOSA_INLINE tosa_vi32 tosa_vhigh_halves_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32((int32x4_t)vzip2q_s64((int64x2_t)TOSA_I(a), (int64x2_t)TOSA_I(b)));
}
#endif

#define tosa_vloadn_i8x8(from, n) tosa_vloadn_word(from, 2 * (n))
#define tosa_vsplat_i8x8(from) tosa_vgather_i8x8(from, 0, 2)

#endif
