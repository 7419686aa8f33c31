/* Text, bytecode or a flatbuffer, as the seeds have it; then on into compilation. */
#include <string.h>

#include "test/fuzz/harness.h"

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
    succeeded(tosa2c_compile(model, NULL, &code));
}
