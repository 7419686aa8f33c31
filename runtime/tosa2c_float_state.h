/* tosa2c runtime: a thread's floating-point state.
 *
 * tosa_enter_floats() saves it, then rounds to nearest, keeps subnormals and masks every trap.
 * tosa_hold_floats() saves it and only masks the traps. tosa_leave_floats() puts it back, sticky
 * flags too. Only calls of kernels lie in between. Those write memory and are never inlined, so no
 * arithmetic moves across a switch. */
#ifndef TOSA2C_FLOAT_STATE_H
#define TOSA2C_FLOAT_STATE_H

#include "tosa2c_base.h"

/* tosa_switch_floats() keeps some bits of the state, and gives the others their standard values. */
#if TOSA_GNU && defined(__SSE2_MATH__)

typedef uint32_t tosa_float_state;
#define tosa_enter_floats(saved) tosa_switch_floats(saved, 0x003F)
#define tosa_hold_floats(saved) tosa_switch_floats(saved, 0xE07F)
#define tosa_leave_floats(saved) tosa_write_floats(saved)

TOSA_INLINE void tosa_write_floats(const tosa_float_state *saved)
{
    TOSA_ASM_IN_ORDER("ldmxcsr %0" : : "m"(*saved) : "memory");
}

TOSA_INLINE void tosa_switch_floats(tosa_float_state *saved, uint32_t kept)
{
    const tosa_float_state trap_masks = 0x1F80;
    TOSA_ASM_IN_ORDER("stmxcsr %0" : "=m"(*saved) : : "memory");
    const tosa_float_state wanted = (*saved & kept) | trap_masks;
    if (wanted != *saved) {
        tosa_write_floats(&wanted);
    }
}

#elif TOSA_GNU && defined(__aarch64__) && defined(__ARM_FP)

typedef struct {
    uint64_t control;
    uint64_t flags;
} tosa_float_state;
#define tosa_enter_floats(saved) tosa_switch_floats(saved, 0)
#define tosa_hold_floats(saved) tosa_switch_floats(saved, ~(uint64_t)0x9F00)
#define tosa_leave_floats(saved) tosa_write_floats(saved)

/* Writing FPCR stalls some cores, so it is left alone while it is standard, which is 0. */
TOSA_INLINE void tosa_switch_floats(tosa_float_state *saved, uint64_t kept)
{
    uint64_t control = 0;
    uint64_t flags = 0;
    TOSA_ASM_IN_ORDER("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(flags) : : "memory");
    saved->control = control;
    saved->flags = flags;
    if (saved->control != 0U) {
        TOSA_ASM_IN_ORDER("msr fpcr, %0" : : "r"(saved->control & kept) : "memory");
    }
}

TOSA_INLINE void tosa_write_floats(const tosa_float_state *saved)
{
    if (saved->control != 0U) {
        TOSA_ASM_IN_ORDER("msr fpcr, %0" : : "r"(saved->control) : "memory");
    }
    TOSA_ASM_IN_ORDER("msr fpsr, %0" : : "r"(saved->flags) : "memory");
}

#elif defined(TOSA_HAS_EXTENSIONS) && defined(__arm__) &&                                          \
    (defined(__ARM_FP) || defined(__ARM_FEATURE_MVE))

/* Also under TOSA2C_PLAIN_C, since newlib's <fenv.h> does nothing here. */
typedef uint32_t tosa_float_state;
#define tosa_enter_floats(saved) tosa_switch_floats(saved, 0x70000) /* Helium's LTPSIZE */
#define tosa_hold_floats(saved) tosa_switch_floats(saved, ~0x9F00U)
#define tosa_leave_floats(saved) tosa_write_floats(saved)

TOSA_INLINE void tosa_write_floats(const tosa_float_state *saved)
{
    __asm__ volatile("vmsr fpscr, %0" : : "r"(*saved) : "memory");
}

TOSA_INLINE void tosa_switch_floats(tosa_float_state *saved, uint32_t kept)
{
    __asm__ volatile("vmrs %0, fpscr" : "=r"(*saved) : : "memory");
    const tosa_float_state wanted = *saved & kept;
    tosa_write_floats(&wanted);
}

#elif TOSA_GNU && (defined(__riscv_flen) || defined(__riscv_zfinx))

/* RISC-V has no traps. */
typedef unsigned long tosa_float_state;
#define tosa_enter_floats(saved) TOSA_ASM_IN_ORDER("fscsr %0, zero" : "=r"(*(saved)) : : "memory")
#define tosa_hold_floats(saved) TOSA_ASM_IN_ORDER("frcsr %0" : "=r"(*(saved)) : : "memory")
#define tosa_leave_floats(saved) TOSA_ASM_IN_ORDER("fscsr %0" : : "r"(*(saved)) : "memory")

#else

/* Floats in software, like WebAssembly's, have no state. */
#if !defined(__SOFTFP__) && !defined(__wasm__) &&                                                  \
    !(defined(__riscv) && !defined(__riscv_flen) && !defined(__riscv_zfinx))
#define TOSA_STATE_MAY_STAY
#if TOSA_HOSTED && defined(__has_include)
#if __has_include(<fenv.h>)
#include <fenv.h>
#endif
#elif TOSA_HOSTED
#include <fenv.h>
#endif
#endif

#if defined(TOSA_STATE_MAY_STAY) && defined(FE_DFL_ENV)
typedef fenv_t tosa_float_state;
#define tosa_enter_floats(saved) ((void)fegetenv(saved), (void)fesetenv(FE_DFL_ENV))
#define tosa_hold_floats(saved) (void)feholdexcept(saved)
#define tosa_leave_floats(saved) (void)fesetenv(saved)
#else
typedef char tosa_float_state;
#define tosa_enter_floats(saved) (void)(saved)
#define tosa_hold_floats(saved) (void)(saved)
#define tosa_leave_floats(saved) (void)(saved)
#endif

#endif

/* A small C library may have no <fenv.h>, or one that does nothing. So this tries two sums, which
 * come out right only if they are rounded to nearest. */
TOSA_INLINE int tosa_can_round_to_nearest(void)
{
#if defined(TOSA_STATE_MAY_STAY)
    volatile float rounds_down = 1.0F;
    volatile float rounds_up = 1.0F;
    tosa_float_state saved;
    tosa_enter_floats(&saved);
    rounds_down = rounds_down + 0x1p-25F;
    rounds_up = rounds_up + 0x3p-25F;
    tosa_leave_floats(&saved);
    return rounds_down == 1.0F && rounds_up > 1.0F;
#else
    return 1;
#endif
}

#endif
