#include "emit/entry.h"

#include "emit/c_text.h"
#include "emit/custom.h"
#include "emit/quantization.h"
#include "emit/reset.h"
#include "emit/run_function.h"
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "support/integer.h"

static void print_ops(Caller *caller, const Block *block, int depth);

static void print_unused_pools(Text *out, const Caller *caller)
{
    const Interface *interface = caller->code->interface;
    for (int i = 0; i < interface->pools.count; i++)
        if (!caller->uses_pool[i])
            text_printf(out, "    (void)%s;\n", interface->pools.items[i].pointer);
}

static const char *truth(Caller *caller, const Op *op)
{
    const Op *extract = op_operand(op, 0)->op;
    if (builtin_code(extract) != BUILTIN_EXTRACT)
        op_fatal(caller->code->ctx, op, "needs a condition that is extracted from a tensor");
    return caller_buffer(caller, op_operand(extract, 0), "condition");
}

static void print_if(Caller *caller, const Op *op, int depth)
{
    c_line(&caller->text, depth, "if (*%s != 0U) {", truth(caller, op));
    print_ops(caller, &op->regions[0], depth + 1);
    if (op->regions[1].first != op->regions[1].last)
        c_line(&caller->text, depth, "} else {");
    print_ops(caller, &op->regions[1], depth + 1);
    c_line(&caller->text, depth, "}");
}

static void print_while(Caller *caller, const Op *op, int depth)
{
    c_line(&caller->text, depth, "for (;;) {");
    print_ops(caller, &op->regions[0], depth + 1);
    c_if(&caller->text, depth + 1,
         format_string(caller->code->ctx, "*%s == 0U", truth(caller, op->regions[0].last)),
         "break");
    print_ops(caller, &op->regions[1], depth + 1);
    c_line(&caller->text, depth, "}");
}

static bool is_statement(const Op *op)
{
    return loop_code(op) == LOOP_KERNEL || loop_code(op) == LOOP_CUSTOM || op->region_count;
}

static void print_op(Caller *caller, const Op *op, int depth)
{
    if (loop_code(op) == LOOP_CUSTOM || op->region_count)
        caller_switch_floats(caller, IN_CALLERS_STATE, depth);
    if (loop_code(op) == LOOP_KERNEL)
        call_kernel(caller, op, depth);
    else if (loop_code(op) == LOOP_CUSTOM)
        call_custom(caller, op, depth);
    else if (builtin_code(op) == BUILTIN_WHILE)
        print_while(caller, op, depth);
    else if (op->region_count)
        print_if(caller, op, depth);
}

static void print_resumption(Text *out, const Caller *caller)
{
    if (!caller->resume_count)
        text_puts(out, "    (void)budget;\n");
    for (int i = 1; i <= caller->resume_count; i++)
        c_if(out, 1, format_string(out->ctx, "progress[0] == %d", i),
             format_string(out->ctx, "goto resume_%d", i));
}

static void print_body(Text *out, Caller *caller)
{
    text_puts(out, caller->has_status ? "    int status = 0;\n" : "");
    text_puts(out, caller->switches_floats ? "    tosa_float_state callers_floats;\n" : "");
    text_puts(out, caller->saves_matrix ? "    tosa_matrix_state callers_matrix;\n" : "");
    if (caller_has_slices(caller))
        print_resumption(out, caller);
    text_puts(out, text_string(&caller->text));
    text_puts(out, caller_has_slices(caller) ? "    progress[0] = 0;\n" : "");
    text_puts(out, caller->has_status ? "    return status;\n}\n" : "    return 0;\n}\n");
    text_free(&caller->text);
    map_clear(caller->code->ctx, &caller->used);
}

typedef struct {
    Words parameters, arguments;
} Passed;

static void pass(Context *ctx, Passed *passed, const char *parameter, const char *argument)
{
    VEC_PUSH(ctx, &passed->parameters, parameter);
    VEC_PUSH(ctx, &passed->arguments, argument);
}

/* What a part uses, its caller uses too. */
static Passed pass_to_part(Caller *caller, const Caller *part)
{
    const Code *code = caller->code;
    Context *ctx = code->ctx;
    Passed passed = {0};
    if (caller_has_slices(caller))
        pass(ctx, &passed, "tosa_budget *budget, int32_t *progress", "budget, &progress[1]");
    for (int i = 0; i < code->interface->pools.count; i++) {
        const char *pointer = code->interface->pools.items[i].pointer;
        pass(ctx, &passed, format_string(ctx, "void *%s", pointer), pointer);
        caller->uses_pool[i] = true;
    }
    if (part->uses_weights)
        pass(ctx, &passed, "const void *weights", "weights");
    if (part->uses_state)
        pass(ctx, &passed, "void *state", "state");
    if (part->has_checks)
        pass(ctx, &passed, "int *wrong_layer", "wrong_layer");
    for (int i = 0; i < part->ports.count; i++) {
        const Port *port = part->ports.items[i];
        const Value *buffer =
            code->func->regions[0].arguments.items[port - code->entry->ports.items];
        pass(ctx, &passed, port_declaration(ctx, port), caller_buffer(caller, buffer, NULL));
    }
    caller->uses_weights |= part->uses_weights;
    caller->uses_state |= part->uses_state;
    return passed;
}

/* Moves some statements from `op` on into a function of their own, and gives the op after them. */
static const Op *print_part(Caller *caller, const Op *op, int depth)
{
    Code *code = caller->code;
    Context *ctx = code->ctx;
    Caller part = {.code = code, .text = {.ctx = ctx}};
    for (int count = 0; op && count < MAX_CALLS_IN_FUNCTION; op = op->next) {
        count += is_statement(op);
        print_op(&part, op, 1);
    }
    caller_switch_floats(&part, IN_CALLERS_STATE, 1);
    const Passed passed = pass_to_part(caller, &part);
    const char *name =
        format_string(ctx, "%s_part_%d", code->interface->prefix, ++code->part_count);
    c_list(code->functions, format_string(ctx, "static TOSA_NOINLINE int %s", name),
           passed.parameters.count, passed.parameters.items);
    text_puts(code->functions, "\n{\n");
    print_unused_pools(code->functions, &part);
    print_body(code->functions, &part);
    text_putc(code->functions, '\n');

    caller->has_status = true;

    caller_start_resumable(caller, 1 + part.callee_words, depth);
    c_indent(&caller->text, depth);
    c_list(&caller->text, format_string(ctx, "status |= %s", name), passed.arguments.count,
           passed.arguments.items);
    text_puts(&caller->text, ";\n");
    caller_end_resumable(caller, depth);
    return op;
}

/* Each block starts and ends in the floating-point state of the user's code. */
static void print_ops(Caller *caller, const Block *block, int depth)
{
    int count = 0;
    FOR_EACH_OP (op, block)
        count += is_statement(op);
    for (const Op *op = block->first; op;) {
        if (count > MAX_CALLS_IN_FUNCTION && is_statement(op)) {
            op = print_part(caller, op, depth);
        } else {
            print_op(caller, op, depth);
            op = op->next;
        }
    }
    caller_switch_floats(caller, IN_CALLERS_STATE, depth);
}

static void print_checks_of_arguments(Text *out, const Caller *run)
{
    const Interface *interface = run->code->interface;
    const EntryPoint *entry = run->code->entry;
    print_unused_pools(out, run);
    text_puts(out, run->uses_state || !interface->state_bytes ? "" : "    (void)state;\n");
    for (int i = 0; i < entry->ports.count && !interface->options->io_in_workspace; i++)
        if (!map_get(&run->used, &entry->ports.items[i]))
            text_printf(out, "    (void)%s;\n", entry->ports.items[i].name);
    if (interface->options->weights_in_file)
        c_if(out, 1,
             format_string(out->ctx, "tosa_weights_match(weights, %s_weights_header) == 0",
                           interface->prefix),
             "return TOSA2C_ERROR_WEIGHTS");
    if (run->code->kernels->functions.needs.floats)
        c_if(out, 1, "tosa_can_round_to_nearest() == 0", "return TOSA2C_ERROR_ROUNDING");
}

static void print_layers(Code *code, int tier)
{
    Text *out = code->functions;
    Caller run = {.code = code, .text = {.ctx = code->ctx}};
    code->check_count = 0;
    open_tier(out, code->kernels->tier);
    print_ops(&run, &code->func->regions[0], 1);
    if (code->interface->options->self_test && !code->check_count)
        diag_fatal(code->ctx, NO_LOC,
                   "--self-test has no layer to check: it leaves out floats, integers that come "
                   "from floats, and layers inside control flow");
    print_layers_signature(out, code->entry, tier);
    text_puts(out, "\n{\n");
    print_checks_of_arguments(out, &run);
    print_body(out, &run);
    code->progress_words = (int)max64(code->progress_words, 1 + run.callee_words);
    close_tier(out, code->kernels->tier);
    text_putc(out, '\n');
}

EntryNeeds print_entry_points(Text *out, const Interface *interface, const KernelSet *sets,
                              Weights *weights)
{
    Code code = {
        .ctx = interface->ctx, .interface = interface, .weights = weights, .functions = out};
    if (interface->state_bytes)
        print_reset(out, interface, weights);
    for (int i = 0; i < interface->entries.count; i++) {
        code.entry = &interface->entries.items[i];
        for (int tier = 0; tier < tier_count(interface->options->target); tier++) {
            code.func = code.entry->funcs[tier];
            code.kernels = &sets[tier];
            print_layers(&code, tier);
        }
        print_run_function(out, code.entry);
        define_quantization(out, code.entry, weights);
    }
    return (EntryNeeds){code.shares_floats, code.progress_words};
}
