#include "support/input.h"

#include <string.h>

#include "support/diagnostic.h"

void input_note(Context *ctx, const char *name, FileStatus status)
{
    if (status.kind != FILE_REGULAR)
        return;
    Input *input = NEW(ctx, Input);
    *input = (Input){.name = intern(ctx, name), .status = status, .next = ctx->inputs};
    ctx->inputs = input;
}

void input_note_if_file(Context *ctx, const char *path)
{
    input_note(ctx, path, path_status(path));
}

void input_mark_expected(Context *ctx, const char *name)
{
    for (Input *input = ctx->inputs; input; input = input->next)
        input->is_expected_result |= strcmp(input->name, name) == 0;
}

/* Compares size and time too, because a deleted file's inode may have gone to a new file. */
static bool is_same_file(const FileStatus *a, const FileStatus *b)
{
    return a->device == b->device && a->number == b->number && a->size == b->size &&
           a->modified == b->modified;
}

/* The first entry of the list, from `input` on, that is the file at `path`. */
static const Input *find_input(const Input *input, const char *path)
{
    const FileStatus status = path_status(path);
    if (status.kind != FILE_REGULAR)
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
