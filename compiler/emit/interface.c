#include "emit/interface.h"

#include <inttypes.h>
#include <string.h>

#include "emit/c_text.h"
#include "ir/builtin.h"
#include "loops/buffer.h"
#include "loops/stage.h"

/* A parameter's name starts with its place, as in in0_image. Whatever the model calls it, it then
 * differs from every other, from the keywords and from any platform's macros. */
static void add_ports(Interface *interface)
{
    Context *ctx = interface->ctx;
    const Op *func = interface->func;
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
            format_string(ctx, "%s_%s", interface->macro_prefix, c_upper_case(ctx, port.place));
        VEC_PUSH(ctx, &interface->ports, port);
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
        " TOSA ARM_MVE ARM_NEON ASSERT ENDIAN ERRNO FEATURES FENV FLOAT IMMINTRIN LIMITS MATH OMP "
        "SIGNAL STDARG STDBOOL STDDEF STDINT STDIO STDLIB STRING STRINGS TIME UNISTD ";
    const char *prefix = c_identifier(ctx, name, "model");
    const char *upper = c_upper_case(ctx, prefix);
    const bool clashes = strncmp(upper, "TOSA2C", 6) == 0 || starts_like_a_port(upper) ||
                         strstr(taken, format_string(ctx, " %s ", upper));
    return clashes ? format_string(ctx, "model_%s", prefix) : prefix;
}

Interface interface_of(Context *ctx, const Op *module, const CodegenOptions *options)
{
    Interface interface = {.ctx = ctx, .options = options, .module = module};
    FOR_EACH_OP (op, &module->regions[0]) {
        if (builtin_code(op) != BUILTIN_FUNC)
            continue;
        if (interface.func || !op_attr(op, "workspace_bytes"))
            op_fatal(ctx, op,
                     "cannot be printed as C: the pipeline must leave one function, and end with "
                     "plan-memory");
        interface.func = op;
    }
    if (!interface.func)
        diag_fatal(ctx, module->loc, "the module has no function to print as C");
    require_bufferized(ctx, interface.func);
    module_require_target(ctx, module, options->target);
    if (options->io_in_workspace != !!op_attr(interface.func, "argument_offsets"))
        op_fatal(ctx, interface.func, "was planned for another value of --io");
    interface.prefix = model_prefix(ctx, options->name);
    interface.macro_prefix = c_upper_case(ctx, interface.prefix);
    interface.workspace_bytes = op_int(interface.func, "workspace_bytes");
    interface.state_bytes = op_int(module, "tosa2c.state_bytes");
    add_ports(&interface);
    return interface;
}

const char *port_declaration(Context *ctx, const Port *port)
{
    return format_string(ctx, "%s%s *%s", port->is_input ? "const " : "",
                         c_storage_type(port->type->elem), port->name);
}

void print_run_signature(Text *out, const Interface *interface)
{
    Context *ctx = interface->ctx;
    VEC(const char *) parameters = {0};
    VEC_PUSH(ctx, &parameters, "void *workspace");
    if (interface->options->weights_in_file)
        VEC_PUSH(ctx, &parameters, "const void *weights");
    if (interface->state_bytes)
        VEC_PUSH(ctx, &parameters, "void *state");
    for (int i = 0; i < interface->ports.count && !interface->options->io_in_workspace; i++)
        VEC_PUSH(ctx, &parameters, port_declaration(ctx, &interface->ports.items[i]));
    c_list(out, format_string(ctx, "int %s_run", interface->prefix), parameters.count,
           parameters.items);
}

const char *custom_function_name(const Interface *interface, const Op *op)
{
    Context *ctx = interface->ctx;
    return format_string(ctx, "%s_custom_%s_%s", interface->prefix,
                         c_identifier(ctx, op_string(op, "domain_name"), "domain"),
                         c_identifier(ctx, op_string(op, "operator_name"), "operator"));
}

void print_banner(Text *out, const Interface *interface)
{
    static const char *const goals[] = {
        [OPTIMIZE_SPEED] = "speed", [OPTIMIZE_MEMORY] = "memory", [OPTIMIZE_SIZE] = "size"};
    const CodegenOptions *options = interface->options;
    const Source *source = interface->func->loc.source;
    const char *name = source ? source->name : interface->prefix;
    text_puts(out, "/* ");
    c_comment_text(out, strrchr(name, '/') ? strrchr(name, '/') + 1 : name);
    text_printf(out,
                ", compiled by tosa2c " TOSA2C_VERSION
                ". Do not edit.\n * --target=%s --threads=%d --optimize=%s --strategy=",
                options->target->name, options->threads, goals[options->optimize]);
    c_comment_text(out, options->strategy ? options->strategy : "auto");
    if (options->max_ram)
        text_printf(out, " --max-ram=%" PRId64, options->max_ram);
    text_printf(out, "\n * Workspace: %" PRId64 " bytes. State: %" PRId64 " bytes. */\n",
                interface->workspace_bytes, interface->state_bytes);
}
