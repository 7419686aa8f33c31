/* The algebra of tosa.transpose: axis `d` of the result is axis `from[d]` of the input. */
#ifndef TOSA2C_PASSES_TOSA_PERMUTATION_H
#define TOSA2C_PASSES_TOSA_PERMUTATION_H

#include "ir/op.h"

typedef struct {
    int rank;
    int64_t from[MAX_RANK];
} Permutation;

Permutation permutation_identity(int rank);
Permutation permutation_inverse(const Permutation *p);
Permutation permutation_compose(const Permutation *first, const Permutation *second);
bool permutation_is_identity(const Permutation *p);
bool permutation_equal(const Permutation *a, const Permutation *b);

/* Whether `op`, which may be NULL, is a transpose between ranked tensors. */
bool match_transpose(const Op *op, Permutation *p);

/* Whether a reshape does the same: only unit axes move, and at most one extent is unknown. */
bool permutation_is_reshape(const Permutation *p, const Type *input);

const Type *permuted_type(Context *ctx, const Type *type, const Permutation *p);

/* Finds the transpose of `to` that has its elements in the same order as `from` transposed by
 * `layout`, if there is one. The types are static, and one is a reshape of the other. */
bool layout_after_reshape(const Type *from, const Permutation *layout, const Type *to,
                          Permutation *after);

/* Merges a transpose with one before it, or makes it a reshape or nothing. Returns the value that
 * replaces the op, or NULL. */
Value *simplify_transpose(const Builder *b, const Op *op);

#endif
