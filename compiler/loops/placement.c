#include "loops/placement.h"

#include <stdlib.h>

#include "support/containers.h"
#include "support/integer.h"

/* First fit takes quadratic time; longer programs reuse blocks of equal size instead. */
enum { MAX_FIRST_FIT = 4000 };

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

/* Reorders `order` so that the blocks placed so far are in the order of their offsets. */
static int64_t first_fit(Lifetime **order, int count, int64_t alignment)
{
    int64_t total = 0;
    for (int placed = 0; placed < count; placed++) {
        Lifetime *block = order[placed];
        block->offset = 0;
        for (int i = 0; i < placed && order[i]->offset < block->offset + block->bytes; i++)
            if (order[i]->first <= block->last && block->first <= order[i]->last)
                block->offset =
                    max64(block->offset, round_up(order[i]->offset + order[i]->bytes, alignment));
        int at = placed;
        for (; at > 0 && order[at - 1]->offset > block->offset; at--)
            order[at] = order[at - 1];
        order[at] = block;
        total = max64(total, block->offset + block->bytes);
    }
    return total;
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
    Comparison *const orders[] = {by_size, by_first, by_last};
    Comparison *best = NULL;
    int64_t least = INT64_MAX;
    for (int i = 0; i < COUNT_OF(orders); i++) {
        const int64_t total = first_fit(sorted(ctx, lifetimes, count, orders[i]), count, alignment);
        best = total < least ? orders[i] : best;
        least = min64(least, total);
    }
    return first_fit(sorted(ctx, lifetimes, count, best), count, alignment);
}
