#include "emit/caller.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "loops/buffer.h"
#include "support/integer.h"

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

const char *caller_buffer(Caller *caller, const Value *buffer, const char *constant_name)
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

void caller_switch_floats(Caller *caller, FloatState wanted, int depth)
{
    if (wanted == IN_ANY_STATE || wanted == caller->float_state)
        return;
    const bool uses_matrix = caller->code->kernels->functions.needs.uses_matrix;
    if (uses_matrix && caller->float_state == IN_STANDARD_STATE)
        c_line(&caller->text, depth, "tosa_restore_matrix(&callers_matrix);");
    if (caller->float_state != IN_CALLERS_STATE)
        c_line(&caller->text, depth, "tosa_leave_floats(&callers_floats);");
    if (wanted != IN_CALLERS_STATE)
        c_line(&caller->text, depth, "tosa_%s_floats(&callers_floats);",
               wanted == IN_HELD_STATE ? "hold" : "enter");
    if (uses_matrix && wanted == IN_STANDARD_STATE) {
        c_line(&caller->text, depth, "tosa_save_matrix(&callers_matrix);");
        caller->saves_matrix = true;
    }
    caller->switches_floats = true;
    caller->float_state = wanted;
}

bool caller_has_slices(const Caller *caller)
{
    return caller->code->interface->options->slice_budget;
}

void caller_start_resumable(Caller *caller, int words, int depth)
{
    if (!caller_has_slices(caller))
        return;
    caller->callee_words = (int)max64(caller->callee_words, words);
    caller->resume_count++;
    c_line(&caller->text, depth, "progress[0] = %d;", caller->resume_count);
    c_line(&caller->text, 0, "resume_%d:", caller->resume_count);
}

void caller_end_resumable(Caller *caller, int depth)
{
    if (!caller_has_slices(caller))
        return;
    caller_switch_floats(caller, IN_CALLERS_STATE, depth);
    caller->has_status = true;
    c_if(&caller->text, depth, "budget->is_spent != 0", "return status");
}

static void print_check(Caller *caller, const Op *op, const char *output, int depth)
{
    const Kernel *kernel = kernel_properties(op);
    const bool is_in_file = caller->code->interface->options->updatable_weights;
    const char *checksum =
        is_in_file
            ? weights_number(caller->code->weights, ELEM_U32, (Scalar){.i = kernel->checksum})
            : format_string(caller->code->ctx, "0x%08" PRIx64 "U", kernel->checksum);
    c_line(&caller->text, depth, "tosa_check_layer(wrong_layer, %d, %s, %" PRId64 ", %s);",
           kernel->layer, output, type_bytes(op_operand_type(op, kernel_output(op))), checksum);
    caller->uses_weights |= is_in_file;
    caller->has_checks = true;
    caller->code->check_count++;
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

void call_kernel(Caller *caller, const Op *op, int depth)
{
    Code *code = caller->code;
    const Function *entry = &VEC_LAST(&kernel_properties(op)->functions);
    const char **arguments = NEW_ARRAY(code->ctx, const char *, op->operand_count);
    for (int i = 0; i < op->operand_count; i++) {
        const char *name =
            format_string(code->ctx, "%s_%s", entry->name, entry->variables.items[i].name);
        arguments[i] = caller_buffer(caller, op_operand(op, i), name);
    }
    const Callee callee = *kernel_callee(code->kernels, op);
    /* A slice switches after its label. Otherwise this keeps the switch out of the layer's time. */
    if (!caller_has_slices(caller))
        caller_switch_floats(caller, callee.state, depth);
    const int layer = kernel_properties(op)->layer;
    const char *hook = code->interface->macro_prefix;
    if (layer && !layer_goes_on(op, false))
        c_line(&caller->text, depth, "%s_BEFORE_LAYER(%d);", hook, layer);
    caller_start_resumable(caller, callee.function.progress_words, depth);
    caller_switch_floats(caller, callee.state, depth);
    c_indent(&caller->text, depth);
    caller->has_status |= entry->has_status;
    text_puts(&caller->text, entry->has_status ? "status |= " : "");
    c_call(&caller->text, &callee.function, 1, op->operand_count, arguments);
    text_puts(&caller->text, ";\n");
    caller_end_resumable(caller, depth);
    const int output = kernel_output(op);
    if (code->interface->options->self_test && layer && kernel_properties(op)->checksum)
        print_check(caller, op, arguments[output], depth);
    if (layer && !layer_goes_on(op, true)) {
        c_indent(&caller->text, depth);
        text_printf(&caller->text, "%s_AFTER_LAYER(%d, %s, %" PRId64 ");\n", hook, layer,
                    arguments[output], type_bytes(op_operand_type(op, output)));
    }
}
