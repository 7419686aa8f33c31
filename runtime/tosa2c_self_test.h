/* tosa2c runtime: the known input and the checksums of --self-test. The compiler uses them too. */
#ifndef TOSA2C_SELF_TEST_H
#define TOSA2C_SELF_TEST_H

#include "tosa2c_base.h"

/* Every `stride`th byte gets the random bits of `mask`, and the others are zero. */
static inline void tosa_known_input(void *input, size_t bytes, size_t stride, unsigned mask,
                                    uint32_t seed)
{
    uint32_t state = seed;
    for (size_t i = 0; i < bytes; i++) {
        state = state * 1664525U + 1013904223U;
        ((unsigned char *)input)[i] = (unsigned char)(i % stride != 0U ? 0U : state >> 24 & mask);
    }
}

/* Flips the bits of `base` in each element of `size` bytes. */
static inline void tosa_known_base(void *input, size_t bytes, size_t size, uint32_t base)
{
    for (size_t i = 0; i < bytes; i++) {
        if (i % size < sizeof base) {
            ((unsigned char *)input)[i] ^= (unsigned char)(base >> 8U * (i % size));
        }
    }
}

/* FNV-1a, but never 0, which stands for no checksum. */
static inline uint32_t tosa_checksum(const void *data, size_t bytes)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < bytes; i++) {
        hash = (hash ^ ((const unsigned char *)data)[i]) * 16777619U;
    }
    return hash != 0U ? hash : 1U;
}

/* Notes the first layer that is wrong. `wrong_layer` is NULL in an ordinary run. */
static inline void tosa_check_layer(int *wrong_layer, int layer, const void *output, size_t bytes,
                                    uint32_t checksum)
{
    if (wrong_layer != NULL && *wrong_layer == 0 && tosa_checksum(output, bytes) != checksum) {
        *wrong_layer = layer;
    }
}

#endif
