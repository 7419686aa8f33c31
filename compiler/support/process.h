/* Child processes and temporary directories. Neither is left behind after an error or an
 * interrupt. */
#ifndef TOSA2C_SUPPORT_PROCESS_H
#define TOSA2C_SUPPORT_PROCESS_H

#include "support/containers.h"

/* For a signal handler. If the context holds temporaries, kills its child process, makes the next
 * check_interrupt() fail and returns true. */
bool request_interrupt(Context *ctx);
void check_interrupt(Context *ctx); /* a fatal error, if one was requested */

typedef struct {
    Context *ctx;
    char *path;
    Cleanup cleanup;
} TempDir;

/* Makes a directory in `parent`, or in $TMPDIR if that is NULL, and pushes the cleanup that removes
 * it with all that it holds. The caller ends with cleanup_pop(). */
void temp_dir_push(Context *ctx, TempDir *dir, const char *parent);
TempDir temp_dir_inside(const TempDir *dir); /* is removed with `dir` */
const char *temp_path(const TempDir *dir, const char *name);

extern const char program_suffix[]; /* ".exe", or empty */

typedef VEC(const char *) Command;

void command_add(Context *ctx, Command *command, const char *word);

/* Splits at spaces, outside single and double quotes, as in $CC or a list of flags. An open
 * quote, which would swallow the words after it, is a fatal error. */
void command_add_words(Context *ctx, Command *command, const char *words);

typedef struct {
    int start_error; /* an errno value if the program could not be started, such as ENOENT */
    int exit_status;
    int signal;      /* that ended it, or 0 */
    const char *log; /* what it wrote to standard output and standard error */
} ProcessResult;

/* Finds the program on $PATH, runs it with no input and with `dir` as its $TMPDIR, and waits.
 * Whatever it starts ends with it, or with this process if that is killed first. */
ProcessResult process_run(const TempDir *dir, const Command *command);

/* Likewise, but hands over each line that it writes, and keeps no log. If `take` returns false, the
 * program is killed. */
ProcessResult process_read(const TempDir *dir, const Command *command,
                           bool (*take)(void *user, const char *line), void *user);

/* Runs the commands side by side, one on each processor, and returns whether all succeeded.
 * Their output is discarded. */
bool processes_succeed(const TempDir *dir, int count, const Command *commands);

static inline bool process_succeeded(const ProcessResult *result)
{
    return !result->start_error && !result->signal && !result->exit_status;
}

/* Such as "exited with status 1", followed by the log. */
const char *process_failure(Context *ctx, const ProcessResult *result);

#endif
