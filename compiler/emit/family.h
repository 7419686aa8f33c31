/* A family is a set of functions that differ only in the constants that they spread over vectors,
 * as layers of one shape differ in their scales. One function serves them all, and takes the
 * constants that differ as parameters. */
#ifndef TOSA2C_EMIT_FAMILY_H
#define TOSA2C_EMIT_FAMILY_H

#include "loops/expr.h"

enum { NOT_A_PARAMETER = -1 };
#define CONSTANT_PARAMETER "constant%d"

typedef struct {
    VEC(ExprList) members; /* each one's constants, in the order of the text */
    /* Once it is settled: */
    int *parameter_of; /* by the place of a constant */
    VEC(int) places;   /* by parameter, the first place where it is used */
} FunctionFamily;

/* After the last member has joined. A second call does nothing. */
void family_settle(Context *ctx, FunctionFamily *family);

#endif
