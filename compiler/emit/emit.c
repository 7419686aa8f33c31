#include "emit/emit.h"

#include <string.h>

#include "emit/entry.h"
#include "emit/header.h"
#include "emit/quantization.h"
#include "runtime/tosa2c_model.h"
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

static void print_default_hook(Text *out, const Interface *interface, const char *name,
                               const char *parameters)
{
    text_printf(out, "#ifndef %s_%s\n#define %s_%s(%s) (void)0\n#endif\n", interface->macro_prefix,
                name, interface->macro_prefix, name, parameters);
}

typedef VEC(const char *) Names;

static void include_runtime(Text *out, Names *runtime, const char *name)
{
    text_printf(out, "#include \"%s\"\n", name);
    VEC_PUSH(out->ctx, runtime, name);
}

static void print_includes(Text *out, Names *runtime, const Interface *interface,
                           const KernelNeeds *needs)
{
    text_printf(out, "#include \"%s.h\"\n\n", interface->prefix);
    if (needs->floats) {
        include_runtime(out, runtime, "tosa2c_strict_begin.h");
        text_putc(out, '\n');
    }
    include_runtime(out, runtime, interface->options->target->header);
    if (needs->uses_float_state)
        include_runtime(out, runtime, "tosa2c_float_state.h");
    include_runtime(out, runtime, "tosa2c_model.h");
    if (interface->options->self_test)
        include_runtime(out, runtime, "tosa2c_self_test.h");
    if (needs->floats == ANY_FLOATS)
        include_runtime(out, runtime, "tosa2c_special_values.h");
    if (interface->options->weights_in_file)
        include_runtime(out, runtime, "tosa2c_weight_file.h");
    text_printf(out, "#include \"%s_weights.h\"\n\n", interface->prefix);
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
    if (interface->workspace_bytes)
        text_puts(
            out, "#define BUFFER(type, offset) ((type *)(void *)((char *)workspace + (offset)))\n");
    if (interface->state_bytes)
        text_puts(out,
                  "#define STATE(type, offset) ((type *)(void *)((char *)state + (offset)))\n");
    if (interface->options->weights_in_file) {
        text_printf(out,
                    "#define WEIGHTS(type, offset) ((const type *)(const void *)((const char "
                    "*)weights + (offset)))\n\n"
                    "static const unsigned char %s_weights_header[] = {",
                    interface->prefix);
        for (int i = 0; i < TOSA_WEIGHTS_HEADER_BYTES; i++)
            text_printf(out, "%s%d,", i % 16 ? " " : "\n    ", weights->file_header[i]);
        text_puts(out, "\n};\n");
    }
    text_putc(out, '\n');
}

const char *weight_source_ending(Context *ctx, int number)
{
    return number == 1 ? "_weights.c" : format_string(ctx, "_weights_%d.c", number);
}

typedef struct {
    const Weights *weights;
    int first, end;
} WeightSource;

static void print_weight_source(Stream *out, const void *weight_source)
{
    const WeightSource *source = weight_source;
    const Interface *interface = source->weights->interface;
    print_banner(&out->text, interface);
    text_printf(&out->text, "#include \"%s_weights.h\"\n", interface->prefix);
    print_weight_definitions(out, source->weights, source->first, source->end);
}

static void add_weight_sources(EmittedModel *model, const Interface *interface,
                               const Weights *weights)
{
    Context *ctx = interface->ctx;
    Text declarations = {.ctx = ctx};
    print_banner(&declarations, interface);
    text_printf(&declarations,
                "#ifndef %s_WEIGHTS_H\n#define %s_WEIGHTS_H\n\n#include \"tosa2c_base.h\"\n\n",
                interface->macro_prefix, interface->macro_prefix);
    print_weight_declarations(&declarations, weights);
    text_puts(&declarations, "\n#endif\n");
    add_file(ctx, model, "_weights.h", &declarations);

    for (int file = 1, next = 0; file == 1 || next < weights->items.count; file++) {
        const WeightSource source = {weights, next, weight_source_end(weights, next)};
        add_produced_file(ctx, model, weight_source_ending(ctx, file), print_weight_source,
                          COPY_ARRAY(ctx, WeightSource, &source, 1));
        next = source.end;
    }
}

EmittedModel emit_model(Context *ctx, const Op *module, const CodegenOptions *options)
{
    /* These outlive the call, for the files that are made later. */
    Interface *interface = NEW(ctx, Interface);
    Weights *weights = NEW(ctx, Weights);
    *interface = interface_of(ctx, module, COPY_ARRAY(ctx, CodegenOptions, options, 1));
    weights->interface = interface;

    Text code = {.ctx = ctx};
    const KernelNeeds needs = print_code(&code, interface, weights);
    if (options->weights_in_file)
        seal_weight_file(weights, &code);
    EmittedModel model = {
        .prefix = interface->prefix,
        .workspace_bytes = interface->workspace_bytes,
        .state_bytes = interface->state_bytes,
        .weight_bytes = options->weights_in_file ? weights->file_bytes : weights->embedded_bytes,
        .needs_libm = needs.floats || needs.uses_threads,
        .has_parallel_loops = needs.uses_threads,
    };

    Names runtime = {0};
    if (has_quantized_ports(interface))
        VEC_PUSH(ctx, &runtime, "tosa2c_quantize.h");
    Text header = {.ctx = ctx};
    print_header(&header, interface, model.weight_bytes);
    add_file(ctx, &model, ".h", &header);

    Text source = {.ctx = ctx};
    print_banner(&source, interface);
    print_includes(&source, &runtime, interface, &needs);
    print_preamble(&source, interface, weights);
    text_append(&source, code.bytes, code.length);
    text_free(&code);
    if (options->weights_in_file)
        print_weight_check(&source, weights);
    if (needs.floats) {
        text_putc(&source, '\n');
        include_runtime(&source, &runtime, "tosa2c_strict_end.h");
    }
    add_file(ctx, &model, ".c", &source);

    add_weight_sources(&model, interface, weights);
    if (options->weights_in_file)
        add_produced_file(ctx, &model, ".weights", write_weight_file, weights);
    for (int i = 0; i < runtime.count; i++)
        add_runtime_file(ctx, &model, runtime.items[i]);
    return model;
}
