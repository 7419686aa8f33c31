/* tosa2c runtime: integer arithmetic on vectors.
 *
 * A target's header may first define a name as a macro for its own function. The plain twin here is
 * then left out. */
#ifndef TOSA2C_VECTOR_INTEGER_H
#define TOSA2C_VECTOR_INTEGER_H

#include "tosa2c_lanes.h"

#ifndef tosa_vsplat_i32
TOSA_INLINE tosa_vi32 tosa_vsplat_i32(int32_t value)
{
    const tosa_part_i32 zero = {0};
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = zero + value);
    return result;
}
#endif

#ifndef tosa_vadd_i32
#define tosa_vadd_i32 tosa_plain_vadd_i32
TOSA_INLINE tosa_vi32 tosa_plain_vadd_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] =
                       tosa_signed_part((tosa_part_u32)a.part[i] + (tosa_part_u32)b.part[i]));
    return a;
}
#endif

TOSA_INLINE tosa_vi32 tosa_vsub_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] =
                       tosa_signed_part((tosa_part_u32)a.part[i] - (tosa_part_u32)b.part[i]));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vmul_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] =
                       tosa_signed_part((tosa_part_u32)a.part[i] * (tosa_part_u32)b.part[i]));
    return a;
}

#ifndef tosa_vmac_i32
#define tosa_vmac_i32 tosa_plain_vmac_i32
TOSA_INLINE tosa_vi32 tosa_plain_vmac_i32(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vadd_i32(sum, tosa_vmul_i32(a, b));
}
#endif

/* first, first + step, first + 2 * step... */
TOSA_INLINE tosa_vi32 tosa_vramp(int32_t first, int32_t step)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    tosa_vi32 lanes;
    TOSA_EACH_PART(tosa_memcpy(&lanes.part[i], &numbers[TOSA_FIRST_LANE(i)], sizeof lanes.part[i]));
    return tosa_vmac_i32(tosa_vsplat_i32(first), lanes, tosa_vsplat_i32(step));
}

TOSA_INLINE tosa_vi32 tosa_vand_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] & b.part[i]);
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vor_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] | b.part[i]);
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vxor_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] ^ b.part[i]);
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vshl_i32(tosa_vi32 a, tosa_vi32 count)
{
    TOSA_EACH_PART(a.part[i] = tosa_signed_part((tosa_part_u32)a.part[i]
                                                << ((tosa_part_u32)count.part[i] & 31U)));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vshr_i32(tosa_vi32 a, tosa_vi32 count)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] >> (count.part[i] & 31));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vushr_i32(tosa_vi32 a, tosa_vi32 count)
{
    TOSA_EACH_PART(a.part[i] = tosa_signed_part((tosa_part_u32)a.part[i] >>
                                                ((tosa_part_u32)count.part[i] & 31U)));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_veq_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = -TOSA_MASK(a.part[i] == b.part[i]));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vlt_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = -TOSA_MASK(a.part[i] < b.part[i]));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vle_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = -TOSA_MASK(a.part[i] <= b.part[i]));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vselect_i32(tosa_vi32 truth, tosa_vi32 a, tosa_vi32 b)
{
    TOSA_EACH_PART(a.part[i] = (a.part[i] & -truth.part[i]) | (b.part[i] & ~-truth.part[i]));
    return a;
}

/* Kernels expect this to be false nearly always. */
#ifndef tosa_vany_i32
#define tosa_vany_i32 tosa_plain_vany_i32
TOSA_INLINE int32_t tosa_plain_vany_i32(tosa_vi32 truths)
{
    tosa_part_i32 either = truths.part[0];
    uint64_t words[(TOSA_PART_LANES + 1) / 2] = {0};
    uint64_t any = 0;
    TOSA_EACH_PART(either |= truths.part[i]);
    tosa_memcpy(words, &either, sizeof either);
    TOSA_EACH (i, (TOSA_PART_LANES + 1) / 2) {
        any |= words[i];
    }
    return any != 0U;
}
#endif

#ifndef tosa_vmin_i32
#define tosa_vmin_i32 tosa_plain_vmin_i32
TOSA_INLINE tosa_vi32 tosa_plain_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vselect_i32(tosa_vlt_i32(a, b), a, b);
}
#endif

#ifndef tosa_vmax_i32
#define tosa_vmax_i32 tosa_plain_vmax_i32
TOSA_INLINE tosa_vi32 tosa_plain_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vselect_i32(tosa_vlt_i32(b, a), a, b);
}
#endif

TOSA_INLINE tosa_vi32 tosa_vabs_i32(tosa_vi32 a)
{
    return tosa_vmax_i32(a, tosa_vsub_i32(tosa_vsplat_i32(0), a));
}

TOSA_INLINE tosa_vi32 tosa_vdiv_i32(tosa_vi32 a, tosa_vi32 b)
{
    TOSA_SET_LANES(a, int32_t, tosa_div_i32(TOSA_LANE(a, i), TOSA_LANE(b, i)));
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vrem_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_vsub_i32(a, tosa_vmul_i32(tosa_vdiv_i32(a, b), b));
}

TOSA_INLINE tosa_vi32 tosa_vclz_i32(tosa_vi32 a)
{
    TOSA_SET_LANES(a, int32_t, tosa_clz_i32(TOSA_LANE(a, i)));
    return a;
}

#ifndef tosa_vmul_high
#define tosa_vmul_high tosa_plain_vmul_high
TOSA_INLINE tosa_vi32 tosa_plain_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    tosa_vi32 product = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        TOSA_LANE(product, i) = tosa_mul_high(TOSA_LANE(a, i), TOSA_LANE(b, i));
    }
    return product;
}
#endif

#ifndef tosa_vmul_q31
#define tosa_vmul_q31 tosa_plain_vmul_q31
TOSA_INLINE tosa_vi32 tosa_plain_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    tosa_vi32 product = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        TOSA_LANE(product, i) = tosa_mul_q31(TOSA_LANE(a, i), TOSA_LANE(b, i));
    }
    return product;
}
#endif

#ifndef tosa_vapply_scale_32
#define tosa_vapply_scale_32 tosa_plain_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_plain_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift)
{
    TOSA_SET_LANES(
        a, int32_t,
        tosa_apply_scale_32(TOSA_LANE(a, i), TOSA_LANE(multiplier, i), TOSA_LANE(shift, i)));
    return a;
}
#endif

#ifndef tosa_vapply_scale_32_double
#define tosa_vapply_scale_32_double tosa_plain_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_plain_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                        tosa_vi32 shift)
{
    TOSA_SET_LANES(
        a, int32_t,
        tosa_apply_scale_32_double(TOSA_LANE(a, i), TOSA_LANE(multiplier, i), TOSA_LANE(shift, i)));
    return a;
}
#endif

#endif
