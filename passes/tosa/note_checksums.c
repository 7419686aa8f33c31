/* For --self-test: interprets the entry on the known input, and notes what each op gave.
 *
 *     %1 = tosa.clamp %0    ->    %1 = tosa.clamp %0 {tosa2c.checksum = 2918734621}
 *
 * Lowering hands the checksum to the generic that defines the value. Floats vary in their last
 * bits, so neither they nor the integers that come from them get one. Nor do ops in regions, which
 * may run many times. An input that gives a gather or scatter its indices is narrowed until they
 * are in range, and the function notes how. */
#include "ir/builtin.h"
#include "loops/known_input.h"
#include "loops/options.h"
#include "passes/registry.h"
#include "runtime/tosa2c_self_test.h"
#include "support/text.h"
#include "tosa/interpret.h"
#include "tosa/validate.h"

typedef struct {
    Context *ctx;
    Op *func;
    bool has_floats;
    Map exact; /* the ops whose results every target must match to the bit */
} Noting;

static void survey(Op *op, void *user)
{
    Noting *noting = user;
    if (tosa_code(op) == TOSA_CUSTOM)
        op_fatal(noting->ctx, op, "has no meaning to the interpreter, which --self-test needs");
    const char *problem = tosa_op_problem(noting->ctx, op);
    if (problem)
        op_fatal(noting->ctx, op, "%s", problem);
    for (int i = 0; i < op->result_count; i++)
        noting->has_floats |= elem_is_float(op->results[i].type->elem);
    for (int i = 0; i < op->operand_count; i++)
        noting->has_floats |= elem_is_float(op_operand_type(op, i)->elem);
}

static bool is_exact(const Noting *noting, const Op *op)
{
    /* Values are not followed through regions and variables, so any float may have reached them. */
    if (op->region_count || tosa_code(op) == TOSA_VARIABLE_READ)
        return !noting->has_floats;
    for (int i = 0; i < op->operand_count; i++) {
        const Value *operand = op_operand(op, i);
        if (elem_is_float(operand->type->elem) ||
            (operand->op && !map_get(&noting->exact, operand->op)))
            return false;
    }
    return op->result_count == 1 && !elem_is_float(op_result(op)->type->elem);
}

static uint32_t checksum_of(Context *ctx, const Attr *dense)
{
    const size_t bytes = (size_t)type_bytes(dense->type);
    if (!dense->is_splat)
        return tosa_checksum(dense->data, bytes);
    Text expanded = {.ctx = ctx};
    while (expanded.length < bytes)
        text_append(&expanded, dense->data, (size_t)elem_bytes(dense->type->elem));
    const uint32_t checksum = tosa_checksum(expanded.bytes, bytes);
    text_free(&expanded);
    return checksum;
}

static void note(const Op *op, const Attr *const *results, const char *violation, void *user)
{
    Noting *noting = user;
    (void)violation;
    if (map_get(&noting->exact, op) && can_evaluate(op) && op->result_count == 1 &&
        results[0]->count <= INT32_MAX)
        op_set_attr(noting->ctx, (Op *)op, "tosa2c.checksum",
                    attr_int(noting->ctx, ELEM_I64, checksum_of(noting->ctx, results[0])));
}

static const Attr **known_inputs(Context *ctx, const Type *signature, const int64_t *choices)
{
    const Attr **inputs = NEW_ARRAY(ctx, const Attr *, signature->input_count);
    for (int i = 0; i < signature->input_count; i++) {
        const Type *type = signature->inputs[i];
        if (!type_is_static(type))
            diag_fatal(ctx, NO_LOC, "--self-test needs static shapes; bind them with --shape");
        const KnownInput known = known_input(type->elem, (int)choices[i]);
        void *data = arena_alloc(ctx, (size_t)type_count(type), (size_t)elem_bytes(type->elem));
        tosa_known_input(data, (size_t)type_bytes(type), (size_t)known.stride, known.mask,
                         (uint32_t)i);
        tosa_known_base(data, (size_t)type_bytes(type), (size_t)known.stride, known.base);
        inputs[i] = attr_dense(ctx, type, data);
    }
    return inputs;
}

typedef struct {
    Context *ctx;
    Map reached;
    VEC(const Value *) pending;
} Trace;

static void reach(Trace *trace, const Value *value)
{
    if (map_get(&trace->reached, value))
        return;
    map_put(trace->ctx, &trace->reached, value, value);
    VEC_PUSH(trace->ctx, &trace->pending, value);
}

static void reach_operands(Op *op, void *trace)
{
    for (int i = 0; i < op->operand_count; i++)
        reach(trace, op_operand(op, i));
}

/* The values on which this one may depend. Across regions and variables, the set errs on the
 * large side. */
static Map sources_of(const Noting *noting, const Value *result)
{
    Trace trace = {.ctx = noting->ctx};
    reach(&trace, result);
    while (trace.pending.count) {
        const Value *value = VEC_POP(&trace.pending);
        Op *op = value->op ? value->op : value->block->parent;
        if (tosa_code(op) == TOSA_VARIABLE_READ) {
            op_walk(noting->func, reach_operands, &trace);
            break;
        }
        if (op == noting->func)
            continue;
        reach_operands(op, &trace);
        op_walk(op, reach_operands, &trace);
    }
    return trace.reached;
}

/* Moves each input that the op's indices depend on to its next, narrower range of values. */
static void narrow_inputs(const Noting *noting, const Op *op, int64_t *choices)
{
    const Map sources = sources_of(noting, op_operand(op, 1));
    const Block *body = &noting->func->regions[0];
    bool has_changed = false;
    for (int i = 0; i < body->arguments.count; i++) {
        const Value *input = body->arguments.items[i];
        if (map_get(&sources, input) && choices[i] + 1 < known_input_choices(input->type->elem)) {
            choices[i]++;
            has_changed = true;
        }
    }
    if (!has_changed)
        op_fatal(noting->ctx, op,
                 "has an index out of range for every input that --self-test tries");
    op_set_attr(noting->ctx, noting->func, KNOWN_INPUT_CHOICES,
                attr_ints(noting->ctx, ELEM_I64, body->arguments.count, choices));
}

/* Gives the op that met an index out of range, or NULL. */
static const Op *interpret(Noting *noting, const int64_t *choices)
{
    const Type *signature = func_type(noting->func);
    Interpreter *interpreter = interpreter_create(noting->ctx, op_parent(noting->func));
    interpreter_observe(interpreter, note, noting);
    return interpreter_try(interpreter, noting->func, known_inputs(noting->ctx, signature, choices),
                           NEW_ARRAY(noting->ctx, const Attr *, signature->result_count));
}

static void run(const PassRun *run)
{
    if (!run->codegen->self_test)
        return;
    Noting noting = {.ctx = run->ctx, .func = run->root};
    op_walk(noting.func, survey, &noting);
    FOR_EACH_OP (op, &noting.func->regions[0])
        if (is_exact(&noting, op))
            map_put(run->ctx, &noting.exact, op, op);
    int64_t *choices = NEW_ARRAY(run->ctx, int64_t, func_type(noting.func)->input_count);
    for (const Op *failed; (failed = interpret(&noting, choices));)
        narrow_inputs(&noting, failed, choices);
}

const Pass note_checksums_pass = {
    .name = "note-checksums",
    .summary = "With --self-test, note the checksum of each integer result for a known input",
    .run = run,
};
