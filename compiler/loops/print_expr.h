/* The parts of the text that generics and kernels share. */
#ifndef TOSA2C_LOOPS_PRINT_EXPR_H
#define TOSA2C_LOOPS_PRINT_EXPR_H

#include "ir/print.h"
#include "loops/substitute.h"
#include "loops/syntax.h"

typedef struct {
    Printer *printer;
    Text *out;
    Body body;
    const char *axis_names[MAX_AXES];
    const Border *guards;
} BodyPrinter;

/* The members in which `record` differs from `implied`, if any. */
void print_fields(Text *out, const Field *fields, const void *record, const void *implied);

/* A generic's names are a prefix and a number, as in0, t3 and acc1 are. */
void print_numbered(Text *out, const char *prefix, int number);

/* An index for each dimension of `type` where the offset has that form, else "[(more) + affine]".
 * `type` and `more` may be NULL. */
void print_offset(const BodyPrinter *p, const Type *type, const Affine *affine, const Expr *more);

/* In a generic, a node whose use_count is negative is printed as the name t(-1 - use_count). */
void print_expr(const BodyPrinter *p, const Expr *expr);

void print_kernel(Printer *printer, const Op *op);

#endif
