#include "emit/emit.h"

EmittedModel emit_model(Context *ctx, const Op *module, const CodegenOptions *options)
{
    (void)options;
    diag_fatal(ctx, module->loc, "this build cannot print C yet; use 'run --interpret'");
}
