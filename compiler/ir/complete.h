/* A module may hold what can be passed along and printed, but not computed: ops of other dialects,
 * and constants whose elements were elided. */
#ifndef TOSA2C_IR_COMPLETE_H
#define TOSA2C_IR_COMPLETE_H

#include "ir/op.h"

/* A fatal error if `root` holds such an op or constant. */
void require_complete(Context *ctx, Op *root);

/* Reports the ops by name. The names are interned, and may repeat. */
_Noreturn void refuse_foreign_ops(Context *ctx, Loc loc, int count, const char *const *names);

#endif
