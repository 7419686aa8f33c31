/* The ways in which a target can do a contraction, and what each costs. */
#ifndef TOSA2C_PASSES_CONTRACTION_METHODS_H
#define TOSA2C_PASSES_CONTRACTION_METHODS_H

#include "loops/options.h"
#include "passes/contraction/operands.h"

typedef struct {
    const Instruction *instruction;
    Elem a, b;     /* as they are stored */
    int64_t shift; /* that is added to `a`, to bring it into that type */
} Method;

typedef VEC(Method) MethodList;

/* The methods that give the right sums, in the target's order of preference. There is always one.
 */
MethodList legal_methods(Operands *operands, const Target *target);

double method_cycles(const Operands *operands, const Method *method, const Setting *setting);

/* For estimates of what is not built yet: the least cycles of `product`, over the instructions that
 * take factors of these ranges. */
double cheapest_product_cycles(const Setting *setting, Product product, Range a, Range b);

/* Whether the lanes of one instruction would each have an `a` of their own. An instruction of one
 * sum needs none, if each lane's `a` lies in whole words. */
bool needs_paired_lanes(const Operands *operands, const Instruction *instruction);

/* The reduction axis along which a dot of this depth takes its words. */
int fullest_reduction_axis(const Generic *g, int depth);

#endif
