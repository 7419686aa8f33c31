/* The steps that compiling and running share. None of them changes the model. */
#ifndef TOSA2C_API_COMPILE_H
#define TOSA2C_API_COMPILE_H

#include "api/settings.h"
#include "api/tensor.h"
#include "execute/harness.h"

/* inputs_for() the entry that the options name. */
const Attr **checked_inputs(const tosa2c_model *model, const tosa2c_options *options, size_t count,
                            const tosa2c_tensor *const *tensors, int calls);

/* Both work on a copy of the module. `inputs` is NULL, or gives the shape of each argument. */

/* The entry function as valid TOSA with static shapes, after `more_passes` unless that is NULL. */
Op *prepare_entry(const tosa2c_model *model, const tosa2c_options *options,
                  const Attr *const *inputs, const char *more_passes);

CompiledModel compile_model(const tosa2c_model *model, const tosa2c_options *options,
                            const CodegenOptions *codegen, const Attr *const *inputs);

#endif
