/* Prints a kernel's indices, addresses, loads and stores. */
#ifndef TOSA2C_EMIT_C_ACCESS_H
#define TOSA2C_EMIT_C_ACCESS_H

#include "emit/c_expr.h"

void c_index(CScope *scope, const Expr *index);

/* A pointer to the first element of an access. */
void c_address(CScope *scope, const Expr *access);

/* The same, moved on by as many elements as the C variable `skipped` says, unless that is NULL. */
void c_address_after(CScope *scope, const Expr *access, const char *skipped);

void c_load(CScope *scope, const Expr *load);
void c_prefetch(CScope *scope, const Expr *access);
void c_store(CScope *scope, const Stmt *stmt); /* without its semicolon */

#endif
