#include "support/process.h"

#include <errno.h>
#include <string.h>

#include "support/file.h"
#include "support/process_parts.h"
#include "support/text.h"

bool request_interrupt(Context *ctx)
{
    if (!ctx->temporary_count)
        return false;
    ctx->interrupted = true;
    const int group = ctx->child_group;
    if (group)
        kill_group(group);
    return true;
}

void check_interrupt(Context *ctx)
{
    if (ctx->interrupted)
        diag_fatal(ctx, NO_LOC, "interrupted");
}

static void remove_temp_dir(void *resource)
{
    const TempDir *dir = resource;
    remove_tree(dir->path);
    dir->ctx->temporary_count--;
}

void temp_dir_push(Context *ctx, TempDir *dir, const char *parent)
{
    if (!parent)
        parent = temporary_folder(ctx);
    Text path = {.ctx = ctx};
    text_printf(&path, "%s/.tosa2c-XXXXXX", parent);
    *dir = (TempDir){ctx, path.bytes, {.run = remove_temp_dir, .resource = dir}};
    ctx->temporary_count++;
    if (!make_unique_directory(dir->path)) {
        ctx->temporary_count--;
        diag_fatal(ctx, NO_LOC, "cannot write in '%s': %s", parent, strerror(errno));
    }
    cleanup_push(ctx, &dir->cleanup);
}

TempDir temp_dir_inside(const TempDir *dir)
{
    Text path = {.ctx = dir->ctx};
    text_printf(&path, "%s/XXXXXX", dir->path);
    if (!make_unique_directory(path.bytes))
        diag_fatal(dir->ctx, NO_LOC, "cannot write in '%s': %s", dir->path, strerror(errno));
    return (TempDir){.ctx = dir->ctx, .path = path.bytes};
}

const char *temp_path(const TempDir *dir, const char *name)
{
    return format_string(dir->ctx, "%s/%s", dir->path, name);
}

void command_add(Context *ctx, Command *command, const char *word)
{
    VEC_PUSH(ctx, command, word);
}

void command_add_words(Context *ctx, Command *command, const char *words)
{
    const char *const spaces = " \t\n";
    for (words += strspn(words, spaces); *words; words += strspn(words, spaces)) {
        Text word = {.ctx = ctx};
        char quote = 0;
        for (; *words && (quote || !strchr(spaces, *words)); words++) {
            if (*words == quote)
                quote = 0;
            else if (!quote && (*words == '"' || *words == '\''))
                quote = *words;
            else
                text_putc(&word, *words);
        }
        if (quote)
            diag_fatal(ctx, NO_LOC, "a %c is not closed in the word: %s", quote,
                       text_string(&word));
        command_add(ctx, command, text_finish(&word));
    }
}

/* Reads the whole log, since an error may stand anywhere among warnings. Zero bytes are dropped,
 * and so are the carriage returns that end lines on Windows. */
static const char *read_log(Context *ctx, const char *path)
{
    const Source *log = read_scratch_file(ctx, path);
    Text text = {.ctx = ctx};
    for (size_t at = 0; at < log->length; at++)
        if (log->bytes[at] && log->bytes[at] != '\r')
            text_putc(&text, log->bytes[at]);
    heap_free(ctx, log->storage);
    while (text.length && strchr("\r\n", text.bytes[text.length - 1]))
        text.bytes[--text.length] = '\0';
    return text_finish(&text);
}

ProcessResult process_run(const TempDir *dir, const Command *command)
{
    const char *log = temp_path(dir, "process.log");
    check_interrupt(dir->ctx);
    ProcessResult result = run_with_log(dir, command, log);
    check_interrupt(dir->ctx);
    result.log = result.start_error ? "" : read_log(dir->ctx, log);
    return result;
}

const char *process_failure(Context *ctx, const ProcessResult *result)
{
    const char *separator = *result->log ? ":\n" : "";
    if (result->start_error)
        return format_string(ctx, "could not be started: %s", strerror(result->start_error));
    if (result->signal)
        return format_string(ctx, "was ended by signal %d (%s)%s%s", result->signal,
                             signal_name(result->signal), separator, result->log);
    return format_string(ctx, "exited with status %d%s%s", result->exit_status, separator,
                         result->log);
}
