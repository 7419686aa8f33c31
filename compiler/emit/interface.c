#include "emit/interface.h"

#include <inttypes.h>
#include <string.h>

#include "emit/c_text.h"
#include "ir/builtin.h"
#include "loops/stage.h"
#include "support/integer.h"
#include "support/path.h"
#include "support/wildcards.h"

/* A parameter's name starts with its place, as in in0_image. Whatever the model calls it, it then
 * differs from every other, from the keywords and from any platform's macros. */
static void add_ports(EntryPoint *entry)
{
    Context *ctx = entry->interface->ctx;
    const Op *func = entry->funcs[0];
    const int input_count = (int)op_int(func, "input_count");
    for (int i = 0; i < func->regions[0].arguments.count; i++) {
        Port port = {.model_name = func_argument_name(func, i),
                     .type = func->regions[0].arguments.items[i]->type,
                     .is_input = i < input_count};
        port.place = port.is_input ? format_string(ctx, "in%d", i)
                                   : format_string(ctx, "out%d", i - input_count);
        port.name = c_identifier(
            ctx, format_string(ctx, "%s_%s", port.place, port.model_name ? port.model_name : ""),
            port.place);
        port.macro =
            format_string(ctx, "%s_%s", entry->macro_prefix, c_upper_case(ctx, port.place));
        VEC_PUSH(ctx, &entry->ports, port);
    }
}

static bool starts_like_a_port(const char *upper)
{
    const char *number =
        upper + (strncmp(upper, "IN", 2) == 0 ? 2 : 0) + (strncmp(upper, "OUT", 3) == 0 ? 3 : 0);
    return number != upper && *number >= '0' && *number <= '9';
}

/* The prefix also names the model's files, which share a folder with the runtime's and, on an
 * include path, would hide the system's. */
static const char *model_prefix(Context *ctx, const char *name)
{
    static const char taken[] =
        " TOSA ARM_ACLE ARM_MVE ARM_NEON ASSERT ENDIAN ERRNO FEATURES FENV FLOAT LIMITS MATH OMP "
        "RISCV_VECTOR "
        "SIGNAL STDARG STDBOOL STDDEF STDINT STDIO STDLIB STRING STRINGS TIME UNISTD WASM_SIMD128 ";
    const char *prefix = c_identifier(ctx, name, "model");
    const char *upper = c_upper_case(ctx, prefix);
    const bool clashes = strncmp(upper, "TOSA2C", 6) == 0 || starts_like_a_port(upper) ||
                         matches_wildcards("*INTRIN", upper) ||
                         strstr(taken, format_string(ctx, " %s ", upper));
    return clashes ? format_string(ctx, "model_%s", prefix) : prefix;
}

static void add_pools(Interface *interface)
{
    Context *ctx = interface->ctx;
    const Pools *given = &interface->options->pools;
    for (const Pool *pool = given->items; pool < given->items + given->count; pool++)
        VEC_PUSH(ctx, &interface->pools,
                 (PoolInterface){format_string(ctx, "pool_%s", pool->name),
                                 .stem = c_upper_case(ctx, pool->name)});
    if (!given->count)
        VEC_PUSH(ctx, &interface->pools, (PoolInterface){"workspace", .stem = "WORKSPACE"});
}

static bool bytes_exceed_pools(const Interface *interface, const Op *func)
{
    const Pools *given = &interface->options->pools;
    bool exceeds = false;
    for (int pool = 0; pool < given->count; pool++)
        exceeds |= pool_bytes(func, pool) > given->items[pool].bytes;
    return exceeds;
}

static bool names_other_bytes(const Interface *interface, const char *stem)
{
    Context *ctx = interface->ctx;
    const char *macro = format_string(ctx, "%s_%s", interface->macro_prefix, stem);
    bool does = strstr(" WORKSPACE STATE WEIGHTS ", format_string(ctx, " %s ", stem)) ||
                strstr(stem, "SELF_TEST_");
    for (int e = 0; e < interface->entries.count; e++)
        for (int i = 0; i < interface->entries.items[e].ports.count; i++)
            does |= strcmp(macro, interface->entries.items[e].ports.items[i].macro) == 0;
    return does;
}

static void check_pool_names(const Interface *interface)
{
    for (int i = 0; i < interface->options->pools.count; i++)
        if (names_other_bytes(interface, interface->pools.items[i].stem))
            diag_fatal(interface->ctx, NO_LOC,
                       "the pool '%s' needs another name: %s_%s_BYTES means something else",
                       interface->options->pools.items[i].name, interface->macro_prefix,
                       interface->pools.items[i].stem);
}

static OpList planned_functions(const Interface *interface, const Op *module, int tier)
{
    Context *ctx = interface->ctx;
    OpList funcs = {0};
    FOR_EACH_OP (op, &module->regions[0]) {
        if (builtin_code(op) != BUILTIN_FUNC)
            continue;
        if ((funcs.count && !is_linked(module)) || !op_attr(op, "workspace_bytes"))
            op_fatal(ctx, op,
                     "cannot be printed as C: the pipeline must leave one function, and end with "
                     "plan-memory");
        require_bufferized(ctx, op);
        if (interface->options->io_in_workspace != !!op_attr(op, "argument_offsets"))
            op_fatal(ctx, op, "was planned for another value of --io");
        if (pool_count(op) != interface->pools.count || bytes_exceed_pools(interface, op))
            op_fatal(ctx, op, "was planned for other pools than --pool gives");
        VEC_PUSH(ctx, &funcs, op);
    }
    if (!funcs.count)
        diag_fatal(ctx, module->loc, "the module has no function to print as C");
    module_require_target(ctx, module, target_tier(interface->options->target, tier).target);
    return funcs;
}

/* Two names must differ in more than their case, since macros are in upper case. */
static void name_entry(const Interface *interface, EntryPoint *entry)
{
    Context *ctx = interface->ctx;
    entry->name = op_string(entry->funcs[0], "sym_name");
    entry->prefix =
        is_linked(op_parent(entry->funcs[0]))
            ? format_string(ctx, "%s_%s", interface->prefix, c_identifier_tail(ctx, entry->name))
            : interface->prefix;
    entry->macro_prefix = c_upper_case(ctx, entry->prefix);
    for (const EntryPoint *other = interface->entries.items; other < entry; other++)
        if (strcmp(other->macro_prefix, entry->macro_prefix) == 0)
            diag_fatal(ctx, NO_LOC,
                       "the entry points '%s' and '%s' would have one name in C; rename one",
                       other->name, entry->name);
}

static void add_tier(Interface *interface, const Op *module, int tier)
{
    const OpList funcs = planned_functions(interface, module, tier);
    for (int i = 0; i < funcs.count; i++) {
        if (i == interface->entries.count)
            VEC_PUSH(interface->ctx, &interface->entries, (EntryPoint){.interface = interface});
        interface->entries.items[i].funcs[tier] = funcs.items[i];
        for (int p = 0; p < interface->pools.count; p++) {
            PoolInterface *pool = &interface->pools.items[p];
            const int64_t growth = max64(pool_bytes(funcs.items[i], p) - pool->bytes, 0);
            pool->bytes += growth;
            interface->workspace_bytes += growth;
        }
    }
    interface->state_bytes = max64(interface->state_bytes, op_int(module, "tosa2c.state_bytes"));
}

const Interface *interface_of(Context *ctx, Op *const *modules, const CodegenOptions *options)
{
    Interface *interface = NEW(ctx, Interface);
    *interface = (Interface){ctx, COPY_ARRAY(ctx, CodegenOptions, options, 1),
                             .prefix = model_prefix(ctx, options->name)};
    interface->macro_prefix = c_upper_case(ctx, interface->prefix);
    add_pools(interface);
    for (int tier = 0; tier < tier_count(options->target); tier++)
        add_tier(interface, modules[tier], tier);
    for (int i = 0; i < interface->entries.count; i++) {
        name_entry(interface, &interface->entries.items[i]);
        add_ports(&interface->entries.items[i]);
    }
    check_pool_names(interface);
    return interface;
}

PoolOffset port_offset(const EntryPoint *entry, int port)
{
    return pool_offset(entry->funcs[0], op_ints(entry->funcs[0], "argument_offsets")[port]);
}

const char *port_declaration(Context *ctx, const Port *port)
{
    return format_string(ctx, "%s%s *%s", port->is_input ? "const " : "",
                         c_storage_type(port->type->elem), port->name);
}

void add_memories(Words *words, const Interface *interface, Form form)
{
    Context *ctx = interface->ctx;
    for (int i = 0; i < interface->pools.count; i++)
        VEC_PUSH(ctx, words,
                 format_string(ctx, "%s%s", form == AS_PARAMETERS ? "void *" : "",
                               interface->pools.items[i].pointer));
    if (interface->options->weights_in_file)
        VEC_PUSH(ctx, words, form == AS_PARAMETERS ? "const void *weights" : "weights");
    if (interface->state_bytes)
        VEC_PUSH(ctx, words, form == AS_PARAMETERS ? "void *state" : "state");
}

void add_run_parameters(Words *words, const EntryPoint *entry, Form form)
{
    Context *ctx = entry->interface->ctx;
    add_memories(words, entry->interface, form);
    for (int i = 0; i < entry->ports.count && !entry->interface->options->io_in_workspace; i++) {
        const Port *port = &entry->ports.items[i];
        VEC_PUSH(ctx, words, form == AS_PARAMETERS ? port_declaration(ctx, port) : port->name);
    }
}

void print_run_signature(Text *out, const EntryPoint *entry)
{
    Words words = {0};
    add_run_parameters(&words, entry, AS_PARAMETERS);
    c_list(out, format_string(out->ctx, "int %s_run", entry->prefix), words.count, words.items);
}

static void print_source_names(Text *out, const Interface *interface)
{
    const Source *previous = NULL;
    for (int i = 0; i < interface->entries.count; i++) {
        const Source *source = interface->entries.items[i].funcs[0]->loc.source;
        const char *name = source ? source->name : interface->prefix;
        if (i && source == previous)
            continue;
        text_puts(out, i ? " and " : "");
        c_comment_text(out, base_name(name));
        previous = source;
    }
}

void print_banner(Text *out, const Interface *interface)
{
    static const char *const goals[] = {
        [OPTIMIZE_SPEED] = "speed", [OPTIMIZE_MEMORY] = "memory", [OPTIMIZE_SIZE] = "size"};
    const CodegenOptions *options = interface->options;
    text_puts(out, "/* ");
    if (options->updatable_weights)
        text_puts(out, "A network with updatable weights");
    else
        print_source_names(out, interface);
    text_printf(out,
                ", compiled by tosa2c " TOSA2C_VERSION
                ". Do not edit.\n * --target=%s --threads=%d --optimize=%s --strategy=",
                options->target->name, options->threads, goals[options->optimize]);
    c_comment_text(out, options->strategy ? options->strategy : "auto");
    if (options->max_ram)
        text_printf(out, " --max-ram=%" PRId64, options->max_ram);
    for (int i = 0; i < options->pools.count; i++)
        text_printf(out, " --pool=%s=%" PRId64, options->pools.items[i].name,
                    options->pools.items[i].bytes);
    if (options->slice_budget)
        text_printf(out, " --slice=%" PRId64, options->slice_budget);
    text_printf(out, "\n * Workspace: %" PRId64 " bytes. State: %" PRId64 " bytes. */\n",
                interface->workspace_bytes, interface->state_bytes);
}
