#include "ir/collector.h"

#include <stdlib.h>

#include "support/pages.h"

enum {
    MIN_COLLECTED_BYTES = 1 << 20,
    GROWTH_SHARE = 16 /* between collections, the constants may grow by one part in this many */
};

typedef struct {
    uintptr_t start, end;
} AddressRange;

/* Bytes that were left to the collector. The context lists them from the newest to the oldest. */
typedef struct Collectable {
    const char *start;
    size_t bytes;
    uint64_t stamp;
    struct Collectable *older;
} Collectable;

/* What must stay. Constants may share their elements in whole or in part. */
typedef struct {
    Context *ctx;
    AddressRange *ranges;
    size_t count, capacity;
} Kept;

Collector collector_start(Context *ctx)
{
    const uint64_t now = context_stamp(ctx);
    return (Collector){ctx, .start = now, .last_seen = now};
}

void leave_to_collector(Context *ctx, const void *start, size_t bytes)
{
    if (bytes < MIN_RELEASED_BYTES)
        return;
    const Collectable block = {start, bytes, context_stamp(ctx), ctx->collectables};
    ctx->collectables = COPY_ARRAY(ctx, Collectable, &block, 1);
}

const Attr *attr_dense_collected(Context *ctx, const Type *type, const void *data)
{
    leave_to_collector(ctx, data, (size_t)type_bytes(type));
    return attr_dense(ctx, type, data);
}

static void keep(Kept *kept, const void *start, size_t bytes)
{
    if (kept->count == kept->capacity) {
        kept->capacity = 2 * kept->capacity + 1;
        kept->ranges = heap_resize(kept->ctx, kept->ranges, kept->capacity, sizeof(AddressRange));
    }
    kept->ranges[kept->count++] = (AddressRange){(uintptr_t)start, (uintptr_t)start + bytes};
}

static void keep_attr(Kept *kept, const Attr *attr)
{
    if (attr->kind == ATTR_DENSE && attr->data)
        keep(kept, attr->data, (size_t)stored_bytes(attr));
    if (dense_is_sealed(attr))
        keep(kept, attr->sealed_data, (size_t)stored_bytes(attr));
    for (int64_t i = 0; attr->kind == ATTR_ARRAY && i < attr->count; i++)
        keep_attr(kept, attr->items[i]);
    for (int64_t i = 0; attr->kind == ATTR_DICT && i < attr->count; i++)
        keep_attr(kept, attr->entries[i].value);
}

static void keep_attrs(Op *op, void *kept)
{
    for (int i = 0; i < op->attrs.count; i++)
        keep_attr(kept, op->attrs.items[i].value);
}

static int compare_starts(const void *a, const void *b)
{
    const uintptr_t x = ((const AddressRange *)a)->start;
    const uintptr_t y = ((const AddressRange *)b)->start;
    return (x > y) - (x < y);
}

/* For bsearch(): ranges that overlap compare equal. */
static int compare_disjoint(const void *a, const void *b)
{
    const AddressRange *x = a;
    const AddressRange *y = b;
    return (x->start >= y->end) - (x->end <= y->start);
}

/* Sorts the ranges, and joins those that overlap or touch. */
static void merge_ranges(Kept *kept)
{
    qsort(kept->ranges, kept->count, sizeof(AddressRange), compare_starts);
    AddressRange *last = kept->ranges;
    for (const AddressRange *next = last + 1; next < kept->ranges + kept->count; next++) {
        if (next->start > last->end)
            *++last = *next;
        else if (next->end > last->end)
            last->end = next->end;
    }
    kept->count = (size_t)(last - kept->ranges) + 1;
}

static Kept find_kept(const Collector *collector, Op *module)
{
    Kept kept = {.ctx = collector->ctx};
    keep(&kept, NULL, 0); /* so that there is an array to sort and search */
    keep_attrs(module, &kept);
    op_walk(module, keep_attrs, &kept);
    for (const Collectable *block = kept.ctx->collectables; block; block = block->older)
        if (block->stamp < collector->start)
            keep(&kept, block->start, block->bytes);
    merge_ranges(&kept);
    return kept;
}

static void release_unheld(Collector *collector, Op *op)
{
    while (op_parent(op))
        op = op_parent(op);
    const Kept kept = find_kept(collector, op);
    collector->held_bytes = collector->fresh_bytes = 0;
    Collectable **link = &collector->ctx->collectables;
    for (Collectable *block; (block = *link) && block->stamp > collector->start;) {
        const AddressRange range = {(uintptr_t)block->start,
                                    (uintptr_t)block->start + block->bytes};
        if (bsearch(&range, kept.ranges, kept.count, sizeof range, compare_disjoint)) {
            collector->held_bytes += block->bytes;
            link = &block->older;
        } else {
            release_pages(block->start, block->bytes);
            *link = block->older;
        }
    }
    heap_free(collector->ctx, kept.ranges);
}

static void count_fresh_bytes(Collector *collector)
{
    const Collectable *newest = collector->ctx->collectables;
    for (const Collectable *b = newest; b && b->stamp > collector->last_seen; b = b->older)
        collector->fresh_bytes += b->bytes;
    collector->last_seen = context_stamp(collector->ctx);
}

void collect_constants(Collector *collector, Op *op)
{
    if (!collector)
        return;
    count_fresh_bytes(collector);
    if (collector->held_bytes + collector->fresh_bytes >= MIN_COLLECTED_BYTES)
        release_unheld(collector, op);
}

void collect_constants_if_grown(Collector *collector, Op *op)
{
    if (!collector)
        return;
    count_fresh_bytes(collector);
    if (collector->fresh_bytes >= MIN_COLLECTED_BYTES + collector->held_bytes / GROWTH_SHARE)
        release_unheld(collector, op);
}
