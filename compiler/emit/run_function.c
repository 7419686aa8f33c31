#include "emit/run_function.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "emit/self_test.h"

enum { ANY_TIER = -1 };

void open_tier(Text *out, Tier tier)
{
    if (tier.is_optional)
        text_printf(out, "#if TOSA_WITH_%s\n", c_upper_case(out->ctx, tier.name));
}

void close_tier(Text *out, Tier tier)
{
    text_puts(out, tier.is_optional ? "#endif\n" : "");
}

/* The parameters or arguments that --slice and --self-test put before those of NAME_run(). */
typedef struct {
    const char *budget, *progress;
    const char *wrong_layer;
} Extras;

static bool has_extras(const CodegenOptions *options)
{
    return options->slice_budget || options->self_test;
}

static void print_layers(Text *out, const EntryPoint *entry, int tier, Extras extras, Form form)
{
    Context *ctx = out->ctx;
    const CodegenOptions *options = entry->interface->options;
    const char *tier_name = tier == ANY_TIER ? NULL : target_tier(options->target, tier).name;
    Words words = {0};
    if (options->slice_budget) {
        VEC_PUSH(ctx, &words, extras.budget);
        VEC_PUSH(ctx, &words, extras.progress);
    }
    if (options->self_test)
        VEC_PUSH(ctx, &words, extras.wrong_layer);
    add_run_parameters(&words, entry, form);
    c_list(out,
           tier_name ? format_string(ctx, "%s_layers_%s", entry->prefix, tier_name)
                     : format_string(ctx, "%s_layers", entry->prefix),
           words.count, words.items);
}

void print_layers_signature(Text *out, const EntryPoint *entry, int tier)
{
    const CodegenOptions *options = entry->interface->options;
    if (!has_extras(options) && (tier == ANY_TIER || tier_count(options->target) == 1)) {
        print_run_signature(out, entry);
        return;
    }
    text_puts(out, "static int ");
    print_layers(out, entry, tier,
                 (Extras){"tosa_budget *budget", "int32_t *progress", "int *wrong_layer"},
                 AS_PARAMETERS);
}

static void print_choice_of_tier(Text *out, const EntryPoint *entry)
{
    const Target *target = entry->interface->options->target;
    print_layers_signature(out, entry, ANY_TIER);
    text_puts(out, "\n{\n");
    for (int i = 0; i < tier_count(target); i++) {
        const Tier tier = target_tier(target, i);
        open_tier(out, tier);
        if (tier.is_optional)
            c_line(out, 1, "if (tosa_runs_%s() != 0) {", tier.name);
        c_indent(out, 1 + tier.is_optional);
        text_puts(out, "return ");
        print_layers(out, entry, i, (Extras){"budget", "progress", "wrong_layer"}, AS_ARGUMENTS);
        text_puts(out, tier.is_optional ? ";\n    }\n" : ";\n");
        close_tier(out, tier);
    }
    text_puts(out, "}\n\n");
}

void print_slice_signature(Text *out, const EntryPoint *entry)
{
    Context *ctx = out->ctx;
    Words words = {0};
    VEC_PUSH(ctx, &words, format_string(ctx, "%s_place *place", entry->interface->prefix));
    add_run_parameters(&words, entry, AS_PARAMETERS);
    c_list(out, format_string(ctx, "int %s_run_slice", entry->prefix), words.count, words.items);
}

static void print_slice_function(Text *out, const EntryPoint *entry)
{
    const int64_t budget = entry->interface->options->slice_budget;
    print_slice_signature(out, entry);
    text_printf(out, "\n{\n    tosa_budget budget = {%" PRId64 ", %" PRId64 ", 0};\n", budget,
                budget);
    text_puts(out, "    const int status = ");
    print_layers(out, entry, ANY_TIER, (Extras){"&budget", "place->progress", "NULL"},
                 AS_ARGUMENTS);
    text_puts(out, ";\n    return tosa_end_slice(&budget, &place->errors, status);\n}\n\n");
}

/* Calls the layers with no limit on their work. */
static void print_whole_run(Text *out, const EntryPoint *entry, const char *lead,
                            const char *wrong_layer)
{
    if (entry->interface->options->slice_budget)
        text_printf(out, "    tosa_budget endless = {0, 0, 0};\n    %s_place place = {0, {0}};\n",
                    entry->interface->prefix);
    text_puts(out, lead);
    print_layers(out, entry, ANY_TIER, (Extras){"&endless", "place.progress", wrong_layer},
                 AS_ARGUMENTS);
    text_puts(out, ";\n");
}

void print_run_function(Text *out, const EntryPoint *entry)
{
    const CodegenOptions *options = entry->interface->options;
    if (tier_count(options->target) > 1)
        print_choice_of_tier(out, entry);
    if (has_extras(options)) {
        print_run_signature(out, entry);
        text_puts(out, "\n{\n");
        print_whole_run(out, entry, "    return ", "NULL");
        text_puts(out, "}\n\n");
    }
    if (options->slice_budget)
        print_slice_function(out, entry);
    if (options->self_test) {
        print_self_test_start(out, entry);
        print_whole_run(out, entry, "    const int status = ", "&wrong_layer");
        print_self_test_end(out, entry);
    }
}
