/* Replaces a pure op by an equal one before it.
 *
 *     %a = tosa.add %x, %y
 *     %b = tosa.add %y, %x         ->      %a = tosa.add %x, %y
 *     %c = tosa.mul %a, %b                 %c = tosa.mul %a, %a
 *
 * Each block stands alone, since a TOSA region must not come to capture values. */
#include <string.h>

#include "passes/registry.h"
#include "passes/tosa/fold.h"

typedef struct {
    Op *op;
    unsigned hash;
} Slot;

static uint64_t attr_hash(const Attr *attr)
{
    switch (attr->kind) {
    case ATTR_SCALAR: return (uint64_t)attr->scalar.i;
    case ATTR_INTS: return hash_bytes(attr->ints, (size_t)attr->count * sizeof *attr->ints);
    case ATTR_STRING:
    case ATTR_SYMBOL:
    case ATTR_OPAQUE: return (uintptr_t)attr->string;
    case ATTR_DENSE:
        if (!attr->data)
            return (uintptr_t)attr;
        return hash_bytes(attr->data, (size_t)(dense_is_uniform(attr) ? elem_bytes(attr->type->elem)
                                                                      : stored_bytes(attr)));
    default: return 0;
    }
}

/* A float maximum or minimum does not commute: given 0.0 and -0.0, it chooses by position. */
static bool commutes(const Op *op)
{
    const bool chooses = tosa_code(op) == TOSA_MAXIMUM || tosa_code(op) == TOSA_MINIMUM;
    return op_has_trait(op, TRAIT_COMMUTATIVE) &&
           !(chooses && elem_is_float(op_result(op)->type->elem));
}

static const Value *ordered_operand(const Op *op, int index)
{
    const bool swapped =
        index < 2 && commutes(op) && (uintptr_t)op_operand(op, 0) > (uintptr_t)op_operand(op, 1);
    return op_operand(op, swapped ? 1 - index : index);
}

static unsigned mix(unsigned hash, uint64_t word)
{
    const uint64_t both[] = {hash, word};
    return hash_bytes(both, sizeof both);
}

static unsigned op_hash(const Op *op)
{
    unsigned hash = mix(0, (uintptr_t)op->def ^ (uintptr_t)op->properties);
    hash = mix(hash, (uintptr_t)op_result(op)->type);
    for (int i = 0; i < op->operand_count; i++)
        hash = mix(hash, (uintptr_t)ordered_operand(op, i));
    for (int i = 0; i < op->attrs.count; i++)
        hash = mix(hash, attr_hash(op->attrs.items[i].value));
    return hash;
}

static bool ops_equal(const Op *a, const Op *b)
{
    if (a->def != b->def || a->properties != b->properties || a->attrs.count != b->attrs.count ||
        a->operand_count != b->operand_count || a->result_count != b->result_count)
        return false;
    for (int i = 0; i < a->result_count; i++)
        if (a->results[i].type != b->results[i].type)
            return false;
    for (int i = 0; i < a->operand_count; i++)
        if (ordered_operand(a, i) != ordered_operand(b, i))
            return false;
    for (int i = 0; i < a->attrs.count; i++)
        if (strcmp(a->attrs.items[i].name, b->attrs.items[i].name) != 0 ||
            !attr_equal(a->attrs.items[i].value, b->attrs.items[i].value))
            return false;
    return true;
}

static void merge_in_regions(Context *ctx, Op *parent);

static void merge_in_block(Context *ctx, Block *block)
{
    size_t size = 1;
    FOR_EACH_OP (op, block)
        size += 2;
    Slot *slots = heap_alloc(ctx, size, sizeof *slots);
    FOR_EACH_OP (op, block) {
        merge_in_regions(ctx, op);
        if (op->region_count || !op->result_count || !op_is_pure(op))
            continue;
        const unsigned hash = op_hash(op);
        size_t at = hash % size;
        while (slots[at].op && (slots[at].hash != hash || !ops_equal(slots[at].op, op)))
            at = (at + 1) % size;
        if (slots[at].op)
            op_replace(op, op_result_values(ctx, slots[at].op));
        else
            slots[at] = (Slot){op, hash};
    }
    heap_free(ctx, slots);
}

static void merge_in_regions(Context *ctx, Op *parent)
{
    for (int r = 0; r < parent->region_count; r++)
        merge_in_block(ctx, &parent->regions[r]);
}

static void run(const PassRun *run)
{
    erase_dead_ops(run->root);
    merge_in_regions(run->ctx, run->root);
}

const Pass cse_pass = {
    .name = "cse",
    .summary = "Merge equal ops and constants, and remove dead ones",
    .anchor = ANCHOR_ANY,
    .run = run,
};
