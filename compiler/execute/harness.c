#include "execute/harness.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/reset.h"

/* Each table ends with a zero, since C has no empty arrays. */
static void write_tables(Text *out, const CompiledModel *model)
{
    const Interface *interface = model->code.interface;
    const Type *signature = model->signature;
    text_puts(out, "static const size_t harness_bytes[] = {");
    for (int i = 0; i < signature->input_count; i++)
        text_printf(out, "%" PRId64 ", ", type_bytes(signature->inputs[i]));
    for (int i = 0; i < signature->result_count; i++)
        text_printf(out, "%" PRId64 ", ", type_bytes(signature->results[i]));
    text_puts(out, "0};\nstatic const size_t harness_pool_bytes[] = {");
    for (int i = 0; i < interface->pools.count; i++)
        text_printf(out, "%s_%s_BYTES, ", interface->macro_prefix, interface->pools.items[i].stem);
    text_puts(out, "0};\nstatic const struct { int pool; size_t offset; } "
                   "harness_places[HARNESS_TENSORS + 1] = {");
    for (int i = 0; model->options.io_in_workspace && i < model->entry->ports.count; i++) {
        const char *port = model->entry->ports.items[i].macro;
        text_printf(out, "{%s, %s_OFFSET}, ",
                    model->options.pools.count ? format_string(out->ctx, "%s_POOL", port) : "0",
                    port);
    }
    text_puts(out, "{0, 0}};\n\n");
}

static void write_call(Text *out, const CompiledModel *model, const char *state)
{
    const int count = model->signature->input_count + model->signature->result_count;
    if (model->options.slice_budget)
        text_printf(
            out,
            "    static %s_place place;\n    int status = TOSA2C_UNFINISHED;\n"
            "    while (status == TOSA2C_UNFINISHED)\n        status = %s_run_slice(&place, ",
            model->code.prefix, model->entry->prefix);
    else
        text_printf(out, "    const int status = %s_run(", model->entry->prefix);
    for (int i = 0; i < model->code.interface->pools.count; i++)
        text_printf(out, "%spools[%d]", i ? ", " : "", i);
    text_printf(out, "%s%s", model->options.weights_in_file ? ", weights" : "", state);
    for (int i = 0; !model->options.io_in_workspace && i < count; i++)
        text_printf(out, ", tensors[%d]", i);
    text_puts(out, ");\n    return status;\n");
}

static void write_functions(Text *out, const CompiledModel *model)
{
    const bool has_state = model->code.state_bytes > 0;
    text_puts(out, "static void harness_start_state(const void *weights, void *state)\n{\n"
                   "    (void)weights, (void)state;\n");
    if (has_state)
        text_printf(out, "    %s_reset(%s);\n", model->code.prefix,
                    reset_parameters(model->code.interface, AS_ARGUMENTS));
    text_puts(out, "}\n\n");
    text_puts(out, "static int harness_call(void *const *pools, const void *weights, void *state,\n"
                   "                        void *const *tensors)\n{\n"
                   "    (void)weights, (void)state, (void)tensors;\n");
    write_call(out, model, has_state ? ", state" : "");
    text_puts(out, "}\n");
}

EmittedFile harness_header(Context *ctx, const CompiledModel *model, int calls, int measured_layers)
{
    const char *macro = c_upper_case(ctx, model->code.prefix);
    const Type *signature = model->signature;
    Text out = {.ctx = ctx};
    text_printf(&out, "#include \"%s.h\"\n\n", model->code.prefix);
    text_printf(
        &out, "enum { HARNESS_INPUTS = %d, HARNESS_TENSORS = %d, HARNESS_IO_IN_WORKSPACE = %d };\n",
        signature->input_count, signature->input_count + signature->result_count,
        model->options.io_in_workspace);
    text_printf(&out, "enum { HARNESS_POOLS = %d };\n", model->code.interface->pools.count);
    text_printf(&out, "static const size_t harness_alignment = %s_WORKSPACE_ALIGN;\n", macro);
    text_printf(&out, "static const size_t harness_state_bytes = %" PRId64 ";\n",
                model->code.state_bytes);
    text_printf(&out, "static const long harness_calls = %d;\n", calls);
    if (measured_layers != NOT_MEASURED)
        text_printf(&out, "#define HARNESS_LAYERS %d\n", measured_layers);
    if (model->options.weights_in_file)
        text_printf(&out, "#define HARNESS_CHECK_WEIGHTS %s_check_weights\n", model->code.prefix);
    if (model->options.dump_layers)
        text_puts(&out, "#define HARNESS_DUMPS_LAYERS\n");
    write_tables(&out, model);
    write_functions(&out, model);
    return (EmittedFile){"harness-model.h", out.bytes, .length = out.length};
}

EmittedFile header_with_hooks(Context *ctx, const CompiledModel *model, EmittedFile header)
{
    const char *macro = c_upper_case(ctx, model->code.prefix);
    Text out = {.ctx = ctx};
    if (model->options.dump_layers)
        text_printf(&out,
                    "#include <stddef.h>\n"
                    "void harness_dump_layer(int layer, const void *output, size_t bytes);\n"
                    "#define %s_AFTER_LAYER harness_dump_layer\n\n",
                    macro);
    else
        text_printf(&out,
                    "void harness_enter_layer(void);\nvoid harness_leave_layer(int layer);\n"
                    "#define %s_BEFORE_LAYER(layer) harness_enter_layer()\n"
                    "#define %s_AFTER_LAYER(layer, output, bytes) harness_leave_layer(layer)\n\n",
                    macro, macro);
    text_append(&out, header.bytes, header.length);
    return (EmittedFile){header.name, out.bytes, .length = out.length};
}
