#include "passes/tosa/island.h"

#include <string.h>

#include "tosa/build.h"
#include "tosa/shape.h"

enum { MOST_USES = 32 };

/* How many leading operands can change their layout with the op; 0 if it has a fixed one. */
static int data_operand_count(const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_CONCAT: return op->operand_count;
    case TOSA_MUL: return 2;
    case TOSA_PAD:
    case TOSA_TILE: return value_constant(op_operand(op, 1)) != NULL;
    case TOSA_SLICE: return value_constant(op_operand(op, 1)) && value_constant(op_operand(op, 2));
    case TOSA_IDENTITY:
    case TOSA_NEGATE:
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX:
    case TOSA_REDUCE_MIN:
    case TOSA_REDUCE_PRODUCT:
    case TOSA_REDUCE_SUM:
    case TOSA_RESCALE:
    case TOSA_RESHAPE:
    case TOSA_REVERSE:
    case TOSA_TABLE: return 1;
    default: return tosa_code(op) && op_has_trait(op, TRAIT_ELEMENTWISE) ? op->operand_count : 0;
    }
}

static bool pins_last_axis(const Op *op)
{
    return tosa_code(op) == TOSA_RESCALE && op_int(op, "per_channel");
}

/* The channel axis of a type that is quantized per axis cannot move. */
static bool is_permutable(const Type *type, int rank)
{
    return type->kind == TYPE_TENSOR && type->rank == rank &&
           !(type->quant && type->quant->per_axis);
}

bool is_compile_time(const Value *value)
{
    return value->op &&
           (op_has_trait(value->op, TRAIT_CONSTANT) || value->op->number == COMPILE_TIME);
}

bool is_crowded(const Value *value)
{
    int count = 0;
    FOR_EACH_USE (use, value)
        if (++count > MOST_USES)
            return true;
    return false;
}

static bool carries_data(const Use *use)
{
    return operand_index(use) < data_operand_count(use->user);
}

const Member *member_of(const Island *island, const Op *op)
{
    const int at = op ? op->number : -1;
    const bool is_member =
        at >= 0 && at < island->members.count && island->members.items[at].op == op;
    return is_member ? &island->members.items[at] : NULL;
}

Permutation layout_for(const Island *island, const Use *use)
{
    const Member *member = carries_data(use) ? member_of(island, use->user) : NULL;
    return member ? member->in : permutation_identity(use->value->type->rank);
}

/* Carries the layout across a reshape. One that only moves axes of extent 1 is not carried,
 * since it says nothing about the tensor on the other side. */
static bool fit_reshape(Member *m, const Value *from)
{
    const bool is_forwards = from != op_result(m->op);
    const Type *other = is_forwards ? op_result(m->op)->type : op_operand_type(m->op, 0);
    const Permutation layout = m->in;
    return is_permutable(other, other->rank) && type_is_static(other) &&
           type_is_static(from->type) && !permutation_is_reshape(&layout, from->type) &&
           layout_after_reshape(from->type, &layout, other, is_forwards ? &m->out : &m->in);
}

static bool fits(const Island *island, Member *m, const Value *from)
{
    const int rank = m->in.rank;
    if (!is_permutable(from->type, rank))
        return false;
    if (tosa_code(m->op) == TOSA_RESHAPE)
        return island->reaches_far && fit_reshape(m, from);
    for (int i = 0; i < data_operand_count(m->op); i++)
        if (!is_permutable(op_operand_type(m->op, i), rank))
            return false;
    return is_permutable(op_result(m->op)->type, rank) &&
           (!pins_last_axis(m->op) || (island->reaches_far && m->in.from[rank - 1] == rank - 1));
}

static void join(Island *island, Op *op, const Value *from, const Permutation *layout)
{
    Member m = {op, *layout, *layout};
    if (!op || op->parent != island->block || op->number == COMPILE_TIME ||
        !data_operand_count(op) || member_of(island, op) || !fits(island, &m, from))
        return;
    op->number = island->members.count;
    VEC_PUSH(island->ctx, &island->members, m);
}

static void join_users(Island *island, const Value *value, const Permutation *layout)
{
    FOR_EACH_USE (use, value)
        if (carries_data(use))
            join(island, use->user, value, layout);
}

static void add_value(Island *island, Value *value)
{
    const int at = value->number;
    if (at >= 0 && at < island->values.count && island->values.items[at] == value)
        return;
    value->number = island->values.count;
    VEC_PUSH(island->ctx, &island->values, value);
}

static void add_operands(Island *island, Op *op)
{
    for (int i = 0; i < data_operand_count(op); i++) {
        Value *operand = op_operand(op, i);
        if (is_crowded(operand) && !member_of(island, operand->op))
            VEC_PUSH(island->ctx, &island->crowded_uses, &op->operands[i]);
        else
            add_value(island, operand);
    }
}

void explore_island(Island *island, Value *value, const Permutation *layout)
{
    island->members.count = island->values.count = island->crowded_uses.count = 0;
    join(island, value->op, value, layout);
    join_users(island, value, layout);
    for (int next = 0; next < island->members.count; next++) {
        const Member m = island->members.items[next];
        for (int i = 0; i < data_operand_count(m.op); i++)
            join(island, op_operand(m.op, i)->op, op_operand(m.op, i), &m.in);
        join_users(island, op_result(m.op), &m.out);
    }
    for (int i = 0; i < island->members.count; i++) {
        add_operands(island, island->members.items[i].op);
        add_value(island, op_result(island->members.items[i].op));
    }
}

static void permute_shape_operand(Context *ctx, Op *op, int index, const Permutation *layout)
{
    const int64_t *old = tosa_shape_operand(ctx, op, index);
    const int per_axis = tosa_code(op) == TOSA_PAD ? 2 : 1;
    const Builder b = builder_before(ctx, op);
    int64_t values[2 * MAX_RANK];
    for (int i = 0; i < per_axis * layout->rank; i++)
        values[i] = old[per_axis * layout->from[i / per_axis] + i % per_axis];
    op_set_operand(op, index, tosa_const_shape(&b, per_axis * layout->rank, values));
}

static bool has_axis(const Op *op)
{
    const AttrSpec *first = tosa_ops[tosa_code(op)].attrs[0];
    return first && strcmp(first->name, "axis") == 0;
}

static void permute_op(Context *ctx, Op *op, const Permutation *layout)
{
    const Permutation back = permutation_inverse(layout);
    for (int i = 0; i < op->operand_count && tosa_code(op) != TOSA_RESHAPE; i++)
        if (op_operand_type(op, i)->kind == TYPE_SHAPE)
            permute_shape_operand(ctx, op, i, layout);
    if (has_axis(op))
        op_set_attr(ctx, op, "axis", attr_int(ctx, ELEM_I32, back.from[op_int(op, "axis")]));
    const Type *type = op_result(op)->type = permuted_type(ctx, op_result(op)->type, layout);
    const Builder b = builder_before(ctx, op);
    if (tosa_code(op) == TOSA_RESHAPE)
        op_set_operand(op, 1, tosa_const_shape(&b, type->rank, type->dims));
}

/* Builds just after the value's definition, or at the start of the block if it is defined
 * outside. */
static Builder builder_in_block(Context *ctx, const Value *value, Block *block)
{
    const bool is_inside = value->op && value->op->parent == block;
    Builder b = builder_before(ctx, is_inside ? value->op->next : block->first);
    b.loc = is_inside ? value->op->loc : b.loc;
    return b;
}

/* Replaces a transpose by what it simplifies to. */
static void replace_if_simpler(Context *ctx, Op *transpose)
{
    const Builder b = builder_before(ctx, transpose);
    Value *simpler = simplify_transpose(&b, transpose);
    if (simpler && simpler->op && simpler->op == transpose->previous &&
        is_compile_time(op_result(transpose)))
        simpler->op->number = COMPILE_TIME;
    if (simpler)
        op_replace(transpose, &simpler);
}

static Value *transposed(const Island *island, Value *value, const Permutation *change,
                         OpList *transposes)
{
    const Builder b = builder_in_block(island->ctx, value, island->block);
    Value *moved = tosa_transpose(&b, value, change->from);
    moved->op->number = is_compile_time(value) ? COMPILE_TIME : 0;
    VEC_PUSH(island->ctx, transposes, moved->op);
    return moved;
}

/* Gives each user the value in the layout that it wants. Users that want the same one mostly
 * follow each other, and then share a transpose. */
static void serve_users(const Island *island, Value *value, OpList *transposes)
{
    Context *ctx = island->ctx;
    const Member *producer = member_of(island, value->op);
    const Permutation back =
        producer ? permutation_inverse(&producer->out) : permutation_identity(value->type->rank);
    Value *moved = NULL;
    Permutation last = {0};
    for (Use *use = value->uses, *next; use; use = next) {
        next = use->next;
        const Permutation wanted = layout_for(island, use);
        const Permutation change = permutation_compose(&back, &wanted);
        if (permutation_is_identity(&change))
            continue;
        if (!moved || !permutation_equal(&change, &last)) {
            moved = transposed(island, value, &change, transposes);
            last = change;
        }
        if (tosa_code(use->user) == TOSA_TRANSPOSE)
            VEC_PUSH(ctx, transposes, use->user);
        use_set(use, moved);
    }
}

static void erase_if_dead(Op *op)
{
    if (tosa_code(op) != TOSA_TRANSPOSE || !op->parent || !op_is_dead(op))
        return;
    Op *earlier = op_operand(op, 0)->op;
    op_erase(op);
    erase_if_dead(earlier);
}

/* New transposes cancel with the old ones at once, so the next island sees what is left. */
void change_layouts(const Island *island)
{
    OpList transposes = {0};
    for (int i = 0; i < island->members.count; i++)
        permute_op(island->ctx, island->members.items[i].op, &island->members.items[i].out);
    for (int i = 0; i < island->values.count; i++)
        serve_users(island, island->values.items[i], &transposes);
    for (int i = 0; i < island->crowded_uses.count; i++) {
        Use *use = island->crowded_uses.items[i];
        const Permutation wanted = layout_for(island, use);
        use_set(use, transposed(island, use->value, &wanted, &transposes));
    }
    for (int i = 0; i < transposes.count; i++)
        if (transposes.items[i]->parent)
            replace_if_simpler(island->ctx, transposes.items[i]);
    for (int i = 0; i < transposes.count; i++)
        erase_if_dead(transposes.items[i]);
    for (int i = 0; i < island->values.count; i++)
        erase_if_dead(island->values.items[i]->op);
}
