/* What one pass may spend on folding. The budget grows with the model's own constants, so weights
 * of any size can be cast and transposed, while a small file cannot ask for much time or memory, or
 * turn into much C. */
#ifndef TOSA2C_PASSES_TOSA_FOLD_BUDGET_H
#define TOSA2C_PASSES_TOSA_FOLD_BUDGET_H

#include "passes/tosa/fold.h"

typedef struct {
    Context *ctx;
    EvaluationCost left; /* still to spend, even on results that soon die */
    int64_t live_bytes, most_live_bytes;
    Map use_counts; /* keyed by a constant's data, which its reshaped forms share */
} FoldBudget;

/* The constants that are in use may grow to `factor` times their bytes, and `extra_bytes` more. */
FoldBudget fold_budget(Context *ctx, Op *root, int factor, int extra_bytes);

/* Replaces the op by constants, if its operands are known and the budget allows. */
void fold_if_affordable(FoldBudget *budget, Op *op);

#endif
