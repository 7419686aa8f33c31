#include "api/pools.h"

#include <ctype.h>
#include <string.h>

#include "api/options.h"
#include "emit/c_text.h"

static Pool parse_pool(Context *ctx, const char *item)
{
    const size_t length = strcspn(item, "=");
    const int64_t bytes = item[length] ? parse_byte_count(item + length + 1) : 0;
    if (!bytes)
        diag_fatal(ctx, NO_LOC, "option 'pool' takes a name and a size, such as dtcm=64K, not %s",
                   quoted_name(ctx, item));
    char *name = arena_copy(ctx, item, length + 1, 1);
    name[length] = 0;
    if (!length || strcmp(name, c_identifier(ctx, name, "")) != 0)
        diag_fatal(ctx, NO_LOC,
                   "a pool's name is a letter, then letters and digits with single underscores "
                   "between them; %s is not",
                   quoted_name(ctx, name));
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return (Pool){intern(ctx, name), bytes};
}

Pools parse_pools(Context *ctx, const char *list)
{
    Pools pools = {0};
    const Words items = list ? split_at_commas(ctx, list) : (Words){0};
    for (int next = 0; next < items.count; next++) {
        const Pool pool = parse_pool(ctx, items.items[next]);
        for (int i = 0; i < pools.count; i++)
            if (pools.items[i].name == pool.name)
                diag_fatal(ctx, NO_LOC, "the pool '%s' is given twice", pool.name);
        if (pools.count == MAX_POOLS)
            diag_fatal(ctx, NO_LOC, "there can be at most %d pools", MAX_POOLS);
        pools.items[pools.count++] = pool;
    }
    return pools;
}

const tosa2c_pool *const *public_pools(Context *ctx, const Interface *interface)
{
    const Pools *given = &interface->options->pools;
    const tosa2c_pool **pools = NEW_ARRAY(ctx, const tosa2c_pool *, given->count);
    for (int i = 0; i < given->count; i++) {
        const tosa2c_pool pool = {given->items[i].name, interface->pools.items[i].bytes,
                                  given->items[i].bytes};
        pools[i] = COPY_ARRAY(ctx, tosa2c_pool, &pool, 1);
    }
    return pools;
}
