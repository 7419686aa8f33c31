#include "passes/registry.h"

const Pass *const all_passes[] = {
    /* passes/entry */
    &bind_entry_pass,
    &check_entry_pass,

    /* passes/tosa: checking and shapes */
    &repair_departures_pass,
    &tosa_attach_target_pass,
    &tosa_infer_shapes_pass,
    &tosa_make_broadcastable_pass,
    &tosa_validate_pass,

    /* passes/tosa: rewrites */

    /* passes/lower */
    &tosa_to_arith_pass,
    &tosa_to_scf_pass,
    &tosa_to_tensor_pass,
    &tosa_to_linalg_named_pass,
    &tosa_to_linalg_pass,
    &tosa_lower_effects_pass,

    /* passes/loops */

    NULL,
};
