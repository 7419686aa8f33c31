#include "passes/memory/placement.h"

#include <stdlib.h>

#include "support/containers.h"
#include "support/integer.h"

/* First fit takes quadratic time; longer programs reuse blocks of equal size instead. */
enum { MAX_FIRST_FIT = 1000 };

/* In pairs of blocks compared; some milliseconds. */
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
    const bool meets = other->first <= block->last && block->first <= other->last;
    return meets && block->offset > below ? max64(block->offset, above) : block->offset;
}

/* `placed` is scratch, for the blocks in the order of their offsets. */
static int64_t first_fit(Lifetime *const *order, Lifetime **placed, int count, int64_t alignment)
{
    int64_t total = 0;
    for (int n = 0; n < count; n++) {
        Lifetime *block = order[n];
        int64_t before = -1;
        for (block->offset = 0; block->offset != before;) {
            before = block->offset;
            for (int i = 0; i < n; i++)
                block->offset = round_up(offset_clear_of(block, placed[i]), alignment);
        }
        int at = n;
        for (; at > 0 && placed[at - 1]->offset > block->offset; at--)
            placed[at] = placed[at - 1];
        placed[at] = block;
        total = max64(total, block->offset + block->bytes);
    }
    return total;
}

static void move_block(Lifetime **order, int from, int to)
{
    Lifetime *block = order[from];
    for (const int step = to > from ? 1 : -1; from != to; from += step)
        order[from] = order[from + step];
    order[to] = block;
}

/* Moves one block at a time to another place in the order, and keeps what does no harm. */
static void improve(Lifetime **order, Lifetime **placed, int count, int64_t alignment)
{
    int64_t least = first_fit(order, placed, count, alignment);
    uint32_t random = 1;
    for (int64_t tries = min64(SEARCH_EFFORT / count / count, (int64_t)16 * count * count);
         tries > 0; tries--) {
        random = random * 1664525 + 1013904223;
        const int from = (int)((random >> 8 & 0xFFF) % (uint32_t)count);
        const int to = (int)((random >> 20) % (uint32_t)count);
        move_block(order, from, to);
        const int64_t total = first_fit(order, placed, count, alignment);
        if (total > least)
            move_block(order, to, from);
        least = min64(least, total);
    }
}

typedef VEC(int64_t) Offsets;

static Offsets *free_list(Context *ctx, Map *lists, int64_t bytes)
{
    const void *key = intern_bytes(ctx, &bytes, sizeof bytes);
    if (!map_get(lists, key))
        map_put(ctx, lists, key, NEW(ctx, Offsets));
    return map_get(lists, key);
}

static int64_t reuse_equal_sizes(Context *ctx, Lifetime *lifetimes, int count, int64_t alignment)
{
    Lifetime **starting = sorted(ctx, lifetimes, count, by_first);
    Lifetime **ending = sorted(ctx, lifetimes, count, by_last);
    Map lists = {0};
    int64_t total = 0;
    for (int i = 0, ended = 0; i < count; i++) {
        Lifetime *block = starting[i];
        for (; ending[ended]->last < block->first; ended++) {
            Offsets *list = free_list(ctx, &lists, ending[ended]->bytes);
            VEC_PUSH(ctx, list, ending[ended]->offset);
        }
        Offsets *list = free_list(ctx, &lists, block->bytes);
        block->offset = list->count ? VEC_POP(list) : round_up(total, alignment);
        total = max64(total, block->offset + block->bytes);
    }
    return total;
}

int64_t place_lifetimes(Context *ctx, Lifetime *lifetimes, int count, int64_t alignment)
{
    for (int i = 0; i < count; i++)
        if (lifetimes[i].last < lifetimes[i].first)
            lifetimes[i].first = lifetimes[i].last = 0;
    if (count > MAX_FIRST_FIT)
        return reuse_equal_sizes(ctx, lifetimes, count, alignment);
    Comparison *const orders[] = {by_size, by_first, by_last, latest_first};
    Lifetime **placed = NEW_ARRAY(ctx, Lifetime *, count);
    Lifetime **best = NULL;
    int64_t least = INT64_MAX;
    bool has_overlaps = false;
    for (int i = 0; i < count; i++)
        has_overlaps |= lifetimes[i].over != NULL;
    for (int i = 0; i < COUNT_OF(orders); i++) {
        Lifetime **order = sorted(ctx, lifetimes, count, orders[i]);
        if (has_overlaps)
            improve(order, placed, count, alignment);
        const int64_t total = first_fit(order, placed, count, alignment);
        best = total < least ? order : best;
        least = min64(least, total);
    }
    return first_fit(best, placed, count, alignment);
}
