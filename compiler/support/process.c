#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/diagnostic.h"
#include "support/text.h"

extern char **environ;

enum { LOG_BYTES = 4096, OPEN_DIRECTORIES = 8 };

bool request_interrupt(Context *ctx)
{
    if (!ctx->temporary_count)
        return false;
    ctx->interrupted = true;
    const pid_t group = ctx->child_group;
    if (group)
        kill(-group, SIGKILL);
    return true;
}

void check_interrupt(Context *ctx)
{
    if (ctx->interrupted)
        diag_fatal(ctx, NO_LOC, "interrupted");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_temp_dir(void *resource)
{
    const TempDir *dir = resource;
    nftw(dir->path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    dir->ctx->temporary_count--;
}

void temp_dir_push(Context *ctx, TempDir *dir, const char *parent)
{
    if (!parent)
        parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    Text path = {.ctx = ctx};
    text_printf(&path, "%s/.tosa2c-XXXXXX", parent);
    *dir = (TempDir){ctx, path.bytes, {.run = remove_temp_dir, .resource = dir}};
    ctx->temporary_count++;
    if (!mkdtemp(dir->path)) {
        ctx->temporary_count--;
        diag_fatal(ctx, NO_LOC, "cannot write in '%s': %s", parent, strerror(errno));
    }
    cleanup_push(ctx, &dir->cleanup);
}

TempDir temp_dir_inside(const TempDir *dir)
{
    Text path = {.ctx = dir->ctx};
    text_printf(&path, "%s/XXXXXX", dir->path);
    if (!mkdtemp(path.bytes))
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
        for (char quote = 0; *words && (quote || !strchr(spaces, *words)); words++) {
            if (*words == quote)
                quote = 0;
            else if (!quote && (*words == '"' || *words == '\''))
                quote = *words;
            else
                text_putc(&word, *words);
        }
        command_add(ctx, command, text_finish(&word));
    }
}

/* A compiler that is killed cannot remove its own temporary files, so they go where ours do. */
static const char **child_environment(const TempDir *dir)
{
    Command variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "TMPDIR=", strlen("TMPDIR=")) != 0)
            command_add(dir->ctx, &variables, *variable);
    command_add(dir->ctx, &variables, format_string(dir->ctx, "TMPDIR=%s", dir->path));
    command_add(dir->ctx, &variables, NULL);
    return variables.items;
}

static int redirect(posix_spawn_file_actions_t *actions, const char *log)
{
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, log,
                                                 O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* The child leads a process group, so that one signal reaches its own children too. */
static int spawn(pid_t *child, const char **arguments, const char **environment, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        error = redirect(&actions, log);
        if (!error)
            error = posix_spawnp(child, arguments[0], &actions, &attributes,
                                 (char *const *)arguments, (char *const *)environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void wait_for(Context *ctx, pid_t child, ProcessResult *result)
{
    ctx->child_group = child;
    if (ctx->interrupted)
        kill(-child, SIGKILL);
    int status = 0;
    pid_t ended = 0;
    do
        ended = waitpid(child, &status, 0);
    while (ended < 0 && errno == EINTR);
    ctx->child_group = 0;
    if (ended < 0)
        result->start_error = errno;
    else if (WIFSIGNALED(status))
        result->signal = WTERMSIG(status);
    else
        result->exit_status = WEXITSTATUS(status);
}

static const char *read_log(Context *ctx, const char *path)
{
    char log[LOG_BYTES];
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return "";
    ssize_t length = read(file, log, sizeof log);
    close(file);
    while (length > 0 && log[length - 1] == '\n')
        length--;
    return length > 0 ? format_string(ctx, "%.*s", (int)length, log) : "";
}

ProcessResult process_run(const TempDir *dir, const Command *command)
{
    Context *ctx = dir->ctx;
    const char **arguments = NEW_ARRAY(ctx, const char *, command->count + 1);
    memcpy(arguments, command->items, (size_t)command->count * sizeof *arguments);
    const char *log = temp_path(dir, "process.log");
    check_interrupt(ctx);

    pid_t child = 0;
    ProcessResult result = {.start_error = spawn(&child, arguments, child_environment(dir), log)};
    if (!result.start_error)
        wait_for(ctx, child, &result);
    check_interrupt(ctx);
    result.log = read_log(ctx, log);
    return result;
}

const char *process_failure(Context *ctx, const ProcessResult *result)
{
    const char *separator = *result->log ? ":\n" : "";
    if (result->start_error)
        return format_string(ctx, "could not be started: %s", strerror(result->start_error));
    if (result->signal)
        return format_string(ctx, "was ended by signal %d (%s)%s%s", result->signal,
                             strsignal(result->signal), separator, result->log);
    return format_string(ctx, "exited with status %d%s%s", result->exit_status, separator,
                         result->log);
}
