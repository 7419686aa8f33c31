#include "emit/self_test.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/reset.h"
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

typedef struct {
    PoolOffset *ports;
    int64_t pool_bytes[MAX_POOLS];
} TestLayout;

static int roomiest_pool(const Pools *pools, const int64_t *used)
{
    int best = 0;
    for (int i = 1; i < pools->count; i++)
        if (pools->items[i].bytes - used[i] > pools->items[best].bytes - used[best])
            best = i;
    return best;
}

/* Inputs and outputs that the caller would pass get room behind the model's own buffers. */
static TestLayout lay_out_ports(const EntryPoint *entry)
{
    const Interface *interface = entry->interface;
    TestLayout layout = {.ports = NEW_ARRAY(interface->ctx, PoolOffset, entry->ports.count)};
    for (int i = 0; i < interface->pools.count; i++)
        layout.pool_bytes[i] = interface->pools.items[i].bytes;
    for (int i = 0; i < entry->ports.count; i++) {
        if (interface->options->io_in_workspace) {
            layout.ports[i] = port_offset(entry, i);
            continue;
        }
        const int pool = roomiest_pool(&interface->options->pools, layout.pool_bytes);
        const int64_t offset =
            round_up(layout.pool_bytes[pool], buffer_alignment(interface->options->target));
        layout.ports[i] = (PoolOffset){pool, offset};
        layout.pool_bytes[pool] = offset + type_bytes(entry->ports.items[i].type);
    }
    return layout;
}

void print_self_test_declaration(Text *out, const EntryPoint *entry)
{
    const Interface *interface = entry->interface;
    const TestLayout layout = lay_out_ports(entry);
    text_printf(out,
                "\n/* Runs a known input in a workspace of this size. Gives 0, the number of the "
                "first layer whose\n * result is wrong, or TOSA2C_ERROR_ bits negated.%s */\n",
                interface->state_bytes ? " Resets the state, before and after." : "");
    for (int i = 0; i < interface->pools.count; i++)
        text_printf(out, "#define %s_SELF_TEST_%s_BYTES %" PRId64 "\n", entry->macro_prefix,
                    interface->pools.items[i].stem, layout.pool_bytes[i]);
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
        text_printf(out, "    tosa_known_base(%s, %" PRId64 ", %d, 0x%xU);\n", port->name, bytes,
                    known.stride, known.base);
}

static void print_known_ports(Text *out, const EntryPoint *entry)
{
    const PoolOffset *at = lay_out_ports(entry).ports;
    for (int i = 0; i < entry->ports.count; i++) {
        const Port *port = &entry->ports.items[i];
        const char *type = c_storage_type(port->type->elem);
        if (port->is_input || !entry->interface->options->io_in_workspace)
            text_printf(out, "    %s *%s = (%s *)(void *)&((char *)%s)[%" PRId64 "];\n", type,
                        port->name, type, entry->interface->pools.items[at[i].pool].pointer,
                        at[i].offset);
        if (port->is_input)
            print_known_input(out, entry, i);
    }
}

static const char *reset_call(const Interface *interface)
{
    return interface->state_bytes
               ? format_string(interface->ctx, "    %s_reset(%s);\n", interface->prefix,
                               reset_parameters(interface, AS_ARGUMENTS))
               : "";
}

void print_self_test_start(Text *out, const EntryPoint *entry)
{
    print_signature(out, entry);
    text_puts(out, "\n{\n");
    print_known_ports(out, entry);
    text_printf(out, "%s    int wrong_layer = 0;\n", reset_call(entry->interface));
}

void print_self_test_end(Text *out, const EntryPoint *entry)
{
    text_printf(out, "%s    return wrong_layer != 0 ? wrong_layer : -status;\n}\n\n",
                reset_call(entry->interface));
}
