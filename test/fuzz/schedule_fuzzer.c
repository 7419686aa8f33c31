/* A schedule file, and the compilation that follows it. */
#include <string.h>

#include "test/fuzz/harness.h"

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    tosa2c_options *options;
    const tosa2c_code *code;
    const char *path = as_file("schedule", bytes, size);
    tosa2c_model *model = load_with_option(context, "schedule", path, strlen(path), &options);
    if (model)
        succeeded(tosa2c_compile(model, options, &code));
}
