#include "emit/run_function.h"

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

/* `wrong_layer` is the first of the list under --self-test. */
static void print_layers(Text *out, const EntryPoint *entry, int tier, const char *wrong_layer,
                         Form form)
{
    Context *ctx = out->ctx;
    const CodegenOptions *options = entry->interface->options;
    const char *tier_name = tier == ANY_TIER ? NULL : target_tier(options->target, tier).name;
    Words words = {0};
    if (options->self_test)
        VEC_PUSH(ctx, &words, wrong_layer);
    add_run_parameters(&words, entry, form);
    c_list(out,
           tier_name ? format_string(ctx, "%s_layers_%s", entry->prefix, tier_name)
                     : format_string(ctx, "%s_layers", entry->prefix),
           words.count, words.items);
}

void print_layers_signature(Text *out, const EntryPoint *entry, int tier)
{
    const CodegenOptions *options = entry->interface->options;
    if (!options->self_test && (tier == ANY_TIER || tier_count(options->target) == 1)) {
        print_run_signature(out, entry);
        return;
    }
    text_puts(out, "static int ");
    print_layers(out, entry, tier, "int *wrong_layer", AS_PARAMETERS);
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
            text_printf(out, "    if (tosa_runs_%s())\n    ", tier.name);
        text_puts(out, "    return ");
        print_layers(out, entry, i, "wrong_layer", AS_ARGUMENTS);
        text_puts(out, ";\n");
        close_tier(out, tier);
    }
    text_puts(out, "}\n\n");
}

void print_run_function(Text *out, const EntryPoint *entry)
{
    const CodegenOptions *options = entry->interface->options;
    if (tier_count(options->target) > 1)
        print_choice_of_tier(out, entry);
    if (!options->self_test)
        return;
    print_run_signature(out, entry);
    text_puts(out, "\n{\n    return ");
    print_layers(out, entry, ANY_TIER, "NULL", AS_ARGUMENTS);
    text_puts(out, ";\n}\n\n");

    print_self_test_start(out, entry);
    print_layers(out, entry, ANY_TIER, "&wrong_layer", AS_ARGUMENTS);
    print_self_test_end(out, entry);
}
