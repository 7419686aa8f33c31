/* What the tool does differently on each system. */
#ifndef TOSA2C_CLI_SYSTEM_H
#define TOSA2C_CLI_SYSTEM_H

#include <stdbool.h>

/* The standard streams then pass bytes as they are, and a console shows them as UTF-8. */
void set_up_streams(void);

/* Catches the signals that would end the program, unless they are being ignored. */
void catch_signals(void (*handler)(int number));

/* Prints the word to standard output, quoted so that it can be pasted into a shell. */
void print_shell_word(const char *word);

char *processor_name(void); /* to be freed */

/* `expression` is an extended regular expression of POSIX. */
bool matches_expression(const char *expression, const char *text);

#endif
