#include "api/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "api/pools.h"
#include "emit/package.h"
#include "loops/port_quant.h"
#include "passes/entry/ports.h"
#include "passes/entry/shapes.h"
#include "passes/option.h"
#include "passes/pipeline.h"
#include "passes/strategies/strategy.h"
#include "support/integer.h"
#include "support/spelling.h"
#include "support/words.h"
#include "target/chips.h"
#include "tosa/environment.h"

enum { MAX_ROUNDS = 10000, MAX_CALLS = 1000000, MAX_SLICE = 1000000000 };

static void check_target(Context *ctx, const char *value)
{
    if (target_named(value))
        return;
    Suggestion suggestion = {.typed = value};
    Text targets = {.ctx = ctx};
    suggestion_offer(&suggestion, "native");
    for (const Target *const *target = all_targets; *target; target++) {
        suggestion_offer(&suggestion, (*target)->name);
        text_printf(&targets, ", %s", (*target)->name);
    }
    for (const Chip *chip = all_chips; chip->names; chip++) {
        for (const char *name = chip->names; *name; name += strspn(name, " ")) {
            const size_t length = strcspn(name, " ");
            suggestion_offer(&suggestion, intern_bytes(ctx, name, length));
            name += length;
        }
    }
    diag_fatal(ctx, NO_LOC,
               "unknown target '%s'; did you mean '%s'? The choices are: native%s, and cores and "
               "chips such as cortex-m33, esp32-c3 and rp2040",
               value, suggestion.nearest, text_string(&targets));
}

int64_t parse_byte_count(const char *text)
{
    char *unit;
    const long long count = strtoll(text, &unit, 10);
    const char *const units = "KMG";
    const char *known = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    if (count <= 0 || (*unit && (!known || unit[1])))
        return 0;
    return saturating_mul(count, known ? (int64_t)1 << 10 * (known - units + 1) : 1);
}

static void check_size(Context *ctx, const char *value)
{
    if (!parse_byte_count(value))
        diag_fatal(ctx, NO_LOC,
                   "option 'max-ram' takes a number of bytes such as 20000, 64K or 2M, not '%s'",
                   value);
}

static void check_pools(Context *ctx, const char *value)
{
    parse_pools(ctx, value);
}

static void check_not_blank(Context *ctx, const char *value)
{
    if (!value[strspn(value, " \t\n")])
        diag_fatal(ctx, NO_LOC, "a name must not be empty");
}

static void check_strategy(Context *ctx, const char *value)
{
    strategy_or_error(ctx, NO_LOC, value);
}

double parse_duration(Context *ctx, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
    char *unit = NULL;
    const double count = strtod(text, &unit);
    for (int i = 0; i < COUNT_OF(units) && unit != text && count >= 0 && count < 1e9; i++)
        if (strcmp(unit, units[i].name) == 0)
            return count * units[i].seconds;
    diag_fatal(ctx, NO_LOC, "expected a time such as 90s, 5m or 1h, not '%s'", text);
}

static void check_duration(Context *ctx, const char *value)
{
    parse_duration(ctx, value);
}

static void check_shapes(Context *ctx, const char *value)
{
    shape_choices(ctx, value);
}

static void check_quants(Context *ctx, const char *value)
{
    parse_port_quants(ctx, value);
}

static void check_state(Context *ctx, const char *value)
{
    parse_state_pairs(ctx, value);
}

static void check_stream(Context *ctx, const char *value)
{
    parse_streamed_ports(ctx, value);
}

static void check_pipeline(Context *ctx, const char *value)
{
    pipeline_append(&(Pipeline){.ctx = ctx}, value);
}

static void check_pass_names(Context *ctx, const char *value)
{
    const Words names = split_at_commas(ctx, value);
    for (int i = 0; i < names.count; i++)
        if (*names.items[i])
            pass_named(ctx, NO_LOC, names.items[i]);
}

const char *const optimize_names[] = {"speed", "memory", "size", NULL};
static const char *const io_names[] = {"pointers", "workspace", NULL};
static const char *const weights_names[] = {"embed", "file", NULL};

typedef struct {
    tosa2c_option_info info;
    PassOptionKind kind; /* a list grows each time that it is set */
    const char *const *choices;
    void (*check)(Context *ctx, const char *value);
    long long most; /* if not 0, the value is a count from 1 to this */
} Option;

#define ENVIRONMENT TOSA2C_GROUP_ENVIRONMENT
#define ENTRY TOSA2C_GROUP_ENTRY
#define CODE TOSA2C_GROUP_CODE
#define RUN TOSA2C_GROUP_RUN
#define BENCH TOSA2C_GROUP_BENCH
#define TUNE TOSA2C_GROUP_TUNE
#define CALLS TOSA2C_GROUP_CALLS
#define PASSES TOSA2C_GROUP_PASSES
#define PRINT TOSA2C_GROUP_PRINT

/* clang-format off */
static const Option table[] = {
    {{"layers", NULL, "Measure each layer too", BENCH}, .kind = OPTION_FLAG},
    {{"rounds", "N", "How many turns each contestant gets (default: 7)", BENCH},
     OPTION_INT, .most = MAX_ROUNDS},
    {{"budget", "TIME", "How long to search (default: 60s); 0 writes the untuned schedule", TUNE},
     OPTION_WORD, .check = check_duration},

    {{"calls", "N", "Call N times with one state; inputs and outputs get a leading axis of N", CALLS},
     OPTION_INT, .most = MAX_CALLS},

    {{"entry", "FUNC", "A function to compile; may be repeated (default: main, or the only public one)", ENTRY},
     OPTION_LIST, .check = check_not_blank},
    {{"shape", "ARG=1x49x10", "Set an argument's open extents, or a named one as in batch=4; a list gives several entry points", ENTRY},
     OPTION_LIST, .check = check_shapes},
    {{"stop-at", "TENSOR", "Cut the model: the tensors of these names become its outputs", ENTRY},
     OPTION_LIST, .check = check_not_blank},

    {{"name", "NAME", "The prefix of files and functions (default: the model's stem)", CODE},
     OPTION_WORD, .check = check_not_blank},
    {{"entry-point", "NAME", "Of several, the one to run, describe or give the schedule", CODE},
     OPTION_WORD, .check = check_not_blank},
    {{"target", "TARGET", "The processor: generic, native, x86-64, cortex-m4, esp32-c3...", CODE},
     OPTION_WORD, .check = check_target},
    {{"threads", "N", "The most threads that the code uses", CODE},
     OPTION_INT, .most = MAX_THREADS},
    {{"optimize", "GOAL", "speed (default), memory or size", CODE},
     OPTION_WORD, .choices = optimize_names},
    {{"max-ram", "BYTES", "The most workspace and state, such as 64K; takes the fastest memory plan that fits", CODE},
     OPTION_WORD, .check = check_size},
    {{"pool", "NAME=BYTES", "Cut the workspace over memories; repeat it for each, the fastest first", CODE},
     OPTION_LIST, .check = check_pools},
    {{"strategy", "NAME", "How layers are lowered: auto (default), naive...", CODE},
     OPTION_WORD, .check = check_strategy},
    {{"schedule", "FILE", "Strategies and loops for single layers, as 'tune' writes them", CODE},
     OPTION_WORD, .check = check_not_blank},
    {{"io", "PLACE", "Inputs and outputs: pointers (default) or workspace", CODE},
     OPTION_WORD, .choices = io_names},
    {{"weights", "PLACE", "embed (default), or file for NAME.weights", CODE},
     OPTION_WORD, .choices = weights_names},
    {{"updatable-weights", NULL, "As --weights=file, with C that depends on the structure alone", CODE}, .kind = OPTION_FLAG},
    {{"quant", "in0=SCALE,ZP", "Put an input's or output's scale and zero point in the header", CODE},
     OPTION_LIST, .check = check_quants},
    {{"state", "in2=out1", "Keep an argument in the state, with that result as its next value", CODE},
     OPTION_LIST, .check = check_state},
    {{"stream", "in0=AXIS,HOP", "The input is a sliding window; a call takes its HOP newest frames", CODE},
     OPTION_LIST, .check = check_stream},
    {{"slice", "WORK", "Add NAME_run_slice(), which returns after about this many instructions", CODE},
     OPTION_INT, .most = MAX_SLICE},
    {{"package", "SYSTEM", "With 'compile': make the folder a library of cmake, arduino, zephyr or esp-idf", CODE},
     OPTION_WORD, .choices = package_systems},
    {{"self-test", NULL, "Add NAME_self_test(), which checks each layer on the device", CODE}, .kind = OPTION_FLAG},
    {{"no-fusion", NULL, "Keep each op in loops of its own", CODE}, .kind = OPTION_FLAG},
    {{"no-packing", NULL, "Keep weights in the model's order", CODE}, .kind = OPTION_FLAG},
    {{"no-vectors", NULL, "Write scalar loops only", CODE}, .kind = OPTION_FLAG},
    {{"keep-zero-filters", NULL, "Keep the channels that are constant, or that no weight reads", CODE}, .kind = OPTION_FLAG},

    {{"cc", "COMMAND", "The C compiler (default: $CC, or cc)", RUN},
     OPTION_WORD, .check = check_not_blank},
    {{"cflags", "FLAGS", "More flags for the C compiler", RUN}, .kind = OPTION_WORD},
    {{"dump-layers", "DIR", "With 'run': save each layer's output there, as layerN.npy", RUN},
     OPTION_WORD, .check = check_not_blank},
    {{"keep", "DIR", "Also write the C that is built into this directory", RUN},
     OPTION_WORD, .check = check_not_blank},

    {{"profile", "LIST", "The target environment's profiles: pro_int, pro_fp", ENVIRONMENT},
     OPTION_LIST, .choices = profile_names},
    {{"extension", "LIST", "Its extensions, or none", ENVIRONMENT},
     OPTION_LIST, .choices = extension_names},
    {{"level", "LEVEL", "Its level: 8k or none", ENVIRONMENT},
     OPTION_WORD, .choices = level_names},
    {{"tosa-version", "VERSION", "Its version: 1.0 or 1.1.draft (default: the model's own)", ENVIRONMENT},
     OPTION_WORD, .choices = version_names},

    {{"pass-pipeline", "TEXT", "The passes to run, in MLIR's syntax", PASSES},
     OPTION_LIST, .check = check_pipeline},
    {{"verify-each", NULL, "Verify the IR inside named pipelines too", PASSES},
     .kind = OPTION_FLAG},
    {{"dump-pass-pipeline", NULL, "Print the passes that will run", PASSES}, .kind = OPTION_FLAG},
    {{"mlir-timing", NULL, "Print the time that each pass took", PASSES}, .kind = OPTION_FLAG},
    {{"mlir-print-ir-before", "PASSES", "Print the IR before these passes", PASSES},
     OPTION_LIST, .check = check_pass_names},
    {{"mlir-print-ir-after", "PASSES", "Print the IR after these passes", PASSES},
     OPTION_LIST, .check = check_pass_names},
    {{"mlir-print-ir-before-all", NULL, "Print the IR before each pass", PASSES},
     .kind = OPTION_FLAG},
    {{"mlir-print-ir-after-all", NULL, "Print the IR after each pass", PASSES},
     .kind = OPTION_FLAG},
    {{"mlir-print-ir-after-change", NULL, "Print the IR only after passes that changed it", PASSES},
     .kind = OPTION_FLAG},
    {{"mlir-print-ir-after-failure", NULL, "Print the IR that a pass fails on", PASSES},
     .kind = OPTION_FLAG},
    {{"mlir-print-ir-module-scope", NULL, "Print the whole module, not just the function", PASSES},
     .kind = OPTION_FLAG},

    {{"mlir-print-op-generic", NULL, "Print ops in the generic form", PRINT}, .kind = OPTION_FLAG},
    {{"mlir-print-debuginfo", NULL, "Print locations", PRINT}, .kind = OPTION_FLAG},
    {{"mlir-elide-elementsattrs-if-larger", "N", "Leave out constants of more elements", PRINT},
     .kind = OPTION_INT},
};
/* clang-format on */

struct tosa2c_options {
    Context *ctx;
    const char *values[COUNT_OF(table)];
};

const tosa2c_option_info *tosa2c_option_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index].info : NULL;
}

static int find_option(Context *ctx, const char *name)
{
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strcmp(table[i].info.name, name) == 0)
            return i;
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < COUNT_OF(table); i++)
        suggestion_offer(&suggestion, table[i].info.name);
    diag_fatal(ctx, NO_LOC, "unknown option '%s'; did you mean '%s'?", name, suggestion.nearest);
}

static void check_count(Context *ctx, const Option *option, const char *value)
{
    const long long count = strtoll(value, NULL, 10);
    if (count < 1 || count > option->most)
        diag_fatal(ctx, NO_LOC, "option '%s' takes 1 to %lld, not %s", option->info.name,
                   option->most, value);
}

static void set_option(tosa2c_options *options, const char *name, const char *value)
{
    Context *ctx = options->ctx;
    const int index = find_option(ctx, name);
    const Option *option = &table[index];
    const char *earlier = options->values[index];
    value =
        option_check(ctx, NO_LOC, &(PassOption){name, option->kind, NULL, option->choices}, value);
    if (option->most)
        check_count(ctx, option, value);
    if (option->check)
        option->check(ctx, value);
    if (option->kind == OPTION_LIST && earlier && *earlier)
        value = *value ? format_string(ctx, "%s,%s", earlier, value) : earlier;
    options->values[index] = value;
}

tosa2c_status tosa2c_options_create(tosa2c_context *context, tosa2c_options **options)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        *options =
            COPY_ARRAY(context->ctx, tosa2c_options, &(tosa2c_options){.ctx = context->ctx}, 1);
    return api_leave(&call);
}

tosa2c_status tosa2c_options_copy(const tosa2c_options *options, tosa2c_options **copy)
{
    ApiCall call;
    if (setjmp(*api_enter(options->ctx, &call)) == 0)
        *copy = COPY_ARRAY(options->ctx, tosa2c_options, options, 1);
    return api_leave(&call);
}

tosa2c_status tosa2c_options_set(tosa2c_options *options, const char *name, const char *value)
{
    ApiCall call;
    if (setjmp(*api_enter(options->ctx, &call)) == 0)
        set_option(options, name, value);
    const tosa2c_status status = api_leave(&call);
    return status == TOSA2C_REFUSED ? TOSA2C_BAD_USAGE : status;
}

const char *option_value(const tosa2c_options *options, const char *name)
{
    return options ? options->values[find_option(options->ctx, name)] : NULL;
}

int64_t option_int(const tosa2c_options *options, const char *name, int64_t absent)
{
    const char *value = option_value(options, name);
    return value ? strtoll(value, NULL, 10) : absent;
}

bool option_is(const tosa2c_options *options, const char *name, const char *word)
{
    const char *value = option_value(options, name);
    return value && strcmp(value, word) == 0;
}

bool option_is_on(const tosa2c_options *options, const char *name)
{
    return option_is(options, name, "true");
}
