#include "emit/emit.h"

#include <string.h>

#include "emit/header.h"
#include "emit/quantization.h"
#include "emit/sources.h"
#include "emit/weight_file.h"
#include "emit/weight_source.h"
#include "support/embedded.h"

static void add_file(Context *ctx, EmittedModel *model, const char *ending, const Text *text)
{
    const char *name = format_string(ctx, "%s%s", model->prefix, ending);
    VEC_PUSH(ctx, &model->files, (EmittedFile){name, text_string(text), .length = text->length});
}

/* Files of weights are made only as they are written. */
static void add_produced_file(Context *ctx, EmittedModel *model, const char *ending,
                              Producer *produce, const void *source)
{
    const char *name = format_string(ctx, "%s%s", model->prefix, ending);
    VEC_PUSH(ctx, &model->files, (EmittedFile){name, .produce = produce, .source = source});
}

/* With the runtime headers that it includes. */
static void add_runtime_file(Context *ctx, EmittedModel *model, const char *name)
{
    const char *const directive = "#include \"";
    for (int i = 0; i < model->files.count; i++)
        if (strcmp(model->files.items[i].name, name) == 0)
            return;
    const char *text = embedded_file(ctx, name)->bytes;
    VEC_PUSH(ctx, &model->files, (EmittedFile){name, text, .length = strlen(text)});
    while ((text = strstr(text, directive))) {
        text += strlen(directive);
        add_runtime_file(ctx, model, intern_bytes(ctx, text, strcspn(text, "\"")));
    }
}

const char *numbered_source_ending(Context *ctx, const char *kind, int number)
{
    return number == 1 ? format_string(ctx, "_%s.c", kind)
                       : format_string(ctx, "_%s_%d.c", kind, number);
}

static void add_kernel_sources(EmittedModel *model, Sources *sources)
{
    Context *ctx = sources->interface->ctx;
    Text header = {.ctx = ctx};
    print_kernel_header(&header, sources);
    add_file(ctx, model, "_kernels.h", &header);
    for (int tier = 0, number = 1; tier < tier_count(sources->interface->options->target); tier++) {
        for (int file = 0; file < sources->sets[tier].file_count; file++) {
            Text source = {.ctx = ctx};
            print_kernel_source(&source, sources, tier, file);
            add_file(ctx, model, numbered_source_ending(ctx, "kernels", number++), &source);
        }
    }
}

static void add_weight_sources(EmittedModel *model, const Interface *interface,
                               const Weights *weights)
{
    Context *ctx = interface->ctx;
    Text declarations = {.ctx = ctx};
    print_weight_header(&declarations, weights);
    add_file(ctx, model, "_weights.h", &declarations);

    for (int file = 1, next = 0; file == 1 || next < weights->items.count; file++) {
        const WeightSource source = {weights, next, weight_source_end(weights, next)};
        add_produced_file(ctx, model, numbered_source_ending(ctx, "weights", file),
                          print_weight_source, COPY_ARRAY(ctx, WeightSource, &source, 1));
        next = source.end;
    }
}

EmittedModel emit_model(Context *ctx, Op *const *modules, const CodegenOptions *options)
{
    /* These outlive the call, for the files that are made later. */
    const Interface *interface = interface_of(ctx, modules, options);
    Weights *weights = NEW(ctx, Weights);
    weights->interface = interface;

    Sources sources = sources_of(interface, weights);
    if (options->weights_in_file)
        finish_weight_file(weights, sources_hash(&sources));
    EmittedModel model = {
        .prefix = interface->prefix,
        .interface = interface,
        .workspace_bytes = interface->workspace_bytes,
        .state_bytes = interface->state_bytes,
        .weight_bytes = options->weights_in_file ? weights->file_bytes : weights->embedded_bytes,
        .needs_libm = sources.needs.floats || sources.needs.uses_threads,
        .has_parallel_loops = sources.needs.uses_threads,
        .has_kernel_files = has_kernel_files(&sources),
    };

    if (has_quantized_ports(interface))
        VEC_PUSH(ctx, &sources.runtime, "tosa2c_quantize.h");
    if (options->slice_budget)
        VEC_PUSH(ctx, &sources.runtime, "tosa2c_slice.h");
    Text header = {.ctx = ctx};
    print_header(&header, interface, model.weight_bytes, sources.progress_words);
    add_file(ctx, &model, ".h", &header);

    Text source = {.ctx = ctx};
    print_main_source(&source, &sources, weights);
    text_free(&sources.entry_points);
    add_file(ctx, &model, ".c", &source);
    if (model.has_kernel_files)
        add_kernel_sources(&model, &sources);

    add_weight_sources(&model, interface, weights);
    if (options->weights_in_file)
        add_produced_file(ctx, &model, ".weights", write_weight_file, weights);
    for (int i = 0; i < sources.runtime.count; i++)
        add_runtime_file(ctx, &model, sources.runtime.items[i]);
    return model;
}
