/* tosa2c runtime: whether AMX can be built, the system's permission to use it, and the caller's
 * shapes for its registers. */
#ifndef TOSA2C_AMX_STATE_H
#define TOSA2C_AMX_STATE_H

#include "tosa2c_base.h"

/* The assemblers that come with older compilers do not know the instructions. */
#if TOSA_GNU_VECTORS && defined(__x86_64__) && defined(__LP64__) && defined(__linux__) &&          \
    (defined(__clang__) ? __clang_major__ >= 12 : __GNUC__ >= 11) && !defined(TOSA2C_EMULATE) &&   \
    !defined(TOSA2C_NO_AMX)
#define TOSA_HAS_AMX 1

/* Linux's arch_prctl(ARCH_REQ_XCOMP_PERM, XFEATURE_XTILEDATA), which holds for the whole process.
 * It fails without AMX, or if a thread's signal stack is too small for the registers. */
TOSA_INLINE int tosa_amx_permit(void)
{
    int64_t result = 158;
    __asm__ volatile("syscall" : "+a"(result) : "D"(0x1023L), "S"(18L) : "rcx", "r11", "memory");
    return result == 0;
}

/* Whether the system keeps the registers' shapes and data. If not, even reading the shapes traps.
 */
TOSA_INLINE int tosa_amx_is_enabled(void)
{
    uint32_t states;
    __asm__ volatile("xgetbv" : "=a"(states) : "c"(0) : "rdx");
    return (states & 0x60000U) == 0x60000U;
}

#define TOSA_AMX_GET_SHAPES(to) __asm__ volatile("sttilecfg {(%1)|[%1]}" : "=m"(to) : "r"(&(to)))
#define TOSA_AMX_SET_SHAPES(from)                                                                  \
    __asm__ volatile("ldtilecfg {(%1)|[%1]}" : : "m"(from), "r"(&(from)))
#else
#define TOSA_HAS_AMX 0
#endif

/* Some libraries set the shapes once for each thread, and trap if they find others. */
typedef struct {
    uint64_t words[8];
} tosa_matrix_state;

TOSA_INLINE void tosa_save_matrix(tosa_matrix_state *callers)
{
    tosa_memset(callers, 0, sizeof *callers);
#if TOSA_HAS_AMX
    if (tosa_amx_is_enabled() != 0) {
        TOSA_AMX_GET_SHAPES(*callers);
    }
#endif
}

/* Shapes of all zeros give the unit back to the system. */
TOSA_INLINE void tosa_restore_matrix(const tosa_matrix_state *callers)
{
#if TOSA_HAS_AMX
    if (tosa_amx_is_enabled() != 0) {
        TOSA_AMX_SET_SHAPES(*callers);
    }
#else
    (void)callers;
#endif
}

#endif
