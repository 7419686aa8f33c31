#include "passes/manager.h"

#include <string.h>

#include "ir/builtin.h"
#include "ir/complete.h"
#include "ir/verify.h"
#include "loops/options.h"
#include "passes/registry.h"
#include "support/host.h"
#include "support/process.h"
#include "support/words.h"

typedef struct {
    Context *ctx;
    const ManagerOptions *options;
    Collector *collector;
} Manager;

static const char *remedy(Family family)
{
    switch (family) {
    case FAMILY_TFLITE: return "tfl-to-tosa must come first";
    case FAMILY_ONNX: return "onnx-to-tosa must come first";
    case FAMILY_TOSA:
        return "tosa-to-scf, tosa-to-tensor, tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith "
               "and tosa-lower-effects must come first, or tosa-to-linalg-pipeline for all of them";
    case FAMILY_GENERIC: return "schedule-loops, bufferize and generate-loops must come first";
    case FAMILY_BUFFER: return "that pass must come before bufferize";
    default: return "no pass lowers it";
    }
}

static void require_lowered(Context *ctx, const Pass *pass, Op *module)
{
    if (!pass->needs_lowered)
        return;
    const Op *found =
        find_op_in_families(module, pass->needs_lowered | FAMILY_TFLITE | FAMILY_ONNX);
    if (found)
        op_fatal(ctx, found, "cannot be given to the pass '%s': %s", pass->name,
                 remedy(found->def->family));
    require_complete(ctx, module);
}

static void trace(const Manager *m, Text *text)
{
    if (m->options->trace)
        m->options->trace(text_string(text), text->length, m->options->trace_user);
    text_free(text);
}

static bool list_names(const Manager *m, const char *list, const Pass *pass)
{
    const Words names = list ? split_at_commas(m->ctx, list) : (Words){0};
    for (int i = 0; i < names.count; i++)
        if (strcmp(names.items[i], pass->name) == 0)
            return true;
    return false;
}

static void dump(const Manager *m, const char *when, const Pass *pass, const Op *root)
{
    Text text = {.ctx = m->ctx};
    while (m->options->print_module && op_parent(root))
        root = op_parent(root);
    text_printf(&text, "// -----// IR Dump %s %s //----- //\n", when, pass->name);
    print_op(&text, root, &m->options->print);
    text_putc(&text, '\n');
    trace(m, &text);
}

/* Prints all of the IR, even what the dumps elide, so that no change goes unseen. */
static Text snapshot(Context *ctx, const Op *root)
{
    Text text = {.ctx = ctx};
    print_op(&text, root, &(PrintOptions){0});
    return text;
}

static bool changed_since(Text *before, const Op *root)
{
    Text after = snapshot(before->ctx, root);
    const bool changed = strcmp(text_string(before), text_string(&after)) != 0;
    text_free(&after);
    text_free(before);
    return changed;
}

static void call_pass(Context *ctx, void *argument)
{
    (void)ctx;
    const PassRun *run = argument;
    run->pass->run(run);
}

/* Each entry point numbers its own layers, so the schedule file and the record, which go by
 * those numbers, apply to the chosen entry point alone. */
static const CodegenOptions *codegen_for(const Manager *m, const Op *root)
{
    const CodegenOptions *given = m->options->codegen;
    const Op *module = op_parent(root);
    if (!given || !module || !is_linked(module) ||
        op_string_is(root, "sym_name", op_string(module, CHOSEN_ENTRY_ATTR)))
        return given;
    CodegenOptions *own = COPY_ARRAY(m->ctx, CodegenOptions, given, 1);
    own->schedule = NULL;
    own->record = NULL;
    return own;
}

static bool run_on(const Manager *m, const Step *step, Op *root)
{
    const ManagerOptions *options = m->options;
    const Pass *pass = step->pass;
    if (options->print_before_all || list_names(m, options->print_before, pass))
        dump(m, "Before", pass, root);
    const bool print_after = options->print_after_all || list_names(m, options->print_after, pass);
    const bool compare = print_after && options->print_only_changes;
    Text before = compare ? snapshot(m->ctx, root) : (Text){0};

    PassRun run = {m->ctx, root, pass, step->values, codegen_for(m, root), m->collector};
    /* A pass that fails may leave IR that cannot be printed, so a copy is kept. */
    const Op *given =
        options->print_on_failure ? op_clone(&(Builder){.ctx = m->ctx}, root, NULL) : NULL;
    if (!context_guard(m->ctx, call_pass, &run)) {
        if (given)
            dump(m, "Before failing", pass, given);
        return false;
    }
    if (compare ? changed_since(&before, root) : print_after)
        dump(m, "After", pass, root);
    return true;
}

/* A fault in one function does not hide those in the others. */
static bool run_on_functions(const Manager *m, const Step *step, Op *module)
{
    bool passed = true;
    FOR_EACH_OP (op, &module->regions[0]) {
        if (builtin_code(op) == BUILTIN_MODULE)
            passed &= run_on_functions(m, step, op);
        else if (builtin_code(op) == BUILTIN_FUNC && op->region_count && op->regions[0].first)
            passed &= run_on(m, step, op);
    }
    return passed;
}

static const Pass *pass_that_leaves(Stage stage)
{
    const Pass *const *pass = all_passes;
    while (pass[1] && (*pass)->leaves != stage)
        pass++;
    return *pass;
}

/* A step that comes in the wrong order is a fatal error. But a named pipeline skips the steps
 * that the module is already past, and for those this gives false. */
static bool is_in_order(Context *ctx, const Step *step, Op *module, Stage stage)
{
    const Pass *pass = step->pass;
    if (stage > pass->leaves && step->is_from_named)
        return false;
    if (stage > pass->leaves)
        op_fatal(ctx, module, "is past the pass '%s', which must come before '%s'", pass->name,
                 pass_that_leaves(stage)->name);
    if (stage < pass->needs)
        op_fatal(ctx, module, "is not ready for the pass '%s': '%s' must come first", pass->name,
                 pass_that_leaves(pass->needs)->name);
    return true;
}

static void run_step(const Manager *m, const Step *step, Op *module)
{
    const Pass *pass = step->pass;
    check_interrupt(m->ctx);
    require_lowered(m->ctx, pass, module);
    const Stage stage = pass->leaves ? module_stage(m->ctx, module) : STAGE_NONE;
    if (!is_in_order(m->ctx, step, module, stage))
        return;
    if (pass->after && stage < pass->after->leaves)
        run_step(m, &(Step){pass->after, .per_function = true, .is_inner = true}, module);
    if (pass->leaves)
        module_set_stage(m->ctx, module, pass->leaves);
    if (pass->leaves >= STAGE_PLANNED)
        module_bind_target(m->ctx, module, m->options->codegen->target);
    if (!(step->per_function ? run_on_functions(m, step, module) : run_on(m, step, module)))
        context_escape(m->ctx);
    collect_constants(m->collector, module);
    const Verification needed = step->is_inner ? VERIFY_EVERY_STEP : VERIFY_OUTER_STEPS;
    if (m->options->verification >= needed && !verify(m->ctx, module)) {
        diag_note(m->ctx, NO_LOC, "found after the pass '%s'", step->pass->name);
        context_escape(m->ctx);
    }
}

static void report_times(const Manager *m, const Pipeline *pipeline, const double *seconds,
                         double total)
{
    Text text = {.ctx = m->ctx};
    text_printf(&text, "Execution time report\n  Total Execution Time: %.4f seconds\n\n", total);
    text_puts(&text, "  ----Wall Time----  ----Name----\n");
    for (int i = 0; i < pipeline->steps.count; i++)
        text_printf(&text, "  %8.4f (%5.1f%%)  %s\n", seconds[i],
                    total > 0 ? 100 * seconds[i] / total : 0, pipeline->steps.items[i].pass->name);
    text_printf(&text, "  %8.4f (100.0%%)  Total\n", total);
    trace(m, &text);
}

void pipeline_run(const Pipeline *pipeline, Op *module, const ManagerOptions *options)
{
    Collector collector = options->collector ? *options->collector : collector_start(pipeline->ctx);
    /* Both options keep ops of earlier stages, so those ops' constants must not be released. */
    const bool looks_back =
        options->print_on_failure || (options->codegen && options->codegen->record);
    const Manager m = {pipeline->ctx, options, looks_back ? NULL : &collector};
    if (options->print_pipeline) {
        Text text = {.ctx = m.ctx};
        text_printf(&text, "Pass Manager with %d passes:\n", pipeline->steps.count);
        pipeline_print(&text, pipeline);
        text_putc(&text, '\n');
        trace(&m, &text);
    }
    double *seconds = NEW_ARRAY(m.ctx, double, pipeline->steps.count);
    double total = 0;
    for (int i = 0; i < pipeline->steps.count; i++) {
        const double start = seconds_now();
        run_step(&m, &pipeline->steps.items[i], module);
        seconds[i] = seconds_now() - start;
        total += seconds[i];
    }
    if (options->timing)
        report_times(&m, pipeline, seconds, total);
}
