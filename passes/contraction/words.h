/* Lays a contraction's operands out in the words that a dot takes, and makes its step that dot. */
#ifndef TOSA2C_PASSES_CONTRACTION_WORDS_H
#define TOSA2C_PASSES_CONTRACTION_WORDS_H

#include "loops/analysis/contraction.h"

/* `c` has the operands, whose values the instruction's types hold, and the accumulator. */
void use_dot(const Builder *b, Generic *g, Contraction c, const Instruction *dot);

#endif
