#include "emit/sources.h"

#include "emit/c_text.h"
#include "emit/run_function.h"
#include "emit/shape_table.h"
#include "emit/weight_file.h"
#include "support/integer.h"

Sources sources_of(const Interface *interface, Weights *weights)
{
    Sources sources = {interface, .entry_points = {.ctx = interface->ctx}};
    KernelNeeds *all = &sources.needs;
    for (int tier = 0; tier < tier_count(interface->options->target); tier++) {
        sources.sets[tier] = kernel_set_of(interface, tier);
        const KernelNeeds *needs = &sources.sets[tier].functions.needs;
        all->floats = (FloatUse)max64(all->floats, needs->floats);
        all->uses_float_state |= needs->uses_float_state;
        all->uses_matrix |= needs->uses_matrix;
        all->uses_threads |= needs->uses_threads;
    }
    const EntryNeeds entries =
        print_entry_points(&sources.entry_points, interface, sources.sets, weights);
    sources.progress_words = entries.progress_words;
    if (entries.shares_floats && all->floats)
        all->floats = ANY_FLOATS;
    return sources;
}

uint32_t sources_hash(const Sources *sources)
{
    Text code = {.ctx = sources->interface->ctx};
    for (int tier = 0; tier < tier_count(sources->interface->options->target); tier++)
        for (int file = 0; file < max64(sources->sets[tier].file_count, 1); file++)
            print_kernels(&code, &sources->sets[tier], file);
    text_append(&code, sources->entry_points.bytes, sources->entry_points.length);
    const uint32_t hash = hash_bytes(code.bytes, code.length);
    text_free(&code);
    return hash;
}

static void include_runtime(Text *out, Sources *sources, const char *name)
{
    text_printf(out, "#include \"%s\"\n", name);
    VEC_PUSH(out->ctx, &sources->runtime, name);
}

static void begin_strict_floats(Text *out, Sources *sources)
{
    if (!sources->needs.floats)
        return;
    include_runtime(out, sources, "tosa2c_strict_begin.h");
    text_putc(out, '\n');
}

static void end_strict_floats(Text *out, Sources *sources)
{
    if (sources->needs.floats)
        include_runtime(out, sources, "tosa2c_strict_end.h");
}

/* These come before a tier's instructions are turned on. Clang builds a parallel loop's body
 * without those, and could not inline the headers' functions into it otherwise. */
static void include_for_calls(Text *out, Sources *sources)
{
    if (sources->needs.uses_float_state)
        include_runtime(out, sources, "tosa2c_float_state.h");
    if (sources->needs.uses_matrix)
        include_runtime(out, sources, "tosa2c_amx_state.h");
    include_runtime(out, sources, "tosa2c_model.h");
}

static void include_for_kernels(Text *out, Sources *sources, const KernelSet *set)
{
    if (target_has(set->tier.target, RUNS_IN_PARTS) && set->functions.needs.has_whole_vectors)
        text_printf(out, "#define TOSA_LANES %d\n", set->tier.target->lanes);
    include_runtime(out, sources, set->tier.target->header);
    if (sources->needs.floats == ANY_FLOATS)
        include_runtime(out, sources, "tosa2c_special_values.h");
}

static void print_default_hook(Text *out, const Interface *interface, const char *name,
                               const char *parameters)
{
    text_printf(out, "#ifndef %s_%s\n#define %s_%s(%s) (void)0\n#endif\n", interface->macro_prefix,
                name, interface->macro_prefix, name, parameters);
}

static void define_pointer(Text *out, const char *macro, const char *qualifier, const char *memory)
{
    text_printf(out, "#define %s ((type)(%svoid *)&((%schar *)%s)[offset])\n", macro, qualifier,
                qualifier, memory);
}

static void print_preamble(Text *out, const Interface *interface, const Weights *weights)
{
    text_printf(out,
                "#if TOSA2C_RUNTIME_VERSION != %d\n"
                "#error \"this folder holds the runtime of another tosa2c; compile all its models "
                "with one\"\n#endif\n\n",
                TOSA2C_RUNTIME_VERSION);
    print_default_hook(out, interface, "BEFORE_LAYER", "layer");
    print_default_hook(out, interface, "AFTER_LAYER", "layer, output, bytes");
    if (interface->workspace_bytes && interface->options->pools.count)
        define_pointer(out, "BUFFER(type, pool, offset)", "", "(pool)");
    else if (interface->workspace_bytes)
        define_pointer(out, "BUFFER(type, offset)", "", "workspace");
    if (interface->state_bytes)
        define_pointer(out, "STATE(type, offset)", "", "state");
    if (interface->options->weights_in_file) {
        define_pointer(out, "WEIGHTS(type, offset)", "const ", "weights");
        text_printf(out, "\nstatic const unsigned char %s_weights_header[] = {", interface->prefix);
        for (size_t i = 0; i < TOSA_WEIGHTS_HEADER_BYTES; i++)
            text_printf(out, "%s%d,", i % 16 ? " " : "\n    ", weights->file_header[i]);
        text_puts(out, "\n};\n");
    }
    text_putc(out, '\n');
}

void print_main_source(Text *out, Sources *sources, const Weights *weights)
{
    const Interface *interface = sources->interface;
    print_banner(out, interface);
    text_printf(out, "#include \"%s.h\"\n\n", interface->prefix);
    begin_strict_floats(out, sources);
    if (has_kernel_files(sources))
        text_printf(out, "#include \"%s_kernels.h\"\n", interface->prefix);
    else
        include_for_kernels(out, sources, &sources->sets[0]);
    include_for_calls(out, sources);
    if (interface->options->self_test)
        include_runtime(out, sources, "tosa2c_self_test.h");
    if (interface->options->weights_in_file)
        include_runtime(out, sources, "tosa2c_weight_file.h");
    text_printf(out, "#include \"%s_weights.h\"\n\n", interface->prefix);
    print_preamble(out, interface, weights);
    if (!has_kernel_files(sources))
        print_kernels(out, &sources->sets[0], 0);
    text_append(out, sources->entry_points.bytes, sources->entry_points.length);
    define_shape_tables(out, interface);
    if (interface->options->weights_in_file)
        print_weight_check(out, weights);
    end_strict_floats(out, sources);
}

void print_kernel_header(Text *out, Sources *sources)
{
    const Interface *interface = sources->interface;
    const Target *target = interface->options->target;
    print_banner(out, interface);
    text_printf(out, "#ifndef %s_KERNELS_H\n#define %s_KERNELS_H\n\n", interface->macro_prefix,
                interface->macro_prefix);
    include_runtime(out, sources, tier_count(target) > 1 ? target->header : "tosa2c_base.h");
    if (interface->options->slice_budget)
        include_runtime(out, sources, "tosa2c_slice.h");
    for (int tier = 0; tier < tier_count(target); tier++) {
        text_putc(out, '\n');
        print_kernel_prototypes(out, &sources->sets[tier]);
    }
    text_puts(out, "\n#endif\n");
}

void print_kernel_source(Text *out, Sources *sources, int tier, int file)
{
    const KernelSet *set = &sources->sets[tier];
    print_banner(out, sources->interface);
    text_printf(out, "#include \"%s_kernels.h\"\n\n", sources->interface->prefix);
    open_tier(out, set->tier);
    begin_strict_floats(out, sources);
    include_for_calls(out, sources);
    if (set->tier.is_optional) {
        text_printf(out, "\n#define TOSA_TIER_%s\n", c_upper_case(out->ctx, set->tier.name));
        include_runtime(out, sources, "tosa2c_tier_begin.h");
        text_putc(out, '\n');
    }
    include_for_kernels(out, sources, set);
    text_putc(out, '\n');
    print_kernels(out, set, file);
    if (set->tier.is_optional)
        include_runtime(out, sources, "tosa2c_tier_end.h");
    end_strict_floats(out, sources);
    close_tier(out, set->tier);
}
