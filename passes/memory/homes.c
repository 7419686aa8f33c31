#include "passes/memory/homes.h"

#include <limits.h>

#include "ir/builtin.h"
#include "loops/analysis/access.h"
#include "loops/analysis/overlap.h"
#include "loops/buffer.h"
#include "loops/group.h"

/* Whether each value has one buffer for the test, the body and the result. */
static bool is_straight_loop(const Op *op)
{
    if (builtin_code(op) != BUILTIN_WHILE || op->result_count != op->operand_count)
        return false;
    const Block *test = &op->regions[0];
    for (int i = 0; i < op->result_count; i++)
        if (op_operand(test->last, i + 1) != test->arguments.items[i])
            return false;
    return true;
}

static void survey(Homes *homes, Op *parent)
{
    for (int r = 0; r < parent->region_count; r++) {
        int number = 0;
        FOR_EACH_OP (op, &parent->regions[r]) {
            op->number = number++;
            if (is_straight_loop(op))
                map_put(homes->ctx, &homes->straight_loops, op, op);
            survey(homes, op);
        }
    }
}

Homes homes_start(Context *ctx, Op *func)
{
    Homes homes = {.ctx = ctx};
    survey(&homes, func);
    return homes;
}

/* The number of the op of the block that is, or holds, this one. */
static int time_in(const Block *block, const Op *op)
{
    while (op->parent != block)
        op = op_parent(op);
    return op->number;
}

/* Whether each use, through views too, comes before `time`, but for the one `excepted`. */
static bool is_dead_by(const Block *block, const Value *tensor, int time, const Use *excepted)
{
    FOR_EACH_USE (use, tensor) {
        const bool is_view = loop_code(use->user) == LOOP_VIEW;
        if (is_view ? !is_dead_by(block, op_result(use->user), time, excepted)
                    : use != excepted && time_in(block, use->user) >= time)
            return false;
    }
    return true;
}

static bool is_made_in(const Homes *homes, const Value *tensor, const Block *block)
{
    const LoopCode code = loop_code(tensor->op);
    return tensor->op && tensor->op->parent == block &&
           (code == LOOP_GENERIC || code == LOOP_GROUP || code == LOOP_EMPTY || code == LOOP_READ ||
            code == LOOP_CUSTOM || builtin_code(tensor->op) == BUILTIN_IF ||
            map_get(&homes->straight_loops, tensor->op));
}

/* It may read an element of its destination only to compute or store that one again. */
static bool can_work_in_place(const Op *op, int slot)
{
    const Generic *g = generic_properties(op);
    if (!(generic_loaded_inputs(g) >> slot & 1) || reads_only_what_it_stores(g, slot))
        return true;
    const Store *store = &g->stores.items[0];
    if (g->stores.count != 1 || g->accumulators.count || store->scatter || store->depth)
        return false;
    const Expr *kept = store->value;
    while (kept->kind == EXPR_WITHIN && !(kept->args[1]->inputs >> slot & 1))
        kept = kept->args[0];
    return kept->kind == EXPR_LOAD && !kept->arg_count && kept->affine == store->offset;
}

/* The operand that the result may take over. */
static int updated_slot(const Homes *homes, const Op *op, int result)
{
    const Generic *g = generic_properties(op);
    if (!g)
        return map_get(&homes->straight_loops, op) ? result : NO_DESTINATION;
    const int slot = g->results.items[result].destination;
    for (int i = 0; i < result; i++)
        if (g->results.items[i].destination == slot)
            return NO_DESTINATION;
    return slot != NO_DESTINATION && can_work_in_place(op, slot) ? slot : NO_DESTINATION;
}

Value *updated_in_place(const Homes *homes, const Value *result)
{
    Op *op = through_group((Value *)result)->op;
    const int slot = updated_slot(homes, op, result->index);
    if (slot == NO_DESTINATION)
        return NULL;
    Value *tensor = view_source(op_operand(op, slot));
    const Block *block = outermost_op(op)->parent;
    const bool is_own = is_made_in(homes, tensor, block) ||
                        (tensor->block == block && map_get(&homes->owned, tensor));
    return is_own && is_dead_by(block, tensor, outermost_op(op)->number, &op->operands[slot])
               ? tensor
               : NULL;
}

/* The first of the tensors that lead to this one by updates in place. */
static Value *first_version(const Homes *homes, Value *tensor)
{
    for (Value *earlier; (earlier = updated_in_place(homes, tensor));)
        tensor = earlier;
    return tensor;
}

static bool has_home(const Homes *homes, Value *tensor)
{
    return map_get(&homes->buffers, through_group(tensor));
}

void choose_home(Homes *homes, const Block *block, Value *tensor, Value *buffer)
{
    tensor = view_source(tensor);
    if (!is_made_in(homes, tensor, block))
        return;
    tensor = first_version(homes, tensor);
    if (!has_home(homes, tensor))
        map_put(homes->ctx, &homes->buffers, through_group(tensor), buffer);
}

static bool is_taken_over(const Homes *homes, const Value *tensor, const Value *seen_as)
{
    FOR_EACH_USE (use, seen_as) {
        const Op *user = use->user;
        if (loop_code(user) == LOOP_VIEW && is_taken_over(homes, tensor, op_result(user)))
            return true;
        for (int i = 0; i < user->result_count; i++)
            if (updated_in_place(homes, &user->results[i]) == tensor)
                return true;
    }
    return false;
}

Value *variable_buffer(const Builder *b, const Op *access, const Type *type)
{
    Value *buffer = build_buffer(b, type);
    op_set_attr(b->ctx, buffer->op, "name", op_attr(access, "name"));
    return buffer;
}

/* What one block does to one variable, in order. An op with regions stands for all inside it. */
typedef struct {
    Op *op;
    bool writes;
} Access;

typedef VEC(Access) Accesses;

typedef struct {
    Context *ctx;
    Op *outermost;
    Map by_name;
    VEC(Accesses *) variables;
} Survey;

static void note_access(Op *op, void *user)
{
    Survey *survey = user;
    if (loop_code(op) != LOOP_READ && loop_code(op) != LOOP_WRITE)
        return;
    Accesses *accesses = map_get(&survey->by_name, op_string(op, "name"));
    if (!accesses) {
        accesses = NEW(survey->ctx, Accesses);
        map_put(survey->ctx, &survey->by_name, op_string(op, "name"), accesses);
        VEC_PUSH(survey->ctx, &survey->variables, accesses);
    }
    VEC_PUSH(survey->ctx, accesses, (Access){survey->outermost, loop_code(op) == LOOP_WRITE});
}

typedef struct {
    Homes *homes;
    Block *block;
    Value *buffer;
    VEC(Value *) tenants; /* the tensors that are the variable's present value */
} Tenancy;

static void move_in(Tenancy *t, const Op *access, Value *first, Value *last)
{
    const Builder start = builder_before(t->homes->ctx, t->block->first);
    if (!t->buffer)
        t->buffer = variable_buffer(&start, access, last->type);
    map_put(start.ctx, &t->homes->buffers, through_group(first), t->buffer);
    VEC_PUSH(start.ctx, &t->tenants, last);
}

static bool may_stay_until(const Tenancy *t, const Value *tensor, int time)
{
    return is_dead_by(t->block, tensor, time, NULL) && !is_taken_over(t->homes, tensor, tensor);
}

/* The op that first stores into the tensor's buffer. */
static Op *first_writer(const Value *first)
{
    const bool is_filled_later = loop_code(first->op) == LOOP_EMPTY && value_has_one_use(first) &&
                                 first->uses->user->parent == first->op->parent;
    return is_filled_later && generic_properties(first->uses->user) ? first->uses->user : first->op;
}

/* The writer itself may still read the old value, as in h = f(h) or where rows slide. */
static bool gives_way(const Tenancy *t, const Value *tenant, const Value *first)
{
    const Op *writer = first_writer(first);
    const Generic *g = generic_properties(writer);
    if (is_dead_by(t->block, tenant, writer->number, NULL))
        return true;
    if (!g || !is_dead_by(t->block, tenant, writer->number + 1, NULL) ||
        (writer == first->op && g->results.items[0].destination != NO_DESTINATION))
        return false;
    for (int slot = 0; slot < writer->operand_count; slot++)
        if (view_source(op_operand(writer, slot)) == tenant && !may_store_over(g, slot))
            return false;
    return true;
}

/* A tensor that is made in its variable changes the variable as soon as it, or the first update
 * that leads to it, is made. So nothing may read the variable between then and the write, nor still
 * need its old value. */
static void house_written(Tenancy *t, const Op *write, const Access *previous, int next_write)
{
    Value *last = view_source(op_operand(write, 0));
    Value *first = is_made_in(t->homes, last, t->block) ? first_version(t->homes, last) : NULL;
    const bool is_update =
        first && previous && first->op == previous->op && loop_code(first->op) == LOOP_READ;
    bool may_move_in =
        first && first->op && (is_update || loop_code(first->op) != LOOP_READ) &&
        (is_update || !previous || previous->op->number < first_writer(first)->number) &&
        !has_home(t->homes, first) && may_stay_until(t, last, next_write);
    for (int i = 0; may_move_in && i < t->tenants.count; i++)
        may_move_in = gives_way(t, t->tenants.items[i], first);
    t->tenants.count = 0;
    if (may_move_in)
        move_in(t, write, first, last);
}

static void house_variable(Homes *homes, Block *block, const Accesses *accesses)
{
    Tenancy t = {homes, .block = block};
    for (int i = 0, next = 0; i < accesses->count; i++) {
        while (next < accesses->count && (next <= i || !accesses->items[next].writes))
            next++;
        const int next_write = next < accesses->count ? accesses->items[next].op->number : INT_MAX;
        const Op *op = accesses->items[i].op;
        if (loop_code(op) == LOOP_WRITE)
            house_written(&t, op, i ? &accesses->items[i - 1] : NULL, next_write);
        else if (loop_code(op) == LOOP_READ && !has_home(homes, op_result(op)) &&
                 may_stay_until(&t, op_result(op), next_write))
            move_in(&t, op, op_result(op), op_result(op));
    }
}

void choose_variable_homes(Homes *homes, Block *block)
{
    Survey survey = {.ctx = homes->ctx};
    FOR_EACH_OP (op, block) {
        survey.outermost = op;
        note_access(op, &survey);
        op_walk(op, note_access, &survey);
    }
    for (int i = 0; i < survey.variables.count; i++)
        house_variable(homes, block, survey.variables.items[i]);
    map_clear(homes->ctx, &survey.by_name);
}
