#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/diagnostic.h"
#include "support/host.h"
#include "support/process_parts.h"
#include "support/text.h"

extern char **environ;

const char program_suffix[] = "";

void kill_group(int group)
{
    kill(-group, SIGKILL);
}

const char *signal_name(int number)
{
    return strsignal(number);
}

/* A compiler that is killed cannot remove its own temporary files, so they go where ours do. */
static const char **child_environment(const TempDir *dir)
{
    Command variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (!has_prefix(*variable, "TMPDIR="))
            command_add(dir->ctx, &variables, *variable);
    command_add(dir->ctx, &variables, format_string(dir->ctx, "TMPDIR=%s", dir->path));
    command_add(dir->ctx, &variables, NULL);
    return variables.items;
}

typedef struct {
    const char *const *arguments, *const *environment;
    int input;       /* a descriptor, or -1 for none */
    const char *log; /* receives standard output and standard error */
    pid_t group;     /* to join, or 0 to lead a new one */
} Launch;

static int redirect(posix_spawn_file_actions_t *actions, const Launch *launch)
{
    int error =
        launch->input < 0
            ? posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
            : posix_spawn_file_actions_adddup2(actions, launch->input, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, launch->log,
                                                 O_WRONLY | O_CREAT | O_TRUNC, 0600);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
}

/* Returns 0 or an errno value. */
static int spawn(pid_t *child, const Launch *launch)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        posix_spawnattr_setpgroup(&attributes, launch->group);
        error = redirect(&actions, launch);
        if (!error)
            error =
                posix_spawnp(child, launch->arguments[0], &actions, &attributes,
                             (char *const *)launch->arguments, (char *const *)launch->environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static ProcessResult wait_for(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return (ProcessResult){.start_error = errno};
    return WIFSIGNALED(status) ? (ProcessResult){.signal = WTERMSIG(status)}
                               : (ProcessResult){.exit_status = WEXITSTATUS(status)};
}

/* A process group for a child and all that it starts, which must not outlive this process. Since
 * no handler runs on SIGKILL, the group's leader is a shell that reads from a socket, the
 * lifeline. The kernel closes our end however we die, and the shell then kills the group. */
typedef struct {
    pid_t leader;
    int lifeline;
} Group;

static Group group_start(Context *ctx)
{
    static const char *const leader[] = {"/bin/sh", "-c", "read line; kill -s KILL 0", NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        diag_fatal(ctx, NO_LOC, "cannot start a process: %s", strerror(errno));
    Group group = {.lifeline = ends[1]};
    const int error = spawn(&group.leader,
                            &(Launch){leader, (const char *[]){NULL}, ends[0], .log = "/dev/null"});
    close(ends[0]);
    if (error) {
        close(group.lifeline);
        diag_fatal(ctx, NO_LOC, "cannot start '%s': %s", leader[0], strerror(error));
    }
    ctx->child_group = group.leader;
    return group;
}

static void group_end(Context *ctx, Group group)
{
    ctx->child_group = 0;
    kill(-group.leader, SIGKILL);
    close(group.lifeline);
    wait_for(group.leader);
}

static ProcessResult run_in_group(Context *ctx, Launch launch)
{
    const Group group = group_start(ctx);
    launch.group = group.leader;
    pid_t child = 0;
    ProcessResult result = {.start_error = spawn(&child, &launch)};
    if (ctx->interrupted)
        kill(-group.leader, SIGKILL);
    if (!result.start_error)
        result = wait_for(child);
    group_end(ctx, group);
    return result;
}

static const char *const *arguments_of(Context *ctx, const Command *command)
{
    const char **arguments = NEW_ARRAY(ctx, const char *, command->count + 1);
    memcpy(arguments, command->items, (size_t)command->count * sizeof *arguments);
    return arguments;
}

ProcessResult run_with_log(const TempDir *dir, const Command *command, const char *log)
{
    return run_in_group(dir->ctx, (Launch){arguments_of(dir->ctx, command), child_environment(dir),
                                           .input = -1, .log = log});
}

typedef struct {
    Context *ctx;
    Group group;
    pid_t child; /* until it has been waited for */
    FILE *output;
    char *line;
} Reading;

static void stop_reading(void *resource)
{
    Reading *reading = resource;
    group_end(reading->ctx, reading->group);
    if (reading->child)
        wait_for(reading->child);
    if (reading->output)
        (void)fclose(reading->output);
    free(reading->line);
}

/* Starts the child with a named pipe as its output, and returns 0 or an errno value. Our end is
 * opened first, so that the child does not block when it opens its own. */
static int start_writer(Reading *reading, const Launch *launch)
{
    const int end =
        mkfifo(launch->log, 0600) == 0 ? open(launch->log, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    reading->output = end < 0 ? NULL : fdopen(end, "r");
    const int error = reading->output ? spawn(&reading->child, launch) : errno;
    (void)unlink(launch->log);
    return error || fcntl(end, F_SETFL, 0) == 0 ? error : errno;
}

ProcessResult process_read(const TempDir *dir, const Command *command,
                           bool (*take)(void *user, const char *line), void *user)
{
    Context *ctx = dir->ctx;
    Launch launch = {arguments_of(ctx, command), child_environment(dir), .input = -1,
                     .log = temp_path(dir, "process.pipe")};
    check_interrupt(ctx);
    Reading reading = {ctx, .group = group_start(ctx)};
    Cleanup cleanup = {.run = stop_reading, .resource = &reading};
    cleanup_push(ctx, &cleanup);
    launch.group = reading.group.leader;
    ProcessResult result = {.start_error = start_writer(&reading, &launch)};
    bool goes_on = !result.start_error;
    for (size_t size = 0; goes_on && getline(&reading.line, &size, reading.output) > 0;)
        goes_on = take(user, reading.line) && !ctx->interrupted;
    if (!result.start_error) {
        if (!feof(reading.output))
            kill(reading.child, SIGKILL);
        result = wait_for(reading.child);
        reading.child = 0;
    }
    cleanup_pop(ctx);
    check_interrupt(ctx);
    result.log = "";
    return result;
}

/* Waits for any process of the group to end, and returns whether it succeeded. `running` counts
 * the children, and does not include the leader. */
static bool next_succeeds(const Group *group, int *running)
{
    int status = 0;
    const pid_t child = waitpid(-group->leader, &status, 0);
    if (child < 0) {
        *running = errno == EINTR ? *running : 0;
        return errno == EINTR;
    }
    *running -= child != group->leader;
    return WIFEXITED(status) && !WEXITSTATUS(status);
}

bool processes_succeed(const TempDir *dir, int count, const Command *commands)
{
    Context *ctx = dir->ctx;
    const int processors = processor_count();
    const char *const *environment = child_environment(dir);
    Launch *launches = NEW_ARRAY(ctx, Launch, count);
    for (int i = 0; i < count; i++)
        launches[i] =
            (Launch){arguments_of(ctx, &commands[i]), environment, .input = -1, .log = "/dev/null"};
    check_interrupt(ctx);
    const Group group = group_start(ctx);
    bool succeed = true;
    int running = 0;
    for (int next = 0; succeed && !ctx->interrupted && (next < count || running);) {
        if (next == count || running >= processors) {
            succeed = next_succeeds(&group, &running);
            continue;
        }
        pid_t child = 0;
        launches[next].group = group.leader;
        succeed = spawn(&child, &launches[next++]) == 0;
        running += succeed;
    }
    kill(-group.leader, SIGKILL);
    while (running)
        next_succeeds(&group, &running);
    group_end(ctx, group);
    check_interrupt(ctx);
    return succeed;
}
