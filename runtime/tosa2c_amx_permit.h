/* tosa2c runtime: whether AMX can be built, and the system's permission to use it. */
#ifndef TOSA2C_AMX_PERMIT_H
#define TOSA2C_AMX_PERMIT_H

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
#else
#define TOSA_HAS_AMX 0
#endif

#endif
