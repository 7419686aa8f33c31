/* tosa2c run */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { SHOWN_ELEMENTS = 16 };

static void print_result(size_t index, const tosa2c_tensor *tensor)
{
    printf("out%zu: tensor<", index);
    for (int i = 0; i < tensor->rank; i++)
        printf("%" PRId64 "x", tensor->shape[i]);
    printf("%s> [", tensor->element_type);
    const int digits = strchr(tensor->element_type, 'f') ? 6 : 16;
    for (size_t i = 0; i < tensor->count && i < SHOWN_ELEMENTS; i++)
        printf("%s%.*g", i ? ", " : "", digits, tosa2c_tensor_at(tensor, i));
    puts(tensor->count > SHOWN_ELEMENTS ? ", ...]" : "]");
}

static tosa2c_status run_on_inputs(const Invocation *invocation, const tosa2c_model *model,
                                   const tosa2c_results **results)
{
    const tosa2c_tensor **inputs =
        or_die(calloc((size_t)invocation->given_count + 1, sizeof(tosa2c_tensor *)));
    size_t count = 0;
    tosa2c_status status = TOSA2C_OK;
    for (int i = 0; !status && i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].flag->name, "input") == 0)
            status = tosa2c_tensor_load(invocation->context, invocation->given[i].value,
                                        &inputs[count++]);
    if (!status)
        status = flag_given(invocation, "interpret")
                     ? tosa2c_interpret(model, invocation->options, count, inputs, results)
                     : tosa2c_run(model, invocation->options, count, inputs, results);
    free(inputs);
    return status;
}

static tosa2c_status run(Invocation *invocation)
{
    tosa2c_model *model = NULL;
    const tosa2c_results *results = NULL;
    tosa2c_status status = tosa2c_load_file(invocation->context, invocation->model_path, &model);
    if (!status)
        status = run_on_inputs(invocation, model, &results);
    if (!status)
        status = tosa2c_results_write(invocation->context, results,
                                      flag_value(invocation, "output-dir", "."));
    for (size_t i = 0; !status && i < results->count; i++)
        print_result(i, results->tensors[i]);
    return status;
}

const Subcommand run_command = {
    .name = "run",
    .summary = "Compile a model, build it and run it on .npy files",
    .usage = "MODEL [--input X.npy]... [--output-dir DIR] [OPTION]...",
    .flags =
        (const Flag[]){
            {"input", 'i', "FILE", "A .npy file for the next argument", NULL},
            {"output-dir", 'o', "DIR", "Where to write out0.npy, out1.npy... (default: here)",
             NULL},
            {"interpret", 0, NULL, "Use the reference interpreter instead of compiled code", NULL},
            {0},
        },
    .option_groups = COMPILING_OPTIONS | TOSA2C_GROUP_RUN,
    .run = run,
};
