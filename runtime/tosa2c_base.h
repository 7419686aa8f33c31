/* tosa2c runtime: its version, error codes, and the compiler extensions that it uses. */
#ifndef TOSA2C_BASE_H
#define TOSA2C_BASE_H

#include <stddef.h>
#include <stdint.h>

#include "tosa2c_machine.h"

#define TOSA2C_RUNTIME_VERSION 2

/* What a model's run function returns: 0, or these bits. */
#define TOSA2C_ERROR_INDEX 1    /* a gather or scatter index was out of range */
#define TOSA2C_ERROR_WEIGHTS 2  /* the weights are not those of this compile */
#define TOSA2C_ERROR_CUSTOM 4   /* a custom operator returned non-zero */
#define TOSA2C_ERROR_ROUNDING 8 /* the rounding mode is not to nearest, and cannot be set */

/* GNU C's attributes, built-in functions and asm. Clang for Windows has them without __GNUC__. */
#if defined(__GNUC__)
#define TOSA_HAS_EXTENSIONS
#elif defined(__has_extension)
#if __has_extension(gnu_asm)
#define TOSA_HAS_EXTENSIONS
#endif
#endif

#if defined(__has_builtin)
#define TOSA_HAS_BUILTIN(name) __has_builtin(name)
#else
#define TOSA_HAS_BUILTIN(name) 0
#endif

/* Whether there is a C library. A static analyser may not say. */
#if defined(__STDC_HOSTED__) && __STDC_HOSTED__ == 0
#define TOSA_HOSTED 0
#else
#define TOSA_HOSTED 1
#endif

/* An attribute of every function. This one has no effect; tosa2c_strict_begin.h may set another. */
#define TOSA_STRICT unused

/* -DTOSA2C_PLAIN_C turns the extensions off on any compiler. */
#if defined(TOSA_HAS_EXTENSIONS) && !defined(TOSA2C_PLAIN_C)
#define TOSA_GNU 1
#if defined(__OPTIMIZE__)
#define TOSA_INLINE static inline __attribute__((always_inline, unused, TOSA_STRICT))
#else
/* With nothing to fold them, inlined helpers make a debug build slow and its stack frames huge. */
#define TOSA_INLINE static inline __attribute__((unused, TOSA_STRICT))
#endif
#if defined(__clang__) || __GNUC__ < 12
#define TOSA_NOINLINE TOSA_CODE __attribute__((noinline, TOSA_STRICT))
#else
/* GCC's predictive commoning would pass a window's inputs between steps in scalar registers, which
 * is slower than loading them again. On x86, registers are allocated for each loop separately, or
 * the outer loops' values would make the innermost one spill. */
#if defined(__x86_64__)
#define TOSA_TUNING optimize("no-predictive-commoning", "ira-region=all")
#else
#define TOSA_TUNING optimize("no-predictive-commoning")
#endif
#define TOSA_NOINLINE TOSA_CODE __attribute__((noinline, noclone, TOSA_TUNING, TOSA_STRICT))
#endif
#define TOSA_SELDOM static __attribute__((noinline, unused, TOSA_STRICT))
#define TOSA_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define TOSA_UNALIGNED __attribute__((aligned(1), may_alias))
/* GCC schedules nothing across these. It would otherwise start all loads early, and spill. */
#define TOSA_ASM_IN_ORDER __asm__ volatile
/* Hides a scalar's value from the optimiser, which then computes it where the source does. */
#define TOSA_PIN(value) TOSA_ASM_IN_ORDER("" : "+r"(value))
#define TOSA_IS_KNOWN __builtin_constant_p
/* The element may lie past the end, so no pointer to it is formed. Reads go to the second cache. */
#define TOSA_ADDRESS(base, index)                                                                  \
    (const void *)((uintptr_t)(base) + sizeof *(base) * (size_t)(index))
#define tosa_prefetch_to_read(base, index) __builtin_prefetch(TOSA_ADDRESS(base, index), 0, 2)
#define tosa_prefetch_to_write(base, index) __builtin_prefetch(TOSA_ADDRESS(base, index), 1)
#define tosa_memcpy(to, from, bytes) ((void)__builtin_memcpy(to, from, bytes))
#define tosa_memmove(to, from, bytes) ((void)__builtin_memmove(to, from, bytes))
#define tosa_memset(to, byte, bytes) ((void)__builtin_memset(to, byte, bytes))
#else
#if TOSA_HOSTED || defined(__cplusplus)
#include <string.h>
#else
void *memcpy(void *to, const void *from, size_t bytes);
void *memmove(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);
#endif
#define TOSA_GNU 0
/* Even plain C keeps these attributes, as results depend on them; see tosa2c_float_state.h. */
#if defined(TOSA_HAS_EXTENSIONS)
#define TOSA_INLINE static inline __attribute__((TOSA_STRICT))
#define TOSA_NOINLINE __attribute__((noinline, TOSA_STRICT))
#elif defined(_MSC_VER)
#define TOSA_INLINE static inline
#define TOSA_NOINLINE __declspec(noinline)
#else
#define TOSA_INLINE static inline
#define TOSA_NOINLINE
#endif
#define TOSA_SELDOM TOSA_INLINE
#define TOSA_ALIGNED(bytes)
#define TOSA_PIN(value) (void)0
#define tosa_prefetch_to_read(base, index) (void)(index)
#define tosa_prefetch_to_write(base, index) (void)(index)
#define tosa_memcpy(to, from, bytes)                                                               \
    ((void)memcpy((unsigned char *)(to), (const unsigned char *)(from), bytes))
#define tosa_memmove(to, from, bytes) ((void)memmove(to, from, bytes))
#define tosa_memset(to, byte, bytes) ((void)memset(to, byte, bytes))
#endif

/* A kernel that the model's other files call. A shared library does not export it. */
#if TOSA_GNU && (defined(__ELF__) || defined(__APPLE__))
#define TOSA_INTERNAL __attribute__((visibility("hidden")))
#else
#define TOSA_INTERNAL
#endif

/* With these -D flags, a linker script can place the kernels and the weights. */
#if TOSA_GNU && defined(TOSA2C_CODE_SECTION)
#define TOSA_CODE __attribute__((section(TOSA2C_CODE_SECTION)))
#else
#define TOSA_CODE
#endif
#ifndef TOSA2C_WEIGHTS_ALIGN
#define TOSA2C_WEIGHTS_ALIGN 1
#endif
#if TOSA_GNU && defined(TOSA2C_WEIGHTS_SECTION)
#define TOSA_WEIGHTS                                                                               \
    TOSA_ALIGNED(TOSA2C_WEIGHTS_ALIGN) __attribute__((section(TOSA2C_WEIGHTS_SECTION)))
#else
#define TOSA_WEIGHTS TOSA_ALIGNED(TOSA2C_WEIGHTS_ALIGN)
#endif

/* Large weights are strings. C takes them in rows without a terminator; C++ takes one long one. */
#if defined(__cplusplus)
#define TOSA_ROWS(count, bytes) unsigned char rows[(size_t)(count) * (bytes) + 1]
#define TOSA_NEXT_ROW
#elif TOSA_GNU && (defined(__clang__) ? __clang_major__ >= 21 : __GNUC__ >= 15)
#define TOSA_ROWS(count, bytes) unsigned char rows[count][bytes] __attribute__((nonstring))
#define TOSA_NEXT_ROW ,
#else
#define TOSA_ROWS(count, bytes) unsigned char rows[count][bytes]
#define TOSA_NEXT_ROW ,
#endif

/* GCC 9 has the built-in function, but lacks __has_builtin. */
#if TOSA_GNU && (TOSA_HAS_BUILTIN(__builtin_convertvector) || __GNUC__ >= 9)
#define TOSA_GNU_VECTORS 1
#define TOSA_VECTOR_SIZE(bytes) __attribute__((vector_size(bytes)))
#define TOSA_CONVERT_VECTOR __builtin_convertvector
#define TOSA_SHUFFLE __builtin_shuffle /* GCC's alone */
#define TOSA_UNROLL _Pragma("GCC unroll 16")
#else
#define TOSA_GNU_VECTORS 0
#define TOSA_UNROLL
#endif

/* Keeps an x86 vector in a register. GCC would otherwise reassociate or copy a sum, and load an
 * operand again for each row of a tile. */
#if TOSA_GNU_VECTORS && defined(__SSE2__)
#define TOSA_PIN_VECTOR(value) __asm__("" : "+v"(value))
#else
#define TOSA_PIN_VECTOR(value) (void)0
#endif

#if defined(__cplusplus)
#define TOSA_RESTRICT __restrict
#else
#define TOSA_RESTRICT restrict
#endif

#endif
