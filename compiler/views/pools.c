#include "views/pools.h"

#include <inttypes.h>

void print_pools(FILE *out, size_t count, const tosa2c_pool *const *pools)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s %" PRId64 " of %" PRId64 " bytes",
                i ? ", " : "\nPools: ", pools[i]->name, pools[i]->bytes, pools[i]->capacity);
}

json_t *pools_to_json(size_t count, const tosa2c_pool *const *pools)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = with_item(list, json_pack("{s:s, s:I, s:I}", "name", pools[i]->name, "bytes",
                                         (json_int_t)pools[i]->bytes, "capacity",
                                         (json_int_t)pools[i]->capacity));
    return list;
}
