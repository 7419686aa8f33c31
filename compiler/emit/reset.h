/* The function that gives a model's variables their initial values. */
#ifndef TOSA2C_EMIT_RESET_H
#define TOSA2C_EMIT_RESET_H

#include "emit/weights.h"

void print_reset(Text *out, const Interface *interface, Weights *weights);

/* Updatable weights hold the initial values too. */
const char *reset_parameters(const Interface *interface, Form form);

#endif
