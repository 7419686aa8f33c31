#include "emit/header.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/custom.h"
#include "emit/quantization.h"
#include "emit/reset.h"
#include "emit/run_function.h"
#include "emit/self_test.h"
#include "emit/shape_table.h"
#include "emit/weight_file.h"
#include "loops/buffer.h"
#include "support/integer.h"

static void define(Text *out, const char *stem, const char *name, int64_t value)
{
    text_printf(out, "#define %s_%s %" PRId64 "\n", stem, name, value);
}

static void print_port(Text *out, const EntryPoint *entry, int index)
{
    const Port *port = &entry->ports.items[index];
    const Type *type = port->type;
    text_printf(out, "\n/* %s ", port->is_input ? "Input" : "Output");
    c_comment_text(out, port->model_name ? port->model_name : port->name);
    text_printf(out, ": %s, stored as %s. */\n", elem_name(type->elem), c_storage_type(type->elem));
    define(out, port->macro, "BYTES", type_bytes(type));
    define(out, port->macro, "COUNT", type_count(type));
    define(out, port->macro, "RANK", type->rank);
    text_printf(out, "#define %s_SHAPE ", port->macro);
    c_shape(out, type);
    text_putc(out, '\n');
    if (!entry->interface->options->io_in_workspace)
        return;
    if (entry->interface->options->pools.count)
        define(out, port->macro, "POOL", port_offset(entry, index).pool);
    define(out, port->macro, "OFFSET", port_offset(entry, index).offset);
}

static void print_pools(Text *out, const Interface *interface)
{
    if (!interface->options->pools.count)
        return;
    text_puts(out, "\n/* The pools that the workspace is cut into, from number 0. Each has its "
                   "alignment. */\n");
    for (int i = 0; i < interface->pools.count; i++)
        text_printf(out, "#define %s_%s_BYTES %" PRId64 "\n", interface->macro_prefix,
                    interface->pools.items[i].stem, interface->pools.items[i].bytes);
}

/* Portable code may be built for a smaller machine than tosa2c allowed for. */
static void print_address_check(Text *out, const Interface *interface)
{
    int64_t largest = max64(interface->workspace_bytes, interface->state_bytes);
    for (int e = 0; e < interface->entries.count; e++)
        for (int i = 0; i < interface->entries.items[e].ports.count; i++)
            largest = max64(largest, type_bytes(interface->entries.items[e].ports.items[i].type));
    if (largest > INT32_MAX)
        text_printf(out,
                    "#if PTRDIFF_MAX < %" PRId64 "\n"
                    "#error \"this model needs 64-bit addresses\"\n#endif\n\n",
                    largest);
}

static void declare_weight_check(Text *out, const Interface *interface)
{
    text_puts(out, "\n/* Call it after loading the weight file. Gives 0 if its size and every byte "
                   "are right, else\n * TOSA2C_ERROR_WEIGHTS. */\n");
    print_weight_check_signature(out, interface);
    text_puts(out, ";\n");
}

static void print_ports(Text *out, const EntryPoint *entry)
{
    for (int i = 0; i < entry->ports.count; i++)
        print_port(out, entry, i);
    print_quantization(out, entry);
}

static void declare_place(Text *out, const Interface *interface, int progress_words)
{
    text_printf(
        out,
        "\n/* How far a run in slices has come. All zeros before it starts, and again after "
        "it ends. */\n"
        "typedef struct {\n    int32_t errors;\n    int32_t progress[%d];\n} %s_place;\n",
        progress_words, interface->prefix);
}

static void declare_entry(Text *out, const EntryPoint *entry)
{
    const CodegenOptions *options = entry->interface->options;
    text_puts(out, "\n/* Gives 0, or TOSA2C_ERROR_ bits. ");
    text_puts(out, options->io_in_workspace
                       ? "Inputs and outputs lie in the workspace at their offsets.\n"
                         " * A run overwrites the inputs. */\n"
                       : "The workspace needs no initial value. No output may overlap\n"
                         " * another argument. */\n");
    print_run_signature(out, entry);
    text_puts(out, ";\n");
    if (options->slice_budget) {
        text_puts(out, "\n/* Does a slice of that work. While it gives TOSA2C_UNFINISHED, call it "
                       "again with the "
                       "same\n * arguments, and leave their contents alone. The last call gives "
                       "the run's status. */\n");
        print_slice_signature(out, entry);
        text_puts(out, ";\n");
    }
    if (options->self_test)
        print_self_test_declaration(out, entry);
    declare_quantization(out, entry);
}

void print_header(Text *out, const Interface *interface, int64_t weight_bytes, int progress_words)
{
    const char *macro = interface->macro_prefix;
    const int64_t alignment = buffer_alignment(interface->options->target);
    print_banner(out, interface);
    text_printf(out, "#ifndef %s_MODEL_H\n#define %s_MODEL_H\n\n#include \"tosa2c_base.h\"\n",
                macro, macro);
    text_puts(out, interface->options->slice_budget ? "#include \"tosa2c_slice.h\"\n" : "");
    text_puts(out, has_quantized_ports(interface) ? "#include \"tosa2c_quantize.h\"\n\n" : "\n");
    print_address_check(out, interface);
    define(out, macro, "WORKSPACE_BYTES", interface->workspace_bytes);
    define(out, macro, "WORKSPACE_ALIGN", alignment);
    if (interface->state_bytes) {
        define(out, macro, "STATE_BYTES", interface->state_bytes);
        define(out, macro, "STATE_ALIGN", alignment);
    }
    define(out, macro, "WEIGHTS_BYTES", weight_bytes);
    if (interface->options->weights_in_file)
        define(out, macro, "WEIGHTS_ALIGN", alignment);
    print_pools(out, interface);
    for (int i = 0; i < interface->entries.count; i++)
        print_ports(out, &interface->entries.items[i]);

    text_puts(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    declare_customs(out, interface);
    if (interface->options->weights_in_file)
        declare_weight_check(out, interface);
    if (interface->state_bytes)
        text_printf(
            out,
            "\n/* Gives the variables their initial values; call it before the first run. */\n"
            "void %s_reset(%s);\n",
            interface->prefix, reset_parameters(interface, AS_PARAMETERS));
    if (interface->options->slice_budget)
        declare_place(out, interface, progress_words);
    for (int i = 0; i < interface->entries.count; i++)
        declare_entry(out, &interface->entries.items[i]);
    declare_shape_tables(out, interface);
    text_puts(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}
