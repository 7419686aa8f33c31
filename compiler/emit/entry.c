#include "emit/entry.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/quantization.h"
#include "emit/reset.h"
#include "emit/run_function.h"
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "support/integer.h"

typedef struct {
    Context *ctx;
    const Interface *interface;
    Weights *weights;
    Text *functions;         /* those that the one being printed calls */
    const EntryPoint *entry; /* that is being printed */
    const Op *func;
    const KernelSet *kernels;
    bool shares_floats; /* with the caller, a later call or a custom operator */
    int part_count, custom_count, check_count;
    int progress_words;
} Code;

/* A function that calls kernels. */
typedef struct {
    Code *code;
    Text text;
    Map used; /* the ports below */
    VEC(const Port *) ports;
    bool uses_pool[MAX_POOLS];
    bool uses_state, uses_weights, has_status, has_checks;
    bool switches_floats;
    FloatState float_state; /* after what is printed so far */
    /* With slices: where it can go on, and the words of progress that its callees keep. */
    int resume_count, callee_words;
} Caller;

static void print_ops(Caller *caller, const Block *block, int depth);

static const char *in_workspace(Caller *caller, const char *type, int64_t offset)
{
    const Code *code = caller->code;
    const PoolOffset at = pool_offset(code->func, offset);
    caller->uses_pool[at.pool] = true;
    if (!code->interface->options->pools.count)
        return format_string(code->ctx, "BUFFER(%s *, %" PRId64 ")", type, offset);
    return format_string(code->ctx, "BUFFER(%s *, %s, %" PRId64 ")", type,
                         code->interface->pools.items[at.pool].pointer, at.offset);
}

static void print_unused_pools(Text *out, const Caller *caller)
{
    const Interface *interface = caller->code->interface;
    for (int i = 0; i < interface->pools.count; i++)
        if (!caller->uses_pool[i])
            text_printf(out, "    (void)%s;\n", interface->pools.items[i].pointer);
}

static const char *reference(Caller *caller, const Value *buffer, const char *constant_name)
{
    Code *code = caller->code;
    const char *type = c_storage_type(buffer->type->elem);
    int64_t offset;
    if (value_static(buffer)) {
        caller->uses_weights |= code->interface->options->weights_in_file;
        return weights_reference(code->weights, value_static(buffer), constant_name, true);
    }
    if (workspace_offset(code->func, buffer, &offset))
        return in_workspace(caller, type, offset);
    code->shares_floats |= elem_is_float(buffer->type->elem);
    if (buffer->op) {
        caller->uses_state = true;
        return format_string(code->ctx, "STATE(%s *, %" PRId64 ")", type,
                             op_int(buffer->op, "offset"));
    }
    const Port *port = &code->entry->ports.items[buffer->index];
    if (!map_get(&caller->used, port))
        VEC_PUSH(code->ctx, &caller->ports, port);
    map_put(code->ctx, &caller->used, port, port);
    return port->name;
}

static void print_check(Caller *caller, const Op *op, const char *output, int depth)
{
    const Kernel *kernel = kernel_properties(op);
    c_indent(&caller->text, depth);
    const bool is_in_file = caller->code->interface->options->updatable_weights;
    const char *checksum =
        is_in_file
            ? weights_number(caller->code->weights, ELEM_U32, (Scalar){.i = kernel->checksum})
            : format_string(caller->code->ctx, "0x%08" PRIx64 "U", kernel->checksum);
    text_printf(&caller->text, "tosa_check_layer(wrong_layer, %d, %s, %" PRId64 ", %s);\n",
                kernel->layer, output, type_bytes(op_operand_type(op, kernel_output(op))),
                checksum);
    caller->uses_weights |= is_in_file;
    caller->has_checks = true;
    caller->code->check_count++;
}

/* A run of kernels shares one switch. Each block starts and ends in the caller's state. */
static void switch_floats(Caller *caller, FloatState wanted, int depth)
{
    if (wanted == IN_ANY_STATE || wanted == caller->float_state)
        return;
    if (caller->float_state != IN_CALLERS_STATE)
        c_line(&caller->text, depth, "tosa_leave_floats(&callers_floats);");
    if (wanted != IN_CALLERS_STATE)
        c_line(&caller->text, depth, "tosa_%s_floats(&callers_floats);",
               wanted == IN_HELD_STATE ? "hold" : "enter");
    caller->switches_floats = true;
    caller->float_state = wanted;
}

static bool has_slices(const Caller *caller)
{
    return caller->code->interface->options->slice_budget;
}

/* The next slice comes back here, if what follows spends the budget. */
static void start_resumable(Caller *caller, int words, int depth)
{
    if (!has_slices(caller))
        return;
    caller->callee_words = (int)max64(caller->callee_words, words);
    caller->resume_count++;
    c_indent(&caller->text, depth);
    text_printf(&caller->text, "progress[0] = %d;\nresume_%d:\n", caller->resume_count,
                caller->resume_count);
}

static void end_resumable(Caller *caller, int depth)
{
    if (!has_slices(caller))
        return;
    switch_floats(caller, IN_CALLERS_STATE, depth);
    caller->has_status = true;
    c_if(&caller->text, depth, "budget->is_spent != 0", "return status");
}

/* A layer may take several kernels, as when it first copies an operand. */
static bool layer_goes_on(const Op *op, bool forwards)
{
    const int layer = kernel_properties(op)->layer;
    do
        op = forwards ? op->next : op->previous;
    while (op && (loop_code(op) == LOOP_BUFFER || op_has_trait(op, TRAIT_CONSTANT)));
    return kernel_properties(op) && kernel_properties(op)->layer == layer;
}

static void print_kernel_call(Caller *caller, const Op *op, int depth)
{
    Code *code = caller->code;
    const Function *entry = &VEC_LAST(&kernel_properties(op)->functions);
    const char **arguments = NEW_ARRAY(code->ctx, const char *, op->operand_count);
    for (int i = 0; i < op->operand_count; i++) {
        const char *name =
            format_string(code->ctx, "%s_%s", entry->name, entry->variables.items[i].name);
        arguments[i] = reference(caller, op_operand(op, i), name);
    }
    const Callee callee = *kernel_callee(code->kernels, op);
    if (!has_slices(caller))
        switch_floats(caller, callee.state, depth);
    const int layer = kernel_properties(op)->layer;
    const char *hook = code->interface->macro_prefix;
    if (layer && !layer_goes_on(op, false)) {
        c_line(&caller->text, depth, "%s_BEFORE_LAYER(%d);", hook, layer);
    }
    start_resumable(caller, callee.function.progress_words, depth);
    switch_floats(caller, callee.state, depth);
    c_indent(&caller->text, depth);
    caller->has_status |= entry->has_status;
    text_puts(&caller->text, entry->has_status ? "status |= " : "");
    c_call(&caller->text, &callee.function, 1, op->operand_count, arguments);
    text_puts(&caller->text, ";\n");
    end_resumable(caller, depth);
    const int output = kernel_output(op);
    if (code->interface->options->self_test && layer && kernel_properties(op)->checksum)
        print_check(caller, op, arguments[output], depth);
    if (layer && !layer_goes_on(op, true)) {
        c_indent(&caller->text, depth);
        text_printf(&caller->text, "%s_AFTER_LAYER(%d, %s, %" PRId64 ");\n", hook, layer,
                    arguments[output], type_bytes(op_operand_type(op, output)));
    }
}

static void print_shapes(Text *out, const Op *op, int depth)
{
    for (int i = 0; i < op->operand_count; i++) {
        c_indent(out, depth);
        text_printf(out, "static const int32_t shape%d[] = ", i);
        c_shape(out, op_operand_type(op, i));
        text_puts(out, ";\n");
    }
}

static void print_tensor_list(Caller *caller, const Op *op, bool is_input, int depth)
{
    Code *code = caller->code;
    Text *out = &caller->text;
    const int input_count = (int)op_int(op, "input_count");
    const int first = is_input ? 0 : input_count;
    const int last = is_input ? input_count : op->operand_count;
    c_line(out, depth, "const %s_tensor %s[] = {", code->interface->prefix,
           is_input ? "inputs" : "outputs");
    for (int i = first; i < last; i++) {
        const Type *type = op_operand_type(op, i);
        code->shares_floats |= elem_is_float(type->elem);
        const char *buffer =
            reference(caller, op_operand(op, i),
                      format_string(code->ctx, "custom_%d_%d", code->custom_count, i));
        c_line(out, depth + 1, "{\"%s\", %d, shape%d, %s, %s},", elem_name(type->elem), type->rank,
               i, is_input ? buffer : "NULL", is_input ? "NULL" : buffer);
    }
    if (first == last) /* C has no empty arrays. */
        c_line(out, depth + 1, "{NULL, 0, NULL, NULL, NULL},");
    c_line(out, depth, "};");
}

static void print_custom_call(Caller *caller, const Op *op, int depth)
{
    Code *code = caller->code;
    Text *out = &caller->text;
    const Attr *attrs = op_attr(op, "implementation_attrs");
    const int input_count = (int)op_int(op, "input_count");
    const Attr *bytes =
        attr_dense(code->ctx, type_tensor_1d(code->ctx, ELEM_U8, attrs->count + 1), attrs->string);
    const char *name = format_string(code->ctx, "custom_%d_attrs", ++code->custom_count);
    caller->has_status = true;
    start_resumable(caller, 0, depth);
    if (has_slices(caller))
        c_line(out, depth, "(void)tosa_affords(budget, budget->whole);");
    end_resumable(caller, depth);
    c_line(out, depth, "{");
    print_shapes(out, op, depth + 1);
    print_tensor_list(caller, op, true, depth + 1);
    print_tensor_list(caller, op, false, depth + 1);
    c_if(out, depth + 1,
         format_string(code->ctx, "%s(inputs, %d, outputs, %d, (const char *)%s, %" PRId64 ") != 0",
                       custom_function_name(code->interface, op), input_count,
                       op->operand_count - input_count,
                       weights_reference(code->weights, bytes, name, false), attrs->count),
         "status |= TOSA2C_ERROR_CUSTOM");
    c_line(out, depth, "}");
}

static const char *truth(Caller *caller, const Op *op)
{
    const Op *extract = op_operand(op, 0)->op;
    if (builtin_code(extract) != BUILTIN_EXTRACT)
        op_fatal(caller->code->ctx, op, "needs a condition that is extracted from a tensor");
    return reference(caller, op_operand(extract, 0), "condition");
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
        switch_floats(caller, IN_CALLERS_STATE, depth);
    if (loop_code(op) == LOOP_KERNEL)
        print_kernel_call(caller, op, depth);
    else if (loop_code(op) == LOOP_CUSTOM)
        print_custom_call(caller, op, depth);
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
    if (has_slices(caller))
        print_resumption(out, caller);
    text_puts(out, text_string(&caller->text));
    text_puts(out, has_slices(caller) ? "    progress[0] = 0;\n" : "");
    text_puts(out, caller->has_status ? "    return status;\n}\n" : "    return 0;\n}\n");
    text_free(&caller->text);
    map_clear(caller->code->ctx, &caller->used);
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
    switch_floats(&part, IN_CALLERS_STATE, 1);
    VEC(const char *) parameters = {0};
    VEC(const char *) arguments = {0};
    if (has_slices(caller)) {
        VEC_PUSH(ctx, &parameters, "tosa_budget *budget, int32_t *progress");
        VEC_PUSH(ctx, &arguments, "budget, &progress[1]");
    }
    for (int i = 0; i < code->interface->pools.count; i++) {
        const char *pointer = code->interface->pools.items[i].pointer;
        VEC_PUSH(ctx, &parameters, format_string(ctx, "void *%s", pointer));
        VEC_PUSH(ctx, &arguments, pointer);
        caller->uses_pool[i] = true;
    }
    const bool uses[] = {part.uses_weights, part.uses_state};
    const char *const names[] = {"weights", "state"};
    for (int i = 0; i < COUNT_OF(uses); i++) {
        if (!uses[i])
            continue;
        VEC_PUSH(ctx, &parameters,
                 format_string(ctx, "%svoid *%s", i == 0 ? "const " : "", names[i]));
        VEC_PUSH(ctx, &arguments, names[i]);
    }
    if (part.has_checks) {
        VEC_PUSH(ctx, &parameters, "int *wrong_layer");
        VEC_PUSH(ctx, &arguments, "wrong_layer");
    }
    for (int i = 0; i < part.ports.count; i++) {
        const Port *port = part.ports.items[i];
        const int index = (int)(port - code->entry->ports.items);
        VEC_PUSH(ctx, &parameters, port_declaration(ctx, port));
        VEC_PUSH(ctx, &arguments,
                 reference(caller, code->func->regions[0].arguments.items[index], NULL));
    }
    const char *name =
        format_string(ctx, "%s_part_%d", code->interface->prefix, ++code->part_count);
    c_list(code->functions, format_string(ctx, "static TOSA_NOINLINE int %s", name),
           parameters.count, parameters.items);
    text_puts(code->functions, "\n{\n");
    print_unused_pools(code->functions, &part);
    print_body(code->functions, &part);
    text_putc(code->functions, '\n');

    caller->has_status = true;
    caller->uses_weights |= part.uses_weights;
    caller->uses_state |= part.uses_state;
    start_resumable(caller, 1 + part.callee_words, depth);
    c_indent(&caller->text, depth);
    c_list(&caller->text, format_string(ctx, "status |= %s", name), arguments.count,
           arguments.items);
    text_puts(&caller->text, ";\n");
    end_resumable(caller, depth);
    return op;
}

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
    switch_floats(caller, IN_CALLERS_STATE, depth);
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
