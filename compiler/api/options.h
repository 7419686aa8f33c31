/* Options are kept by name, as checked text. Each use reads those that concern it. */
#ifndef TOSA2C_API_OPTIONS_H
#define TOSA2C_API_OPTIONS_H

#include "api/api.h"

enum { MAX_THREADS = 1024 };

/* The choices of "optimize", in the order of Optimize; ends with NULL. */
extern const char *const optimize_names[];

/* All of these take NULL for `options`. */
const char *option_value(const tosa2c_options *options, const char *name); /* NULL if not set */
int64_t option_int(const tosa2c_options *options, const char *name, int64_t absent);
bool option_is(const tosa2c_options *options, const char *name, const char *word);
bool option_is_on(const tosa2c_options *options, const char *name);

/* Reads a time such as "90s" or "5m", and gives seconds. Any other text is a fatal error. */
double parse_duration(Context *ctx, const char *text);
/* Reads a size such as "64K". Gives 0 for any other text. */
int64_t parse_byte_count(const char *text);

#endif
