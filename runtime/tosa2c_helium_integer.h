/* tosa2c runtime: Helium's vectors of integers, as a part of tosa2c_helium.h. */
#ifndef TOSA2C_HELIUM_INTEGER_H
#define TOSA2C_HELIUM_INTEGER_H

#include <arm_mve.h>

#include "tosa2c_lanes.h"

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

#endif
