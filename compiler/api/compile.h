/* The steps that compiling and running share. They take what linked_model() gives, and none
 * of them changes it. */
#ifndef TOSA2C_API_COMPILE_H
#define TOSA2C_API_COMPILE_H

#include "api/settings.h"
#include "api/tensor.h"
#include "execute/harness.h"

/* Checks and converts the inputs, as inputs_for() does, for the entry point that the options
 * name. */
const Attr **checked_inputs(const tosa2c_model *model, const tosa2c_options *options, size_t count,
                            const tosa2c_tensor *const *tensors, int calls);

/* The entry function with the signature that its caller sees. It gives no note or warning. */
const Op *entry_as_called(const tosa2c_model *model, const tosa2c_options *options);

/* Loop IR can address any memory, and passes trust each other's notes, so a file from elsewhere
 * must not bring in either unless "pass-pipeline" asks for it. */
void refuse_internals(Context *ctx, Op *module, const tosa2c_options *options);

/* These work on a copy of the module. `inputs` is NULL, or gives the shape of each argument. */

/* The entry function as valid TOSA with static shapes, after `more_passes` unless that is NULL. */
Op *prepare_entry(const tosa2c_model *model, const tosa2c_options *options,
                  const Attr *const *inputs, const char *more_passes);

/* The options with which one tier of the target is planned. */
CodegenOptions options_of_tier(Context *ctx, const CodegenOptions *whole, int tier);

/* The module with its memory planned, for a target without tiers. If `is_quiet`, an earlier plan
 * has given the model's notes and warnings. */
Op *plan_model(const tosa2c_model *model, const tosa2c_options *options,
               const CodegenOptions *codegen, const Attr *const *inputs, bool is_quiet);

CompiledModel compile_model(const tosa2c_model *model, const tosa2c_options *options,
                            const CodegenOptions *codegen, const Attr *const *inputs);

/* Whether compile_model() will read the model just once. */
bool plans_once(const CodegenOptions *codegen);

#endif
