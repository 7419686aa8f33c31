/* The pools, as `compile` and `report` show them. */
#ifndef TOSA2C_VIEWS_POOLS_H
#define TOSA2C_VIEWS_POOLS_H

#include "views/json.h"

/* Starts a new line, unless there are none. */
void print_pools(FILE *out, size_t count, const tosa2c_pool *const *pools);

json_t *pools_to_json(size_t count, const tosa2c_pool *const *pools);

#endif
