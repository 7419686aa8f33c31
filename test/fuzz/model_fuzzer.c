/* Text, bytecode or a flatbuffer, as the seeds have it; then on into compilation. */
#include <stdlib.h>
#include <string.h>

#include "test/fuzz/harness.h"

/* The input's size picks them, so that it stays a plain model. */
static tosa2c_options *options_for(tosa2c_context *context, size_t size)
{
    static const char *const targets[] = {"generic", "x86-64-avx2", "cortex-m4"};
    tosa2c_options *options;
    if (!succeeded(tosa2c_options_create(context, &options)) ||
        !succeeded(tosa2c_options_set(options, "target", targets[size % 3])) ||
        !succeeded(tosa2c_options_set(options, "optimize", size % 2 ? "memory" : "speed")))
        abort();
    return options;
}

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    /* That would start the converter. */
    if (size >= 8 && memcmp(bytes + 4, "TFL3", 4) == 0)
        return;
    tosa2c_model *model;
    if (!succeeded(tosa2c_load_memory(context, "model", bytes, size, &model)))
        return;
    const tosa2c_file *text;
    const tosa2c_code *code;
    succeeded(tosa2c_print(model, NULL, &text));
    succeeded(tosa2c_validate(model, NULL));
    succeeded(tosa2c_compile(model, options_for(context, size), &code));
}
