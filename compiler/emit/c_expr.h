/* Prints the expressions of a kernel. */
#ifndef TOSA2C_EMIT_C_EXPR_H
#define TOSA2C_EMIT_C_EXPR_H

#include "emit/family.h"
#include "loops/kernel.h"
#include "support/text.h"
#include "target/target.h"

/* Each level includes the one before. */
typedef enum {
    NO_FLOATS,
    FINITE_FLOATS, /* only finite ones, such as those that stand in for integers */
    ANY_FLOATS     /* a NaN, an infinity or the sign of a zero may show in a result */
} FloatUse;

typedef struct {
    Text *out;
    const Target *target;
    const Function *function;
    int axis_variables[MAX_AXES];
    bool *is_used; /* of each variable */
    FloatUse floats;
    bool is_in_parts; /* inside a loop over the parts of a tile, whose counter is `first_lane` */
    bool has_whole_vectors; /* some vector lies outside such a loop, as in loop IR of version 1 */
    /* The function's constants that are spread over vectors. While `family` is NULL the text omits
     * them, so that functions which differ in nothing else compare equal. */
    ExprList constants;
    const FunctionFamily *family;
    bool divides_vectors;
} CScope;

/* Gives its name, and notes that the function uses it. */
const char *c_use_variable(CScope *scope, int variable);
void c_variable(CScope *scope, int variable);

/* What follows "tosa_" in the name of a runtime function for this expression: "v", or nothing. */
const char *c_width_prefix(const Expr *expr);

void c_expr(CScope *scope, const Expr *expr);

/* In parentheses where a term of a sum, or an operand of any operator, would need them. */
void c_summand(CScope *scope, const Expr *expr);
void c_operand(CScope *scope, const Expr *expr);

/* As a boolean, which is true unless the value is 0. */
void c_condition(CScope *scope, const Expr *expr);

/* Converts to a narrower integer type. */
void c_narrowed(CScope *scope, const Expr *expr, Elem storage);

#endif
