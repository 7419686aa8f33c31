/* The parts of update-state. */
#ifndef TOSA2C_PASSES_STATE_UPDATE_STATE_H
#define TOSA2C_PASSES_STATE_UPDATE_STATE_H

#include "passes/frontend/variables.h"
#include "passes/state/rows.h"

/* What one entry point does with a variable. Either may be NULL. */
typedef struct {
    Op *read, *write;
} Step;

/* A variable that each entry point reads at most once and then writes at most once, outside any
 * region. Nothing else sees it, so it may be stored in any way. */
typedef struct {
    Op *variable;
    VEC(Step) steps;
} State;

/* Follows `written` backwards, and replaces by scatters the selects and concatenations that only
 * give it a few new rows. */
void scatter_new_rows(Context *ctx, Value *written);

/* If every step slides the state along one axis, and its readers can take the rows in any order,
 * the newest rows replace the oldest instead. */
void make_ring(Variables *variables, State *state);

/* Stores last the axis that matrix products read as their columns. */
void choose_state_layout(Context *ctx, const State *state);

#endif
