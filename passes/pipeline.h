/* A pipeline is a list of passes with their options, written as in MLIR:
 *
 *     builtin.module(inline, func.func(tosa-validate{level=8k}))
 */
#ifndef TOSA2C_PASSES_PIPELINE_H
#define TOSA2C_PASSES_PIPELINE_H

#include "passes/pass.h"
#include "support/text.h"

typedef struct {
    const Pass *pass;
    const char **values; /* of pass->options */
    bool per_function;
    bool is_from_named; /* it comes from a named pipeline */
    bool is_inner;      /* it comes from one, and is not its last step */
} Step;

/* Start one as `Pipeline pipeline = {.ctx = ctx}`. */
typedef struct {
    Context *ctx;
    VEC(Step) steps;
} Pipeline;

/* A pipeline that is used like a pass. `as_pass` has no `run`: `expand` appends the steps, and
 * reads the options that it was given with pass_option(). */
typedef struct {
    Pass as_pass;
    void (*expand)(Pipeline *pipeline, const PassRun *given);
} NamedPipeline;

/* Ends with NULL. */
extern const NamedPipeline *const named_pipelines[];

/* Appends the steps that `text` names. A fault in it is a fatal error that points at its place. */
void pipeline_append(Pipeline *pipeline, const char *text);

/* Sets an option of the last step, unless the value is NULL. */
void pipeline_set_option(Pipeline *pipeline, const char *name, const char *value);

/* Finds a pass or a named pipeline. An unknown name is a fatal error at `loc`. */
const Pass *pass_named(Context *ctx, Loc loc, const char *name);

/* Writes text that pipeline_append() reads back. */
void pipeline_print(Text *out, const Pipeline *pipeline);

#endif
