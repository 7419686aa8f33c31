/* tosa2c runtime: sums of products of bytes on RISC-V, as a part of tosa2c_rvv.h.
 *
 * These take intrinsics, since Clang often splits a vwmacc that it finds in C into a product and a
 * sum. A dot is two of them, for an i8x2: a pair of bytes. All lanes share the first operand's. */
#ifndef TOSA2C_RVV_DOT_H
#define TOSA2C_RVV_DOT_H

#include "tosa2c_vector.h"

/* An operand is only its address, and the dot loads it. Clang merges the loads that repeat. */
typedef const int8_t *tosa_i8x2;

typedef struct {
    tosa_i8x2 pairs;
    size_t count;
} tosa_vi8x2;

TOSA_INLINE tosa_vi8x2 tosa_vloadn_i8x2(const int8_t *from, int n)
{
    const tosa_vi8x2 operand = {from, (size_t)n};
    return operand;
}

#define tosa_load_i8x2(from) (from)
#define tosa_vload_i8x2(from) tosa_vloadn_i8x2(from, TOSA_LANES)
#define tosa_vsplat_i8x2(from) tosa_vloadn_i8x2(from, 1)

TOSA_INLINE int32_t tosa_dot_i8_i8x2(int32_t sum, tosa_i8x2 a, tosa_i8x2 b)
{
    return tosa_mac_i32(tosa_mac_i32(sum, a[0], b[0]), a[1], b[1]);
}

#if defined(TOSA2C_EMULATE)
typedef tosa_vi32 tosa_vsums;

TOSA_INLINE tosa_vsums tosa_vspread_i32(tosa_vi32 a)
{
    return a;
}

TOSA_INLINE tosa_vi32 tosa_vjoin_i32(tosa_vsums sums)
{
    return sums;
}

TOSA_INLINE tosa_vsums tosa_vdot_i8_i8x2(tosa_vsums sums, tosa_vi8x2 a, tosa_vi8x2 b)
{
    for (size_t i = 0; i < b.count; i++) {
        TOSA_LANE(sums, i) = tosa_dot_i8_i8x2(TOSA_LANE(sums, i), a.pairs, &b.pairs[2U * i]);
    }
    return sums;
}
#else
typedef vint32m4_t tosa_vsums;

TOSA_INLINE tosa_vsums tosa_vspread_i32(tosa_vi32 a)
{
    const int32_t any = tosa_vany_i32(a);
    if (TOSA_IS_KNOWN(any) && any == 0) {
        return __riscv_vmv_v_x_i32m4(0, TOSA_LANES);
    }
    return __riscv_vle32_v_i32m4((const int32_t *)(const void *)&a, TOSA_LANES);
}

TOSA_INLINE tosa_vi32 tosa_vjoin_i32(tosa_vsums sums)
{
    tosa_vi32 vector;
    __riscv_vse32((int32_t *)(void *)&vector, sums, TOSA_LANES);
    return vector;
}

/* Packed weights lie at even addresses. */
TOSA_INLINE tosa_vsums tosa_vdot_i8_i8x2(tosa_vsums sums, tosa_vi8x2 a, tosa_vi8x2 b)
{
    const size_t n = b.count;
    const vint16m2_t pairs = __riscv_vle16_v_i16m2((const int16_t *)(const void *)b.pairs, n);
    const tosa_vsums partial =
        __riscv_vwmacc(sums, (int16_t)a.pairs[0], __riscv_vsra(__riscv_vsll(pairs, 8, n), 8, n), n);
    return __riscv_vwmacc(partial, (int16_t)a.pairs[1], __riscv_vsra(pairs, 8, n), n);
}
#endif

#endif
