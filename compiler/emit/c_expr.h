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
    FINITE_FLOATS, /* such as stand in for integers */
    ANY_FLOATS     /* a NaN, an infinity or the sign of a zero may show in a result */
} FloatUse;

typedef struct {
    Text *out;
    const Target *target;
    const Function *function;
    int axis_variables[MAX_AXES];
    bool *is_used; /* of each variable */
    FloatUse floats;
    bool is_in_parts;       /* where each vector starts at the lane `first_lane` */
    bool has_whole_vectors; /* outside such a loop, as in loop IR of version 1 */
    /* The function's constants that are spread over vectors. While `family` is NULL the text omits
     * them, so that functions which differ in nothing else compare equal. */
    ExprList constants;
    const FunctionFamily *family;
    bool divides_vectors;
} CScope;

void c_variable(CScope *scope, int variable);
void c_expr(CScope *scope, const Expr *expr);

/* Of a load: its first element, and a pointer to that. */
void c_element(CScope *scope, const Expr *access);
void c_address(CScope *scope, const Expr *access);

/* The same pointer, moved on to the first lane that this trip of a loop over parts takes. */
void c_vector_address(CScope *scope, const Expr *access);

/* How many lanes a vector access takes, as a further argument. */
void c_lane_count(CScope *scope, const Expr *access);

/* Of the runtime functions that move an access's elements: "i8", "word". */
const char *c_access_suffix(Context *ctx, const Expr *access);

/* The same pointer, moved on by a number of elements that is given as C. */
void c_address_after(CScope *scope, const Expr *access, const char *skipped);

/* In parentheses, if it has an operator. */
void c_operand(CScope *scope, const Expr *expr);

/* Whether it is not 0, as a boolean that may be an operand of `||`. */
void c_condition(CScope *scope, const Expr *expr);

/* Converts to a narrower integer type. */
void c_narrowed(CScope *scope, const Expr *expr, Elem storage);

#endif
