/* The text of --pass-pipeline in the first line, and its passes on the model that may follow. */
#include <string.h>

#include "test/fuzz/harness.h"

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    const char *text = memchr(bytes, '\n', size);
    const size_t length = text ? (size_t)(text - bytes) : size;
    tosa2c_options *options;
    tosa2c_model *model = load_with_option(context, "pass-pipeline", bytes, length, &options);
    if (!model ||
        (text && !succeeded(tosa2c_load_memory(context, "model", text, size - length, &model))))
        return;
    const tosa2c_code *code;
    const tosa2c_file *printed;
    succeeded(tosa2c_compile(model, options, &code));
    if (succeeded(tosa2c_run_passes(model, options)))
        succeeded(tosa2c_print(model, NULL, &printed));
}
