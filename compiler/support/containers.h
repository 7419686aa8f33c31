/* Growable arrays, hash tables and interning, all in a context's memory. */
#ifndef TOSA2C_SUPPORT_CONTAINERS_H
#define TOSA2C_SUPPORT_CONTAINERS_H

#include "support/context.h"

/* uthash's macros allocate from the variable `ctx`, which must be in scope where they are used. */
#define uthash_malloc(bytes) heap_alloc(ctx, bytes, 1)
#define uthash_free(memory, bytes) heap_free(ctx, memory)
#define uthash_fatal(message) context_out_of_memory(ctx)
#define HASH_FUNCTION(key, length, hash) ((hash) = hash_bytes(key, length))
unsigned hash_bytes(const void *bytes, size_t length);
#include <uthash.h>
/* In a large table each link of a chain is a cache miss, and uthash lets chains grow to ten. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

/* A zeroed VEC is empty. utarray would call realloc(), whose memory an escape cannot reclaim. */
#define VEC(Item)                                                                                  \
    struct {                                                                                       \
        Item *items;                                                                               \
        int count, capacity;                                                                       \
    }
#define VEC_PUSH(ctx, vec, ...)                                                                    \
    ((vec)->items =                                                                                \
         vec_grow(ctx, (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items),        \
     (void)((vec)->items[(vec)->count] = (__VA_ARGS__)), (void)(vec)->count++)
#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])
void *vec_grow(Context *ctx, void *items, int count, int *capacity, size_t item_size);

/* A side table from pointers to pointers. A zeroed one is empty. */
typedef struct {
    struct MapEntry *entries;
} Map;

void *map_get(const Map *map, const void *key); /* NULL if absent */
void map_put(Context *ctx, Map *map, const void *key, const void *value);
void map_clear(Context *ctx, Map *map);

/* The one copy of these bytes in the context, followed by a zero byte. Equal bytes give equal
 * pointers, so padding in a struct must be zeroed. */
const void *intern_bytes(Context *ctx, const void *bytes, size_t length);
const char *intern(Context *ctx, const char *string);

/* As intern_bytes(), but only the first `key_length` bytes of the `size` identify a record, so
 * the caller may change the rest. Records whose keys are equally long must have the same size. */
void *intern_record(Context *ctx, const void *record, size_t key_length, size_t size);

#endif
