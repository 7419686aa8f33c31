/* tosa2c run */
#include <inttypes.h>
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

static tosa2c_status run(Invocation *invocation)
{
    Job job = {0};
    const tosa2c_results *results = NULL;
    tosa2c_status status = job_load(invocation, &job);
    if (!status)
        status = (flag_given(invocation, "interpret") ? tosa2c_interpret : tosa2c_run)(
            job.model, invocation->options, job.input_count, job.inputs, &results);
    job_finish(&job);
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
