#include "emit/custom.h"

#include <inttypes.h>

#include "emit/c_text.h"

static const char *custom_function_name(const Interface *interface, const Op *op)
{
    Context *ctx = interface->ctx;
    return format_string(ctx, "%s_custom_%s_%s", interface->prefix,
                         c_identifier(ctx, op_string(op, "domain_name"), "domain"),
                         c_identifier(ctx, op_string(op, "operator_name"), "operator"));
}

typedef struct {
    Text *out;
    const Interface *interface;
    Map declared; /* by name, the first op that calls it */
} Customs;

static void declare_custom(Op *op, void *user)
{
    Customs *customs = user;
    Context *ctx = customs->out->ctx;
    const char *prefix = customs->interface->prefix;
    if (loop_code(op) != LOOP_CUSTOM)
        return;
    const char *name = intern(ctx, custom_function_name(customs->interface, op));
    const Op *first = map_get(&customs->declared, name);
    if (first && (op_string(first, "operator_name") != op_string(op, "operator_name") ||
                  op_string(first, "domain_name") != op_string(op, "domain_name")))
        op_fatal(ctx, op, "would call %s(), as another custom operator does; rename one of them",
                 name);
    if (first)
        return;
    if (!customs->declared.entries)
        text_printf(
            customs->out,
            "\n/* A tensor as a custom operator sees it; `type` is MLIR's name, such as \"i8\". "
            "*/\n"
            "typedef struct {\n    const char *type;\n    int rank;\n    const int32_t *shape;\n"
            "    const void *input;\n    void *output;\n} %s_tensor;\n\n"
            "/* You supply these. A result other than 0 makes %s_run() give TOSA2C_ERROR_CUSTOM. "
            "*/\n",
            prefix, prefix);
    map_put(ctx, &customs->declared, name, op);
    const char *const parameters[] = {format_string(ctx, "const %s_tensor *inputs", prefix),
                                      "int input_count",
                                      format_string(ctx, "const %s_tensor *outputs", prefix),
                                      "int output_count",
                                      "const char *attrs",
                                      "size_t attrs_length"};
    c_list(customs->out, format_string(ctx, "int %s", name), COUNT_OF(parameters), parameters);
    text_puts(customs->out, ";\n");
}

void declare_customs(Text *out, const Interface *interface)
{
    Customs customs = {out, interface, {0}};
    for (int i = 0; i < interface->entries.count; i++)
        op_walk((Op *)interface->entries.items[i].funcs[0], declare_custom, &customs);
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
            caller_buffer(caller, op_operand(op, i),
                          format_string(code->ctx, "custom_%d_%d", code->custom_count, i));
        c_line(out, depth + 1, "{\"%s\", %d, shape%d, %s, %s},", elem_name(type->elem), type->rank,
               i, is_input ? buffer : "NULL", is_input ? "NULL" : buffer);
    }
    if (first == last) /* C has no empty arrays. */
        c_line(out, depth + 1, "{NULL, 0, NULL, NULL, NULL},");
    c_line(out, depth, "};");
}

void call_custom(Caller *caller, const Op *op, int depth)
{
    Code *code = caller->code;
    Text *out = &caller->text;
    const Attr *attrs = op_attr(op, "implementation_attrs");
    const int input_count = (int)op_int(op, "input_count");
    const Attr *bytes =
        attr_dense(code->ctx, type_tensor_1d(code->ctx, ELEM_U8, attrs->count + 1), attrs->string);
    const char *name = format_string(code->ctx, "custom_%d_attrs", ++code->custom_count);
    caller->has_status = true;
    caller_start_resumable(caller, 0, depth);
    if (caller_has_slices(caller))
        c_line(out, depth, "(void)tosa_affords(budget, budget->whole);");
    caller_end_resumable(caller, depth);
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
