/* The function of --self-test. NAME_run() and NAME_self_test() share one body, NAME_layers(). */
#ifndef TOSA2C_EMIT_SELF_TEST_H
#define TOSA2C_EMIT_SELF_TEST_H

#include "emit/interface.h"

void print_self_test_declaration(Text *out, const EntryPoint *entry);

/* Its definition, before and after the call of that body. */
void print_self_test_start(Text *out, const EntryPoint *entry);
void print_self_test_end(Text *out, const EntryPoint *entry);

#endif
