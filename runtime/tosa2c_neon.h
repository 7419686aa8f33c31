/* tosa2c runtime: Arm64's NEON, with the dot product where the C compiler has it on. */
#ifndef TOSA2C_NEON_H
#define TOSA2C_NEON_H

#include "tosa2c_base.h"

#define TOSA_LANES 4
#define TOSA_STORES_SATURATE 1
#define TOSA_MAC_ROUNDS_ONCE 1

#if defined(TOSA2C_EMULATE)
/* The plain twins serve. */
#elif !TOSA_GNU_VECTORS || !(defined(__aarch64__) && defined(__ARM_NEON))
#error "this model needs GCC or Clang for aarch64; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include <arm_neon.h>

#include "tosa2c_lanes.h"

#define TOSA_I(vector) ((int32x4_t)(vector).part[0])
#define TOSA_F(vector) ((float32x4_t)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_neon_vi32(int32x4_t value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

TOSA_INLINE tosa_vf32 tosa_neon_vf32(float32x4_t value)
{
    const tosa_vf32 vector = {{(tosa_part_f32)value}};
    return vector;
}

TOSA_INLINE uint8x8_t tosa_neon_load(const void *from, int bytes)
{
    uint64_t bits = 0;
    tosa_memcpy(&bits, from, (size_t)bytes);
    return vcreate_u8(bits);
}

TOSA_INLINE void tosa_neon_store(void *to, uint8x8_t value, int bytes)
{
    tosa_memcpy(to, &value, (size_t)bytes);
}

TOSA_INLINE int16x8_t tosa_neon_pack(tosa_vi32 a, tosa_vi32 b)
{
    return vqmovn_high_s32(vqmovn_s32(TOSA_I(a)), TOSA_I(b));
}

#define tosa_vmax_i8x4 tosa_neon_vmax_i8x4
TOSA_INLINE tosa_vi32 tosa_neon_vmax_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32((int32x4_t)vmaxq_s8((int8x16_t)TOSA_I(a), (int8x16_t)TOSA_I(b)));
}

#define tosa_vmin_i8x4 tosa_neon_vmin_i8x4
TOSA_INLINE tosa_vi32 tosa_neon_vmin_i8x4(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32((int32x4_t)vminq_s8((int8x16_t)TOSA_I(a), (int8x16_t)TOSA_I(b)));
}

/* TBX reads 64 bytes, and leaves alone the lanes whose index lies beyond them. */
#define tosa_vlookup_word tosa_neon_vlookup_word
TOSA_INLINE tosa_vi32 tosa_neon_vlookup_word(const void *table, tosa_vi32 words)
{
    uint8x16_t entries = vdupq_n_u8(0);
    TOSA_EACH (quarter, 4) {
        const int first = 64 * quarter;
        entries = vqtbx4q_u8(entries, vld1q_u8_x4(&((const uint8_t *)table)[first]),
                             veorq_u8((uint8x16_t)TOSA_I(words), vdupq_n_u8((uint8_t)first)));
    }
    return tosa_neon_vi32((int32x4_t)entries);
}

#define tosa_vloadn_i8 tosa_neon_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_neon_vloadn_i8(const int8_t *from, int n)
{
    return tosa_neon_vi32(vmovl_s16(vget_low_s16(vmovl_s8((int8x8_t)tosa_neon_load(from, n)))));
}

#define tosa_vloadn_u8 tosa_neon_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_neon_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_neon_vi32((int32x4_t)vmovl_u16(vget_low_u16(vmovl_u8(tosa_neon_load(from, n)))));
}

#define tosa_vloadn_i16 tosa_neon_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_neon_vloadn_i16(const int16_t *from, int n)
{
    return tosa_neon_vi32(vmovl_s16((int16x4_t)tosa_neon_load(from, 2 * n)));
}

#define tosa_vstoren_i16 tosa_neon_vstoren_i16
TOSA_INLINE void tosa_neon_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    tosa_neon_store(to, (uint8x8_t)vqmovn_s32(TOSA_I(a)), 2 * n);
}

#define tosa_vstore2_i16 tosa_neon_vstore2_i16
TOSA_INLINE void tosa_neon_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    vst1q_s16(to, tosa_neon_pack(a, b));
}

#define tosa_vstoren_i8 tosa_neon_vstoren_i8
TOSA_INLINE void tosa_neon_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    tosa_neon_store(to, (uint8x8_t)vqmovn_s16(tosa_neon_pack(a, a)), n);
}

#define tosa_vstore2_i8 tosa_neon_vstore2_i8
TOSA_INLINE void tosa_neon_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    vst1_s8(to, vqmovn_s16(tosa_neon_pack(a, b)));
}

#define tosa_vstore4_i8 tosa_neon_vstore4_i8
TOSA_INLINE void tosa_neon_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    vst1q_s8(to, vqmovn_high_s16(vqmovn_s16(tosa_neon_pack(a, b)), tosa_neon_pack(c, d)));
}

#define tosa_vstoren_u8 tosa_neon_vstoren_u8
TOSA_INLINE void tosa_neon_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    tosa_neon_store(to, vqmovun_s16(tosa_neon_pack(a, a)), n);
}

#define tosa_vmin_i32 tosa_neon_vmin_i32
TOSA_INLINE tosa_vi32 tosa_neon_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32(vminq_s32(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i32 tosa_neon_vmax_i32
TOSA_INLINE tosa_vi32 tosa_neon_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32(vmaxq_s32(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmul_high tosa_neon_vmul_high
TOSA_INLINE tosa_vi32 tosa_neon_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    const int64x2_t low = vmull_s32(vget_low_s32(TOSA_I(a)), vget_low_s32(TOSA_I(b)));
    const int64x2_t high = vmull_high_s32(TOSA_I(a), TOSA_I(b));
    return tosa_neon_vi32(vuzp2q_s32(vreinterpretq_s32_s64(low), vreinterpretq_s32_s64(high)));
}

#define tosa_vmul_q31 tosa_neon_vmul_q31
TOSA_INLINE tosa_vi32 tosa_neon_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_neon_vi32(vqrdmulhq_s32(TOSA_I(a), TOSA_I(b)));
}

/* value * multiplier + nudge, with tosa_round_shift() applied. */
TOSA_INLINE tosa_vi32 tosa_neon_scale(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift,
                                      int32x4_t nudge)
{
    const int32x4_t count = -(TOSA_I(shift) & 63);
    const int64x2_t low = vmlal_s32(vmovl_s32(vget_low_s32(nudge)), vget_low_s32(TOSA_I(a)),
                                    vget_low_s32(TOSA_I(multiplier)));
    const int64x2_t high = vmlal_high_s32(vmovl_high_s32(nudge), TOSA_I(a), TOSA_I(multiplier));
    return tosa_neon_vi32(vuzp1q_s32((int32x4_t)vrshlq_s64(low, vmovl_s32(vget_low_s32(count))),
                                     (int32x4_t)vrshlq_s64(high, vmovl_high_s32(count))));
}

#define tosa_vapply_scale_32 tosa_neon_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_neon_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier, tosa_vi32 shift)
{
    return tosa_neon_scale(a, multiplier, shift, vdupq_n_s32(0));
}

#define tosa_vapply_scale_32_double tosa_neon_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_neon_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                       tosa_vi32 shift)
{
    const int32x4_t nudge = (TOSA_I(a) & INT32_MIN) | 0x40000000;
    return tosa_neon_scale(a, multiplier, shift, nudge & (TOSA_I(shift) > 31));
}

#define tosa_vdot_i8_i8x4 tosa_neon_vdot_i8_i8x4
TOSA_INLINE tosa_vi32 tosa_neon_vdot_i8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    const int8x16_t x = (int8x16_t)TOSA_I(a);
    const int8x16_t y = (int8x16_t)TOSA_I(b);
#if defined(__ARM_FEATURE_DOTPROD)
    return tosa_neon_vi32(vdotq_s32(TOSA_I(sum), x, y));
#else
    const int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y)));
    const int32x4_t high = vpaddlq_s16(vmull_high_s8(x, y));
    return tosa_neon_vi32((int32x4_t)((uint32x4_t)TOSA_I(sum) + (uint32x4_t)vpaddq_s32(low, high)));
#endif
}

#define tosa_vdot_i16_i16x2 tosa_neon_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_neon_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    const int16x8_t x = (int16x8_t)TOSA_I(a);
    const int16x8_t y = (int16x8_t)TOSA_I(b);
    const int32x4_t pairs =
        vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
    return tosa_neon_vi32((int32x4_t)((uint32x4_t)TOSA_I(sum) + (uint32x4_t)pairs));
}

/* SDOT takes a - 128, and the sums of `b` make up for that; a tile shares those. Without it, a
 * product fits 16 bits. */
#define tosa_vdot_u8_i8x4 tosa_neon_vdot_u8_i8x4
TOSA_INLINE tosa_vi32 tosa_neon_vdot_u8_i8x4(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
#if defined(__ARM_FEATURE_DOTPROD)
    const int8x16_t sign = vdupq_n_s8(INT8_MIN);
    const int32x4_t lack = vdotq_s32(vdupq_n_s32(0), sign, (int8x16_t)TOSA_I(b));
    const int32x4_t less =
        vdotq_s32(TOSA_I(sum), veorq_s8((int8x16_t)TOSA_I(a), sign), (int8x16_t)TOSA_I(b));
    return tosa_neon_vi32((int32x4_t)((uint32x4_t)less - (uint32x4_t)lack));
#else
    const uint16x8_t x = (uint16x8_t)TOSA_I(a);
    const int16x8_t y = (int16x8_t)TOSA_I(b);
    const int16x8_t even = vmulq_s16((int16x8_t)(x & 255), vshrq_n_s16(vshlq_n_s16(y, 8), 8));
    const int16x8_t odd = vmulq_s16((int16x8_t)(x >> 8), vshrq_n_s16(y, 8));
    return tosa_neon_vi32(vpadalq_s16(vpadalq_s16(TOSA_I(sum), even), odd));
#endif
}

#define tosa_vmac_f32 tosa_neon_vmac_f32
TOSA_INLINE tosa_vf32 tosa_neon_vmac_f32(tosa_vf32 sum, tosa_vf32 a, tosa_vf32 b)
{
    return tosa_neon_vf32(vfmaq_f32(TOSA_F(sum), TOSA_F(a), TOSA_F(b)));
}

/* Unlike FMAX and FMIN, these keep `a` if either is a NaN. */
#define tosa_vat_least_f32 tosa_neon_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_neon_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_neon_vf32(vbslq_f32(vcgtq_f32(TOSA_F(bound), TOSA_F(a)), TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vat_most_f32 tosa_neon_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_neon_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_neon_vf32(vbslq_f32(vcltq_f32(TOSA_F(bound), TOSA_F(a)), TOSA_F(bound), TOSA_F(a)));
}

#define tosa_vnearest_f32 tosa_neon_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_neon_vnearest_f32(tosa_vf32 a)
{
    return tosa_neon_vi32(vcvtnq_s32_f32(TOSA_F(a)));
}

#define tosa_vsqrt_f32 tosa_neon_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_neon_vsqrt_f32(tosa_vf32 a)
{
    return tosa_neon_vf32(vsqrtq_f32(TOSA_F(a)));
}

#define tosa_vfloor_f32 tosa_neon_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_neon_vfloor_f32(tosa_vf32 a)
{
    return tosa_neon_vf32(vrndmq_f32(TOSA_F(a)));
}

#define tosa_vceil_f32 tosa_neon_vceil_f32
TOSA_INLINE tosa_vf32 tosa_neon_vceil_f32(tosa_vf32 a)
{
    return tosa_neon_vf32(vrndpq_f32(TOSA_F(a)));
}

#endif

#include "tosa2c_words.h"

#endif
