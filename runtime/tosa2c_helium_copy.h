/* tosa2c runtime: a kernel's block moves as Helium's loops, which predicate their own tails. The C
 * library moves at most a word at a time, and often a byte. */
#ifndef TOSA2C_HELIUM_COPY_H
#define TOSA2C_HELIUM_COPY_H

#include <arm_mve.h>

#include "tosa2c_integer.h"

#define TOSA_FOR_BYTES(body) "wlstp.8 lr, %[bytes], 2f\n1:\t" body "\n\tletp lr, 1b\n2:"

/* From the first byte on, so `to` may overlap `from` from below. */
TOSA_INLINE void tosa_helium_copy(void *to, const void *from, size_t bytes)
{
    uint8x16_t block;
    TOSA_ASM_IN_ORDER(TOSA_FOR_BYTES("vldrb.8 %q0, [%2], #16\n\tvstrb.8 %q0, [%1], #16")
                      : "=&w"(block), "+&r"(to), "+&r"(from)
                      : [bytes] "r"(bytes)
                      : "lr", "memory");
}

TOSA_INLINE void tosa_helium_move(void *to, const void *from, size_t bytes)
{
    if (tosa_address(to) - tosa_address(from) >= bytes) {
        tosa_helium_copy(to, from, bytes);
    } else {
        tosa_memmove(to, from, bytes);
    }
}

TOSA_INLINE void tosa_helium_fill(void *to, int byte, size_t bytes)
{
    TOSA_ASM_IN_ORDER(TOSA_FOR_BYTES("vstrb.8 %q1, [%0], #16")
                      : "+&r"(to)
                      : "w"(vdupq_n_u8((uint8_t)byte)), [bytes] "r"(bytes)
                      : "lr", "memory");
}

/* The C compiler copies one or two words faster than this loop does. */
#undef tosa_memcpy
#define tosa_memcpy(to, from, bytes)                                                               \
    ((size_t)(bytes) > 8U ? tosa_helium_copy(to, from, bytes)                                      \
                          : (void)__builtin_memcpy(to, from, bytes))
#undef tosa_memmove
#define tosa_memmove tosa_helium_move
#undef tosa_memset
#define tosa_memset tosa_helium_fill

#endif
