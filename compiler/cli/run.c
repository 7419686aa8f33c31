/* tosa2c run */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { SHOWN_ELEMENTS = 16, INTEGER_DIGITS = 19 };

/* A double has too few digits for an i64. */
static long double element(const tosa2c_tensor *tensor, size_t index)
{
    if (strcmp(tensor->element_type, "i64") == 0)
        return (long double)((const int64_t *)tensor->data)[index];
    return tosa2c_tensor_at(tensor, index);
}

static void print_result(size_t index, const tosa2c_tensor *tensor)
{
    printf("out%zu: tensor<", index);
    for (int i = 0; i < tensor->rank; i++)
        printf("%" PRId64 "x", tensor->shape[i]);
    printf("%s> [", tensor->element_type);
    const int digits = strchr(tensor->element_type, 'f') ? 6 : INTEGER_DIGITS;
    for (size_t i = 0; i < tensor->count && i < SHOWN_ELEMENTS; i++)
        printf("%s%.*Lg", i ? ", " : "", digits, element(tensor, i));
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

static bool is_close(long double got, long double want, Tolerance tolerance)
{
    return got == want || (isnan(got) && isnan(want)) ||
           (isfinite(want) &&
            fabsl(got - want) <= tolerance.absolute + tolerance.relative * fabsl(want));
}

typedef struct {
    const char *path; /* NULL past the last */
    const tosa2c_tensor *tensor;
} Expected;

static tosa2c_status compare(size_t index, const tosa2c_tensor *got, const Expected *expected,
                             Tolerance tolerance)
{
    const tosa2c_tensor *want = expected->tensor;
    const char *path = expected->path;
    bool same_shape = got->rank == want->rank;
    for (int d = 0; same_shape && d < got->rank; d++)
        same_shape = got->shape[d] == want->shape[d];
    if (!same_shape)
        return fail(TOSA2C_REFUSED, "out%zu has another shape than %s", index, path);
    size_t wrong = 0;
    size_t first = 0;
    for (size_t i = 0; i < got->count; i++)
        if (!is_close(element(got, i), element(want, i), tolerance) && !wrong++)
            first = i;
    if (wrong)
        return fail(TOSA2C_REFUSED,
                    "out%zu: %zu of %zu elements differ from %s; [%zu] is %.19Lg, not %.19Lg",
                    index, wrong, got->count, path, first, element(got, first),
                    element(want, first));
    return TOSA2C_OK;
}

/* This must come before anything is written, so that no result is ever compared with itself. */
static tosa2c_status load_expected(const Invocation *invocation, Expected *next)
{
    tosa2c_status status = TOSA2C_OK;
    for (int i = 0; !status && i < invocation->given_count; i++) {
        if (strcmp(invocation->given[i].flag->name, "expect") != 0)
            continue;
        next->path = invocation->given[i].value;
        status = tosa2c_tensor_load_expected(invocation->context, next->path, &next->tensor);
        next++;
    }
    return status;
}

static tosa2c_status check_expected(const Expected *expected, const tosa2c_results *results,
                                    Tolerance tolerance)
{
    tosa2c_status status = TOSA2C_OK;
    for (size_t i = 0; !status && expected[i].path; i++)
        status = i < results->count
                     ? compare(i, results->tensors[i], &expected[i], tolerance)
                     : fail(TOSA2C_REFUSED, "--expect %s: the model has only %zu results",
                            expected[i].path, i);
    return status;
}

static tosa2c_status run(Invocation *invocation)
{
    Tolerance tolerance = {0};
    if (parse_tolerance(invocation, "atol", &tolerance.absolute) ||
        parse_tolerance(invocation, "rtol", &tolerance.relative))
        return TOSA2C_BAD_USAGE;
    Job job = {0};
    Expected *expected = or_die(calloc((size_t)invocation->given_count + 1, sizeof *expected));
    const tosa2c_results *results = NULL;
    tosa2c_status status = job_load(invocation, &job);
    if (!status)
        status = load_expected(invocation, expected);
    if (!status)
        status = (flag_given(invocation, "interpret") ? tosa2c_interpret : tosa2c_run)(
            job.model, invocation->options, job.input_count, job.inputs, &results);
    job_finish(&job);
    if (!status)
        status = tosa2c_results_write(invocation->context, results,
                                      flag_value(invocation, "output-dir", "."));
    for (size_t i = 0; !status && i < results->count; i++)
        print_result(i, results->tensors[i]);
    if (!status)
        status = check_expected(expected, results, tolerance);
    free(expected);
    return status;
}

const Subcommand run_command = {
    .name = "run",
    .summary = "Compile a model, build it and run it on .npy files",
    .usage = "MODEL... [--input X.npy]... [--output-dir DIR] [OPTION]...",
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
    .takes_models = true,
    .run = run,
};
