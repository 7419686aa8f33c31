/* tosa2c runtime: WebAssembly's SIMD128. It takes none of the relaxed instructions, whose
 * results vary from engine to engine. */
#ifndef TOSA2C_WASM_H
#define TOSA2C_WASM_H

#include "tosa2c_base.h"

#define TOSA_LANES 4
#define TOSA_STORES_SATURATE 1

#if defined(TOSA2C_EMULATE)
/* The plain twins serve. */
#elif !TOSA_GNU_VECTORS || !defined(__wasm_simd128__)
#error                                                                                             \
    "this model needs Clang for wasm32, with -msimd128; -DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include <wasm_simd128.h>

#include "tosa2c_lanes.h"

#define TOSA_V(vector) ((v128_t)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_wasm_vi32(v128_t value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

TOSA_INLINE tosa_vf32 tosa_wasm_vf32(v128_t value)
{
    const tosa_vf32 vector = {{(tosa_part_f32)value}};
    return vector;
}

/* Up to eight bytes. */
TOSA_INLINE v128_t tosa_wasm_load(const void *from, int bytes)
{
    uint64_t bits = 0;
    if (bytes == 4) {
        return wasm_v128_load32_zero(from);
    }
    tosa_memcpy(&bits, from, (size_t)bytes);
    return wasm_u64x2_make(bits, 0);
}

TOSA_INLINE void tosa_wasm_store(void *to, v128_t value, int bytes)
{
    tosa_memcpy(to, &value, (size_t)bytes);
}

TOSA_INLINE v128_t tosa_wasm_pack(tosa_vi32 a, tosa_vi32 b)
{
    return wasm_i16x8_narrow_i32x4(TOSA_V(a), TOSA_V(b));
}

#define tosa_vloadn_i8x2 tosa_wasm_vloadn_i8x2
TOSA_INLINE tosa_vi32 tosa_wasm_vloadn_i8x2(const int8_t *from, int n)
{
    return tosa_wasm_vi32(n == 4 ? wasm_i16x8_load8x8(from)
                                 : wasm_i16x8_extend_low_i8x16(tosa_wasm_load(from, 2 * n)));
}

#define tosa_vloadn_i8 tosa_wasm_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_wasm_vloadn_i8(const int8_t *from, int n)
{
    return tosa_wasm_vi32(
        wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(tosa_wasm_load(from, n))));
}

#define tosa_vloadn_u8 tosa_wasm_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_wasm_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_wasm_vi32(
        wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(tosa_wasm_load(from, n))));
}

#define tosa_vloadn_i16 tosa_wasm_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_wasm_vloadn_i16(const int16_t *from, int n)
{
    return tosa_wasm_vi32(n == 4 ? wasm_i32x4_load16x4(from)
                                 : wasm_i32x4_extend_low_i16x8(tosa_wasm_load(from, 2 * n)));
}

#define tosa_vstoren_i16 tosa_wasm_vstoren_i16
TOSA_INLINE void tosa_wasm_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    tosa_wasm_store(to, tosa_wasm_pack(a, a), 2 * n);
}

#define tosa_vstore2_i16 tosa_wasm_vstore2_i16
TOSA_INLINE void tosa_wasm_vstore2_i16(int16_t *to, tosa_vi32 a, tosa_vi32 b)
{
    wasm_v128_store(to, tosa_wasm_pack(a, b));
}

#define tosa_vstoren_i8 tosa_wasm_vstoren_i8
TOSA_INLINE void tosa_wasm_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    const v128_t halves = tosa_wasm_pack(a, a);
    tosa_wasm_store(to, wasm_i8x16_narrow_i16x8(halves, halves), n);
}

#define tosa_vstore2_i8 tosa_wasm_vstore2_i8
TOSA_INLINE void tosa_wasm_vstore2_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b)
{
    const v128_t halves = tosa_wasm_pack(a, b);
    tosa_wasm_store(to, wasm_i8x16_narrow_i16x8(halves, halves), 8);
}

#define tosa_vstore4_i8 tosa_wasm_vstore4_i8
TOSA_INLINE void tosa_wasm_vstore4_i8(int8_t *to, tosa_vi32 a, tosa_vi32 b, tosa_vi32 c,
                                      tosa_vi32 d)
{
    wasm_v128_store(to, wasm_i8x16_narrow_i16x8(tosa_wasm_pack(a, b), tosa_wasm_pack(c, d)));
}

#define tosa_vstoren_u8 tosa_wasm_vstoren_u8
TOSA_INLINE void tosa_wasm_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    const v128_t halves = tosa_wasm_pack(a, a);
    tosa_wasm_store(to, wasm_u8x16_narrow_i16x8(halves, halves), n);
}

#define tosa_vmin_i32 tosa_wasm_vmin_i32
TOSA_INLINE tosa_vi32 tosa_wasm_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_wasm_vi32(wasm_i32x4_min(TOSA_V(a), TOSA_V(b)));
}

#define tosa_vmax_i32 tosa_wasm_vmax_i32
TOSA_INLINE tosa_vi32 tosa_wasm_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_wasm_vi32(wasm_i32x4_max(TOSA_V(a), TOSA_V(b)));
}

#define tosa_vany_i32 tosa_wasm_vany_i32
TOSA_INLINE int32_t tosa_wasm_vany_i32(tosa_vi32 truths)
{
    return wasm_v128_any_true(TOSA_V(truths));
}

/* Bits `lowest` and up of each a * b + nudge. */
TOSA_INLINE tosa_vi32 tosa_wasm_product(tosa_vi32 a, tosa_vi32 b, int64_t nudge, uint32_t lowest)
{
    const v128_t added = wasm_i64x2_splat(nudge);
    v128_t low = wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(TOSA_V(a), TOSA_V(b)), added);
    v128_t high = wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(TOSA_V(a), TOSA_V(b)), added);
    low = wasm_i64x2_shl(low, 32U - lowest);
    high = wasm_i64x2_shl(high, 32U - lowest);
    return tosa_wasm_vi32(wasm_i32x4_shuffle(low, high, 1, 3, 5, 7));
}

#define tosa_vmul_high(a, b) tosa_wasm_product(a, b, 0, 32)
#define tosa_vmul_q31(a, b) tosa_wasm_product(a, b, 0x40000000, 31)

#define tosa_vdot_i16_i16x2 tosa_wasm_vdot_i16_i16x2
TOSA_INLINE tosa_vi32 tosa_wasm_vdot_i16_i16x2(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    return tosa_wasm_vi32(wasm_i32x4_add(TOSA_V(sum), wasm_i32x4_dot_i16x8(TOSA_V(a), TOSA_V(b))));
}

/* pmax and pmin keep their first operand if either is a NaN. */
#define tosa_vat_least_f32 tosa_wasm_vat_least_f32
TOSA_INLINE tosa_vf32 tosa_wasm_vat_least_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_wasm_vf32(wasm_f32x4_pmax(TOSA_V(a), TOSA_V(bound)));
}

#define tosa_vat_most_f32 tosa_wasm_vat_most_f32
TOSA_INLINE tosa_vf32 tosa_wasm_vat_most_f32(tosa_vf32 a, tosa_vf32 bound)
{
    return tosa_wasm_vf32(wasm_f32x4_pmin(TOSA_V(a), TOSA_V(bound)));
}

/* This saturates, and takes a NaN to 0. */
#define tosa_vto_i32_f32 tosa_vnearest_f32
#define tosa_vnearest_f32 tosa_wasm_vnearest_f32
TOSA_INLINE tosa_vi32 tosa_wasm_vnearest_f32(tosa_vf32 a)
{
    return tosa_wasm_vi32(wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(TOSA_V(a))));
}

#define tosa_vsqrt_f32 tosa_wasm_vsqrt_f32
TOSA_INLINE tosa_vf32 tosa_wasm_vsqrt_f32(tosa_vf32 a)
{
    return tosa_wasm_vf32(wasm_f32x4_sqrt(TOSA_V(a)));
}

#define tosa_vfloor_f32 tosa_wasm_vfloor_f32
TOSA_INLINE tosa_vf32 tosa_wasm_vfloor_f32(tosa_vf32 a)
{
    return tosa_wasm_vf32(wasm_f32x4_floor(TOSA_V(a)));
}

#define tosa_vceil_f32 tosa_wasm_vceil_f32
TOSA_INLINE tosa_vf32 tosa_wasm_vceil_f32(tosa_vf32 a)
{
    return tosa_wasm_vf32(wasm_f32x4_ceil(TOSA_V(a)));
}

#endif

#include "tosa2c_words.h"

#endif
