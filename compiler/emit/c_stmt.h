/* Prints the statements of a kernel's function. */
#ifndef TOSA2C_EMIT_C_STMT_H
#define TOSA2C_EMIT_C_STMT_H

#include "emit/c_kernel.h"

typedef struct {
    CScope scope;
    CallTarget *functions; /* how the kernel's own are called */
    FunctionSet *set;
    const char *prefix;
    bool may_overlap, has_bands;
    bool has_matrix;
} Printing;

void c_statement(Printing *p, const Stmt *stmt, int depth);
void c_statements(Printing *p, const StmtList *list, int depth);

/* Whether what is printed so far needs the standard floating-point state. */
bool c_uses_float_state(const Printing *p);

/* Pieces of statements. */

const char *c_declaration(Context *ctx, const Variable *variable, const char *qualifier);
void c_assigned_value(CScope *scope, const Stmt *stmt); /* with its " = " */
void c_call_statement(Printing *p, const Stmt *stmt, int first_word);

/* Gives the name of a loop's counter, which stands for the loop's axis from now on. */
const char *c_loop_counter(CScope *scope, const Stmt *stmt);

/* A copy or a fill. The C variables `first` and `count` choose its elements; with NULL for both, it
 * takes all. */
void c_block_move(Printing *p, const Stmt *stmt, const char *first, const char *count);

#endif
