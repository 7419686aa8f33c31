/* What a contraction would cost with its lanes along an axis, before its operands are staged. */
#ifndef TOSA2C_PASSES_CONTRACTION_LANE_CYCLES_H
#define TOSA2C_PASSES_CONTRACTION_LANE_CYCLES_H

#include "loops/options.h"
#include "passes/contraction/operands.h"

/* For each result, with the lanes along `axis` or, for NO_AXIS, in scalar code; infinite if that
 * cannot be. The operands are taken to be as `plan` will have them. */
double planned_lane_cycles(const Operands *operands, const ContractionPlan *plan, int axis,
                           const CodegenOptions *options);

#endif
