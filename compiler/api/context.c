/* Contexts, diagnostics and files. */
#include "api/api.h"
#include "support/file.h"
#include "support/host.h"
#include "support/output.h"
#include "support/process.h"

const char *tosa2c_version(void)
{
    return TOSA2C_VERSION;
}

jmp_buf *api_enter(Context *ctx, ApiCall *call)
{
    call->ctx = ctx;
    call->callers_locale = enter_c_locale();
    fegetenv(&call->callers_floats);
    fesetenv(FE_DFL_ENV);
    return guard_enter(ctx, &call->guard);
}

tosa2c_status api_leave(const ApiCall *call)
{
    Context *ctx = call->ctx;
    fesetenv(&call->callers_floats);
    leave_c_locale(call->callers_locale);
    const bool passed = guard_leave(ctx, &call->guard);
    const bool interrupted = atomic_exchange(&ctx->interrupted, false);
    if (passed)
        return TOSA2C_OK;
    if (interrupted)
        return TOSA2C_INTERRUPTED;
    return ctx->out_of_memory ? TOSA2C_OUT_OF_MEMORY : TOSA2C_REFUSED;
}

static void forward_diagnostic(const Diagnostic *diagnostic, void *user)
{
    static const tosa2c_severity severities[] = {
        [SEVERITY_NOTE] = TOSA2C_NOTE,
        [SEVERITY_WARNING] = TOSA2C_WARNING,
        [SEVERITY_ERROR] = TOSA2C_ERROR,
    };
    const tosa2c_context *context = user;
    const tosa2c_diagnostic forwarded = {
        .severity = severities[diagnostic->severity],
        .message = diagnostic->message,
        .file = diagnostic->file,
        .line = diagnostic->line,
        .column = diagnostic->column,
        .offset = diagnostic->offset,
        .layer = diagnostic->layer,
        .excerpt = diagnostic->excerpt,
        .excerpt_column = diagnostic->excerpt_column,
    };
    if (context->handler)
        context->handler(&forwarded, context->handler_user);
}

static void attach_handle(Context *ctx, void *argument)
{
    ctx->handler_user = COPY_ARRAY(ctx, tosa2c_context, argument, 1);
    ctx->handler = forward_diagnostic;
}

tosa2c_context *tosa2c_context_create(tosa2c_diagnostic_handler *handler, void *user)
{
    Context *ctx = context_create(NULL, NULL);
    tosa2c_context context = {.ctx = ctx, .handler = handler, .handler_user = user};
    if (ctx && context_guard(ctx, attach_handle, &context))
        return ctx->handler_user;
    context_destroy(ctx);
    return NULL;
}

void tosa2c_context_destroy(tosa2c_context *context)
{
    if (context)
        context_destroy(context->ctx);
}

void tosa2c_set_trace_handler(tosa2c_context *context, tosa2c_trace_handler *handler, void *user)
{
    context->trace = handler;
    context->trace_user = user;
}

void tosa2c_set_progress_handler(tosa2c_context *context, tosa2c_progress_handler *handler,
                                 void *user)
{
    context->progress = handler;
    context->progress_user = user;
}

bool tosa2c_interrupt(tosa2c_context *context)
{
    return request_interrupt(context->ctx);
}

const tosa2c_file *public_file(Context *ctx, const char *name, const char *bytes, size_t size)
{
    return COPY_ARRAY(ctx, tosa2c_file, (&(tosa2c_file){name, bytes, size}), 1);
}

tosa2c_status tosa2c_file_read(tosa2c_context *context, const char *path, const tosa2c_file **file)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0) {
        const Source *source = source_read(context->ctx, path);
        *file = public_file(context->ctx, source->name, source->bytes, source->length);
    }
    return api_leave(&call);
}

tosa2c_status tosa2c_file_write(tosa2c_context *context, const char *path, const void *bytes,
                                size_t size)
{
    ApiCall call;
    if (setjmp(*api_enter(context->ctx, &call)) == 0)
        output_file(context->ctx, path, bytes, size);
    return api_leave(&call);
}
