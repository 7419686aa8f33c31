/* A rough count of the instructions that a kernel's statements take, with every branch taken and
 * every loop at its longest. A call counts nothing of the function that it calls. */
#ifndef TOSA2C_EMIT_KERNEL_WORK_H
#define TOSA2C_EMIT_KERNEL_WORK_H

#include "loops/kernel.h"

int64_t stmt_work(const Stmt *stmt);

/* Of one trip of a loop, or one element of a copy or a fill; at least 1. */
int64_t trip_work(const Stmt *stmt);

#endif
