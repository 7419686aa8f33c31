/* Running a model, by the interpreter or as compiled code. */
#include "api/compile.h"
#include "api/tensor.h"
#include "execute/execute.h"
#include "ir/builtin.h"
#include "tosa/interpret.h"

/* Only the first, since the later ones often follow from it. */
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

static const tosa2c_results *interpret(const tosa2c_model *model, const tosa2c_options *options,
                                       const Attr *const *inputs)
{
    Context *ctx = model->context->ctx;
    const Op *entry = prepare_entry(model, options, inputs, option_value(options, "pass-pipeline"));
    const int count = func_type(entry)->result_count;
    const Attr **outputs = NEW_ARRAY(ctx, const Attr *, count);
    Interpreter *interpreter = interpreter_create(ctx, op_parent(entry));
    Context *not_yet_warned = ctx;
    interpreter_observe(interpreter, warn_of_violation, &not_yet_warned);
    interpreter_run(interpreter, entry, inputs, outputs);
    return public_results(ctx, count, outputs);
}

tosa2c_status tosa2c_interpret(const tosa2c_model *model, const tosa2c_options *options,
                               size_t input_count, const tosa2c_tensor *const *inputs,
                               const tosa2c_results **results)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *results = interpret(model, options, checked_inputs(model, options, input_count, inputs));
    return api_leave(&call);
}

static const tosa2c_results *run(const tosa2c_model *model, const tosa2c_options *options,
                                 const Attr *const *inputs)
{
    Context *ctx = model->context->ctx;
    CodegenOptions codegen = codegen_options(model, options, FOR_THIS_MACHINE);
    codegen.dump_layers = option_value(options, "dump-layers");
    const CompiledModel compiled = compile_model(model, options, &codegen, inputs);
    const BuildOptions build = build_options(options);
    const Attr **outputs = NEW_ARRAY(ctx, const Attr *, compiled.signature->result_count);
    execute_model(ctx, &compiled, &build, inputs, outputs);
    return public_results(ctx, compiled.signature->result_count, outputs);
}

tosa2c_status tosa2c_run(const tosa2c_model *model, const tosa2c_options *options,
                         size_t input_count, const tosa2c_tensor *const *inputs,
                         const tosa2c_results **results)
{
    ApiCall call;
    if (setjmp(*api_enter(model->context->ctx, &call)) == 0)
        *results = run(model, options, checked_inputs(model, options, input_count, inputs));
    return api_leave(&call);
}
