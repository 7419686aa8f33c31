#include "support/input.h"

#include <string.h>

#include "support/diagnostic.h"

void input_note(Context *ctx, const char *name, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return;
    Input *input = NEW(ctx, Input);
    *input = (Input){.name = intern(ctx, name), .status = *status, .next = ctx->inputs};
    ctx->inputs = input;
}

void input_note_if_file(Context *ctx, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        input_note(ctx, path, &status);
}

void input_mark_expected(Context *ctx, const char *name)
{
    for (Input *input = ctx->inputs; input; input = input->next)
        input->is_expected_result |= strcmp(input->name, name) == 0;
}

/* A context may outlive a file, whose inode then goes to a new one. */
static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The first from `input` on that the path leads to. */
static const Input *find_input(const Input *input, const char *path)
{
    struct stat status;
    if (!input || stat(path, &status) != 0)
        return NULL;
    while (input && !is_same_file(&input->status, &status))
        input = input->next;
    return input;
}

bool is_expected_result(const Context *ctx, const char *path)
{
    const Input *input = find_input(ctx->inputs, path);
    while (input && !input->is_expected_result)
        input = find_input(input->next, path);
    return input != NULL;
}

void require_not_input(Context *ctx, const char *path)
{
    const Input *input = find_input(ctx->inputs, path);
    if (input)
        diag_fatal(ctx, NO_LOC, "writing '%s' would destroy the input '%s'; write somewhere else",
                   path, input->name);
}
