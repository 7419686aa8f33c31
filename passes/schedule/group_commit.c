/* Rewrites the members of a chosen group to read and write rings, and puts them into a loop.group.
 */
#include "loops/substitute.h"
#include "passes/schedule/grouping.h"

/* The rows from `first` on, in `count` blocks. */
typedef struct {
    int64_t first, count, block;
} Blocks;

typedef struct {
    const Group *group;
    Op **emitted; /* for each member so far */
    Affine row_in_block;
} Commit;

/* Each ring had one row, and now has one for each row of the block. */
static const Expr *read_row_of_block(Substitution *s, const Expr *load)
{
    const Commit *commit = s->user;
    Value *tensor = s->from->inputs.items[load->slot];
    for (int i = 1; i < commit->group->members.count; i++) {
        if (!commit->emitted[i] || op_result(commit->emitted[i]) != tensor)
            continue;
        const Affine column = affine_compose(load->affine, s->axes);
        return expr_load_like(
            s->to, tensor, affine_add_scaled(column, commit->row_in_block, tensor->type->dims[1]),
            NULL, load);
    }
    return NULL;
}

static Generic in_blocks(const Generic *g, Blocks blocks, Commit *commit)
{
    Generic cut = generic_shell(g);
    Substitution s = {.from = g, .to = &cut, .replace_load = read_row_of_block, .user = commit};
    for (int a = 0; a < g->axes.count; a++) {
        Axis axis = g->axes.items[a];
        if (axis.mark != MARK_BAND) {
            s.axes[a] = generic_add_axis(&cut, axis);
            continue;
        }
        axis.extent = blocks.count;
        const Affine block = generic_add_axis(&cut, axis);
        commit->row_in_block = parallel_axis(&cut, "row", blocks.block);
        s.axes[a] =
            affine_plus(affine_add_scaled(commit->row_in_block, block, blocks.block), blocks.first);
    }
    substitute_body(&s);
    return cut;
}

static const Type *ring_type(const Member *member, int64_t rows)
{
    return type_tensor(member->g.ctx, op_result(member->op)->type->elem, 2,
                       (int64_t[]){rows, member_result_rows(member).size});
}

static Generic through_rings(const Commit *commit, int i)
{
    const Member *members = commit->group->members.items;
    Generic g = generic_unshared(&members[i].g);
    for (int p = i + 1; p < commit->group->members.count; p++) {
        const int slot = generic_slot(&g, op_result(members[p].op));
        if (slot >= 0)
            g = reading_ring(
                &g, slot, rows_in_parts(member_result_rows(&members[p]), members[p].row_parts),
                op_result(commit->emitted[p]), members[p].ring_rows * members[p].row_parts);
    }
    if (i > 0)
        store_in_ring(&g, ring_type(&members[i], members[i].ring_rows));
    g.pace = members[i].pace;
    return g;
}

static void widen_ring(Generic *g, const Commit *commit, const Type *ring)
{
    g->results.items[0].type = ring;
    for (int i = 0; i < g->stores.count; i++) {
        const Affine offset =
            affine_add_scaled(*g->stores.items[i].offset, commit->row_in_block, ring->dims[1]);
        g->stores.items[i].offset = affine_intern(g->ctx, &offset);
    }
}

/* `earlier` has what other rows have written, unless it is NULL. */
static Op *emit_group(const Builder *b, const Group *group, Blocks blocks, Value *earlier)
{
    Context *ctx = b->ctx;
    const Member *members = group->members.items;
    Op *op = build_group(b, members[0].op->result_count, op_result_types(ctx, members[0].op));
    Commit commit = {group, .emitted = NEW_ARRAY(ctx, Op *, group->members.count)};
    for (int i = group->members.count - 1; i >= 0; i--) {
        Generic g = through_rings(&commit, i);
        if (group->block > 1)
            g = in_blocks(&g, blocks, &commit);
        if (group->block > 1 && i > 0)
            widen_ring(&g, &commit, ring_type(&members[i], blocks.block));
        if (earlier && i == 0)
            g.results.items[0].destination = generic_input(&g, earlier);
        const bool finishes =
            blocks.first + blocks.count * blocks.block == member_rows(&members[0]);
        g.checksum = finishes ? generic_properties(members[i].op)->checksum : 0;
        const Builder inside = builder_at_end(ctx, &op->regions[0], members[i].op->loc);
        commit.emitted[i] = generic_emit(&inside, &g);
    }
    group_close(ctx, op);
    return op;
}

Op *group_commit(Context *ctx, const Group *group)
{
    Op *last = group->members.items[0].op;
    const Builder b = builder_before(ctx, last);
    const int64_t rows = member_rows(&group->members.items[0]);
    const Blocks whole = {0, rows / group->block, group->block};
    const Blocks rest = {whole.count * whole.block, rows % group->block, 1};
    const bool is_fresh = generic_properties(last)->results.items[0].destination == NO_DESTINATION;
    Value *empty = rest.count && is_fresh ? build_empty(&b, op_result(last)->type) : NULL;
    Op *first = emit_group(&b, group, whole, empty);
    op_replace(last, op_result_values(
                         ctx, rest.count ? emit_group(&b, group, rest, op_result(first)) : first));
    for (int i = 1; i < group->members.count; i++)
        op_erase(group->members.items[i].op);
    return first;
}
