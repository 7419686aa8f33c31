/* An island is a connected set of ops that work in any layout, with a new layout proposed for
 * each. A value in the layout `p` is stored as its transpose by `p`. */
#ifndef TOSA2C_PASSES_TOSA_ISLAND_H
#define TOSA2C_PASSES_TOSA_ISLAND_H

#include "passes/tosa/permutation.h"

/* An op that depends only on constants has this as its `number`. */
enum { COMPILE_TIME = -1 };

typedef struct {
    Op *op;
    Permutation in, out; /* of its data operands and of its result; they differ for a reshape */
} Member;

typedef struct {
    Context *ctx;
    Block *block;
    bool reaches_far; /* it may include reshapes, and ops whose last axis must stay last */
    VEC(Member) members;
    VEC(Value *) values;     /* the members' operands and results; `number` is the index here */
    VEC(Use *) crowded_uses; /* of crowded values from outside, which `values` leaves out */
} Island;

bool is_compile_time(const Value *value);

/* Whether the value has very many users. An island then looks only at its own uses of it, which
 * keeps the pass linear. */
bool is_crowded(const Value *value);

/* Finds the island around `value`, on the assumption that the value takes this layout. It
 * replaces what `island` held, and reuses its arrays. */
void explore_island(Island *island, Value *value, const Permutation *layout);

/* NULL for an op outside the island. */
const Member *member_of(const Island *island, const Op *op);

/* The layout in which the user will take the value. For an op outside the island, that is the
 * identity. */
Permutation layout_for(const Island *island, const Use *use);

/* Gives the members their layouts, and puts transposes where those of two ops differ. */
void change_layouts(const Island *island);

#endif
