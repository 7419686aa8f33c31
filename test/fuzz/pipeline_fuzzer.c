/* The text of --pass-pipeline, and the passes that it names. */
#include "test/fuzz/harness.h"

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    tosa2c_options *options;
    const tosa2c_file *text;
    tosa2c_model *model = load_with_option(context, "pass-pipeline", bytes, size, &options);
    if (model && succeeded(tosa2c_run_passes(model, options)))
        succeeded(tosa2c_print(model, NULL, &text));
}
