#include "passes/registry.h"

const Pass *const all_passes[] = {
    /* passes/entry */
    &bind_entry_pass,
    &check_entry_pass,

    /* passes/tosa: checking and shapes */

    /* passes/tosa: rewrites */

    /* passes/lower */

    /* passes/loops */

    NULL,
};
