/* tosa2c runtime: vectors of floats narrower than f32. These round as the scalar functions in
 * tosa2c_float.h do, without a branch. */
#ifndef TOSA2C_VECTOR_NARROW_H
#define TOSA2C_VECTOR_NARROW_H

#include "tosa2c_vector_float.h"

TOSA_INLINE tosa_vi32 tosa_vbit_field(tosa_vi32 a, int32_t lowest, int32_t mask)
{
    return tosa_vand_i32(tosa_vshr_i32(a, tosa_vsplat_i32(lowest)), tosa_vsplat_i32(mask));
}

/* Drops the lowest bits, rounding to nearest, ties to even. */
TOSA_INLINE tosa_vi32 tosa_vround_off(tosa_vi32 a, int32_t dropped)
{
    const tosa_vi32 half = tosa_vadd_i32(tosa_vsplat_i32(((int32_t)1 << (dropped - 1)) - 1),
                                         tosa_vbit_field(a, dropped, 1));
    return tosa_vushr_i32(tosa_vadd_i32(a, half), tosa_vsplat_i32(dropped));
}

/* A format of `width` bits, whose fields stop at `highest`, and are `nan` for a NaN. */
TOSA_INLINE tosa_vi32 tosa_vencode(tosa_vf32 a, int width, int fraction_bits, int32_t highest,
                                   int32_t nan)
{
    const int bias = ((int32_t)1 << (width - fraction_bits - 2)) - 1;
    const tosa_vf32 size = tosa_vabs_f32(a);
    const tosa_vi32 bits = tosa_vto_bits_f32(size);
    const tosa_vi32 anchor = tosa_vsplat_i32((151 - bias - fraction_bits) << 23);
    const tosa_vi32 subnormal =
        tosa_vsub_i32(tosa_vto_bits_f32(tosa_vadd_f32(size, tosa_vfrom_bits_i32(anchor))), anchor);
    const tosa_vi32 normal = tosa_vround_off(
        tosa_vsub_i32(bits, tosa_vsplat_i32((127 - bias) << 23)), 23 - fraction_bits);
    const tosa_vi32 fields =
        tosa_vselect_i32(tosa_vlt_i32(bits, tosa_vsplat_i32((128 - bias) << 23)), subnormal,
                         tosa_vmin_i32(normal, tosa_vsplat_i32(highest)));
    return tosa_vor_i32(
        tosa_vselect_i32(tosa_veq_f32(a, a), fields, tosa_vsplat_i32(nan)),
        tosa_vbit_field(tosa_vto_bits_f32(a), 32 - width, (int32_t)1 << (width - 1)));
}

/* Fields from `special` on are an infinity or a NaN. */
TOSA_INLINE tosa_vf32 tosa_vdecode(tosa_vi32 bits, int width, int fraction_bits, int32_t special)
{
    const int bias = ((int32_t)1 << (width - fraction_bits - 2)) - 1;
    const tosa_vi32 fields = tosa_vbit_field(bits, 0, ((int32_t)1 << (width - 1)) - 1);
    const tosa_vi32 moved = tosa_vshl_i32(fields, tosa_vsplat_i32(23 - fraction_bits));
    const tosa_vf32 step = tosa_vfrom_bits_i32(tosa_vsplat_i32((128 - bias - fraction_bits) << 23));
    const tosa_vi32 subnormal = tosa_vto_bits_f32(tosa_vmul_f32(tosa_vto_f32_i32(fields), step));
    const tosa_vi32 normal =
        tosa_vselect_i32(tosa_vlt_i32(fields, tosa_vsplat_i32(special)),
                         tosa_vadd_i32(moved, tosa_vsplat_i32((127 - bias) << 23)),
                         tosa_vor_i32(moved, tosa_vsplat_i32(0x7F800000)));
    const tosa_vi32 size = tosa_vselect_i32(
        tosa_vlt_i32(fields, tosa_vsplat_i32((int32_t)1 << fraction_bits)), subnormal, normal);
    const tosa_vi32 sign = tosa_vshl_i32(tosa_vbit_field(bits, width - 1, 1), tosa_vsplat_i32(31));
    return tosa_vfrom_bits_i32(tosa_vor_i32(size, sign));
}

#ifndef tosa_vdecode_f16
#define tosa_vdecode_f16 tosa_plain_vdecode_f16
TOSA_INLINE tosa_vf32 tosa_plain_vdecode_f16(tosa_vi32 bits)
{
    return tosa_vdecode(bits, 16, 10, 0x7C00);
}
#endif

#ifndef tosa_vencode_f16
#define tosa_vencode_f16 tosa_plain_vencode_f16
TOSA_INLINE tosa_vi32 tosa_plain_vencode_f16(tosa_vf32 a)
{
    return tosa_vencode(a, 16, 10, 0x7C00, 0x7E00);
}
#endif

TOSA_INLINE tosa_vf32 tosa_vround_f16(tosa_vf32 a)
{
    return tosa_vdecode_f16(tosa_vencode_f16(a));
}

TOSA_INLINE tosa_vf32 tosa_vdecode_bf16(tosa_vi32 bits)
{
    return tosa_vfrom_bits_i32(tosa_vshl_i32(bits, tosa_vsplat_i32(16)));
}

TOSA_INLINE tosa_vi32 tosa_vencode_bf16(tosa_vf32 a)
{
    const tosa_vi32 bits = tosa_vto_bits_f32(a);
    const tosa_vi32 quiet = tosa_vor_i32(tosa_vbit_field(bits, 16, 0xFFFF), tosa_vsplat_i32(0x40));
    return tosa_vselect_i32(tosa_veq_f32(a, a), tosa_vround_off(bits, 16), quiet);
}

TOSA_INLINE tosa_vf32 tosa_vround_bf16(tosa_vf32 a)
{
    return tosa_vdecode_bf16(tosa_vencode_bf16(a));
}

TOSA_INLINE tosa_vf32 tosa_vdecode_f8e4m3(tosa_vi32 bits)
{
    return tosa_vdecode(bits, 8, 3, 0x7F);
}

TOSA_INLINE tosa_vi32 tosa_vencode_f8e4m3(tosa_vf32 a)
{
    return tosa_vencode(a, 8, 3, 0x7F, 0x7F);
}

TOSA_INLINE tosa_vf32 tosa_vround_f8e4m3(tosa_vf32 a)
{
    return tosa_vdecode_f8e4m3(tosa_vencode_f8e4m3(a));
}

TOSA_INLINE tosa_vf32 tosa_vdecode_f8e5m2(tosa_vi32 bits)
{
    return tosa_vdecode_f16(tosa_vshl_i32(bits, tosa_vsplat_i32(8)));
}

TOSA_INLINE tosa_vi32 tosa_vencode_f8e5m2(tosa_vf32 a)
{
    return tosa_vencode(a, 8, 2, 0x7C, 0x7E);
}

TOSA_INLINE tosa_vf32 tosa_vround_f8e5m2(tosa_vf32 a)
{
    return tosa_vdecode_f8e5m2(tosa_vencode_f8e5m2(a));
}

#endif
