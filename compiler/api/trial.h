/* What `bench` and `tune` hold compiled code to: some inputs, and the interpreter's results. */
#ifndef TOSA2C_API_TRIAL_H
#define TOSA2C_API_TRIAL_H

#include "api/compile.h"
#include "execute/execute.h"

typedef struct {
    Context *ctx;
    const Op *entry; /* as prepare_entry() gives it */
    const Attr *const *inputs;
    const Attr **expected;
    bool has_floats;
} Trial;

const Attr **random_inputs(Context *ctx, const Type *signature); /* seeded */

/* With no tensors, the inputs are random. */
Trial trial_prepare(const tosa2c_model *model, const tosa2c_options *options, size_t input_count,
                    const tosa2c_tensor *const *tensors);

/* Runs the program once, and says whether its results are right. */
bool trial_passes(const Trial *trial, Runner *runner);

/* Also the place where an interrupt takes effect. `done` is from 0 to 1. */
void report_progress(const tosa2c_context *context, double done, const char *activity);

#endif
