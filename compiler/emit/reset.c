#include "emit/reset.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "loops/ops.h"

static void print_initial_value(Text *out, Weights *weights, const Op *variable, int number)
{
    const Attr *value = op_attr(variable, "initial_value");
    const int64_t offset = op_int(variable, "offset");
    const Type *type = op_attr(variable, "type")->type;
    const char *name = format_string(out->ctx, "variable_%d", number);
    if (!value || (dense_is_uniform(value) && dense_at(value, 0).i == 0)) {
        text_printf(out, "    tosa_memset(STATE(char *, %" PRId64 "), 0, %" PRId64 ");\n", offset,
                    type_bytes(type));
    } else if (dense_is_uniform(value)) {
        const int size = elem_bytes(type->elem);
        const Attr *one = dense_with_type(out->ctx, value, type_tensor_1d(out->ctx, type->elem, 1));
        c_line(out, 1, "for (size_t at = 0; at < %" PRId64 "U; at += %dU) {", type_bytes(type),
               size);
        c_line(out, 2, "tosa_memcpy(&STATE(char *, %" PRId64 ")[at], %s, %d);", offset,
               weights_reference(weights, one, name, false), size);
        c_line(out, 1, "}");
    } else {
        text_printf(out, "    tosa_memcpy(STATE(char *, %" PRId64 "), %s, %" PRId64 ");\n", offset,
                    weights_reference(weights, value, name, false), type_bytes(type));
    }
}

const char *reset_parameters(const Interface *interface, Form form)
{
    if (interface->options->updatable_weights)
        return form == AS_PARAMETERS ? "const void *weights, void *state" : "weights, state";
    return form == AS_PARAMETERS ? "void *state" : "state";
}

void print_reset(Text *out, const Interface *interface, Weights *weights)
{
    OpList variables = {0};
    FOR_EACH_OP (op, interface->entries.items[0].funcs[0]->parent)
        if (loop_code(op) == LOOP_VARIABLE)
            VEC_PUSH(out->ctx, &variables, op);
    Text body = {.ctx = out->ctx};
    const char *parameters = reset_parameters(interface, AS_PARAMETERS);
    const char *start = interface->options->updatable_weights ? "    (void)weights;\n" : "";
    int next = 0;
    for (int part = 1; variables.count - next > MAX_CALLS_IN_FUNCTION; part++) {
        text_printf(&body, "    %s_reset_%d(%s);\n", interface->prefix, part,
                    reset_parameters(interface, AS_ARGUMENTS));
        text_printf(out, "static TOSA_NOINLINE void %s_reset_%d(%s)\n{\n%s", interface->prefix,
                    part, parameters, start);
        for (; next < part * MAX_CALLS_IN_FUNCTION; next++)
            print_initial_value(out, weights, variables.items[next], next + 1);
        text_puts(out, "}\n\n");
    }
    for (; next < variables.count; next++)
        print_initial_value(&body, weights, variables.items[next], next + 1);
    text_printf(out, "void %s_reset(%s)\n{\n%s%s}\n\n", interface->prefix, parameters, start,
                text_string(&body));
    text_free(&body);
}
