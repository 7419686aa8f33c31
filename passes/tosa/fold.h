/* Replaces ops on constants by constants, for the passes that meet them. */
#ifndef TOSA2C_PASSES_TOSA_FOLD_H
#define TOSA2C_PASSES_TOSA_FOLD_H

#include "tosa/interpret.h"

enum { MAX_FOLDED_OPERANDS = 64 };

/* An op whose operands are all known. */
typedef struct {
    Op *op;
    const Attr *operands[MAX_FOLDED_OPERANDS];
    int64_t operand_bytes; /* as stored, so a splat has one element */
    EvaluationCost cost;
} Foldable;

bool find_foldable(Context *ctx, Op *op, Foldable *foldable);

/* Builds a constant for each result before the op. NULL if the data fails a REQUIRE, since the
 * result is then not ours to choose. */
Value **fold(Context *ctx, const Foldable *foldable);

/* Both build a tosa.const of `type`. The type may be quantized, although the attribute's never
 * is. */
Value *const_of_type(const Builder *b, const Type *type, const Attr *dense);
Value *splat_of_type(const Builder *b, const Type *type, Scalar value);

/* Whether a constant defines the value, with all elements the same. */
bool match_splat(const Value *value, Scalar *element);

#endif
