#ifndef TOSA2C_TOSA_CAPTURES_H
#define TOSA2C_TOSA_CAPTURES_H

#include "ir/op.h"

typedef VEC(Use *) UseList;

/* Each use, at any depth in the region, of a value that is defined outside it. */
UseList region_captures(Context *ctx, const Block *region);

#endif
