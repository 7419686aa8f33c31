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
    uint64_t start;     /* the context's stamp when the collector started */
    uint64_t last_seen; /* constants up to this stamp have been counted */
    size_t held_bytes;  /* what the last collection kept */
    size_t fresh_bytes; /* what has been made since then */
} Collector;

Collector collector_start(Context *ctx);

/* As attr_dense(), but `data` may be released. Nothing but constants may refer to it. */
const Attr *attr_dense_collected(Context *ctx, const Type *type, const void *data);

/* Lets the collector release these bytes of the context once no constant refers to them. */
void leave_to_collector(Context *ctx, const void *start, size_t bytes);

/* Both take any op of the module, and do nothing with a NULL collector. The second collects only
 * when enough has been made to be worth a walk over the module, so it may be called after each
 * op. */
void collect_constants(Collector *collector, Op *op);
void collect_constants_if_grown(Collector *collector, Op *op);

#endif
