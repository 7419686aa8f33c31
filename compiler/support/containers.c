#include "support/containers.h"

#include <limits.h>
#include <string.h>

typedef struct MapEntry {
    const void *key;
    const void *value;
    UT_hash_handle hh;
} MapEntry;

typedef struct InternEntry {
    UT_hash_handle hh;
    int64_t bytes[];
} InternEntry;

/* Hashes a word at a time. uthash's own functions take a byte at a time, which is slow for
 * interned structs. */
unsigned hash_bytes(const void *bytes, size_t length)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    const char *next = bytes;
    uint64_t hash = length;
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = (hash ^ word ^ (hash >> 29)) * golden_ratio;
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*next++;
    hash = (hash ^ word ^ (hash >> 29)) * golden_ratio;
    return (unsigned)(hash >> 32);
}

void *vec_grow(Context *ctx, void *items, int count, int *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    if (count > INT_MAX / 2)
        context_out_of_memory(ctx);
    /* Most arrays stay short, and the arena takes nothing back. */
    const int larger = count ? 2 * count : item_size > sizeof(void *) ? 1 : 4;
    void *grown = arena_alloc(ctx, (size_t)larger, item_size);
    *capacity = larger;
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

static MapEntry *map_find(const Map *map, const void *key)
{
    MapEntry *entry;
    HASH_FIND_PTR(map->entries, &key, entry);
    return entry;
}

void *map_get(const Map *map, const void *key)
{
    const MapEntry *entry = map_find(map, key);
    return entry ? (void *)entry->value : NULL;
}

void map_put(Context *ctx, Map *map, const void *key, const void *value)
{
    MapEntry *entry = map_find(map, key);
    if (!entry) {
        entry = NEW(ctx, MapEntry);
        entry->key = key;
        HASH_ADD_PTR(map->entries, key, entry);
    }
    entry->value = value;
}

void map_clear(Context *ctx, Map *map)
{
    HASH_CLEAR(hh, map->entries);
}

static void *intern_in(Context *ctx, InternEntry **head, const void *bytes, size_t key_length,
                       size_t size)
{
    const unsigned hash = hash_bytes(bytes, key_length);
    InternEntry *entry;
    /* Works on a copy of the head, so that the table stays valid if its first allocation fails. */
    InternEntry *table = *head;
    HASH_FIND_BYHASHVALUE(hh, table, bytes, key_length, hash, entry);
    if (!entry) {
        entry = arena_alloc(ctx, 1, sizeof *entry + size + 1);
        memcpy(entry->bytes, bytes, size);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, table, entry->bytes, key_length, hash, entry);
        *head = table;
    }
    return entry->bytes;
}

const void *intern_bytes(Context *ctx, const void *bytes, size_t length)
{
    return intern_in(ctx, &ctx->interned, length ? bytes : "", length, length);
}

void *intern_record(Context *ctx, const void *record, size_t key_length, size_t size)
{
    return intern_in(ctx, &ctx->records, record, key_length, size);
}

const char *intern(Context *ctx, const char *string)
{
    return intern_bytes(ctx, string, strlen(string));
}
