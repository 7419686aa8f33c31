/* Runs a compiled model in a child process, for its results and perhaps for its cost. */
#ifndef TOSA2C_EXECUTE_EXECUTE_H
#define TOSA2C_EXECUTE_EXECUTE_H

#include "execute/harness.h"
#include "execute/toolchain.h"

typedef enum { MEASURE_NOTHING, MEASURE_CALLS, MEASURE_LAYERS } Measure;

/* A program that lives as long as the directory in which it was built. */
typedef struct {
    TempDir folder; /* its own, inside that directory */
    Program program;
    const char *path;
    Command arguments;
    const Type *signature;
    int calls; /* with one state */
    Measure measure;
    int layer_count; /* that are measured */
    /* Rows of 1 + layer_count: the cost of a call, then each layer's share. */
    VEC(double) samples;
} Runner;

/* Takes one dense attribute for each argument, none a splat. The runner keeps nothing of `model`
 * but its signature. To measure layers, the model must have been compiled with a record. */
Runner runner_build(const TempDir *dir, const CompiledModel *model, const BuildOptions *options,
                    const Attr *const *inputs, Measure measure);

/* Stores one attribute for each result, unless `outputs` is NULL, and adds some samples. An error
 * code from the model is a fatal error. */
void runner_run(Runner *runner, const Attr **outputs);

int runner_sample_count(const Runner *runner);

/* Explains the status that a run function returned. */
const char *status_meaning(int32_t status);

/* Builds the model, and calls it with one state. Both arrays hold one call's tensors after
 * another's. */
void execute_model(Context *ctx, const CompiledModel *model, const BuildOptions *options, int calls,
                   const Attr *const *inputs, const Attr **outputs);

#endif
