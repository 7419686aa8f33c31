/* The pools, as `compile` and `report` show them. */
#ifndef TOSA2C_CLI_POOLS_H
#define TOSA2C_CLI_POOLS_H

#include "cli/json.h"

/* Starts a new line, unless there are none. */
void print_pools(size_t count, const tosa2c_pool *const *pools);

json_t *pools_to_json(size_t count, const tosa2c_pool *const *pools);

#endif
