/* Access to a sealed constant's elements (see attr.h). Whatever is computed from them must be
 * sealed again, and no decision may depend on them. The lint lets only a few files include this. */
#ifndef TOSA2C_IR_UNSEAL_H
#define TOSA2C_IR_UNSEAL_H

#include "ir/attr.h"

/* Returns an attribute that is not sealed as it is. */
static inline const Attr *dense_unsealed(Context *ctx, const Attr *dense)
{
    if (!dense_is_sealed(dense))
        return dense;
    Attr *open = COPY_ARRAY(ctx, Attr, dense, 1);
    open->data = open->sealed_data;
    open->sealed_data = NULL;
    open->is_splat = open->count == 1;
    return open;
}

#endif
