/* Gives every tensor a buffer. This pass alone decides what aliases and what is copied.
 *
 *     %t = generic(%x);  %y = generic(%t);  return %y
 * ->  %t = loop.buffer;  generic(%x, %t);  generic(%t, %y)          with %y an argument
 *
 * Wherever nothing can see the difference, a tensor is made in its home (homes.h) and not copied
 * there. */
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/group.h"
#include "loops/substitute.h"
#include "passes/memory/homes.h"
#include "passes/registry.h"
#include "passes/schedule/loop_order.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    const CodegenOptions *options;
    Map buffers; /* of tensors that have been made */
    Homes homes;
    VEC(Op *) replaced;
} Bufferizer;

static void bufferize_ops(Bufferizer *z, Block *block);

static Value *buffer_of(const Bufferizer *z, Value *tensor)
{
    tensor = view_source(tensor);
    Value *buffer = map_get(&z->buffers, tensor);
    return buffer ? buffer : tensor;
}

static Value *make_buffer(Bufferizer *z, const Builder *b, Value *tensor)
{
    Value *home = map_get(&z->homes.buffers, tensor);
    Value *buffer = home ? home : build_buffer(b, tensor->type);
    map_put(z->ctx, &z->buffers, tensor, buffer);
    return buffer;
}

static void write_into(Generic *g, int result, Value *buffer)
{
    g->results.items[result] = (Result){buffer->type, generic_input(g, buffer)};
}

static const char *variable_of(const Value *buffer)
{
    return loop_code(buffer->op) == LOOP_BUFFER ? op_string(buffer->op, "name") : NULL;
}

static void emit_copy(const Bufferizer *z, const Builder *b, Value *from, Value *to)
{
    if (from == to || (variable_of(from) && variable_of(from) == variable_of(to)))
        return;
    Generic copy = generic_copy(z->ctx, from);
    write_into(&copy, 0, to);
    const Schedule loops =
        schedule_around(&copy, choose_tile(&copy, z->options), z->options->target);
    copy = schedule_apply(&copy, &loops);
    generic_emit(b, &copy);
}

/* Bufferizes a block whose terminator's operands are to end up in `homes`, which it does not read.
 */
static void bufferize_into(Bufferizer *z, Block *block, Value *const *homes)
{
    Op *terminator = block->last;
    choose_variable_homes(&z->homes, block);
    for (int i = 0; i < terminator->operand_count; i++)
        choose_home(&z->homes, block, op_operand(terminator, i), homes[i]);
    bufferize_ops(z, block);
    const Builder b = builder_before(z->ctx, terminator);
    for (int i = 0; i < terminator->operand_count; i++)
        emit_copy(z, &b, buffer_of(z, op_operand(terminator, i)), homes[i]);
    op_set_operands(z->ctx, terminator, 0, NULL);
}

static Value *ring_buffer(Bufferizer *z, const Builder *b, Value *tensor)
{
    const Generic *last = generic_properties(group_last_member(group_of(tensor->op)));
    const Elem elem = tensor->type->elem;
    const int64_t threads = last->is_threaded ? min64(z->options->threads, step_count(last)) : 1;
    const int64_t bytes = round_up(type_bytes(tensor->type), threads > 1 ? CACHE_LINE_BYTES : 1);
    Value *buffer = build_buffer(
        b, type_tensor(z->ctx, elem, 2, (int64_t[]){threads, bytes / elem_bytes(elem)}));
    map_put(z->ctx, &z->buffers, tensor, buffer);
    return buffer;
}

/* Buffers and copies go to `setup`, and the generic itself to `b`. */
static void bufferize_generic(Bufferizer *z, Op *op, const Builder *setup, const Builder *b)
{
    Generic g = generic_of(z->ctx, op);
    for (int slot = 0; slot < g.inputs.count; slot++)
        g.inputs.items[slot] = buffer_of(z, g.inputs.items[slot]);
    for (int i = 0; i < op->result_count; i++) {
        Value *result = &op->results[i];
        const int slot = g.results.items[i].destination;
        if (updated_in_place(&z->homes, result))
            map_put(z->ctx, &z->homes.buffers, result, g.inputs.items[slot]);
        Value *buffer = group_of(op) && op != group_last_member(group_of(op))
                            ? ring_buffer(z, setup, result)
                            : make_buffer(z, setup, result);
        if (slot != NO_DESTINATION)
            emit_copy(z, setup, g.inputs.items[slot], buffer);
        write_into(&g, i, buffer);
    }
    g = generic_rebuilt(&g);
    generic_emit(b, &g);
}

static void bufferize_group(Bufferizer *z, Op *op, const Builder *b)
{
    Op *group = build_group(b, 0, NULL);
    for (Op *member = op->regions[0].first; member->next; member = member->next) {
        const Builder inside = builder_at_end(z->ctx, &group->regions[0], member->loc);
        Builder setup = builder_before(z->ctx, group);
        setup.loc = member->loc;
        bufferize_generic(z, member, &setup, &inside);
    }
    group_close(z->ctx, group);
    for (int i = 0; i < op->result_count; i++)
        map_put(z->ctx, &z->buffers, &op->results[i], buffer_of(z, through_group(&op->results[i])));
}

static Op *rebuild(Bufferizer *z, Op *op, int operand_count, Value *const *operands)
{
    const Builder b = builder_before(z->ctx, op);
    Op *rebuilt = op_create(&b, op->def, operand_count, operands, 0, NULL);
    op_copy_attrs(z->ctx, rebuilt, op);
    op_add_regions(z->ctx, rebuilt, op->region_count);
    for (int r = 0; r < op->region_count; r++) {
        region_take(&rebuilt->regions[r], &op->regions[r]);
        rebuilt->regions[r].arguments.count = 0;
    }
    return rebuilt;
}

static void bufferize_if(Bufferizer *z, Op *op, const Builder *b)
{
    Value **homes = NEW_ARRAY(z->ctx, Value *, op->result_count);
    for (int i = 0; i < op->result_count; i++)
        homes[i] = make_buffer(z, b, &op->results[i]);
    for (int r = 0; r < op->region_count; r++)
        bufferize_into(z, &op->regions[r], homes);
    rebuild(z, op, 1, op_operand_values(z->ctx, op));
}

/* A yield is a parallel copy: a carried value that moves to another place is saved first. */
static void carry(Bufferizer *z, Op *yield, Value *const *carried, const Map *is_carried)
{
    const Builder b = builder_before(z->ctx, yield);
    Value **sources = op_operand_values(z->ctx, yield);
    for (int i = 0; i < yield->operand_count; i++) {
        sources[i] = buffer_of(z, sources[i]);
        if (sources[i] != carried[i] && map_get(is_carried, sources[i])) {
            Value *saved = build_buffer(&b, sources[i]->type);
            emit_copy(z, &b, sources[i], saved);
            sources[i] = saved;
        }
    }
    for (int i = 0; i < yield->operand_count; i++)
        emit_copy(z, &b, sources[i], carried[i]);
    op_set_operands(z->ctx, yield, 0, NULL);
}

/* The body may update a carried value in place, unless it gets that value twice. */
static void own_arguments(Bufferizer *z, const Block *body)
{
    Map first_users = {0};
    for (int i = 0; i < body->arguments.count; i++) {
        Value *argument = body->arguments.items[i];
        const Value *twin = map_get(&first_users, buffer_of(z, argument));
        map_put(z->ctx, &z->homes.owned, twin ? twin : argument, twin ? NULL : argument);
        map_put(z->ctx, &first_users, buffer_of(z, argument), twin ? twin : argument);
    }
    map_clear(z->ctx, &first_users);
}

static Value *carrying_buffer(Bufferizer *z, const Builder *b, Op *loop, int index)
{
    Value *result = index < loop->result_count ? &loop->results[index] : NULL;
    if (result && updated_in_place(&z->homes, result))
        return buffer_of(z, op_operand(loop, index));
    Value *home = result ? map_get(&z->homes.buffers, result) : NULL;
    return home ? home : build_buffer(b, loop->regions[0].arguments.items[index]->type);
}

static void bufferize_while(Bufferizer *z, Op *op, const Builder *b)
{
    Block *test = &op->regions[0];
    Block *body = &op->regions[1];
    Value **carried = NEW_ARRAY(z->ctx, Value *, op->operand_count);
    Map is_carried = {0};
    for (int i = 0; i < op->operand_count; i++) {
        carried[i] = carrying_buffer(z, b, op, i);
        map_put(z->ctx, &z->buffers, test->arguments.items[i], carried[i]);
        map_put(z->ctx, &is_carried, carried[i], carried[i]);
        emit_copy(z, b, buffer_of(z, op_operand(op, i)), carried[i]);
    }
    choose_variable_homes(&z->homes, test);
    bufferize_ops(z, test);
    Op *condition = test->last;
    const Builder before_condition = builder_before(z->ctx, condition);
    for (int i = 0; i < op->result_count; i++) {
        Value *source = buffer_of(z, op_operand(condition, i + 1));
        Value *passed = map_get(&is_carried, source) ? source : build_buffer(b, source->type);
        emit_copy(z, &before_condition, source, passed);
        map_put(z->ctx, &z->buffers, body->arguments.items[i], passed);
        map_put(z->ctx, &z->buffers, &op->results[i], passed);
    }
    op_set_operands(z->ctx, condition, 1, op_operand_values(z->ctx, condition));
    own_arguments(z, body);
    choose_variable_homes(&z->homes, body);
    bufferize_ops(z, body);
    carry(z, body->last, carried, &is_carried);
    map_clear(z->ctx, &is_carried);
    rebuild(z, op, 0, NULL);
}

/* A splat has no elements in memory to point at. */
static Value *addressable(Bufferizer *z, const Builder *b, Value *tensor)
{
    Value *buffer = buffer_of(z, tensor);
    if (!value_constant(buffer) || !value_constant(buffer)->is_splat)
        return buffer;
    Value *filled = build_buffer(b, tensor->type);
    emit_copy(z, b, buffer, filled);
    return filled;
}

static void bufferize_custom(Bufferizer *z, Op *op, const Builder *b)
{
    Value **buffers = NEW_ARRAY(z->ctx, Value *, op->operand_count + op->result_count);
    for (int i = 0; i < op->operand_count; i++)
        buffers[i] = addressable(z, b, op_operand(op, i));
    for (int i = 0; i < op->result_count; i++)
        buffers[op->operand_count + i] = make_buffer(z, b, &op->results[i]);
    Op *call = rebuild(z, op, op->operand_count + op->result_count, buffers);
    op_set_attr(z->ctx, call, "input_count", attr_int(z->ctx, ELEM_I64, op->operand_count));
}

static void bufferize_loop_op(Bufferizer *z, Op *op, const Builder *b)
{
    switch (loop_code(op)) {
    case LOOP_GENERIC: bufferize_generic(z, op, b, b); break;
    case LOOP_GROUP: bufferize_group(z, op, b); break;
    case LOOP_EMPTY: make_buffer(z, b, op_result(op)); break;
    case LOOP_CUSTOM: bufferize_custom(z, op, b); break;
    case LOOP_READ: {
        Value *variable = variable_buffer(b, op, op_result(op)->type);
        emit_copy(z, b, variable, make_buffer(z, b, op_result(op)));
        break;
    }
    case LOOP_WRITE:
        emit_copy(z, b, buffer_of(z, op_operand(op, 0)),
                  variable_buffer(b, op, op_operand_type(op, 0)));
        break;
    case LOOP_VIEW: break;
    default:
        op_fatal(z->ctx, op, "cannot be bufferized: calls must be inlined and other ops lowered");
    }
}

static void bufferize_ops(Bufferizer *z, Block *block)
{
    FOR_EACH_OP (op, block) {
        const Builder b = builder_before(z->ctx, op);
        if (op_has_trait(op, TRAIT_TERMINATOR) || op_has_trait(op, TRAIT_CONSTANT) ||
            loop_code(op) == LOOP_BUFFER)
            continue;
        if (extracts_only_element(op)) {
            op_set_operands(z->ctx, op, 1, (Value *[]){addressable(z, &b, op_operand(op, 0))});
            continue;
        }
        if (builtin_code(op) == BUILTIN_IF) {
            bufferize_if(z, op, &b);
        } else if (builtin_code(op) == BUILTIN_WHILE) {
            bufferize_while(z, op, &b);
        } else {
            bufferize_loop_op(z, op, &b);
        }
        VEC_PUSH(z->ctx, &z->replaced, op);
    }
}

/* The results' attributes, such as their names, move with them among the arguments. */
static void merge_signature_attrs(Context *ctx, Op *func, int input_count, int count)
{
    const Attr *lists[] = {op_attr(func, "arg_attrs"), op_attr(func, "res_attrs")};
    const Attr **merged = NEW_ARRAY(ctx, const Attr *, count);
    for (int i = 0; i < count; i++) {
        const Attr *list = lists[i >= input_count];
        merged[i] = list ? list->items[i < input_count ? i : i - input_count]
                         : attr_dict(ctx, NULL, 0, NULL);
    }
    op_remove_attr(func, "res_attrs");
    if (lists[0] || lists[1])
        op_set_attr(ctx, func, "arg_attrs", attr_array(ctx, count, merged));
    op_set_attr(ctx, func, "input_count", attr_int(ctx, ELEM_I64, input_count));
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    Op *func = run->root;
    Block *body = &func->regions[0];
    Bufferizer z = {.ctx = ctx, .options = run->codegen};
    const int input_count = body->arguments.count;
    if (op_attr(func, "input_count")) {
        require_bufferized(ctx, func);
        return;
    }
    op_set_attr(ctx, func, "signature", op_attr(func, "function_type"));
    erase_dead_ops(func);
    z.homes = homes_start(ctx, func);
    for (int i = 0; i < body->last->operand_count; i++)
        block_add_argument(ctx, body, op_operand_type(body->last, i));
    for (int i = 0; i < body->arguments.count; i++) {
        Value *argument = body->arguments.items[i];
        if (argument->type->kind != TYPE_TENSOR || !type_is_static(argument->type) ||
            type_count(argument->type) > INT32_MAX)
            op_fatal(ctx, func,
                     "can only take and return static tensors within the limit of %d elements",
                     INT32_MAX);
        argument->type = type_with_kind(ctx, argument->type, TYPE_BUFFER);
    }
    bufferize_into(&z, body, body->arguments.count ? body->arguments.items + input_count : NULL);
    while (z.replaced.count)
        op_erase(VEC_POP(&z.replaced));
    erase_dead_ops(func);
    merge_signature_attrs(ctx, func, input_count, body->arguments.count);
    func_update_type(ctx, func);
    map_clear(ctx, &z.buffers);
    map_clear(ctx, &z.homes.buffers);
    map_clear(ctx, &z.homes.owned);
}

const Pass bufferize_pass = {
    .name = "bufferize",
    .summary = "Give every tensor a buffer, in place where that is safe",
    .needs_lowered = FAMILY_TOSA,
    .leaves = STAGE_BUFFERIZED,
    .run = run,
};
