/* For --self-test: interprets the entry on the known input, and notes what each op gave.
 *
 *     %1 = tosa.clamp %0    ->    %1 = tosa.clamp %0 {tosa2c.checksum = 2918734621}
 *
 * Lowering hands the checksum to the generic that defines the value. Floats vary in their last
 * bits, so neither they nor the integers that come from them get one. Nor do ops in regions, which
 * may run many times. */
#include "ir/builtin.h"
#include "loops/known_input.h"
#include "loops/options.h"
#include "passes/registry.h"
#include "runtime/tosa2c_self_test.h"
#include "support/text.h"
#include "tosa/interpret.h"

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
    for (int i = 0; i < op->result_count; i++)
        noting->has_floats |= elem_is_float(op->results[i].type->elem);
    for (int i = 0; i < op->operand_count; i++)
        noting->has_floats |= elem_is_float(op_operand_type(op, i)->elem);
}

static bool is_exact(const Noting *noting, const Op *op)
{
    /* What reaches regions and variables is not followed. */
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

static const Attr **known_inputs(Context *ctx, const Type *signature)
{
    const Attr **inputs = NEW_ARRAY(ctx, const Attr *, signature->input_count);
    for (int i = 0; i < signature->input_count; i++) {
        const Type *type = signature->inputs[i];
        if (!type_is_static(type))
            diag_fatal(ctx, NO_LOC, "--self-test needs static shapes; bind them with --shape");
        const KnownInput known = known_input(type->elem);
        void *data = arena_alloc(ctx, (size_t)type_count(type), (size_t)elem_bytes(type->elem));
        tosa_known_input(data, (size_t)type_bytes(type), (size_t)known.stride, known.mask,
                         (uint32_t)i);
        inputs[i] = attr_dense(ctx, type, data);
    }
    return inputs;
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
    const Type *signature = func_type(noting.func);
    Interpreter *interpreter = interpreter_create(run->ctx, op_parent(noting.func));
    interpreter_observe(interpreter, note, &noting);
    interpreter_run(interpreter, noting.func, known_inputs(run->ctx, signature),
                    NEW_ARRAY(run->ctx, const Attr *, signature->result_count));
}

const Pass note_checksums_pass = {
    .name = "note-checksums",
    .summary = "With --self-test, note the checksum of each integer result for a known input",
    .run = run,
};
