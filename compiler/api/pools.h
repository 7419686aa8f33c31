/* The pools, as the user gives them and as the library hands them back. */
#ifndef TOSA2C_API_POOLS_H
#define TOSA2C_API_POOLS_H

#include "api/api.h"
#include "emit/interface.h"

/* Reads a list such as "dtcm=64K,sram=256K", which may be NULL. A bad one is a fatal error. */
Pools parse_pools(Context *ctx, const char *list);

const tosa2c_pool *const *public_pools(Context *ctx, const Interface *interface);

#endif
