/* An island is a connected set of ops that work in any layout, each with a layout to take. A value
 * in the layout `p` is stored as its transpose by `p`. */
#ifndef TOSA2C_PASSES_TOSA_ISLAND_H
#define TOSA2C_PASSES_TOSA_ISLAND_H

#include "passes/tosa/permutation.h"

/* In the `number` of an op that only constants reach. */
enum { COMPILE_TIME = -1 };

typedef struct {
    Op *op;
    Permutation in, out; /* of its data operands and of its result; they differ for a reshape */
} Member;

typedef struct {
    Context *ctx;
    Block *block;
    bool crosses; /* reshapes, and ops that need their last axis to stay last */
    VEC(Member) members;
    VEC(Value *) values; /* that members take or give, each once, with its place in its `number` */
    VEC(Use *) inlets;   /* of crowded values from outside, which are not among those */
} Island;

bool is_compile_time(const Value *value);

/* Whether it has so many users that each island looks only at its own, to keep the pass linear. */
bool is_crowded(const Value *value);

/* Makes the island of the ops around `value`, if that is to have this layout. The arrays of the
 * island before are reused. */
void explore_island(Island *island, Value *value, const Permutation *layout);

/* NULL for an op outside the island. */
const Member *member_of(const Island *island, const Op *op);

/* The layout in which the user will take the value; the present one, unless it is a member. */
Permutation layout_for(const Island *island, const Use *use);

/* Gives the members their layouts, and puts transposes where those of two ops differ. */
void change_layouts(const Island *island);

#endif
