/* Builders of loops and branches. Ops in a region may use any value from outside it. */
#ifndef TOSA2C_PASSES_FRONTEND_CONTROL_H
#define TOSA2C_PASSES_FRONTEND_CONTROL_H

#include "passes/frontend/build.h"

/* A while_loop under construction. Each of its regions has a builder, and the carried values as it
 * sees them. */
typedef struct {
    Op *op;
    Builder test, body;
    Value **tested, **carried;
} WhileLoop;

WhileLoop begin_while(const Builder *b, int count, Value *const *initial);

/* The next trip starts with what `carried` holds now. Gives the values after the last trip. */
Value **end_while(const WhileLoop *loop, Value *condition);

/* A loop with a known number of trips, at least one. A single trip is built without a loop. */
typedef struct {
    Builder b;
    Value *index;    /* an i32 of rank 0 */
    Value **carried; /* the body puts the next values in their place */
    int64_t trips;
    WhileLoop loop;
} CountedLoop;

CountedLoop begin_counted(const Builder *b, int64_t trips, int count, Value *const *initial);

/* Unless `goes_on` is NULL, the loop ends early once that is false. */
Value **end_counted(const CountedLoop *counted, Value *goes_on);

/* Gives `rows` with `row` written at this trip's index along the first axis. */
Value *with_trip_row(const CountedLoop *counted, Value *rows, Value *row);

/* A cond_if. Each block is detached, and holds the ops that give its `count` values. */
typedef struct {
    Block block;
    Value **results;
} Branch;

Value **make_branches(const Builder *b, Value *condition, Branch *then, Branch *otherwise,
                      int count);

#endif
