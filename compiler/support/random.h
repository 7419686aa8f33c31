/* Repeatable pseudo-random numbers: SplitMix64. Any state will do. */
#ifndef TOSA2C_SUPPORT_RANDOM_H
#define TOSA2C_SUPPORT_RANDOM_H

#include <stdint.h>

/* From 0 to bound - 1. */
static inline int64_t random_below(uint64_t *state, int64_t bound)
{
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return (int64_t)((bits ^ (bits >> 31)) % (uint64_t)bound);
}

#endif
