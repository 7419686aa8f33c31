/* tosa2c run */
#include <inttypes.h>
#include <math.h>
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

typedef struct {
    double absolute, relative;
} Tolerance;

static tosa2c_status parse_tolerance(const Invocation *invocation, const char *name, double *value)
{
    const char *text = flag_value(invocation, name, "0");
    char *end = NULL;
    *value = strtod(text, &end);
    if (end == text || *end || !(*value >= 0))
        return fail(TOSA2C_BAD_USAGE, "--%s takes a number that is not negative, not '%s'", name,
                    text);
    return TOSA2C_OK;
}

static bool is_close(double got, double want, Tolerance tolerance)
{
    return got == want || (isnan(got) && isnan(want)) ||
           (isfinite(want) &&
            fabs(got - want) <= tolerance.absolute + tolerance.relative * fabs(want));
}

static tosa2c_status compare(size_t index, const tosa2c_tensor *got, const tosa2c_tensor *want,
                             const char *path, Tolerance tolerance)
{
    bool same_shape = got->rank == want->rank;
    for (int d = 0; same_shape && d < got->rank; d++)
        same_shape = got->shape[d] == want->shape[d];
    if (!same_shape)
        return fail(TOSA2C_REFUSED, "out%zu has another shape than %s", index, path);
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < got->count; i++)
        if (!is_close(tosa2c_tensor_at(got, i), tosa2c_tensor_at(want, i), tolerance) && !wrong++)
            first = i;
    if (wrong)
        return fail(TOSA2C_REFUSED,
                    "out%zu: %zu of %zu elements differ from %s; [%zu] is %.16g, not %.16g", index,
                    wrong, got->count, path, first, tosa2c_tensor_at(got, first),
                    tosa2c_tensor_at(want, first));
    return TOSA2C_OK;
}

static tosa2c_status check_expected(const Invocation *invocation, const tosa2c_results *results,
                                    Tolerance tolerance)
{
    tosa2c_status status = TOSA2C_OK;
    size_t index = 0;
    for (int i = 0; !status && i < invocation->given_count; i++) {
        const char *path = invocation->given[i].value;
        const tosa2c_tensor *want = NULL;
        if (strcmp(invocation->given[i].flag->name, "expect") != 0)
            continue;
        if (index == results->count)
            return fail(TOSA2C_REFUSED, "--expect %s: the model has only %zu results", path, index);
        status = tosa2c_tensor_load(invocation->context, path, &want);
        if (!status)
            status = compare(index, results->tensors[index], want, path, tolerance);
        index++;
    }
    return status;
}

static tosa2c_status run(Invocation *invocation)
{
    Tolerance tolerance = {0};
    if (parse_tolerance(invocation, "atol", &tolerance.absolute) ||
        parse_tolerance(invocation, "rtol", &tolerance.relative))
        return TOSA2C_BAD_USAGE;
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
    return status ? status : check_expected(invocation, results, tolerance);
}

const Subcommand run_command = {
    .name = "run",
    .summary = "Compile a model, build it and run it on .npy files",
    .usage = "MODEL [--input X.npy]... [--output-dir DIR] [OPTION]...",
    .flags =
        (const Flag[]){
            {"input", 'i', "FILE", "A .npy file for the next argument", FLAG_PLAIN},
            {"output-dir", 'o', "DIR", "Where to write out0.npy, out1.npy... (default: here)",
             FLAG_PLAIN},
            {"expect", 0, "FILE", "A .npy file that the next result must match", FLAG_PLAIN},
            {"atol", 0, "X", "With --expect: the absolute tolerance (default: 0)", FLAG_PLAIN},
            {"rtol", 0, "X", "With --expect: the relative tolerance (default: 0)", FLAG_PLAIN},
            {"interpret", 0, NULL, "Use the reference interpreter instead of compiled code",
             FLAG_PLAIN},
            {0},
        },
    .option_groups = COMPILING_OPTIONS | TOSA2C_GROUP_RUN | TOSA2C_GROUP_CALLS,
    .run = run,
};
