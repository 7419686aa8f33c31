/* The functions of --self-test. NAME_run() and NAME_self_test() share one body, NAME_layers(). */
#ifndef TOSA2C_EMIT_SELF_TEST_H
#define TOSA2C_EMIT_SELF_TEST_H

#include "emit/interface.h"

void print_self_test_declaration(Text *out, const Interface *interface);

/* "static int kws_layers(int *wrong_layer, void *workspace, ...)" */
void print_layers_signature(Text *out, const Interface *interface);

/* Both public functions. */
void print_self_test(Text *out, const Interface *interface);

#endif
