/* tosa2c runtime: stops the build for a machine on which the code would give wrong results. */
#ifndef TOSA2C_MACHINE_H
#define TOSA2C_MACHINE_H

#if defined(__INT_MAX__)
#define TOSA_INT_MAX __INT_MAX__
#else
#include <limits.h>
#if defined(INT_MAX)
#define TOSA_INT_MAX INT_MAX
#endif
#endif

/* Only a static analyser, which skips the system's headers, has no machine to check. */
#if defined(TOSA_INT_MAX)

#if TOSA_INT_MAX != 0x7FFFFFFF
#error "tosa2c's code needs an int of 32 bits; build it for a 32-bit or 64-bit processor"
#endif

/* Weights, in strings, in files and in packed words, have their least significant byte first. */
#if defined(__BYTE_ORDER__) && defined(__ORDER_LITTLE_ENDIAN__)
#define TOSA_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#elif defined(__LITTLE_ENDIAN__) /* which IAR defines as 0 or 1 */
#define TOSA_IS_LITTLE_ENDIAN (__LITTLE_ENDIAN__ + 0)
#elif defined(__BIG_ENDIAN__) || defined(__ARM_BIG_ENDIAN)
#define TOSA_IS_LITTLE_ENDIAN 0
#elif defined(TOSA2C_LITTLE_ENDIAN) || defined(_WIN32) || defined(__x86_64__) ||                   \
    defined(__i386__) || defined(__ARM_ARCH) || defined(__wasm__)
#define TOSA_IS_LITTLE_ENDIAN 1
#else
#error "tosa2c's code needs a little-endian machine; if this is one, add -DTOSA2C_LITTLE_ENDIAN"
#define TOSA_IS_LITTLE_ENDIAN 1
#endif
#if !TOSA_IS_LITTLE_ENDIAN
#error "tosa2c's code needs a little-endian machine; build it for one"
#endif

#endif

#endif
