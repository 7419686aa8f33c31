/* tosa2c runtime: vectors of f64, with as many lanes as the others and so in twice the registers.
 * They have what sums and variances need. */
#ifndef TOSA2C_VECTOR_DOUBLE_H
#define TOSA2C_VECTOR_DOUBLE_H

#include "tosa2c_vector_float.h"

#if TOSA_GNU_VECTORS
#define TOSA_HALF_LANES (TOSA_PART_LANES / 2)
#define TOSA_HALF_OF(type) TOSA_VECTOR_SIZE(TOSA_HALF_LANES * sizeof(type)) type
#else
#define TOSA_HALF_LANES 1
#define TOSA_HALF_OF(type) type
#endif
#define TOSA_HALVES (TOSA_LANES / TOSA_HALF_LANES)
#define TOSA_EACH_HALF(i) TOSA_EACH (i, TOSA_HALVES)
#define TOSA_FIRST_OF_HALF(i) ((i)*TOSA_HALF_LANES)

typedef TOSA_HALF_OF(float) tosa_half_f32;
typedef TOSA_HALF_OF(double) tosa_half_f64;

typedef struct {
    tosa_half_f64 half[TOSA_HALVES];
} tosa_vf64;

TOSA_INLINE tosa_vf64 tosa_vsplat_f64(double value)
{
    const tosa_half_f64 zero = {0};
    tosa_vf64 result;
    TOSA_EACH_HALF (i) {
        result.half[i] = value - zero;
    }
    return result;
}

TOSA_INLINE tosa_vf64 tosa_vadd_f64(tosa_vf64 a, tosa_vf64 b)
{
    TOSA_EACH_HALF (i) {
        a.half[i] += b.half[i];
    }
    return a;
}

TOSA_INLINE tosa_vf64 tosa_vsub_f64(tosa_vf64 a, tosa_vf64 b)
{
    TOSA_EACH_HALF (i) {
        a.half[i] -= b.half[i];
    }
    return a;
}

TOSA_INLINE tosa_vf64 tosa_vmul_f64(tosa_vf64 a, tosa_vf64 b)
{
    TOSA_EACH_HALF (i) {
        a.half[i] *= b.half[i];
    }
    return a;
}

TOSA_INLINE tosa_vf64 tosa_vmac_f64(tosa_vf64 sum, tosa_vf64 a, tosa_vf64 b)
{
    TOSA_EACH_HALF (i) {
        sum.half[i] += a.half[i] * b.half[i];
    }
    return sum;
}

#ifndef tosa_vto_f64_f32
TOSA_INLINE tosa_vf64 tosa_vto_f64_f32(tosa_vf32 a)
{
    tosa_vf64 result;
    TOSA_EACH_HALF (i) {
        tosa_half_f32 narrow;
        tosa_memcpy(&narrow, &((const char *)&a)[(size_t)i * sizeof narrow], sizeof narrow);
        result.half[i] = TOSA_CONVERT(narrow, tosa_half_f64);
    }
    return result;
}
#endif

TOSA_INLINE tosa_vf32 tosa_vto_f32_f64(tosa_vf64 a)
{
    tosa_half_f32 narrow[TOSA_HALVES];
    tosa_vf32 result;
    TOSA_EACH_HALF (i) {
        narrow[i] = TOSA_CONVERT(a.half[i], tosa_half_f32);
    }
    tosa_memcpy(&result, narrow, sizeof result);
    return result;
}

TOSA_INLINE tosa_vf64 tosa_vloadn_f64(const double *from, int n)
{
    tosa_vf64 result = tosa_vsplat_f64(0.0);
    if (n < TOSA_LANES) {
        tosa_memcpy(&result, from, (size_t)n * sizeof *from);
        return result;
    }
    TOSA_EACH_HALF (i) {
        tosa_memcpy(&result.half[i], &from[TOSA_FIRST_OF_HALF(i)], sizeof result.half[i]);
    }
    return result;
}

TOSA_INLINE void tosa_vstoren_f64(double *to, tosa_vf64 a, int n)
{
    if (n < TOSA_LANES) {
        tosa_memcpy(to, &a, (size_t)n * sizeof *to);
        return;
    }
    TOSA_EACH_HALF (i) {
        tosa_memcpy(&to[TOSA_FIRST_OF_HALF(i)], &a.half[i], sizeof a.half[i]);
    }
}

#define tosa_vload_f64(from) tosa_vloadn_f64(from, TOSA_LANES)
#define tosa_vstore_f64(to, a) tosa_vstoren_f64(to, a, TOSA_LANES)

#endif
