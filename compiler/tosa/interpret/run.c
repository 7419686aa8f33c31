/* Runs functions: calls, control flow, variables, and the lifetimes of tensors. */
#include <string.h>

#include "ir/builtin.h"
#include "ir/unseal.h"
#include "tosa/interpret.h"
#include "tosa/interpret/evaluation.h"
#include "tosa/shape.h"

enum { MAX_DEPTH = 1000 }; /* of regions and calls together */

/* Tensors are counted by reference and never change while shared, so yields, calls and variables
 * copy nothing. */
typedef struct Tensor {
    Attr dense;
    void *owned;         /* the elements, if they are freed with this tensor */
    struct Tensor *base; /* whose elements it shows in another shape, or NULL */
    int64_t references;
} Tensor;

typedef struct {
    Tensor *tensor;
    int64_t pending_uses; /* a use in an inner region may repeat, so it is never counted off */
} Slot;

struct Interpreter {
    Context *ctx;
    Map symbols;   /* name to Op */
    Map slots;     /* Value to Slot */
    Map variables; /* name to the place of its Tensor */
    Map running;   /* function to the `run_id` of the run that is inside it */
    /* Operands on their way into an op, and results on their way out. Each holds a reference. */
    VEC(Tensor *) stack;
    VEC(const Attr *) attrs; /* scratch */
    InterpreterObserver *observer;
    void *observer_user;
    const void *run_id; /* new for each run, since a failed one leaves its marks in `running` */
    int depth;
    const Op **bad_index; /* receives the op, in place of a diagnostic; or NULL */
};

static Tensor *tensor_create(Context *ctx, Attr dense, void *owned)
{
    Tensor *tensor = heap_alloc(ctx, 1, sizeof *tensor);
    *tensor = (Tensor){.dense = dense, .owned = owned, .references = 1};
    return tensor;
}

static Tensor *retain(Tensor *tensor)
{
    tensor->references++;
    return tensor;
}

/* Takes over the reference to `tensor`, which may be NULL. */
static void assign(Context *ctx, Tensor **place, Tensor *tensor)
{
    Tensor *old = *place;
    *place = tensor;
    if (old && --old->references == 0) {
        assign(ctx, &old->base, NULL);
        heap_free(ctx, old->owned);
        heap_free(ctx, old);
    }
}

static void push(Interpreter *in, Tensor *tensor)
{
    VEC_PUSH(in->ctx, &in->stack, tensor);
}

static Tensor **top(const Interpreter *in, int count)
{
    return count ? &in->stack.items[in->stack.count - count] : NULL;
}

/* Takes out the tensor that has `above` others on top of it. */
static void remove_below(Interpreter *in, int above)
{
    Tensor **place = top(in, above + 1);
    assign(in->ctx, place, NULL);
    memmove(place, place + 1, (size_t)above * sizeof(Tensor *));
    in->stack.count--;
}

static void drop(Interpreter *in, int count)
{
    for (int i = 0; i < count; i++)
        remove_below(in, 0);
}

static bool take_condition(Interpreter *in, int above)
{
    const Attr *condition = &(*top(in, above + 1))->dense;
    const bool holds = condition->count > 0 && dense_at(condition, 0).i != 0;
    remove_below(in, above);
    return holds;
}

static const Attr *const *top_attrs(Interpreter *in, int count)
{
    in->attrs.count = 0;
    for (int i = 0; i < count; i++)
        VEC_PUSH(in->ctx, &in->attrs, &top(in, count)[i]->dense);
    return in->attrs.items;
}

static Slot *slot_of(Interpreter *in, const Value *value)
{
    Slot *slot = map_get(&in->slots, value);
    if (!slot) {
        slot = NEW(in->ctx, Slot);
        map_put(in->ctx, &in->slots, value, slot);
    }
    return slot;
}

/* Moves the top of the stack into the value. */
static void define(Interpreter *in, const Op *op, const Value *value)
{
    const Type *actual = VEC_LAST(&in->stack)->dense.type;
    if (actual->elem != value->type->elem || !type_dims_compatible(actual, value->type))
        op_fatal(in->ctx, op, "got a tensor that does not have the declared type");
    Slot *slot = slot_of(in, value);
    assign(in->ctx, &slot->tensor, VEC_POP(&in->stack));
    slot->pending_uses = 0;
    FOR_EACH_USE (use, value)
        slot->pending_uses++;
    if (!slot->pending_uses)
        assign(in->ctx, &slot->tensor, NULL);
}

static void push_operands(Interpreter *in, const Op *op)
{
    for (int i = 0; i < op->operand_count; i++) {
        const Value *value = op_operand(op, i);
        Slot *slot = slot_of(in, value);
        INVARIANT(in->ctx, slot->tensor);
        push(in, retain(slot->tensor));
        if (value_block(value) == op->parent && --slot->pending_uses == 0)
            assign(in->ctx, &slot->tensor, NULL);
    }
}

static void release_values(Interpreter *in, const Block *block)
{
    for (int i = 0; i < block->arguments.count; i++)
        assign(in->ctx, &slot_of(in, block->arguments.items[i])->tensor, NULL);
    FOR_EACH_OP (op, block)
        for (int i = 0; i < op->result_count; i++)
            assign(in->ctx, &slot_of(in, &op->results[i])->tensor, NULL);
}

static const char *execute(Interpreter *in, const Op *op);

/* Replaces the block's arguments on the stack with its terminator's operands. */
static void run_block(Interpreter *in, const Block *block)
{
    if (++in->depth > MAX_DEPTH)
        op_fatal(in->ctx, block->parent, "lies more than %d calls and regions deep", MAX_DEPTH);
    for (int i = block->arguments.count - 1; i >= 0; i--)
        define(in, block->parent, block->arguments.items[i]);
    FOR_EACH_OP (op, block) {
        push_operands(in, op);
        if (op_has_trait(op, TRAIT_TERMINATOR))
            break;
        const char *violation = execute(in, op);
        if (in->observer && op->result_count)
            in->observer(op, top_attrs(in, op->result_count), violation, in->observer_user);
        for (int i = op->result_count - 1; i >= 0; i--)
            define(in, op, &op->results[i]);
    }
    release_values(in, block);
    in->depth--;
}

static void call(Interpreter *in, const Op *caller, const Op *func)
{
    if (builtin_code(func) != BUILTIN_FUNC || !func->region_count || !func->regions[0].first)
        op_fatal(in->ctx, caller, "needs a function with a body");
    if (map_get(&in->running, func) == in->run_id)
        op_fatal(in->ctx, caller, "is recursive, which TOSA does not allow");
    map_put(in->ctx, &in->running, func, in->run_id);
    run_block(in, &func->regions[0]);
    map_put(in->ctx, &in->running, func, NULL);
}

static void branch(Interpreter *in, const Op *op)
{
    const int input_count = op->operand_count - 1;
    const Block *taken = &op->regions[take_condition(in, input_count) ? 0 : 1];
    drop(in, input_count - taken->arguments.count);
    run_block(in, taken);
}

static void while_loop(Interpreter *in, const Op *op)
{
    for (;;) {
        for (int i = 0; i < op->operand_count; i++) {
            Tensor *carried = *top(in, op->operand_count);
            push(in, retain(carried));
        }
        run_block(in, &op->regions[0]);
        if (!take_condition(in, 0))
            return;
        run_block(in, &op->regions[1]);
    }
}

static void scf_while(Interpreter *in, const Op *op)
{
    for (;;) {
        run_block(in, &op->regions[0]);
        if (!take_condition(in, op->result_count))
            return;
        run_block(in, &op->regions[1]);
    }
}

static Tensor *constant(Context *ctx, const Op *op, const Attr *value)
{
    if (value && value->kind == ATTR_SCALAR)
        value = attr_splat(ctx, value->type, value->scalar);
    value = dense_unsealed(ctx, value);
    if (!value || value->kind != ATTR_DENSE || (!value->data && value->count > 0))
        op_fatal(ctx, op, "has no elements to run with: the file leaves them out");
    return tensor_create(ctx, *value, NULL);
}

static Tensor *constant_result(Context *ctx, const Op *op)
{
    Tensor *tensor = constant(ctx, op, op_attr(op, tosa_code(op) ? "values" : "value"));
    const Type *type = op_result(op)->type;
    if (type_is_static(type) && type_count(type) == tensor->dense.count &&
        elem_bytes(type->elem) == elem_bytes(tensor->dense.type->elem))
        tensor->dense.type = type;
    return tensor;
}

static Tensor **variable_of(const Interpreter *in, const Op *op)
{
    Tensor **variable = map_get(&in->variables, op_string(op, "name"));
    if (!variable)
        op_fatal(in->ctx, op, "uses the undeclared variable '%s'", op_string(op, "name"));
    return variable;
}

/* An operand of more than INT32_MAX elements can only be a splat. Most ops compute one element
 * of it, but a reduction would visit them all. */
static bool walks_huge_operand(const Op *op, const Attr *const *operands)
{
    for (int i = 0; i < op->operand_count; i++)
        if (operands[i]->count > INT32_MAX)
            return evaluation_cost(op, operands).work > INT32_MAX;
    return false;
}

/* A loop that reads or writes one row in each trip must not copy the whole tensor each time. So
 * a reshape shares its operand's memory, and a scatter takes over the memory of an operand that
 * nothing else holds. */
static void reshape_in_place(Interpreter *in, const Op *op)
{
    drop(in, op->operand_count - 1);
    Tensor **place = top(in, 1);
    if ((*place)->references > 1) {
        Tensor *view = tensor_create(in->ctx, (*place)->dense, NULL);
        view->base = retain((*place)->base ? (*place)->base : *place);
        assign(in->ctx, place, view);
    }
    (*place)->dense.type = op_result(op)->type;
}

static void *result_memory(Interpreter *in, const Evaluation *e)
{
    Tensor *first = *top(in, e->op->operand_count);
    void *memory = first->owned;
    if (tosa_code(e->op) != TOSA_SCATTER || !memory || first->references > 1 ||
        first->dense.is_splat)
        return heap_alloc(in->ctx, (size_t)e->count, (size_t)elem_bytes(e->type->elem));
    first->owned = NULL;
    return memory;
}

static const char *compute(Interpreter *in, const Op *op)
{
    Context *ctx = in->ctx;
    if (tosa_code(op) == TOSA_CUSTOM)
        op_fatal(ctx, op, "cannot be interpreted: only the user's C function defines it");
    if (!can_evaluate(op))
        op_fatal(ctx, op,
                 "cannot be interpreted: it must be a TOSA op with static shapes, on "
                 "element types that it has a meaning for");
    Evaluation e = evaluation_plan(ctx, op, top_attrs(in, op->operand_count));
    if (e.count > INT32_MAX || walks_huge_operand(op, e.in))
        op_fatal(ctx, op,
                 "cannot be interpreted: it takes or gives more than the limit of %d elements",
                 INT32_MAX);
    if (tosa_code(op) == TOSA_RESHAPE) {
        reshape_in_place(in, op);
        return NULL;
    }
    for (int i = 0; i < op->result_count; i++)
        e.out[i] = result_memory(in, &e);
    evaluation_run(&e);
    drop(in, op->operand_count);
    for (int i = 0; i < op->result_count; i++)
        push(in, tensor_create(ctx, evaluation_result(&e, i), e.out[i]));
    if (e.is_fatal && in->bad_index) {
        *in->bad_index = op;
        context_escape(ctx);
    }
    if (e.is_fatal)
        op_fatal(ctx, op, "failed: %s", e.violation);
    return e.violation;
}

static bool extract(Interpreter *in, const Op *op)
{
    if (!extracts_only_element(op))
        return false;
    drop(in, op->operand_count - 1);
    Attr scalar = (*top(in, 1))->dense;
    const size_t size = (size_t)elem_bytes(scalar.type->elem);
    void *data = memcpy(heap_alloc(in->ctx, 1, size), scalar.data, size);
    scalar.type = op_result(op)->type;
    scalar.data = data;
    drop(in, 1);
    push(in, tensor_create(in->ctx, scalar, data));
    return true;
}

static bool execute_builtin(Interpreter *in, const Op *op)
{
    switch (builtin_code(op)) {
    case BUILTIN_CALL: call(in, op, map_get(&in->symbols, op_string(op, "callee"))); return true;
    case BUILTIN_CONSTANT: push(in, constant_result(in->ctx, op)); return true;
    case BUILTIN_CAST: return true;
    case BUILTIN_EXTRACT: return extract(in, op);
    case BUILTIN_IF: branch(in, op); return true;
    case BUILTIN_WHILE: scf_while(in, op); return true;
    default: return false;
    }
}

/* Replaces the op's operands on the stack with its results. */
static const char *execute(Interpreter *in, const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_CONST:
    case TOSA_CONST_SHAPE: push(in, constant_result(in->ctx, op)); break;
    case TOSA_COND_IF: branch(in, op); break;
    case TOSA_WHILE_LOOP: while_loop(in, op); break;
    case TOSA_VARIABLE: break;
    case TOSA_VARIABLE_READ: push(in, retain(*variable_of(in, op))); break;
    case TOSA_VARIABLE_WRITE:
        assign(in->ctx, variable_of(in, op), retain(*top(in, 1)));
        drop(in, 1);
        break;
    default: return execute_builtin(in, op) ? NULL : compute(in, op);
    }
    return NULL;
}

static const Attr *initial_value(Context *ctx, const Op *declaration)
{
    const Attr *given = op_attr(declaration, "initial_value");
    const Type *type = tosa_variable_type(ctx, declaration);
    if (!type_is_static(type))
        op_fatal(ctx, declaration, "needs a static shape");
    return given ? given : attr_splat(ctx, type, (Scalar){0});
}

static void declare_variable(Op *op, void *user)
{
    Interpreter *in = user;
    if (tosa_code(op) != TOSA_VARIABLE || map_get(&in->variables, op_string(op, "sym_name")))
        return;
    Tensor **variable = NEW(in->ctx, Tensor *);
    *variable = constant(in->ctx, op, initial_value(in->ctx, op));
    map_put(in->ctx, &in->variables, op_string(op, "sym_name"), variable);
}

Interpreter *interpreter_create(Context *ctx, const Op *module)
{
    Interpreter *in = NEW(ctx, Interpreter);
    in->ctx = ctx;
    in->symbols = module_symbols(ctx, module);
    op_walk((Op *)module, declare_variable, in);
    return in;
}

void interpreter_observe(Interpreter *interpreter, InterpreterObserver *observer, void *user)
{
    interpreter->observer = observer;
    interpreter->observer_user = user;
}

/* A variable may keep an input after the caller has freed it. */
static Tensor *copy_of(Context *ctx, const Attr *input)
{
    const size_t count = input->is_splat ? 1 : (size_t)input->count;
    const size_t size = (size_t)elem_bytes(input->type->elem);
    void *data = heap_alloc(ctx, count, size);
    Attr copy = *input;
    copy.data = count ? memcpy(data, input->data, count * size) : data;
    return tensor_create(ctx, copy, data);
}

void interpreter_run(Interpreter *interpreter, const Op *func, const Attr *const *inputs,
                     const Attr **outputs)
{
    Interpreter *in = interpreter;
    const Type *signature = func_type(func);
    const int earlier = in->stack.count; /* the last run's outputs, which may be these inputs */
    in->run_id = NEW(in->ctx, char);
    in->depth = 0;
    for (int i = 0; i < signature->input_count; i++)
        push(in, copy_of(in->ctx, inputs[i]));
    for (int i = 0; i < earlier; i++)
        remove_below(in, signature->input_count);
    call(in, func, func);
    for (int i = 0; i < signature->result_count; i++)
        outputs[i] = &in->stack.items[i]->dense;
}

const Op *interpreter_try(Interpreter *in, const Op *func, const Attr *const *inputs,
                          const Attr **outputs)
{
    const Op **bad_index = NEW(in->ctx, const Op *);
    in->bad_index = bad_index;
    Guard guard;
    if (setjmp(*guard_enter(in->ctx, &guard)) == 0)
        interpreter_run(in, func, inputs, outputs);
    in->bad_index = NULL;
    if (!guard_leave(in->ctx, &guard))
        context_escape(in->ctx);
    return *bad_index;
}
