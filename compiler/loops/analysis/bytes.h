/* Which parts of a body could run on words of four bytes. */
#ifndef TOSA2C_LOOPS_ANALYSIS_BYTES_H
#define TOSA2C_LOOPS_ANALYSIS_BYTES_H

#include "loops/generic.h"

enum { WORD_BYTES = 4 };

/* The integer by whose low byte a load reads a constant table of 256 bytes; or NULL. */
const Expr *byte_table_index(const Generic *g, const Expr *load);

/* Whether the low byte of a value follows from those of its loads, by what a vector can do to each
 * of its bytes: extremes, tables, and adding a constant. An accumulator counts as a signed
 * byte. */
bool is_bytewise(const Generic *g, const Expr *value);

/* Whether an extreme's arguments are compared as signed bytes; else they are unsigned. */
bool compares_signed_bytes(const Expr *extreme);

#endif
