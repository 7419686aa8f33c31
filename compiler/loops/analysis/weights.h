/* How large a model's weights are, and which of them a contraction reads. */
#ifndef TOSA2C_LOOPS_ANALYSIS_WEIGHTS_H
#define TOSA2C_LOOPS_ANALYSIS_WEIGHTS_H

#include "loops/generic.h"
#include "loops/options.h"

/* What the cost model needs to know of the model below `root`. */
Setting setting_of(Op *root, const CodegenOptions *options);

/* What a load reads at one point of its axes, and at all of them. */
int64_t word_bytes(const Expr *load);
double loaded_bytes(const Generic *g, const Expr *load);

/* The largest table that a contraction's step loads; NULL if there is none. */
const Expr *largest_weights(const Generic *g);

#endif
