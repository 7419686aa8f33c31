/* Running a model, by the interpreter or as compiled code. */

#include "api/compile.h"
#include "api/entry_points.h"
#include "execute/execute.h"
#include "ir/builtin.h"
#include "support/integer.h"
#include "tosa/interpret.h"

/* Warns only of the first violation, since later ones often follow from it. */
static void warn_of_violation(const Op *op, const Attr *const *results, const char *violation,
                              void *user)
{
    Context **not_yet_warned = user;
    (void)results;
    if (!violation || !*not_yet_warned)
        return;
    diag_warning(*not_yet_warned, op->loc,
                 "'%s' op fails a REQUIRE: %s; other implementations may give other results",
                 op->def->name, violation);
    *not_yet_warned = NULL;
}

/* The interpreter's own results last only until its next call. */
static const Attr *lasting_copy(Context *ctx, const Attr *dense)
{
    Attr *copy = COPY_ARRAY(ctx, Attr, dense, 1);
    copy->data = arena_copy(ctx, dense->data, dense->is_splat ? 1 : (size_t)dense->count,
                            (size_t)elem_bytes(dense->type->elem));
    return copy;
}

static const tosa2c_results *interpret(const tosa2c_model *model, const tosa2c_options *options,
                                       size_t input_count, const tosa2c_tensor *const *tensors)
{
    Context *ctx = model->context->ctx;
    const int calls = (int)option_int(options, "calls", SINGLE_CALL);
    model = called_model(model, options, input_count, tensors, calls);
    const Attr **inputs = checked_inputs(model, options, input_count, tensors, calls);
    const Op *entry = prepare_entry(model, options, inputs, option_value(options, "pass-pipeline"));
    const int count = func_type(entry)->result_count;
    const Attr **outputs = NEW_ARRAY(ctx, const Attr *, max64(calls, 1) * count);
    Interpreter *interpreter = interpreter_create(ctx, op_parent(entry));
    Context *not_yet_warned = ctx;
    interpreter_observe(interpreter, warn_of_violation, &not_yet_warned);
    for (int64_t call = 0; call < max64(calls, 1); call++) {
        const Attr **results = outputs + call * count;
        interpreter_run(interpreter, entry, inputs + call * (int64_t)input_count, results);
        for (int i = 0; call + 1 < calls && i < count; i++)
            results[i] = lasting_copy(ctx, results[i]);
    }
    return public_results(ctx, count, outputs, calls);
}

tosa2c_status tosa2c_interpret(const tosa2c_model *model, const tosa2c_options *options,
                               size_t input_count, const tosa2c_tensor *const *inputs,
                               const tosa2c_results **results)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *results = interpret(model, options, input_count, inputs);
    return api_leave(&call);
}

static const tosa2c_results *run(const tosa2c_model *model, const tosa2c_options *options,
                                 size_t input_count, const tosa2c_tensor *const *tensors)
{
    Context *ctx = model->context->ctx;
    const int calls = (int)option_int(options, "calls", SINGLE_CALL);
    model = called_model(model, options, input_count, tensors, calls);
    const Attr **inputs = checked_inputs(model, options, input_count, tensors, calls);
    CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    codegen.dump_layers = option_value(options, "dump-layers");
    const CompiledModel compiled = compile_model(model, options, &codegen, inputs);
    const BuildOptions build = build_options(ctx, options);
    const int count = compiled.signature->result_count;
    const Attr **outputs = NEW_ARRAY(ctx, const Attr *, max64(calls, 1) * count);
    execute_model(ctx, &compiled, &build, (int)max64(calls, 1), inputs, outputs);
    return public_results(ctx, count, outputs, calls);
}

tosa2c_status tosa2c_run(const tosa2c_model *model, const tosa2c_options *options,
                         size_t input_count, const tosa2c_tensor *const *inputs,
                         const tosa2c_results **results)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *results = run(model, options, input_count, inputs);
    return api_leave(&call);
}
