/* Lines of NAME=VALUE, as on the command line, and the compilation that they ask for. */
#include <stdlib.h>
#include <string.h>

#include "test/fuzz/harness.h"

/* It has an open extent, an axis to stream along, a pair of ports for a state, and names. */
static const char network[] =
    "!frames = tensor<?x6x1x2xf32>\n"
    "!one = tensor<1xf32>\n"
    "func.func @main(%x: !frames, %sum: !one) -> (tensor<?x4x1x2xf32>, !one) {\n"
    "  %0 = tosa.max_pool2d %x kernel([3, 1]) stride([1, 1]) pad([0, 0, 0, 0])\n"
    "    : (!frames) -> tensor<?x4x1x2xf32> loc(\"pool\")\n"
    "  %1 = tosa.add %sum, %sum : (!one, !one) -> !one loc(\"twice\")\n"
    "  return %0, %1 : tensor<?x4x1x2xf32>, !one\n"
    "}\n"
    "func.func @other(%x: tensor<2xi8>) -> tensor<2xi8> {\n"
    "  return %x : tensor<2xi8>\n"
    "}\n";

/* Of the options that name a file or a program, compiling obeys only "schedule". */
static bool set_line(tosa2c_options *options, char *line)
{
    char *value = strchr(line, '=');
    if (value)
        *value++ = '\0';
    return strcmp(line, "schedule") != 0 && succeeded(tosa2c_options_set(options, line, value));
}

static bool set_lines(tosa2c_options *options, const char *bytes, size_t size)
{
    char *text = strndup(bytes, size);
    char *rest = NULL;
    char *line = strtok_r(text, "\n", &rest);
    while (line && set_line(options, line))
        line = strtok_r(NULL, "\n", &rest);
    const bool are_all_set = !line;
    free(text);
    return are_all_set;
}

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    tosa2c_options *options;
    tosa2c_model *model;
    const tosa2c_code *code;
    if (!succeeded(tosa2c_options_create(context, &options)) || !set_lines(options, bytes, size))
        return;
    if (!succeeded(tosa2c_load_memory(context, "network", network, strlen(network), &model)))
        abort();
    succeeded(tosa2c_compile(model, options, &code));
}
