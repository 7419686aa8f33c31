/* Text, bytecode, a flatbuffer, .tflite or ONNX, as the seeds have it; then on into compilation. */
#include <stdlib.h>

#include "test/fuzz/harness.h"

/* The back end takes most of the time. Without it, the readers see many more inputs. */
static void prepare(tosa2c_context *context, tosa2c_model *model)
{
    tosa2c_options *options;
    if (!succeeded(tosa2c_options_create(context, &options)) ||
        !succeeded(tosa2c_options_set(options, "pass-pipeline", "prepare")))
        abort();
    succeeded(tosa2c_run_passes(model, options));
}

/* The input's size picks them, so that it stays a plain model. */
static tosa2c_options *options_for(tosa2c_context *context, size_t size)
{
    static const char *const targets[] = {"generic",    "x86-64-avx2", "cortex-m4", "x86-64-amx",
                                          "cortex-m55", "aarch64",     "cortex-m0"};
    static const char *const strategies[] = {"auto", "auto", "im2col", "winograd", "decomposed"};
    tosa2c_options *options;
    if (!succeeded(tosa2c_options_create(context, &options)) ||
        !succeeded(tosa2c_options_set(options, "target", targets[size % 7])) ||
        !succeeded(tosa2c_options_set(options, "strategy", strategies[size % 5])) ||
        !succeeded(tosa2c_options_set(options, "io", size % 3 ? "pointers" : "workspace")) ||
        !succeeded(tosa2c_options_set(options, "pass-pipeline", "compile")) ||
        !succeeded(tosa2c_options_set(options, "optimize", size % 2 ? "memory" : "speed")))
        abort();
    return options;
}

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    tosa2c_model *model;
    if (!succeeded(tosa2c_load_memory(context, "model", bytes, size, &model)))
        return;
    const tosa2c_file *text;
    const tosa2c_code *code;
    succeeded(tosa2c_print(model, NULL, &text));
    succeeded(tosa2c_validate(model, NULL));
    if (getenv("TOSA2C_FUZZ_FRONT_END"))
        prepare(context, model);
    else
        succeeded(tosa2c_compile(model, options_for(context, size), &code));
}
