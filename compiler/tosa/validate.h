/* Checks TOSA ops against the specification and a target environment. */
#ifndef TOSA2C_TOSA_VALIDATE_H
#define TOSA2C_TOSA_VALIDATE_H

#include "tosa/environment.h"

/* What validation can let through. */
typedef enum {
    ALLOW_ANY_TYPES = 1 << 0,      /* element types that are in no row of the op */
    ALLOW_UNALIGNED = 1 << 1,      /* what MLIR refuses only with strict-op-spec-alignment */
    ALLOW_DEPARTURES = 1 << 2,     /* every broken rule that leaves an op's meaning clear */
    ALLOW_OUTSIDE_TARGET = 1 << 3, /* rows of a profile or extension that the target lacks */
    VALIDATE_STRICT = 0,
    /* What passes this can be interpreted and lowered, once its shapes are static. */
    VALIDATE_LENIENT = ALLOW_ANY_TYPES | ALLOW_UNALIGNED | ALLOW_DEPARTURES
} Allowance;

/* Reports every violation below `root`, the verifier's included; true if there is none. `root` is a
 * module or a function that passes verify_structure(). Variables are checked only in a module. */
bool tosa_validate(Context *ctx, Op *root, const TargetEnv *env, unsigned allowances);

/* Why even lenient validation would refuse the op, or NULL. Code that computes with an op must
 * ask this, because the verifier accepts such things as `exp` of integers and operands of
 * unequal ranks. That code knows only 1.0, so an op or form of the 1.1 draft is a problem too. */
const char *tosa_op_problem(Context *ctx, const Op *op);

/* Whether the op's only problem is that it is of the draft. */
bool tosa_is_valid_draft(Context *ctx, const Op *op);

/* What one op needs of a target, for its own types, attributes and operands. */
typedef struct {
    bool has_row;            /* false if no row has the op's types: then no target takes it */
    unsigned any_profile;    /* one of these; 0 if it asks for no profile */
    unsigned any_extension;  /* the row's extension, if it needs exactly one; else 0 */
    unsigned all_extensions; /* the other extensions that it needs */
    Level level;
    Version version;
} OpNeeds;

/* An op that is not TOSA's needs nothing. */
OpNeeds tosa_op_needs(Context *ctx, const Op *op);

/* The fewest profiles and extensions, and the lowest level and version, that meet the needs of
 * every op below `root`. */
TargetEnv tosa_smallest_env(Context *ctx, Op *root);

#endif
