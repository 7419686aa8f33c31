/* Overlaid weights must never be -128, and their sums must fit in 24 bits. Sealed ones may be any,
 * so the kernel gets both ways to sum over one table, and a word among the weights says which to
 * take:
 *
 *     acc = select(word, (start << 8) - errors, start);    sum = select(word, acc >> 8, acc)
 *
 * Where the word is 0, the steps are those of the instruction's `stand_in`. */
#ifndef TOSA2C_PASSES_CONTRACTION_SEALED_OVERLAY_H
#define TOSA2C_PASSES_CONTRACTION_SEALED_OVERLAY_H

#include "passes/contraction/operands.h"
#include "target/instruction.h"

/* Builds that word, for sums that begin at the static `start`. */
const Expr *overlay_verdict(const Builder *b, Generic *g, const Operands *o, const Instruction *dot,
                            const Expr *start);

#endif
