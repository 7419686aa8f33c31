#include "passes/memory/placement.h"

#include <stdlib.h>

#include "support/containers.h"
#include "support/integer.h"

/* First fit takes quadratic time; longer programs reuse blocks of equal size instead. */
enum { MAX_FIRST_FIT = 1000 };

/* Counted in comparisons of two blocks. It takes some milliseconds. */
enum { SEARCH_EFFORT = 1000000 };

typedef int Comparison(const void *, const void *);

static int by_first(const void *a, const void *b)
{
    const Lifetime *x = *(Lifetime *const *)a;
    const Lifetime *y = *(Lifetime *const *)b;
    return x->first != y->first ? x->first - y->first : (x > y) - (x < y);
}

static int by_last(const void *a, const void *b)
{
    const Lifetime *x = *(Lifetime *const *)a;
    const Lifetime *y = *(Lifetime *const *)b;
    return x->last != y->last ? x->last - y->last : by_first(a, b);
}

/* Each input can then settle just above the output that will overwrite it. */
static int latest_first(const void *a, const void *b)
{
    return -by_last(a, b);
}

static int by_size(const void *a, const void *b)
{
    const Lifetime *x = *(Lifetime *const *)a;
    const Lifetime *y = *(Lifetime *const *)b;
    return x->bytes != y->bytes ? (x->bytes < y->bytes) - (x->bytes > y->bytes) : by_first(a, b);
}

static double busyness(const Lifetime *block)
{
    return (double)block->accesses / (double)max64(block->bytes, 1);
}

static int busiest_first(const void *a, const void *b)
{
    const double x = busyness(*(Lifetime *const *)a);
    const double y = busyness(*(Lifetime *const *)b);
    return x != y ? (x < y) - (x > y) : by_size(a, b);
}

static Lifetime **sorted(Context *ctx, Lifetime *lifetimes, int count, Comparison *comparison)
{
    Lifetime **order = NEW_ARRAY(ctx, Lifetime *, count);
    for (int i = 0; i < count; i++)
        order[i] = &lifetimes[i];
    qsort(order, (size_t)count, sizeof(Lifetime *), comparison);
    return order;
}

/* The lowest offset from the block's own on that does not collide with another block. */
static int64_t offset_clear_of(const Lifetime *block, const Lifetime *other)
{
    const int64_t below = other->offset - (block->over == other ? block->distance : block->bytes);
    const int64_t above = other->offset + (other->over == block ? other->distance : other->bytes);
    const bool meets =
        other->pool == block->pool && other->first <= block->last && block->first <= other->last;
    return meets && block->offset > below ? max64(block->offset, above) : block->offset;
}

static bool stays_in_pool(const Lifetime *block, const Space *space)
{
    return block->pool == space->pool_count - 1 ||
           block->offset + block->bytes <= space->capacity[block->pool];
}

static void take_bytes(const Lifetime *block, Space *space)
{
    space->used[block->pool] = max64(space->used[block->pool], block->offset + block->bytes);
}

void place_for_good(Lifetime *block, Space *space)
{
    for (block->pool = 0;; block->pool++) {
        block->offset = round_up(space->used[block->pool], space->alignment);
        if (stays_in_pool(block, space))
            break;
    }
    take_bytes(block, space);
}

typedef struct {
    const Space *space; /* without these blocks */
    int count;
    Lifetime **placed; /* scratch, for the blocks in the order of their offsets */
} Packing;

/* What matters most comes first. */
typedef struct {
    int64_t overflow;
    int64_t slowness; /* accesses, each times the number of faster pools */
    int64_t bytes;
} Price;

static bool is_cheaper(Price a, Price b)
{
    if (a.overflow != b.overflow)
        return a.overflow < b.overflow;
    return a.slowness != b.slowness ? a.slowness < b.slowness : a.bytes < b.bytes;
}

static void settle(const Packing *p, int placed_count, Lifetime *block)
{
    const int64_t alignment = p->space->alignment;
    for (block->pool = 0;; block->pool++) {
        int64_t before = -1;
        block->offset = round_up(p->space->used[block->pool], alignment);
        while (block->offset != before) {
            before = block->offset;
            for (int i = 0; i < placed_count; i++)
                block->offset = round_up(offset_clear_of(block, p->placed[i]), alignment);
        }
        if (stays_in_pool(block, p->space))
            return;
    }
}

static Price first_fit(const Packing *p, Lifetime *const *order)
{
    Space filled = *p->space;
    Price price = {0};
    for (int n = 0; n < p->count; n++) {
        Lifetime *block = order[n];
        settle(p, n, block);
        int at = n;
        for (; at > 0 && p->placed[at - 1]->offset > block->offset; at--)
            p->placed[at] = p->placed[at - 1];
        p->placed[at] = block;
        take_bytes(block, &filled);
        price.slowness =
            saturating_add(price.slowness, saturating_mul(block->accesses, block->pool));
    }
    for (int pool = 0; pool < filled.pool_count; pool++) {
        price.overflow += max64(filled.used[pool] - filled.capacity[pool], 0);
        price.bytes += filled.used[pool];
    }
    return price;
}

static void move_block(Lifetime **order, int from, int to)
{
    Lifetime *block = order[from];
    for (const int step = to > from ? 1 : -1; from != to; from += step)
        order[from] = order[from + step];
    order[to] = block;
}

/* Moves one block at a time to another place in the order, and keeps what does no harm. */
static void improve(const Packing *p, Lifetime **order)
{
    const int count = p->count;
    Price least = first_fit(p, order);
    uint32_t random = 1;
    for (int64_t tries = min64(SEARCH_EFFORT / count / count, (int64_t)16 * count * count);
         tries > 0; tries--) {
        random = random * 1664525 + 1013904223;
        const int from = (int)((random >> 8 & 0xFFF) % (uint32_t)count);
        const int to = (int)((random >> 20) % (uint32_t)count);
        move_block(order, from, to);
        const Price price = first_fit(p, order);
        if (is_cheaper(least, price))
            move_block(order, to, from);
        else
            least = price;
    }
}

typedef VEC(const Lifetime *) Blocks;

static Blocks *free_list(Context *ctx, Map *lists, int64_t bytes)
{
    const void *key = intern_bytes(ctx, &bytes, sizeof bytes);
    if (!map_get(lists, key))
        map_put(ctx, lists, key, NEW(ctx, Blocks));
    return map_get(lists, key);
}

static void reuse_equal_sizes(Context *ctx, Lifetime *lifetimes, int count, Space *space)
{
    Lifetime **starting = sorted(ctx, lifetimes, count, by_first);
    Lifetime **ending = sorted(ctx, lifetimes, count, by_last);
    Map lists = {0};
    for (int i = 0, ended = 0; i < count; i++) {
        Lifetime *block = starting[i];
        for (; ending[ended]->last < block->first; ended++) {
            Blocks *list = free_list(ctx, &lists, ending[ended]->bytes);
            VEC_PUSH(ctx, list, ending[ended]);
        }
        Blocks *list = free_list(ctx, &lists, block->bytes);
        if (!list->count) {
            place_for_good(block, space);
            continue;
        }
        const Lifetime *freed = VEC_POP(list);
        block->pool = freed->pool;
        block->offset = freed->offset;
    }
}

static Lifetime **best_order(Context *ctx, const Packing *p, Lifetime *lifetimes)
{
    Comparison *const orders[] = {by_size, by_first, by_last, latest_first, busiest_first};
    const bool has_pools = p->space->pool_count > 1;
    bool is_intricate = has_pools;
    for (int i = 0; i < p->count; i++)
        is_intricate |= lifetimes[i].over != NULL;
    Lifetime **best = NULL;
    Price least = {0};
    for (int i = 0; i < COUNT_OF(orders) - !has_pools; i++) {
        Lifetime **order = sorted(ctx, lifetimes, p->count, orders[i]);
        if (is_intricate)
            improve(p, order);
        const Price price = first_fit(p, order);
        if (i == 0 || is_cheaper(price, least)) {
            best = order;
            least = price;
        }
    }
    return best;
}

void place_lifetimes(Context *ctx, Lifetime *lifetimes, int count, Space *space)
{
    for (int i = 0; i < count; i++)
        if (lifetimes[i].last < lifetimes[i].first)
            lifetimes[i].first = lifetimes[i].last = 0;
    if (count > MAX_FIRST_FIT) {
        reuse_equal_sizes(ctx, lifetimes, count, space);
        return;
    }
    const Packing packing = {space, count, NEW_ARRAY(ctx, Lifetime *, count)};
    first_fit(&packing, best_order(ctx, &packing, lifetimes));
    for (int i = 0; i < count; i++)
        take_bytes(&lifetimes[i], space);
}
