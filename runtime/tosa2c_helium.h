/* tosa2c runtime: Arm's Helium (MVE), as in the Cortex-M55.
 *
 * VMLADAVA sums the products of two whole registers into a scalar. So each lane of a dot has a
 * register for an operand, here called a row, and a scalar for its sum.
 *
 * A row of ui8 holds int4 weights, two to a byte with the first in the high nibble. Each counts as
 * 16 times itself. */
#ifndef TOSA2C_HELIUM_H
#define TOSA2C_HELIUM_H

#include "tosa2c_base.h"

#define TOSA_LANES 4
#define TOSA_STORES_SATURATE 1

typedef struct {
    int32_t lane[TOSA_LANES];
} tosa_vsums;

#if defined(TOSA2C_EMULATE)
#include "tosa2c_integer.h"

typedef struct {
    int16_t element[16];
} tosa_row;

typedef struct {
    tosa_row lane[TOSA_LANES];
} tosa_vrows;

TOSA_INLINE tosa_row tosa_widen_row(const int8_t *from, int n)
{
    tosa_row row = {0};
    for (int i = 0; i < n; i++) {
        row.element[i] = from[i];
    }
    return row;
}

TOSA_INLINE tosa_row tosa_load_i8x16(const int8_t *from)
{
    return tosa_widen_row(from, 16);
}

TOSA_INLINE tosa_row tosa_load_i8x8(const int8_t *from)
{
    return tosa_widen_row(from, 8);
}

TOSA_INLINE tosa_row tosa_load_i16x8(const int16_t *from)
{
    tosa_row row = {0};
    tosa_memcpy(row.element, from, 8U * sizeof *from);
    return row;
}

TOSA_INLINE tosa_row tosa_load_u8x8(const uint8_t *from)
{
    tosa_row row;
    for (int i = 0; i < 16; i++) {
        const int32_t pair = from[i / 2];
        row.element[i] = (int8_t)(pair << i % 2 * 4 & 0xF0);
    }
    return row;
}

TOSA_INLINE int32_t tosa_dot_i8_i8x16(int32_t sum, tosa_row a, tosa_row b)
{
    int32_t total = sum;
    for (int i = 0; i < 16; i++) {
        total = tosa_mac_i32(total, a.element[i], b.element[i]);
    }
    return total;
}

TOSA_INLINE int32_t tosa_dot_i16_i8x8(int32_t sum, tosa_row a, tosa_row b)
{
    return tosa_dot_i8_i8x16(sum, a, b);
}

#elif !TOSA_GNU_VECTORS || !defined(__ARM_FEATURE_MVE)
#error "this model needs GCC or Clang with -mcpu=cortex-m55 -mthumb -mfloat-abi=hard; \
-DTOSA2C_EMULATE builds it anywhere, slowly"
#else
#include <arm_mve.h>

#include "tosa2c_thumb.h"
/* This comes second, so that tosa2c_thumb.h's functions replace the portable ones. */
#include "tosa2c_lanes.h"

/* GCC 12 loads a vector constant in two instructions but counts one, and may then write a CBZ or
 * CBNZ that does not reach. These macros give each the reach of B, and keep the flags. */
#if !defined(__clang__)
#define TOSA_FAR_BRANCH(name, opposite)                                                            \
    ".macro " name " value, target\n" opposite ".n \\value, .Ltosa_on\\@\n"                        \
    "b \\target\n.Ltosa_on\\@:\n.endm\n"
__asm__(".ifndef .Ltosa_far\n.set .Ltosa_far, 1\n" TOSA_FAR_BRANCH("cbz", "cbnz")
            TOSA_FAR_BRANCH("cbnz", "cbz") ".endif");
#endif

typedef int8x16_t tosa_row;
typedef TOSA_UNALIGNED tosa_row tosa_unaligned_row;

typedef struct {
    tosa_row lane[TOSA_LANES];
} tosa_vrows;

TOSA_INLINE tosa_row tosa_load_i8x16(const int8_t *from)
{
#if defined(__clang__)
    return *(const volatile tosa_unaligned_row *)from;
#else
    tosa_row row;
    TOSA_ASM_IN_ORDER("vldrb.8 %q0, %1" : "=w"(row) : "Ux"(*(const tosa_unaligned_row *)from));
    return row;
#endif
}

TOSA_INLINE tosa_row tosa_load_i8x8(const int8_t *from)
{
    return (tosa_row)vldrbq_s16(from);
}

TOSA_INLINE tosa_row tosa_load_i16x8(const int16_t *from)
{
    return (tosa_row)vldrhq_s16(from);
}

TOSA_INLINE tosa_row tosa_load_u8x8(const uint8_t *from)
{
    tosa_row row = (tosa_row)vldrbq_u16(from);
    TOSA_ASM_IN_ORDER("vsli.16 %q0, %q0, #12\n\tvbic.i16 %q0, #15" : "+w"(row));
    return row;
}

TOSA_INLINE int32_t tosa_dot_i8_i8x16(int32_t sum, tosa_row a, tosa_row b)
{
    if (TOSA_IS_KNOWN(sum) && sum == 0) {
        TOSA_ASM_IN_ORDER("vmladav.s8 %0, %q1, %q2" : "=Te"(sum) : "w"(a), "w"(b));
    } else {
        TOSA_ASM_IN_ORDER("vmladava.s8 %0, %q1, %q2" : "+Te"(sum) : "w"(a), "w"(b));
    }
    return sum;
}

TOSA_INLINE int32_t tosa_dot_i16_i8x8(int32_t sum, tosa_row a, tosa_row b)
{
    if (TOSA_IS_KNOWN(sum) && sum == 0) {
        TOSA_ASM_IN_ORDER("vmladav.s16 %0, %q1, %q2" : "=Te"(sum) : "w"(a), "w"(b));
    } else {
        TOSA_ASM_IN_ORDER("vmladava.s16 %0, %q1, %q2" : "+Te"(sum) : "w"(a), "w"(b));
    }
    return sum;
}

#define TOSA_I(vector) ((int32x4_t)(vector).part[0])
#define TOSA_U(vector) ((uint32x4_t)(vector).part[0])

TOSA_INLINE tosa_vi32 tosa_helium_vi32(int32x4_t value)
{
    const tosa_vi32 vector = {{(tosa_part_i32)value}};
    return vector;
}

/* Pins a result that may be a step of a reduction. GCC would otherwise do all the loads of an
 * unrolled reduction first, and spill them. */
TOSA_INLINE tosa_vi32 tosa_helium_step_i32(int32x4_t value)
{
    TOSA_ASM_IN_ORDER("" : "+w"(value));
    return tosa_helium_vi32(value);
}

/* Many instructions can take a scalar register for all lanes, which GCC 12 does not see. */
#define TOSA_IS_SPLAT(bits) (TOSA_IS_KNOWN(TOSA_UNEVENNESS(bits)) && TOSA_UNEVENNESS(bits) == 0)
#define TOSA_UNEVENNESS(bits)                                                                      \
    (((bits)[0] ^ (bits)[1]) | ((bits)[0] ^ (bits)[2]) | ((bits)[0] ^ (bits)[3]))

#define tosa_veven_lanes_i32 tosa_helium_veven_lanes_i32
TOSA_INLINE tosa_vi32 tosa_helium_veven_lanes_i32(int32_t a, int32_t b)
{
    int32x4_t lanes;
    TOSA_ASM_IN_ORDER("vmov %q0[2], %q0[0], %1, %2" : "=w"(lanes) : "r"(a), "r"(b));
    return tosa_helium_vi32(lanes);
}

#define tosa_vodd_lanes_i32 tosa_helium_vodd_lanes_i32
TOSA_INLINE tosa_vi32 tosa_helium_vodd_lanes_i32(tosa_vi32 evens, int32_t a, int32_t b)
{
    int32x4_t lanes = TOSA_I(evens);
    TOSA_ASM_IN_ORDER("vmov %q0[3], %q0[1], %1, %2" : "+w"(lanes) : "r"(a), "r"(b));
    return tosa_helium_vi32(lanes);
}

/* Predicates an access on the first `n` lanes. */
#define TOSA_FIRST(n) vctp32q((uint32_t)(n))

/* The same for a store. GCC 12 takes it to write every lane, and would drop earlier stores to the
 * others, unless something seems to read them first. */
#define TOSA_STORE_FIRST(store, to, lanes, n)                                                      \
    do {                                                                                           \
        TOSA_ASM_IN_ORDER("" : : "m"(*(const char(*)[TOSA_LANES * sizeof *(to)])(to)));            \
        store(to, lanes, TOSA_FIRST(n));                                                           \
    } while (0)

#define tosa_vloadn_i8 tosa_helium_vloadn_i8
TOSA_INLINE tosa_vi32 tosa_helium_vloadn_i8(const int8_t *from, int n)
{
    return tosa_helium_vi32(n == 4 ? vldrbq_s32(from) : vldrbq_z_s32(from, TOSA_FIRST(n)));
}

#define tosa_vloadn_u8 tosa_helium_vloadn_u8
TOSA_INLINE tosa_vi32 tosa_helium_vloadn_u8(const uint8_t *from, int n)
{
    return tosa_helium_vi32(
        (int32x4_t)(n == 4 ? vldrbq_u32(from) : vldrbq_z_u32(from, TOSA_FIRST(n))));
}

#define tosa_vloadn_i16 tosa_helium_vloadn_i16
TOSA_INLINE tosa_vi32 tosa_helium_vloadn_i16(const int16_t *from, int n)
{
    return tosa_helium_vi32(n == 4 ? vldrhq_s32(from) : vldrhq_z_s32(from, TOSA_FIRST(n)));
}

#define tosa_vloadn_i32 tosa_helium_vloadn_i32
TOSA_INLINE tosa_vi32 tosa_helium_vloadn_i32(const int32_t *from, int n)
{
    return tosa_helium_vi32(n == 4 ? vldrwq_s32(from) : vldrwq_z_s32(from, TOSA_FIRST(n)));
}

#define tosa_vgather_i8 tosa_helium_vgather_i8
TOSA_INLINE tosa_vi32 tosa_helium_vgather_i8(const int8_t *from, tosa_vi32 offsets, int n)
{
    return tosa_helium_vi32(n == 4
                                ? vldrbq_gather_offset_s32(from, TOSA_U(offsets))
                                : vldrbq_gather_offset_z_s32(from, TOSA_U(offsets), TOSA_FIRST(n)));
}

#define tosa_vgather_i16 tosa_helium_vgather_i16
TOSA_INLINE tosa_vi32 tosa_helium_vgather_i16(const int16_t *from, tosa_vi32 offsets, int n)
{
    return tosa_helium_vi32(
        n == 4 ? vldrhq_gather_shifted_offset_s32(from, TOSA_U(offsets))
               : vldrhq_gather_shifted_offset_z_s32(from, TOSA_U(offsets), TOSA_FIRST(n)));
}

/* These saturate each lane in place; a store then keeps its low bits. */
#define TOSA_NARROW(instruction, lanes) __asm__(instruction " %q0, %q0" : "+w"(lanes))

TOSA_INLINE void tosa_helium_store_bytes(int8_t *to, int32x4_t lanes, int n)
{
    if (n == 4) {
        vstrbq_s32(to, lanes);
    } else {
        TOSA_STORE_FIRST(vstrbq_p_s32, to, lanes, n);
    }
}

#define tosa_vstoren_i8 tosa_helium_vstoren_i8
TOSA_INLINE void tosa_helium_vstoren_i8(int8_t *to, tosa_vi32 a, int n)
{
    int32x4_t lanes = TOSA_I(a);
    TOSA_NARROW("vqmovnb.s32", lanes);
    TOSA_NARROW("vqmovnb.s16", lanes);
    tosa_helium_store_bytes(to, lanes, n);
}

#define tosa_vput_i8(to, a) tosa_helium_store_bytes(to, TOSA_I(a), TOSA_LANES)

#define tosa_vstoren_u8 tosa_helium_vstoren_u8
TOSA_INLINE void tosa_helium_vstoren_u8(uint8_t *to, tosa_vi32 a, int n)
{
    int32x4_t lanes = TOSA_I(a);
    TOSA_NARROW("vqmovnb.s32", lanes);
    TOSA_NARROW("vqmovunb.s16", lanes);
    tosa_helium_store_bytes((int8_t *)to, lanes, n);
}

#define tosa_vstoren_i16 tosa_helium_vstoren_i16
TOSA_INLINE void tosa_helium_vstoren_i16(int16_t *to, tosa_vi32 a, int n)
{
    int32x4_t lanes = TOSA_I(a);
    TOSA_NARROW("vqmovnb.s32", lanes);
    if (n == 4) {
        vstrhq_s32(to, lanes);
    } else {
        TOSA_STORE_FIRST(vstrhq_p_s32, to, lanes, n);
    }
}

#define tosa_vadd_i32 tosa_helium_vadd_i32
TOSA_INLINE tosa_vi32 tosa_helium_vadd_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_helium_step_i32((int32x4_t)(TOSA_U(a) + TOSA_U(b)));
}

#define tosa_vmac_i32 tosa_helium_vmac_i32
TOSA_INLINE tosa_vi32 tosa_helium_vmac_i32(tosa_vi32 sum, tosa_vi32 a, tosa_vi32 b)
{
    if (TOSA_IS_SPLAT(a.part[0])) {
        return tosa_helium_step_i32(vmlaq_n_s32(TOSA_I(sum), TOSA_I(b), a.part[0][0]));
    }
    return tosa_helium_step_i32(vaddq_s32(TOSA_I(sum), vmulq_s32(TOSA_I(a), TOSA_I(b))));
}

#define tosa_vstoren_i32 tosa_helium_vstoren_i32
TOSA_INLINE void tosa_helium_vstoren_i32(int32_t *to, tosa_vi32 a, int n)
{
    if (n == 4) {
        vstrwq_s32(to, TOSA_I(a));
    } else {
        TOSA_STORE_FIRST(vstrwq_p_s32, to, TOSA_I(a), n);
    }
}

#define tosa_vmin_i32 tosa_helium_vmin_i32
TOSA_INLINE tosa_vi32 tosa_helium_vmin_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_helium_step_i32(vminq_s32(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmax_i32 tosa_helium_vmax_i32
TOSA_INLINE tosa_vi32 tosa_helium_vmax_i32(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_helium_step_i32(vmaxq_s32(TOSA_I(a), TOSA_I(b)));
}

/* The compiler gives it no count outside 0 to 31. */
#define tosa_vshl_sat tosa_helium_vshl_sat
TOSA_INLINE tosa_vi32 tosa_helium_vshl_sat(tosa_vi32 a, tosa_vi32 count)
{
    return tosa_helium_vi32(vqshlq_s32(TOSA_I(a), TOSA_I(count)));
}

#define tosa_vmul_high tosa_helium_vmul_high
TOSA_INLINE tosa_vi32 tosa_helium_vmul_high(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_helium_vi32(vmulhq_s32(TOSA_I(a), TOSA_I(b)));
}

#define tosa_vmul_q31 tosa_helium_vmul_q31
TOSA_INLINE tosa_vi32 tosa_helium_vmul_q31(tosa_vi32 a, tosa_vi32 b)
{
    return tosa_helium_vi32(vqrdmulhq_s32(TOSA_I(a), TOSA_I(b)));
}

/* tosa_round_shift() of a number in two halves. The shift of whichever half holds the first bit to
 * be dropped does the rounding. */
TOSA_INLINE tosa_vi32 tosa_helium_round_shift(int32x4_t high, uint32x4_t low, tosa_vi32 shift)
{
    const int32x4_t count = -(TOSA_I(shift) & 63);
    return tosa_helium_vi32(
        vaddq_s32(vrshlq_s32(high, count + 32), (int32x4_t)vrshlq_u32(low, count)));
}

#define tosa_vapply_scale_32 tosa_helium_vapply_scale_32
TOSA_INLINE tosa_vi32 tosa_helium_vapply_scale_32(tosa_vi32 a, tosa_vi32 multiplier,
                                                  tosa_vi32 shift)
{
    return tosa_helium_round_shift(vmulhq_s32(TOSA_I(a), TOSA_I(multiplier)),
                                   TOSA_U(a) * TOSA_U(multiplier), shift);
}

/* The constant that is in every lane, or -1. */
TOSA_INLINE int32_t tosa_helium_known(tosa_vi32 a)
{
    const tosa_part_i32 bits = a.part[0];
    return TOSA_IS_SPLAT(bits) && TOSA_IS_KNOWN(bits[0]) ? bits[0] : -1;
}

#define tosa_vapply_scale_32_double tosa_helium_vapply_scale_32_double
TOSA_INLINE tosa_vi32 tosa_helium_vapply_scale_32_double(tosa_vi32 a, tosa_vi32 multiplier,
                                                         tosa_vi32 shift)
{
    const int32_t known_shift = tosa_helium_known(shift);
    if (known_shift > 31 && known_shift < 63 && tosa_helium_known(multiplier) >= 0) {
        const int32x4_t product = vqrdmulhq_s32(TOSA_I(a), TOSA_I(multiplier));
        return tosa_helium_vi32(vrshlq_n_s32(product + (TOSA_I(a) >> 31), 31 - known_shift));
    }
    /* In units of 2^30. */
    const int32x4_t nudge = (TOSA_I(a) >> 31 | 1) & (31 - TOSA_I(shift)) >> 31;
    const uint32x4_t low = TOSA_U(a) * TOSA_U(multiplier);
    const int32x4_t carry = ((int32x4_t)(low >> 30) + nudge) >> 2;
    return tosa_helium_round_shift(vmulhq_s32(TOSA_I(a), TOSA_I(multiplier)) + carry,
                                   low + ((uint32x4_t)nudge << 30), shift);
}

#if (__ARM_FEATURE_MVE & 2) != 0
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

#endif

#include "tosa2c_vector.h"

/* A store of lanes that are known to fit. */
#ifndef tosa_vput_i8
#define tosa_vput_i8 tosa_vstore_i8
#endif

#ifndef tosa_vshl_sat
#define tosa_vshl_sat tosa_plain_vshl_sat
TOSA_INLINE tosa_vi32 tosa_plain_vshl_sat(tosa_vi32 a, tosa_vi32 count)
{
    TOSA_EACH_LANE (i) {
        TOSA_LANE(a, i) = tosa_shl_sat(TOSA_LANE(a, i), TOSA_LANE(count, i));
    }
    return a;
}
#endif

/* Eight bytes widen as they load. */
#define tosa_dot_i8_i8x8 tosa_dot_i16_i8x8
#define tosa_dot_i16_i16x8 tosa_dot_i16_i8x8
#define tosa_dot_i8_u8x8 tosa_dot_i8_i8x16

typedef tosa_row tosa_i8x16, tosa_i8x8, tosa_u8x8, tosa_i16x8;
typedef tosa_vrows tosa_vi8x16, tosa_vi8x8, tosa_vu8x8, tosa_vi16x8;

TOSA_INLINE tosa_vsums tosa_vspread_i32(tosa_vi32 a)
{
    tosa_vsums sums;
    TOSA_EACH_LANE (i) {
        sums.lane[i] = TOSA_LANE(a, i);
    }
    return sums;
}

#ifndef tosa_veven_lanes_i32
#define tosa_veven_lanes_i32 tosa_plain_veven_lanes_i32
TOSA_INLINE tosa_vi32 tosa_plain_veven_lanes_i32(int32_t a, int32_t b)
{
    tosa_vi32 lanes = tosa_vsplat_i32(a);
    TOSA_LANE(lanes, 2) = b;
    return lanes;
}

#define tosa_vodd_lanes_i32 tosa_plain_vodd_lanes_i32
TOSA_INLINE tosa_vi32 tosa_plain_vodd_lanes_i32(tosa_vi32 evens, int32_t a, int32_t b)
{
    TOSA_LANE(evens, 1) = a;
    TOSA_LANE(evens, 3) = b;
    return evens;
}
#endif

TOSA_INLINE tosa_vi32 tosa_vjoin_i32(tosa_vsums sums)
{
    tosa_vi32 vector = tosa_vsplat_i32(0);
    TOSA_EACH_LANE (i) {
        TOSA_LANE(vector, i) = sums.lane[i];
    }
    return vector;
}

TOSA_INLINE tosa_vrows tosa_vsplat_row(tosa_row row)
{
    const tosa_vrows rows = {{row, row, row, row}};
    return rows;
}

TOSA_INLINE tosa_vrows tosa_vloadn_i8x16(const int8_t *from, int n)
{
    tosa_vrows rows = tosa_vsplat_row(tosa_load_i8x16(from));
    TOSA_EACH_LANE (i) {
        if (i > 0 && i < n) {
            rows.lane[i] = tosa_load_i8x16(&from[16 * i]);
        }
    }
    return rows;
}

TOSA_INLINE tosa_vrows tosa_vloadn_i8x8(const int8_t *from, int n)
{
    tosa_vrows rows = tosa_vsplat_row(tosa_load_i8x8(from));
    TOSA_EACH_LANE (i) {
        if (i > 0 && i < n) {
            rows.lane[i] = tosa_load_i8x8(&from[8 * i]);
        }
    }
    return rows;
}

TOSA_INLINE tosa_vrows tosa_vloadn_u8x8(const uint8_t *from, int n)
{
    tosa_vrows rows = tosa_vsplat_row(tosa_load_u8x8(from));
    TOSA_EACH_LANE (i) {
        if (i > 0 && i < n) {
            rows.lane[i] = tosa_load_u8x8(&from[8 * i]);
        }
    }
    return rows;
}

#define tosa_vload_u8x8(from) tosa_vloadn_u8x8(from, TOSA_LANES)
#define tosa_vload_i8x16(from) tosa_vloadn_i8x16(from, TOSA_LANES)
#define tosa_vload_i8x8(from) tosa_vloadn_i8x8(from, TOSA_LANES)

#define tosa_vsplat_i8x16(from) tosa_vsplat_row(tosa_load_i8x16(from))
#define tosa_vsplat_i8x8(from) tosa_vsplat_row(tosa_load_i8x8(from))
#define tosa_vsplat_u8x8(from) tosa_vsplat_row(tosa_load_u8x8(from))
#define tosa_vsplat_i16x8(from) tosa_vsplat_row(tosa_load_i16x8(from))

TOSA_INLINE tosa_vsums tosa_vdot_i8_i8x16(tosa_vsums sums, tosa_vrows a, tosa_vrows b)
{
    TOSA_EACH_LANE (i) {
        sums.lane[i] = tosa_dot_i8_i8x16(sums.lane[i], a.lane[i], b.lane[i]);
    }
    return sums;
}

TOSA_INLINE tosa_vsums tosa_vdot_i16_i8x8(tosa_vsums sums, tosa_vrows a, tosa_vrows b)
{
    TOSA_EACH_LANE (i) {
        sums.lane[i] = tosa_dot_i16_i8x8(sums.lane[i], a.lane[i], b.lane[i]);
    }
    return sums;
}

#define tosa_vdot_i8_i8x8 tosa_vdot_i16_i8x8
#define tosa_vdot_i16_i16x8 tosa_vdot_i16_i8x8
#define tosa_vdot_i8_u8x8 tosa_vdot_i8_i8x16

#if !defined(TOSA2C_EMULATE)
#include "tosa2c_helium_copy.h"
#endif

#endif
