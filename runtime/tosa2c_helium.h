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

#include "tosa2c_helium_integer.h"
#if (__ARM_FEATURE_MVE & 2) != 0
#include "tosa2c_helium_float.h"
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
