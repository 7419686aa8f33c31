/* Holds verified IR to the specification and to a target environment. */
#ifndef TOSA2C_TOSA_VALIDATE_H
#define TOSA2C_TOSA_VALIDATE_H

#include "tosa/environment.h"

/* Departures from the specification that validation can let through. */
typedef enum {
    ALLOW_ANY_TYPES = 1 << 0,  /* element types that are in no row of the op */
    ALLOW_CAPTURES = 1 << 1,   /* regions that use values from outside */
    ALLOW_DYNAMIC = 1 << 2,    /* unknown extents at level 8k */
    ALLOW_DEPARTURES = 1 << 3, /* the other broken rules that leave an op's meaning clear */
    VALIDATE_STRICT = 0,
    VALIDATE_LENIENT = ALLOW_ANY_TYPES | ALLOW_CAPTURES | ALLOW_DYNAMIC | ALLOW_DEPARTURES
} Allowance;

/* Reports every violation below `root`, a module or a function that has been verified; true if
 * there is none. The rules on variables are checked only in a module. */
bool tosa_validate(Context *ctx, Op *root, const TargetEnv *env, unsigned allowances);

/* What one op needs of a target, for its own types, attributes and operands. */
typedef struct {
    bool has_row;            /* false if no row has the op's types: then no target takes it */
    unsigned any_profile;    /* one of these; 0 if it asks for no profile */
    unsigned any_extension;  /* one of these, unless 0 */
    unsigned all_extensions; /* and each of these */
    Level level;
} OpNeeds;

/* An op that is not TOSA's needs nothing. */
OpNeeds tosa_op_needs(Context *ctx, const Op *op);

/* The fewest profiles and extensions, and the lowest level, that meet the needs of every op below
 * `root`. */
TargetEnv tosa_smallest_env(Context *ctx, Op *root);

#endif
