#include "emit/example.h"

#include "emit/c_text.h"
#include "loops/ops.h"

static void note_custom(Op *op, void *has_custom)
{
    *(bool *)has_custom |= loop_code(op) == LOOP_CUSTOM;
}

bool can_have_example(const Interface *interface)
{
    bool has_custom = false;
    for (int i = 0; i < interface->entries.count; i++)
        op_walk((Op *)interface->entries.items[i].funcs[0], note_custom, &has_custom);
    return !has_custom && !interface->options->weights_in_file;
}

/* C has no empty arrays. */
static void print_memory(Text *out, const char *macro, const char *name, const char *stem,
                         int64_t bytes)
{
    text_printf(out, "alignas(%s_WORKSPACE_ALIGN) static unsigned char %s[%s_%s_BYTES%s];\n", macro,
                name, macro, stem, bytes ? "" : " + 1");
}

static void print_port(Text *out, const EntryPoint *entry, int index)
{
    const Interface *interface = entry->interface;
    const Port *port = &entry->ports.items[index];
    const char *type = c_storage_type(port->type->elem);
    if (interface->options->io_in_workspace)
        text_printf(out, "%s *const %s = (%s *)(void *)(%s + %s_OFFSET);\n", type, port->name, type,
                    interface->pools.items[port_offset(entry, index).pool].pointer, port->macro);
    else
        text_printf(out, "static %s %s[%s_COUNT%s];\n", type, port->name, port->macro,
                    type_count(port->type) ? "" : " + 1");
}

static void print_call(Text *out, const EntryPoint *entry)
{
    const Interface *interface = entry->interface;
    Words arguments = {0};
    add_run_parameters(&arguments, entry, AS_ARGUMENTS);
    text_puts(out, "\n/* Fill the inputs before this, and read the outputs after it. */\n"
                   "static int run_model(void)\n{\n");
    if (interface->state_bytes)
        text_printf(out, "    %s_reset(state); /* leave it out to go on from the last run */\n",
                    interface->prefix);
    text_puts(out, "    return ");
    c_list(out, format_string(out->ctx, "%s_run", entry->prefix), arguments.count, arguments.items);
    text_puts(out, ";\n}\n");
}

void print_example(Text *out, const Interface *interface)
{
    const EntryPoint *entry = &interface->entries.items[0];
    text_printf(out, "#include \"%s.h\"\n\n", interface->prefix);
    for (int i = 0; i < interface->pools.count; i++) {
        const PoolInterface *pool = &interface->pools.items[i];
        print_memory(out, interface->macro_prefix, pool->pointer, pool->stem, pool->bytes);
    }
    if (interface->state_bytes)
        print_memory(out, interface->macro_prefix, "state", "STATE", interface->state_bytes);
    for (int i = 0; i < entry->ports.count; i++)
        print_port(out, entry, i);
    print_call(out, entry);
}
