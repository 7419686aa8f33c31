/* What stands behind the public handles. Each public function has the form
 *
 *     ApiCall call;
 *     if (setjmp(*api_enter(ctx, &call)) == 0)
 *         *result = work(...);
 *     return api_leave(&call);
 */
#ifndef TOSA2C_API_API_H
#define TOSA2C_API_API_H

#include <fenv.h>

#include <tosa2c/tosa2c.h>

#include "ir/collector.h"
#include "ir/op.h"

struct tosa2c_context {
    Context *ctx;
    tosa2c_diagnostic_handler *handler;
    void *handler_user;
    tosa2c_trace_handler *trace;
    void *trace_user;
    tosa2c_progress_handler *progress;
    void *progress_user;
};

struct tosa2c_model {
    tosa2c_context *context;
    const char *name; /* of its file */
    Op *module;       /* NULL once passes have failed on it */
    /* If set, this collector started before the model was read, so it owns the model's constants
     * too. The model can then be compiled only once. */
    const Collector *collector;
    VEC(const tosa2c_model *) parts; /* if it was read from several files; it then has no module */
};

typedef struct {
    Context *ctx;
    Guard guard;
    void *callers_locale;
    fenv_t callers_floats;
} ApiCall;

/* Between the two, numbers are read and printed in the C locale, and computed in the default
 * floating-point environment, whatever the host has set. */
jmp_buf *api_enter(Context *ctx, ApiCall *call);
tosa2c_status api_leave(const ApiCall *call);

/* `check` is verify() or verify_structure(). */
tosa2c_model *model_load(tosa2c_context *context, Source *source, bool (*check)(Context *, Op *));

tosa2c_model *model_load_files(tosa2c_context *context, size_t count, const char *const *paths);

/* A fatal error if passes have left the model half-changed, or it is still in parts. */
Op *model_module(const tosa2c_model *model);

const tosa2c_file *public_file(Context *ctx, const char *name, const char *bytes, size_t size);

#endif
