#include "execute/shared_library.h"

#include <inttypes.h>
#include <string.h>

#include "emit/reset.h"
#include "execute/execute.h"
#include "runtime/tosa2c_base.h"
#include "support/file.h"
#include "support/integer.h"
#include "support/output.h"

void require_loadable(Context *ctx, const Target *target)
{
    if (target->toolchain)
        diag_fatal(ctx, NO_LOC,
                   "code for the target '%s' cannot be loaded on this machine; use --target=native",
                   target->name);
    if (!runs_here(target))
        diag_fatal(ctx, NO_LOC,
                   "this processor lacks instructions of the target '%s'; use --target=native",
                   target->name);
}

/* The caller's one block holds the state, then each pool. Past the last pool, gives its end. */
static int64_t pool_start(const Interface *interface, int pool)
{
    const int64_t alignment = buffer_alignment(interface->options->target);
    int64_t start = round_up(interface->state_bytes, alignment);
    for (int i = 0; i < pool; i++)
        start += round_up(interface->pools.items[i].bytes, alignment);
    return start;
}

/* Under --io=workspace, the caller's tensors are copied into the workspace and out of it. */
static void print_copies(Text *out, const EntryPoint *entry, bool of_inputs)
{
    for (int i = 0; i < entry->ports.count; i++) {
        const Port *port = &entry->ports.items[i];
        if (port->is_input != of_inputs)
            continue;
        const PoolOffset at = port_offset(entry, i);
        const char *inside = format_string(out->ctx, "(char *)memory + %" PRId64,
                                           pool_start(entry->interface, at.pool) + at.offset);
        const char *outside = format_string(out->ctx, "tensors[%d]", i);
        text_printf(out, "        memcpy(%s, %s, %s_BYTES);\n", of_inputs ? inside : outside,
                    of_inputs ? outside : inside, port->macro);
    }
}

static void print_case(Text *out, const EntryPoint *entry)
{
    const Interface *interface = entry->interface;
    const bool copies = interface->options->io_in_workspace;
    if (copies)
        print_copies(out, entry, true);
    text_printf(out, "        status = %s_run(", entry->prefix);
    for (int i = 0; i < interface->pools.count; i++)
        text_printf(out, "%s(char *)memory + %" PRId64, i ? ", " : "", pool_start(interface, i));
    text_printf(out, "%s%s", interface->options->weights_in_file ? ", weights" : "",
                interface->state_bytes ? ", memory" : "");
    for (int i = 0; !copies && i < entry->ports.count; i++)
        text_printf(out, ", tensors[%d]", i);
    text_puts(out, ");\n");
    if (copies)
        print_copies(out, entry, false);
}

static void print_call(Text *out, const Interface *interface)
{
    text_puts(out, "EXPORTED const char *tosa2c_loaded_call(int entry, void *memory, const void "
                   "*weights,\n                                        void *const *tensors)\n{\n"
                   "    int status;\n    (void)weights, (void)tensors;\n    switch (entry) {\n");
    for (int i = 0; i < interface->entries.count; i++) {
        text_printf(out, "    case %d:\n", i);
        print_case(out, &interface->entries.items[i]);
        text_puts(out, "        break;\n");
    }
    text_puts(out, "    default:\n        return \"there is no such entry point\";\n    }\n");
    for (int bit = 1; bit <= TOSA2C_ERROR_ROUNDING; bit *= 2)
        text_printf(out, "    if (status & %d)\n        return \"%s\";\n", bit,
                    status_meaning(bit));
    text_printf(out, "    return status ? \"%s\" : NULL;\n}\n", status_meaning(0));
}

static EmittedFile adapter(Context *ctx, const Interface *interface)
{
    Text out = {.ctx = ctx};
    print_banner(&out, interface);
    text_printf(&out,
                "#include <string.h>\n\n#include \"%s.h\"\n\n"
                "#define EXPORTED __attribute__((visibility(\"default\")))\n\n"
                "EXPORTED const size_t tosa2c_loaded_bytes = %" PRId64 ";\n"
                "EXPORTED const size_t tosa2c_loaded_alignment = %s_WORKSPACE_ALIGN;\n\n"
                "EXPORTED void tosa2c_loaded_reset(void *state, const void *weights)\n{\n"
                "    (void)state, (void)weights;\n",
                interface->prefix, pool_start(interface, interface->pools.count),
                interface->macro_prefix);
    if (interface->state_bytes)
        text_printf(&out, "    %s_reset(%s);\n", interface->prefix,
                    reset_parameters(interface, AS_ARGUMENTS));
    text_puts(&out, "}\n\n");
    print_call(&out, interface);
    return (EmittedFile){"harness-library.c", out.bytes, .length = out.length};
}

void write_shared_library(Context *ctx, const CompiledModel *model, const BuildOptions *options,
                          const char *directory)
{
    const EmittedModel *code = &model->code;
    const char *weight_file = format_string(ctx, "%s.weights", code->prefix);
    Program program = {model->options.target,
                       options,
                       code->prefix,
                       .uses_openmp = code->has_parallel_loops,
                       .builds_side_by_side = code->has_kernel_files,
                       .is_shared_library = true};
    VEC(OutputFile) products = {0};
    for (int i = 0; i < code->files.count; i++) {
        VEC_PUSH(ctx, &program.files, code->files.items[i]);
        if (strcmp(code->files.items[i].name, weight_file) == 0)
            VEC_PUSH(ctx, &products, code->files.items[i]);
    }
    VEC_PUSH(ctx, &program.files, adapter(ctx, code->interface));

    TempDir dir;
    temp_dir_push(ctx, &dir, NULL);
    const Source *library = read_scratch_file(ctx, program_build(&dir, &program));
    cleanup_pop(ctx);
    VEC_PUSH(ctx, &products,
             (OutputFile){format_string(ctx, "%s.so", code->prefix), library->bytes,
                          .length = library->length});
    output_files(ctx, directory, products.count, products.items);
    heap_free(ctx, library->storage);
}
