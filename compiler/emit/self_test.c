#include "emit/self_test.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "loops/buffer.h"
#include "loops/known_input.h"
#include "support/integer.h"

static void print_signature(Text *out, const EntryPoint *entry)
{
    Words words = {0};
    add_memories(&words, entry->interface, AS_PARAMETERS);
    c_list(out, format_string(entry->interface->ctx, "int %s_self_test", entry->prefix),
           words.count, words.items);
}

/* The offset of each port, then the size of all. Ports that are pointers follow the workspace. */
static const int64_t *lay_out_ports(const EntryPoint *entry)
{
    int64_t *offsets = NEW_ARRAY(entry->interface->ctx, int64_t, entry->ports.count + 1);
    int64_t end = entry->interface->workspace_bytes;
    for (int i = 0; i < entry->ports.count; i++) {
        if (entry->interface->options->io_in_workspace) {
            offsets[i] = op_ints(entry->funcs[0], "argument_offsets")[i];
        } else {
            offsets[i] = round_up(end, buffer_alignment(entry->interface->options->target));
            end = offsets[i] + type_bytes(entry->ports.items[i].type);
        }
    }
    offsets[entry->ports.count] = end;
    return offsets;
}

void print_self_test_declaration(Text *out, const EntryPoint *entry)
{
    text_printf(out,
                "\n/* Runs a known input in a workspace of this size. Gives 0, the number of the "
                "first layer whose\n * result is wrong, or TOSA2C_ERROR_ bits negated.%s */\n"
                "#define %s_SELF_TEST_WORKSPACE_BYTES %" PRId64 "\n",
                entry->interface->state_bytes ? " Resets the state, before and after." : "",
                entry->macro_prefix, lay_out_ports(entry)[entry->ports.count]);
    print_signature(out, entry);
    text_puts(out, ";\n");
}

static void print_known_input(Text *out, const EntryPoint *entry, int index)
{
    const Port *port = &entry->ports.items[index];
    const int64_t bytes = type_bytes(port->type);
    const KnownInput known =
        known_input(port->type->elem, known_input_choice(entry->funcs[0], index));
    text_printf(out, "    tosa_known_input(%s, %" PRId64 ", %d, 0x%x, %d);\n", port->name, bytes,
                known.stride, known.mask, index);
    if (known.base)
        text_printf(out, "    tosa_known_base(%s, %" PRId64 ", %d, 0x%x);\n", port->name, bytes,
                    known.stride, known.base);
}

static void print_known_ports(Text *out, const EntryPoint *entry)
{
    const int64_t *offsets = lay_out_ports(entry);
    for (int i = 0; i < entry->ports.count; i++) {
        const Port *port = &entry->ports.items[i];
        const char *type = c_storage_type(port->type->elem);
        if (port->is_input || !entry->interface->options->io_in_workspace)
            text_printf(out, "    %s *%s = (%s *)(void *)((char *)workspace + %" PRId64 ");\n",
                        type, port->name, type, offsets[i]);
        if (port->is_input)
            print_known_input(out, entry, i);
    }
}

static const char *reset_call(const Interface *interface)
{
    return interface->state_bytes
               ? format_string(interface->ctx, "    %s_reset(state);\n", interface->prefix)
               : "";
}

void print_self_test_start(Text *out, const EntryPoint *entry)
{
    print_signature(out, entry);
    text_puts(out, "\n{\n");
    print_known_ports(out, entry);
    text_printf(
        out, "%s    int wrong_layer = 0;\n    const int status = ", reset_call(entry->interface));
}

void print_self_test_end(Text *out, const EntryPoint *entry)
{
    text_printf(out, ";\n%s    return wrong_layer ? wrong_layer : -status;\n}\n\n",
                reset_call(entry->interface));
}
