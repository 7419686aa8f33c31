/* tosa2c runtime: which of a model's x86-64 kernels are built, and which the processor runs.
 *
 * -DTOSA2C_NO_AMX leaves out those for AMX, -DTOSA2C_NO_AVX512 also those for AVX-512, and
 * -DTOSA2C_NO_AVX2 all but the baseline's. */
#ifndef TOSA2C_X86_TIERS_H
#define TOSA2C_X86_TIERS_H

#include "tosa2c_amx_state.h"
#include "tosa2c_base.h"

#if TOSA_GNU_VECTORS && defined(__x86_64__) && !defined(TOSA2C_EMULATE) && !defined(TOSA2C_NO_AVX2)
#define TOSA_WITH_AVX2 1
#else
#define TOSA_WITH_AVX2 0
#endif

#if TOSA_WITH_AVX2 && !defined(TOSA2C_NO_AVX512)
#define TOSA_WITH_AVX512 1
#else
#define TOSA_WITH_AVX512 0
#endif

#if TOSA_WITH_AVX512 && TOSA_HAS_AMX
#define TOSA_WITH_AMX 1
#else
#define TOSA_WITH_AMX 0
#endif

/* CPUID itself takes microseconds in a virtual machine. The C compiler's support library asks it
 * once, as the program starts, and counts only what the operating system saves the registers of.
 * The first call below is for a model that a constructor runs even earlier. */
#if TOSA_WITH_AVX2
TOSA_INLINE int tosa_runs_avx2(void)
{
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

TOSA_INLINE int tosa_runs_avx512(void)
{
    return tosa_runs_avx2() && __builtin_cpu_supports("avx512f") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}
#endif

/* Not every compiler's support library knows AMX, but the system does. */
#if TOSA_WITH_AMX
TOSA_INLINE int tosa_runs_amx(void)
{
    return tosa_runs_avx512() && __builtin_cpu_is("intel") && tosa_amx_permit();
}
#endif

#endif
