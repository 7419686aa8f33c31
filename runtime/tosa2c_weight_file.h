/* tosa2c runtime: the hash of a weight file. The compiler uses it too. */
#ifndef TOSA2C_WEIGHT_FILE_H
#define TOSA2C_WEIGHT_FILE_H

#include "tosa2c_model.h"

/* One-to-one in either argument, so damage within one word always changes the final hash. */
TOSA_INLINE uint64_t tosa_hash_step(uint64_t hash, uint64_t word)
{
    return (hash ^ word ^ (hash >> 29)) * 0x9E3779B97F4A7C15ULL;
}

/* Hashes the whole file. The header counts as zeros, since it holds the upper half of the hash. */
TOSA_INLINE uint64_t tosa_weights_hash(const void *weights, size_t bytes)
{
    const unsigned char *file = (const unsigned char *)weights;
    uint64_t hash = bytes;
    uint64_t word;
    uint64_t tail = 0;
    for (size_t at = 0; at < TOSA_WEIGHTS_HEADER_BYTES; at += sizeof word) {
        hash = tosa_hash_step(hash, 0);
    }
    for (size_t at = TOSA_WEIGHTS_HEADER_BYTES; at + sizeof word <= bytes; at += sizeof word) {
        tosa_memcpy(&word, &file[at], sizeof word);
        hash = tosa_hash_step(hash, word);
    }
    for (size_t at = bytes - bytes % sizeof word; at < bytes; at++) {
        tail = tail << 8 | file[at];
    }
    return tosa_hash_step(hash, tail);
}

/* A file of updatable weights ends with the hash of all that comes before. */
TOSA_INLINE int tosa_weights_end_in_their_hash(const void *weights, size_t bytes)
{
    uint64_t hash;
    tosa_memcpy(&hash, &((const unsigned char *)weights)[bytes - sizeof hash], sizeof hash);
    return hash == tosa_weights_hash(weights, bytes - sizeof hash);
}

#endif
