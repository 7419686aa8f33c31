/* tosa2c runtime: float arithmetic on vectors.
 *
 * A target's header may first define a name as a macro for its own function. The plain twin here is
 * then left out. */
#ifndef TOSA2C_VECTOR_FLOAT_H
#define TOSA2C_VECTOR_FLOAT_H

#include "tosa2c_vector_integer.h"

TOSA_INLINE tosa_vf32 tosa_vsplat_f32(float value)
{
    const tosa_part_f32 part = {TOSA_COPIES(value)};
    tosa_vf32 result;
    TOSA_EACH_PART(result.part[i] = part);
    return result;
}

TOSA_INLINE tosa_vi32 tosa_vto_bits_f32(tosa_vf32 a)
{
    tosa_vi32 bits;
    TOSA_EACH_PART(TOSA_COPY_BITS(bits.part[i], tosa_part_i32, a.part[i]));
    return bits;
}

TOSA_INLINE tosa_vf32 tosa_vfrom_bits_i32(tosa_vi32 bits)
{
    tosa_vf32 value;
    TOSA_EACH_PART(TOSA_COPY_BITS(value.part[i], tosa_part_f32, bits.part[i]));
    return value;
}

#ifndef tosa_vadd_f32
#define tosa_vadd_f32 tosa_plain_vadd_f32
TOSA_INLINE tosa_vf32 tosa_plain_vadd_f32(tosa_vf32 a, tosa_vf32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] + b.part[i]);
    return a;
}
#endif

TOSA_INLINE tosa_vf32 tosa_vsub_f32(tosa_vf32 a, tosa_vf32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] - b.part[i]);
    return a;
}

TOSA_INLINE tosa_vf32 tosa_vmul_f32(tosa_vf32 a, tosa_vf32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] * b.part[i]);
    return a;
}

TOSA_INLINE tosa_vf32 tosa_vdiv_f32(tosa_vf32 a, tosa_vf32 b)
{
    TOSA_EACH_PART(a.part[i] = a.part[i] / b.part[i]);
    return a;
}

#ifndef tosa_vmac_f32
#define tosa_vmac_f32 tosa_plain_vmac_f32
TOSA_INLINE tosa_vf32 tosa_plain_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
#if defined(TOSA_MAC_ROUNDS_ONCE)
    TOSA_SET_LANES(sum, float, tosa_mac_f32(TOSA_LANE(sum, i), TOSA_LANE(a, i), TOSA_LANE(b, i)));
#else
    TOSA_EACH_PART(sum.part[i] += a.part[i] * b.part[i]);
#endif
    return sum;
}
#endif

TOSA_INLINE tosa_vf32 tosa_vneg_f32(tosa_vf32 a)
{
    TOSA_EACH_PART(a.part[i] = TOSA_NEGATE(a.part[i]));
    return a;
}

TOSA_INLINE tosa_vf32 tosa_vabs_f32(tosa_vf32 a)
{
    return tosa_vfrom_bits_i32(tosa_vand_i32(tosa_vto_bits_f32(a), tosa_vsplat_i32(INT32_MAX)));
}

#if TOSA_GNU_VECTORS && defined(__ARM_FEATURE_MVE)
/* For a core with Helium, GCC 12 may compare only the first lane of GNU vectors of floats. These
 * compare integers instead, which also keeps subnormals apart from zero. */
TOSA_INLINE tosa_vi32 tosa_vrank_f32(tosa_vf32 a)
{
    const tosa_vi32 sign = tosa_vshr_i32(tosa_vto_bits_f32(a), tosa_vsplat_i32(31));
    return tosa_vsub_i32(tosa_vxor_i32(tosa_vto_bits_f32(tosa_vabs_f32(a)), sign), sign);
}

TOSA_INLINE tosa_vi32 tosa_vis_number_f32(tosa_vf32 a)
{
    const tosa_vi32 least_nan = tosa_vsplat_i32(0x7F800001);
    const tosa_vi32 gap = tosa_vsub_i32(tosa_vto_bits_f32(tosa_vabs_f32(a)), least_nan);
    return tosa_vushr_i32(gap, tosa_vsplat_i32(31));
}

#define TOSA_COMPARE_RANKS(compare, a, b)                                                          \
    tosa_vand_i32(compare(tosa_vrank_f32(a), tosa_vrank_f32(b)),                                   \
                  tosa_vand_i32(tosa_vis_number_f32(a), tosa_vis_number_f32(b)))

TOSA_INLINE tosa_vi32 tosa_veq_f32(tosa_vf32 a, tosa_vf32 b)
{
    return TOSA_COMPARE_RANKS(tosa_veq_i32, a, b);
}

TOSA_INLINE tosa_vi32 tosa_vlt_f32(tosa_vf32 a, tosa_vf32 b)
{
    return TOSA_COMPARE_RANKS(tosa_vlt_i32, a, b);
}

TOSA_INLINE tosa_vi32 tosa_vle_f32(tosa_vf32 a, tosa_vf32 b)
{
    return TOSA_COMPARE_RANKS(tosa_vle_i32, a, b);
}
#else
TOSA_INLINE tosa_vi32 tosa_veq_f32(tosa_vf32 a, tosa_vf32 b)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = -TOSA_MASK(a.part[i] == b.part[i]));
    return result;
}

TOSA_INLINE tosa_vi32 tosa_vlt_f32(tosa_vf32 a, tosa_vf32 b)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = -TOSA_MASK(a.part[i] < b.part[i]));
    return result;
}

TOSA_INLINE tosa_vi32 tosa_vle_f32(tosa_vf32 a, tosa_vf32 b)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = -TOSA_MASK(a.part[i] <= b.part[i]));
    return result;
}
#endif

TOSA_INLINE tosa_vf32 tosa_vselect_f32(tosa_vi32 truth, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vfrom_bits_i32(tosa_vselect_i32(truth, tosa_vto_bits_f32(a), tosa_vto_bits_f32(b)));
}

#ifndef tosa_vif_negative_f32
#define tosa_vif_negative_f32 tosa_plain_vif_negative_f32
TOSA_INLINE tosa_vf32 tosa_plain_vif_negative_f32(tosa_vi32 sign, tosa_vf32 a, tosa_vf32 b)
{
    const tosa_vi32 flips = tosa_vxor_i32(tosa_vto_bits_f32(a), tosa_vto_bits_f32(b));
    return tosa_vfrom_bits_i32(tosa_vxor_i32(
        tosa_vto_bits_f32(b), tosa_vand_i32(tosa_vshr_i32(sign, tosa_vsplat_i32(31)), flips)));
}
#endif

#ifndef tosa_vat_least_f32
#define tosa_vat_least_f32 tosa_plain_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_plain_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_vselect_f32(tosa_vlt_f32(a, bound), bound, a);
}
#endif

#ifndef tosa_vat_most_f32
#define tosa_vat_most_f32 tosa_plain_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_plain_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_vselect_f32(tosa_vlt_f32(bound, a), bound, a);
}
#endif

/* at_least and at_most keep `a` if either is a NaN. */
#ifndef tosa_vmax_f32
#define tosa_vmax_f32 tosa_plain_vmax_f32
TOSA_INLINE tosa_vf32 tosa_plain_vmax_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vselect_f32(tosa_veq_f32(b, b), tosa_vat_least_f32(a, b), b);
}
#endif

#ifndef tosa_vmin_f32
#define tosa_vmin_f32 tosa_plain_vmin_f32
TOSA_INLINE tosa_vf32 tosa_plain_vmin_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vselect_f32(tosa_veq_f32(b, b), tosa_vat_most_f32(a, b), b);
}
#endif

TOSA_INLINE tosa_vf32 tosa_vmaxnum_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vselect_f32(tosa_veq_f32(a, a), tosa_vat_least_f32(a, b), b);
}

TOSA_INLINE tosa_vf32 tosa_vminnum_f32(tosa_vf32 a, tosa_vf32 b)
{
    return tosa_vselect_f32(tosa_veq_f32(a, a), tosa_vat_most_f32(a, b), b);
}

#ifndef tosa_vto_f32_i32
#define tosa_vto_f32_i32 tosa_plain_vto_f32_i32
TOSA_INLINE tosa_vf32 tosa_plain_vto_f32_i32(tosa_vi32 a)
{
    tosa_vf32 result;
    TOSA_EACH_PART(result.part[i] = TOSA_CONVERT(a.part[i], tosa_part_f32));
    return result;
}
#endif

#ifndef tosa_vnibble_i32
#define tosa_vnibble_i32 tosa_plain_vnibble_i32
TOSA_INLINE tosa_vf32 tosa_plain_vnibble_i32(tosa_vi32 word, tosa_vi32 place)
{
    TOSA_EACH_PART(place.part[i] = 28 - 4 * (place.part[i] & 7));
    return tosa_vto_f32_i32(tosa_vshr_i32(tosa_vshl_i32(word, place), tosa_vsplat_i32(28)));
}
#endif

TOSA_INLINE tosa_vi32 tosa_vtruncate_f32(tosa_vf32 a)
{
    tosa_vi32 result;
    TOSA_EACH_PART(result.part[i] = TOSA_CONVERT(a.part[i], tosa_part_i32));
    return result;
}

/* Adding 2^23 rounds a smaller float to a whole number. The larger ones are whole already. */
#ifndef tosa_vnearest_f32
#define tosa_vnearest_f32 tosa_plain_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_plain_vnearest_f32(tosa_vf32 a)
{
    const tosa_vf32 anchor = tosa_vsplat_f32(0x1p23F);
    const tosa_vf32 size = tosa_vabs_f32(a);
    const tosa_vi32 is_small = tosa_vlt_f32(size, anchor);
    const tosa_vi32 small =
        tosa_vsub_i32(tosa_vto_bits_f32(tosa_vadd_f32(size, anchor)), tosa_vto_bits_f32(anchor));
    const tosa_vi32 sign = tosa_vshr_i32(tosa_vto_bits_f32(a), tosa_vsplat_i32(31));
    const tosa_vf32 large =
        tosa_vselect_f32(tosa_vlt_f32(size, tosa_vsplat_f32(0x1p31F)), a, anchor);
    return tosa_vselect_i32(is_small, tosa_vsub_i32(tosa_vxor_i32(small, sign), sign),
                            tosa_vtruncate_f32(large));
}
#endif

#ifndef tosa_vto_i32_f32
#define tosa_vto_i32_f32 tosa_plain_vto_i32_f32
TOSA_INLINE tosa_vi32 tosa_plain_vto_i32_f32(tosa_vf32 a)
{
    const tosa_vi32 sign = tosa_vshr_i32(tosa_vto_bits_f32(a), tosa_vsplat_i32(31));
    const tosa_vi32 extreme = tosa_vselect_i32(
        tosa_veq_f32(a, a), tosa_vxor_i32(sign, tosa_vsplat_i32(INT32_MAX)), tosa_vsplat_i32(0));
    return tosa_vselect_i32(tosa_vlt_f32(tosa_vabs_f32(a), tosa_vsplat_f32(0x1p31F)),
                            tosa_vnearest_f32(a), extreme);
}
#endif

#ifndef tosa_vfloor_f32
#define tosa_vfloor_f32 tosa_plain_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_plain_vfloor_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, floorf(TOSA_LANE(a, i)));
    return a;
}
#endif

#ifndef tosa_vceil_f32
#define tosa_vceil_f32 tosa_plain_vceil_f32
TOSA_INLINE tosa_vf32 tosa_plain_vceil_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, ceilf(TOSA_LANE(a, i)));
    return a;
}
#endif

#ifndef tosa_vfraction_f32
#define tosa_vfraction_f32 tosa_plain_vfraction_f32
TOSA_INLINE tosa_vf32 tosa_plain_vfraction_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, tosa_fraction_f32(TOSA_LANE(a, i)));
    return a;
}

#define tosa_vtimes_exp2_f32 tosa_plain_vtimes_exp2_f32
TOSA_INLINE tosa_vf32 tosa_plain_vtimes_exp2_f32(tosa_vf32 a, tosa_vf32 exponent)
{
    TOSA_SET_LANES(a, float, tosa_times_exp2_f32(TOSA_LANE(a, i), TOSA_LANE(exponent, i)));
    return a;
}
#endif

#ifndef tosa_vsqrt_f32
#define tosa_vsqrt_f32 tosa_plain_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_plain_vsqrt_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, sqrtf(TOSA_LANE(a, i)));
    return a;
}
#endif

TOSA_INLINE tosa_vf32 tosa_vwrap_angle_f32(tosa_vf32 a)
{
    if (tosa_vany_i32(tosa_vlt_f32(tosa_vsplat_f32(TOSA_LARGE_ANGLE), tosa_vabs_f32(a))) != 0) {
        /* Indexing the lanes of `a` itself would keep it in memory on the common path too. */
        float angles[TOSA_LANES];
        tosa_memcpy(angles, &a, sizeof angles);
        TOSA_SET_LANES(a, float, tosa_wrap_angle_f32(angles[i]));
    }
    return a;
}

/* Lowering writes these three in simpler primitives, but loop IR that is read may name them. */
TOSA_INLINE tosa_vf32 tosa_vsin_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, sinf(TOSA_LANE(a, i)));
    return a;
}

TOSA_INLINE tosa_vf32 tosa_vcos_f32(tosa_vf32 a)
{
    TOSA_SET_LANES(a, float, cosf(TOSA_LANE(a, i)));
    return a;
}

TOSA_INLINE tosa_vf32 tosa_vpow_f32(tosa_vf32 a, tosa_vf32 b)
{
    TOSA_SET_LANES(a, float, powf(TOSA_LANE(a, i), TOSA_LANE(b, i)));
    return a;
}

#endif
