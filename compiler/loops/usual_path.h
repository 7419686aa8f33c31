/* Some generics hold two ways to one result: a cheap one that nearly always serves, and a general
 * one. Either the sums have shortcuts (generic.h), or a word among the weights chooses. That word
 * is the same at every point, and is 0 where the cheap way would be wrong. */
#ifndef TOSA2C_LOOPS_USUAL_PATH_H
#define TOSA2C_LOOPS_USUAL_PATH_H

#include "loops/generic.h"

/* Whether the one store is select(word, usual, general). A kernel then branches once for each
 * register tile. */
bool generic_is_forked(const Generic *g);
Generic generic_branch(const Generic *g, bool is_usual);

/* The word, if the one sum starts from such a select; else NULL. The word then chooses the steps
 * too, so a kernel branches once, around all its loops. */
const Expr *generic_word_of_sums(const Generic *g);
/* A copy with `value` wherever `g` reads that word. */
Generic generic_with_word(const Generic *g, const Expr *value);

/* `g` with only its cheap way, which is the one to price. */
Generic generic_usual_path(const Generic *g);

#endif
