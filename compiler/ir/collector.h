/* Releases the elements of large constants that passes have replaced.
 *
 * The rule: a module owns the constants that were made after its collector started, and they last
 * only while one of its ops holds them. Older ones belong to someone else, such as the model that
 * the module was copied from, and are left alone. */
#ifndef TOSA2C_IR_COLLECTOR_H
#define TOSA2C_IR_COLLECTOR_H

#include "ir/op.h"

typedef struct {
    Context *ctx;
    uint64_t start;     /* a stamp */
    uint64_t last_seen; /* of the newest constant that has been counted */
    size_t held_bytes;  /* that the last collection left */
    size_t fresh_bytes; /* made since */
} Collector;

Collector collector_start(Context *ctx);

/* As attr_dense(), for `data` that nothing but constants will refer to. */
const Attr *attr_dense_collected(Context *ctx, const Type *type, const void *data);

/* The same promise for any bytes of the context's, whether a constant holds them or not. */
void leave_to_collector(Context *ctx, const void *start, size_t bytes);

/* Both take any op of the module, and do nothing with a NULL collector. The second waits until
 * enough has been made to repay a walk over the module, so it may be called after each op. */
void collect_constants(Collector *collector, Op *op);
void collect_constants_if_grown(Collector *collector, Op *op);

#endif
