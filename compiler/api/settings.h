/* Turns options into the settings that each layer takes. All of these take NULL for `options`. */
#ifndef TOSA2C_API_SETTINGS_H
#define TOSA2C_API_SETTINGS_H

#include "api/options.h"
#include "execute/toolchain.h"
#include "passes/manager.h"

/* Where the code will run, which decides the default target and number of threads. */
typedef enum { FOR_ANY_MACHINE, FOR_THIS_MACHINE } Destination;

const char *file_stem(Context *ctx, const char *path);

CodegenOptions codegen_options(const tosa2c_model *model, const tosa2c_options *options,
                               Destination destination);
BuildOptions build_options(Context *ctx, const tosa2c_options *options);
PrintOptions print_options(const tosa2c_options *options);
ManagerOptions manager_options(const tosa2c_context *context, const tosa2c_options *options,
                               const CodegenOptions *codegen);

/* The function that "entry" names, or NULL. Options that ask for several entry points are a
 * fatal error. */
const char *only_entry(const tosa2c_model *model, const tosa2c_options *options);

/* Appends the step that applies "entry", "shape" and "stop-at". */
void append_entry_binding(Pipeline *pipeline, const tosa2c_model *model,
                          const tosa2c_options *options);
bool asks_for_entry_binding(const tosa2c_options *options);

#endif
