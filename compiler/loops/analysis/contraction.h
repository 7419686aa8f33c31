/* Recognises convolutions and matrix products by their bodies and maps, not by their names. */
#ifndef TOSA2C_LOOPS_ANALYSIS_CONTRACTION_H
#define TOSA2C_LOOPS_ANALYSIS_CONTRACTION_H

#include "loops/generic.h"
#include "target/target.h"

typedef struct {
    /* `b` is the constant operand if there is one, and else the one whose columns fill vectors
     * best. */
    const Expr *a, *b;
    const Expr *accumulator;
    int lane_axis; /* the plan's, or else the axis of b's columns; may be NO_AXIS */
    bool b_is_static;
    bool a_varies_by_lane; /* as in a depthwise convolution */
} Contraction;

bool is_contraction(const Generic *g);
bool match_contraction(const Generic *g, int lanes, Contraction *contraction);

/* The instruction of the plan, once the step is a dot. Before that, or without a plan, plain_mac.
 */
const Instruction *step_instruction(const Generic *g, const Target *target);

/* The reduction axis along which the operand's one load reads neighbours, or NO_AXIS. */
int contiguous_reduction_axis(const Generic *g, const Expr *operand);

/* How many neighbours that load reads, along that axis and those that continue it. */
int64_t contiguous_reduction_run(const Generic *g, const Expr *operand);

#endif
