/* Where a core that runs in order wants the loads of a reduction's steps. */
#ifndef TOSA2C_PASSES_CODEGEN_LOAD_ORDER_H
#define TOSA2C_PASSES_CODEGEN_LOAD_ORDER_H

#include "loops/kernel.h"
#include "target/target.h"

/* For each statement of a straight line, the loads to make just before it. Others are made where
 * they are first used. */
ExprList *order_loads(Context *ctx, const Target *target, Stmt *const *stmts, int count);

#endif
