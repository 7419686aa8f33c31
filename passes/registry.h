/* Every pass and named pipeline that a user can ask for. */
#ifndef TOSA2C_PASSES_REGISTRY_H
#define TOSA2C_PASSES_REGISTRY_H

#include "passes/pass.h"

/* passes/entry */
extern const Pass bind_entry_pass;
extern const Pass check_entry_pass;

/* passes/tosa: checking and shapes */
extern const Pass repair_departures_pass;
extern const Pass tosa_attach_target_pass;
extern const Pass tosa_infer_shapes_pass;
extern const Pass tosa_make_broadcastable_pass;
extern const Pass tosa_validate_pass;

/* passes/tosa: rewrites */

/* passes/lower */
extern const Pass tosa_to_arith_pass;
extern const Pass tosa_to_scf_pass;
extern const Pass tosa_to_tensor_pass;
extern const Pass tosa_to_linalg_named_pass;
extern const Pass tosa_to_linalg_pass;
extern const Pass tosa_lower_effects_pass;

/* passes/loops */

/* Ends with NULL. */
extern const Pass *const all_passes[];

#endif
