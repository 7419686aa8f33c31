#include "passes/registry.h"

const Pass *const all_passes[] = {
    /* passes/entry */
    &bind_entry_pass,
    &check_entry_pass,

    /* passes/tosa: checking and shapes */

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
