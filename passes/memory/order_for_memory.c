/* Finishes one branch of the graph before it starts the next, the hungriest first, if that lowers
 * the most memory in use at once.
 *
 *     a = big(x);  b = big(x);  c = small(a);  d = small(b)    ->    a, c, b, d */
#include <stdlib.h>

#include "loops/layers.h"
#include "loops/ops.h"
#include "loops/options.h"
#include "passes/registry.h"
#include "support/integer.h"

typedef struct Node Node;
struct Node {
    Op *op;
    int64_t bytes;
    int64_t need; /* to compute it, were the graph a tree */
    VEC(Node *) operands;
    int visited_operands;
    bool is_reached;
    int readers;
};

static int by_spare_need(const void *a, const void *b)
{
    const Node *x = *(Node *const *)a;
    const Node *y = *(Node *const *)b;
    const int64_t difference = (y->need - y->bytes) - (x->need - x->bytes);
    return difference ? (difference > 0) - (difference < 0) : (x > y) - (x < y);
}

static void describe(Context *ctx, Node *nodes, Op *op)
{
    Node *node = &nodes[op->number];
    node->op = op;
    for (int i = 0; i < op->result_count && !op_has_trait(op, TRAIT_CONSTANT); i++)
        node->bytes += type_bytes(op->results[i].type);
    for (int i = 0; i < op->operand_count; i++) {
        const Op *producer = op_operand(op, i)->op;
        if (producer && producer->parent == op->parent)
            VEC_PUSH(ctx, &node->operands, &nodes[producer->number]);
    }
    if (node->operands.count)
        qsort(node->operands.items, (size_t)node->operands.count, sizeof(Node *), by_spare_need);
    int64_t held = 0;
    for (int i = 0; i < node->operands.count; i++) {
        node->need = max64(node->need, saturating_add(held, node->operands.items[i]->need));
        held += node->operands.items[i]->bytes;
    }
    node->need = max64(node->need, held + node->bytes);
}

static int64_t peak_of(Node *const *order, int count)
{
    int64_t live = 0;
    int64_t peak = 0;
    for (int n = 0; n < count; n++)
        for (int i = 0; i < order[n]->operands.count; i++)
            order[n]->operands.items[i]->readers++;
    for (int n = 0; n < count; n++) {
        live += order[n]->bytes;
        peak = max64(peak, live);
        for (int i = 0; i < order[n]->operands.count; i++)
            if (--order[n]->operands.items[i]->readers == 0)
                live -= order[n]->operands.items[i]->bytes;
    }
    return peak;
}

/* Gives how many nodes the root depends on, itself included. */
static int depth_first(Context *ctx, Node *root, Node **order)
{
    VEC(Node *) path = {0};
    int count = 0;
    VEC_PUSH(ctx, &path, root);
    while (path.count) {
        Node *node = VEC_LAST(&path);
        if (node->visited_operands == node->operands.count) {
            order[count++] = VEC_POP(&path);
            continue;
        }
        Node *operand = node->operands.items[node->visited_operands++];
        if (!operand->is_reached)
            VEC_PUSH(ctx, &path, operand);
        operand->is_reached = true;
    }
    return count;
}

/* Ops with effects or regions, and the members of a group, have an order that their operands do not
 * show. */
static void order_block(Context *ctx, Block *block)
{
    int count = 0;
    bool is_free = true;
    FOR_EACH_OP (op, block) {
        for (int r = 0; r < op->region_count; r++)
            order_block(ctx, &op->regions[r]);
        is_free &= op == block->last || (op_is_pure(op) && !op->region_count);
        is_free &= !generic_properties(op) || generic_is_open(generic_properties(op));
        op->number = count++;
    }
    if (!is_free)
        return;
    Node *nodes = NEW_ARRAY(ctx, Node, count);
    Node **order = NEW_ARRAY(ctx, Node *, count);
    FOR_EACH_OP (op, block) {
        describe(ctx, nodes, op);
        order[op->number] = &nodes[op->number];
    }
    const int64_t peak = peak_of(order, count);
    if (depth_first(ctx, &nodes[count - 1], order) < count || peak_of(order, count) >= peak)
        return;
    const Builder end = builder_at_end(ctx, block, NO_LOC);
    for (int n = 0; n < count; n++)
        op_move(&end, order[n]->op);
}

static void run(const PassRun *run)
{
    if (run->codegen->optimize != OPTIMIZE_MEMORY)
        return;
    order_block(run->ctx, &run->root->regions[0]);
    number_layers(run->ctx, run->root);
}

const Pass order_for_memory_pass = {
    .name = "order-for-memory",
    .summary = "With --optimize=memory, order the layers for the lowest peak",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_FUSED,
    .run = run,
};
