#include "emit/self_test.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "loops/buffer.h"
#include "loops/known_input.h"
#include "support/integer.h"

typedef VEC(const char *) Words;

typedef enum { AS_PARAMETERS, AS_ARGUMENTS } Form;

static void add_memories(Words *words, const Interface *interface, Form form)
{
    Context *ctx = interface->ctx;
    VEC_PUSH(ctx, words, form == AS_PARAMETERS ? "void *workspace" : "workspace");
    if (interface->options->weights_in_file)
        VEC_PUSH(ctx, words, form == AS_PARAMETERS ? "const void *weights" : "weights");
    if (interface->state_bytes)
        VEC_PUSH(ctx, words, form == AS_PARAMETERS ? "void *state" : "state");
}

static void print_layers(Text *out, const Interface *interface, const char *first, Form form)
{
    Context *ctx = interface->ctx;
    Words words = {0};
    VEC_PUSH(ctx, &words, first);
    add_memories(&words, interface, form);
    for (int i = 0; i < interface->ports.count && !interface->options->io_in_workspace; i++) {
        const Port *port = &interface->ports.items[i];
        VEC_PUSH(ctx, &words, form == AS_PARAMETERS ? port_declaration(ctx, port) : port->name);
    }
    c_list(out, format_string(ctx, "%s_layers", interface->prefix), words.count, words.items);
}

void print_layers_signature(Text *out, const Interface *interface)
{
    text_puts(out, "static int ");
    print_layers(out, interface, "int *wrong_layer", AS_PARAMETERS);
}

static void print_signature(Text *out, const Interface *interface)
{
    Words words = {0};
    add_memories(&words, interface, AS_PARAMETERS);
    c_list(out, format_string(interface->ctx, "int %s_self_test", interface->prefix), words.count,
           words.items);
}

/* The offset of each port, then the size of all. Ports that are pointers follow the workspace. */
static const int64_t *lay_out_ports(const Interface *interface)
{
    int64_t *offsets = NEW_ARRAY(interface->ctx, int64_t, interface->ports.count + 1);
    int64_t end = interface->workspace_bytes;
    for (int i = 0; i < interface->ports.count; i++) {
        if (interface->options->io_in_workspace) {
            offsets[i] = op_ints(interface->func, "argument_offsets")[i];
        } else {
            offsets[i] = round_up(end, buffer_alignment(interface->options->target));
            end = offsets[i] + type_bytes(interface->ports.items[i].type);
        }
    }
    offsets[interface->ports.count] = end;
    return offsets;
}

void print_self_test_declaration(Text *out, const Interface *interface)
{
    text_printf(out,
                "\n/* Runs a known input in a workspace of this size. Gives 0, the number of the "
                "first layer whose\n * result is wrong, or TOSA2C_ERROR_ bits negated.%s */\n"
                "#define %s_SELF_TEST_WORKSPACE_BYTES %" PRId64 "\n",
                interface->state_bytes ? " Resets the state, before and after." : "",
                interface->macro_prefix, lay_out_ports(interface)[interface->ports.count]);
    print_signature(out, interface);
    text_puts(out, ";\n");
}

static void print_known_input(Text *out, const Interface *interface, int index)
{
    const Port *port = &interface->ports.items[index];
    const int64_t bytes = type_bytes(port->type);
    const KnownInput known =
        known_input(port->type->elem, known_input_choice(interface->func, index));
    text_printf(out, "    tosa_known_input(%s, %" PRId64 ", %d, 0x%x, %d);\n", port->name, bytes,
                known.stride, known.mask, index);
    if (known.base)
        text_printf(out, "    tosa_known_base(%s, %" PRId64 ", %d, 0x%x);\n", port->name, bytes,
                    known.stride, known.base);
}

static void print_known_ports(Text *out, const Interface *interface)
{
    const int64_t *offsets = lay_out_ports(interface);
    for (int i = 0; i < interface->ports.count; i++) {
        const Port *port = &interface->ports.items[i];
        const char *type = c_storage_type(port->type->elem);
        if (port->is_input || !interface->options->io_in_workspace)
            text_printf(out, "    %s *%s = (%s *)(void *)((char *)workspace + %" PRId64 ");\n",
                        type, port->name, type, offsets[i]);
        if (port->is_input)
            print_known_input(out, interface, i);
    }
}

void print_self_test(Text *out, const Interface *interface)
{
    const char *reset = interface->state_bytes
                            ? format_string(out->ctx, "    %s_reset(state);\n", interface->prefix)
                            : "";
    text_putc(out, '\n');
    print_run_signature(out, interface);
    text_puts(out, "\n{\n    return ");
    print_layers(out, interface, "NULL", AS_ARGUMENTS);
    text_puts(out, ";\n}\n\n");

    print_signature(out, interface);
    text_puts(out, "\n{\n");
    print_known_ports(out, interface);
    text_printf(out, "%s    int wrong_layer = 0;\n    const int status = ", reset);
    print_layers(out, interface, "&wrong_layer", AS_ARGUMENTS);
    text_printf(out, ";\n%s    return wrong_layer ? wrong_layer : -status;\n}\n", reset);
}
