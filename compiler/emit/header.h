#ifndef TOSA2C_EMIT_HEADER_H
#define TOSA2C_EMIT_HEADER_H

#include "emit/interface.h"

/* The model's public header. */
void print_header(Text *out, const Interface *interface, int64_t weight_bytes, int progress_words);

#endif
