#include <inttypes.h>

#include "emit/shape_table.h"

#include "emit/c_text.h"
#include "ir/builtin.h"
#include "loops/streaming.h"
#include "support/integer.h"

typedef struct {
    const char *prefix;
    VEC(const EntryPoint *) rows; /* the smallest inputs first */
} Table;

static const char *shapes_of(const EntryPoint *entry)
{
    return op_string(entry->funcs[0], SHAPES_OF_ATTR);
}

/* The extents of a streamed input's whole window; NULL for any other port. */
static const Attr *window_of(const EntryPoint *entry, int port)
{
    const Attr *dicts = op_attr(entry->funcs[0], "arg_attrs");
    const Attr *window = dicts ? dict_get(dicts->items[port], WINDOW_ATTR) : NULL;
    return window && window->kind == ATTR_INTS ? window : NULL;
}

/* A streamed input counts with its whole window. */
static int64_t input_bytes(const EntryPoint *entry)
{
    int64_t bytes = 0;
    for (int i = 0; i < entry->ports.count && entry->ports.items[i].is_input; i++) {
        const Type *type = entry->ports.items[i].type;
        const Attr *window = window_of(entry, i);
        int64_t size = window ? elem_bytes(type->elem) : type_bytes(type);
        for (int d = 0; window && d < window->count; d++)
            size = saturating_mul(size, window->ints[d]);
        bytes = saturating_add(bytes, size);
    }
    return bytes;
}

static void add_row(Context *ctx, Table *table, const EntryPoint *entry)
{
    VEC_PUSH(ctx, &table->rows, entry);
    const EntryPoint **row = &VEC_LAST(&table->rows);
    for (; row > table->rows.items && input_bytes(row[-1]) > input_bytes(entry); row--)
        row[0] = row[-1];
    *row = entry;
}

/* The entry points of one function follow each other. */
static void for_each_table(Text *out, const Interface *interface,
                           void (*print)(Text *, const Table *))
{
    Context *ctx = interface->ctx;
    const EntryPoint *end = interface->entries.items + interface->entries.count;
    for (const EntryPoint *entry = interface->entries.items; entry < end;) {
        const char *function = shapes_of(entry);
        Table table = {.prefix = function && *function
                                     ? format_string(ctx, "%s_%s", interface->prefix,
                                                     c_identifier_tail(ctx, function))
                                     : interface->prefix};
        for (; entry < end && shapes_of(entry) == function; entry++)
            add_row(ctx, &table, entry);
        if (function)
            print(out, &table);
    }
}

/* An argument may have had an unknown rank. */
static int greatest_rank(const Table *table, int port)
{
    int64_t rank = 1;
    for (int i = 0; i < table->rows.count; i++)
        rank = max64(rank, table->rows.items[i]->ports.items[port].type->rank);
    return (int)rank;
}

static bool names_pools(const EntryPoint *entry)
{
    return entry->interface->options->io_in_workspace && entry->interface->options->pools.count;
}

static void declare(Text *out, const Table *table)
{
    const EntryPoint *first = table->rows.items[0];
    const char *macro = c_upper_case(out->ctx, table->prefix);
    text_puts(out,
              "\n/* An entry point for each shape, the smallest first. */\ntypedef struct {\n");
    for (int i = 0; i < first->ports.count; i++) {
        const char *place = first->ports.items[i].place;
        text_printf(out, "    int32_t %s_shape[%d];\n", place, greatest_rank(table, i));
        if (window_of(first, i))
            text_printf(out, "    int32_t %s_window[%d];\n", place, greatest_rank(table, i));
        if (names_pools(first))
            text_printf(out, "    int %s_pool;\n", place);
        if (first->interface->options->io_in_workspace)
            text_printf(out, "    size_t %s_offset;\n", place);
    }
    Words parameters = {0};
    add_run_parameters(&parameters, first, AS_PARAMETERS);
    c_indent(out, 1);
    c_list(out, "int (*run)", parameters.count, parameters.items);
    text_printf(out,
                ";\n} %s_shape;\n\n#define %s_SHAPE_COUNT %d\n"
                "extern const %s_shape %s_shapes[%s_SHAPE_COUNT];\n",
                table->prefix, macro, table->rows.count, table->prefix, table->prefix, macro);
}

static void print_window(Text *out, const Attr *window)
{
    for (int d = 0; window && d < window->count; d++)
        text_printf(out, "%s%" PRId64, d ? ", " : "{", window->ints[d]);
    text_puts(out, window ? "}, " : "");
}

static void define(Text *out, const Table *table)
{
    text_printf(out, "const %s_shape %s_shapes[] = {\n", table->prefix, table->prefix);
    for (int r = 0; r < table->rows.count; r++) {
        const EntryPoint *entry = table->rows.items[r];
        text_puts(out, "    {");
        for (int i = 0; i < entry->ports.count; i++) {
            text_printf(out, "%s_SHAPE, ", entry->ports.items[i].macro);
            print_window(out, window_of(entry, i));
            if (names_pools(entry))
                text_printf(out, "%s_POOL, ", entry->ports.items[i].macro);
            if (entry->interface->options->io_in_workspace)
                text_printf(out, "%s_OFFSET, ", entry->ports.items[i].macro);
        }
        text_printf(out, "%s_run},\n", entry->prefix);
    }
    text_puts(out, "};\n\n");
}

void declare_shape_tables(Text *out, const Interface *interface)
{
    for_each_table(out, interface, declare);
}

void define_shape_tables(Text *out, const Interface *interface)
{
    for_each_table(out, interface, define);
}
