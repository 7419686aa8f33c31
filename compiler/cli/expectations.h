/* --verify-diagnostics: holds the diagnostics to comments in the input, such as
 *
 *     // expected-error@+1 {{requires equal ranks}}
 */
#ifndef TOSA2C_CLI_EXPECTATIONS_H
#define TOSA2C_CLI_EXPECTATIONS_H

#include "cli/cli.h"

typedef struct {
    const char *file;
    struct Expectation *items;
    int count;
    bool allows_others; /* diagnostics that were not expected are no failure */
    bool failed;
} Expectations;

Expectations expectations_read(const char *file, const char *text);

/* A diagnostic handler, whose `user` is the Expectations. */
void expectations_match(const tosa2c_diagnostic *diagnostic, void *user);

/* Reports those that were not met and frees them all; true if the diagnostics were as expected. */
bool expectations_finish(Expectations *expectations);

#endif
