/* Runs the static part of a body at compile time. */
#ifndef TOSA2C_LOOPS_ANALYSIS_TABLE_H
#define TOSA2C_LOOPS_ANALYSIS_TABLE_H

#include "loops/generic.h"

enum { BYTE_VALUES = 256 };

/* The narrowest type that holds the range; `wide` if that takes more than 16 bits. */
Elem narrowest_storage(Range range, Elem wide);

/* A table over some axes is row-major in their order. */
Affine table_offset(const Generic *g, AxisSet axes);

bool reads_sealed(const Generic *g, InputSet inputs);

/* The expression's value at each point of `axes`, which include its own, in heap memory. It must
 * read no sealed constant. */
void *table_evaluate(const Generic *g, const Expr *expr, AxisSet axes, Elem storage);

/* A constant of `count` elements; `role` becomes part of its name in the C. */
Value *table_constant(const Builder *b, const char *role, Elem storage, int64_t count,
                      const void *data);
const char *table_role(const Value *constant); /* NULL for the model's own constants */

/* Whether a load with a computed offset reads a table with an entry for each value of a byte. */
bool is_byte_table(const Value *table, const Expr *load);

/* Gives a table's elements, in the context's memory. A maker sees the inputs of `g` unsealed, so
 * the table must be all that it hands back to its pass. */
typedef const void *TableMaker(const Generic *g, const void *user);

typedef struct {
    const char *role;
    Elem storage;
    int64_t count;
    InputSet inputs; /* that the maker reads; if one is sealed, so is the table */
} TableForm;

Value *table_make(const Builder *b, const Generic *g, TableForm form, TableMaker *make,
                  const void *user);

/* The constant that holds what table_evaluate() gives. Here the expression may read sealed
 * constants. */
Value *table_of(const Builder *b, const Generic *g, const char *role, const Expr *expr,
                AxisSet axes, Elem storage);

/* A load that stands for a static expression. */
const Expr *table_load(const Builder *b, Generic *g, const char *role, const Expr *expr,
                       Elem storage);

#endif
