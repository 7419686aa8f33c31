/* The files that a context has read, which it must never replace or remove. */
#ifndef TOSA2C_SUPPORT_INPUT_H
#define TOSA2C_SUPPORT_INPUT_H

#include "support/file_system.h"

typedef struct Input {
    const char *name; /* by which it was read */
    FileStatus status;
    bool is_expected_result;
    struct Input *next;
} Input;

void input_note(Context *ctx, const char *name, FileStatus status);

/* Notes a word of a child's command line as an input, if it happens to name a file. */
void input_note_if_file(Context *ctx, const char *path);

/* Marks the file that was read under this name as holding an expected result. */
void input_mark_expected(Context *ctx, const char *name);

/* Whether the path leads to such a file, by any name or link. */
bool is_expected_result(const Context *ctx, const char *path);

/* A fatal error if the path leads to an input, by any name or link. */
void require_not_input(Context *ctx, const char *path);

#endif
