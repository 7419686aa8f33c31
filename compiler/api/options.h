/* Options are kept by name, as checked text. Each use reads those that concern it. */
#ifndef TOSA2C_API_OPTIONS_H
#define TOSA2C_API_OPTIONS_H

#include "api/api.h"
#include "execute/toolchain.h"
#include "passes/manager.h"

/* All of these take NULL for `options`. */
const char *option_value(const tosa2c_options *options, const char *name); /* NULL if not set */
bool option_is_on(const tosa2c_options *options, const char *name);

/* In seconds, from such as "90s" or "5m"; else a fatal error. */
double parse_duration(Context *ctx, const char *text);

/* What a target and a thread count that were not given default to. */
typedef enum { FOR_ANY_MACHINE, FOR_THIS_MACHINE } Destination;

CodegenOptions codegen_options(const tosa2c_model *model, const tosa2c_options *options,
                               Destination destination);
BuildOptions build_options(const tosa2c_options *options);
PrintOptions print_options(const tosa2c_options *options);
ManagerOptions manager_options(const tosa2c_context *context, const tosa2c_options *options,
                               const CodegenOptions *codegen);

/* Appends the step that applies "entry" and "shape". */
void append_entry_binding(Pipeline *pipeline, const tosa2c_options *options);

#endif
