/* tosa2c runtime: Helium's vectors of floats, as a part of tosa2c_helium.h. */
#ifndef TOSA2C_HELIUM_FLOAT_H
#define TOSA2C_HELIUM_FLOAT_H

#include "tosa2c_helium_integer.h"

#define TOSA_F(vector) ((float32x4_t)(vector).part[0])

TOSA_INLINE tosa_vf32 tosa_helium_vf32(float32x4_t value)
{
    const tosa_vf32 vector = {{(tosa_part_f32)value}};
    return vector;
}

#define tosa_vloadn_f32 tosa_helium_vloadn_f32
TOSA_INLINE tosa_vf32 tosa_helium_vloadn_f32(const float *from, int n)
{
    return tosa_helium_vf32(n == 4 ? vldrwq_f32(from) : vldrwq_z_f32(from, TOSA_FIRST(n)));
}

#define tosa_vstoren_f32 tosa_helium_vstoren_f32
TOSA_INLINE void tosa_helium_vstoren_f32(float *to, tosa_vf32 a, int n)
{
    if (n == 4) {
        vstrwq_f32(to, TOSA_F(a));
    } else {
        TOSA_STORE_FIRST(vstrwq_p_f32, to, TOSA_F(a), n);
    }
}

TOSA_INLINE tosa_vf32 tosa_helium_step_f32(float32x4_t value)
{
    TOSA_ASM_IN_ORDER("" : "+w"(value));
    return tosa_helium_vf32(value);
}

#define tosa_vadd_f32 tosa_helium_vadd_f32
TOSA_INLINE tosa_vf32 tosa_helium_vadd_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_helium_step_f32(vaddq_f32(TOSA_F(a), TOSA_F(b)));
}

#define tosa_vmac_f32 tosa_helium_vmac_f32
TOSA_INLINE tosa_vf32 tosa_helium_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
    const tosa_part_i32 bits = (tosa_part_i32)a.part[0];
    if (TOSA_IS_SPLAT(bits)) {
        return tosa_helium_step_f32(vfmaq_n_f32(TOSA_F(sum), TOSA_F(b), a.part[0][0]));
    }
    return tosa_helium_step_f32(vfmaq_f32(TOSA_F(sum), TOSA_F(a), TOSA_F(b)));
}

#define tosa_vto_f32_i32 tosa_helium_vto_f32_i32
TOSA_INLINE tosa_vf32 tosa_helium_vto_f32_i32(tosa_vi32 a)
{
    return tosa_helium_vf32(vcvtq_f32_s32(TOSA_I(a)));
}

#define tosa_vnearest_f32 tosa_helium_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_helium_vnearest_f32(tosa_vf32 a)
{
    return tosa_helium_vi32(vcvtnq_s32_f32(TOSA_F(a)));
}

/* Orders floats as integers, with both zeros at 0. */
TOSA_INLINE int32x4_t tosa_helium_rank(tosa_vf32 a)
{
    const tosa_part_i32 bits = (tosa_part_i32)a.part[0];
    const tosa_part_i32 sign = bits >> 31;
    return (int32x4_t)(((bits & INT32_MAX) ^ sign) - sign);
}

/* The bits of a constant's magnitude, or -1. */
TOSA_INLINE int32_t tosa_helium_known_size(tosa_vf32 a)
{
    const tosa_part_i32 bits = (tosa_part_i32)a.part[0];
    return TOSA_IS_SPLAT(bits) && TOSA_IS_KNOWN(bits[0]) ? bits[0] & INT32_MAX : -1;
}

/* VCMP takes a subnormal for zero, so between two of those, or one and a zero, the ranks decide. */
TOSA_INLINE mve_pred16_t tosa_helium_less(tosa_vf32 a, tosa_vf32 b)
{
    const int32_t least_normal = 0x800000;
    if (tosa_helium_known_size(a) >= least_normal || tosa_helium_known_size(b) >= least_normal) {
        return vcmpgtq_f32(TOSA_F(b), TOSA_F(a));
    }
    /* Subtracting 1 from the bits makes -0 positive. A number is then below zero if they are less
     * than those of -infinity, which leaves out the NaNs. */
    if (tosa_helium_known_size(b) == 0) {
        return vcmpltq_n_s32((int32x4_t)(TOSA_U(a) - 1), -least_normal);
    }
    return vcmpgtq_m_s32(tosa_helium_rank(b), tosa_helium_rank(a),
                         vcmpgeq_f32(TOSA_F(b), TOSA_F(a)));
}

#define tosa_vat_least_f32 tosa_helium_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_helium_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_helium_vf32(vpselq_f32(TOSA_F(bound), TOSA_F(a), tosa_helium_less(a, bound)));
}

#define tosa_vat_most_f32 tosa_helium_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_helium_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_helium_vf32(vpselq_f32(TOSA_F(bound), TOSA_F(a), tosa_helium_less(bound, a)));
}

TOSA_INLINE tosa_vf32 tosa_helium_pass_on_nan(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_helium_step_f32(
        vpselq_f32(TOSA_F(a), TOSA_F(b), vcmpeqq_f32(TOSA_F(b), TOSA_F(b))));
}

#define tosa_vmax_f32 tosa_helium_vmax_f32
TOSA_INLINE tosa_vf32 tosa_helium_vmax_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_helium_pass_on_nan(tosa_vat_least_f32(a, b), b);
}

#define tosa_vmin_f32 tosa_helium_vmin_f32
TOSA_INLINE tosa_vf32 tosa_helium_vmin_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_helium_pass_on_nan(tosa_vat_most_f32(a, b), b);
}

#endif
