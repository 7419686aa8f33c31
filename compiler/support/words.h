/* Lists of strings. */
#ifndef TOSA2C_SUPPORT_WORDS_H
#define TOSA2C_SUPPORT_WORDS_H

#include "support/containers.h"

typedef VEC(const char *) Words;

/* The interned pieces between the commas. Empty pieces count, so there is always at least one. */
Words split_at_commas(Context *ctx, const char *list);

#endif
