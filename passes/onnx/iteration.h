/* What Loop and Scan share: a body that updates some values, and gives a row of others each trip.
 *
 * That becomes a while_loop if the body can be lowered for any trip and keeps its values' shapes.
 * Otherwise, as when it grows a tensor or a sequence, it is lowered once for each trip. */
#ifndef TOSA2C_PASSES_ONNX_ITERATION_H
#define TOSA2C_PASSES_ONNX_ITERATION_H

#include "passes/onnx/node.h"

typedef struct Iteration Iteration;

/* Gives the next state, and after it the rows. `index` is an integer of rank 0. */
typedef Value **Trip(const Iteration *it, const Builder *b, Value *index, Value *const *state);

struct Iteration {
    const Node *n;
    Trip *trip;
    const void *user;
    Value *limit; /* on the trips; an i64 of rank 0 */
    int state_count, row_count;
    Value *const *initial;
    const bool *is_kept; /* for each of the state: whether the body hands it on as it is */
    bool has_condition;  /* the first of the state says whether to go on */
    bool needs_rows;
};

/* Gives the last state and, if they are needed, the rows of all trips along a new first axis. */
Value **iterate(const Iteration *it);

#endif
