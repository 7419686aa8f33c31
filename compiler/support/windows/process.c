/* Children belong to a job, which Windows kills when its last handle closes, however we die. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "support/diagnostic.h"
#include "support/host.h"
#include "support/process_parts.h"
#include "support/text.h"
#include "support/windows/win32.h"

const char program_suffix[] = ".exe";

/* Windows promises that a handle fits in 32 bits. */
void kill_group(int group)
{
    TerminateJobObject(LongToHandle(group), EXIT_FAILURE);
}

const char *signal_name(int number)
{
    return number == SIGILL ? "Illegal instruction" : "Access violation";
}

/* Quotes a word so that the child's C library reads it back. Backslashes are doubled only before
 * a quote. */
static void append_quoted(Text *line, const char *word)
{
    text_puts(line, line->length ? " \"" : "\"");
    while (*word) {
        const size_t backslashes = strspn(word, "\\");
        text_append(line, word, backslashes);
        if (!word[backslashes] || word[backslashes] == '"')
            text_append(line, word, backslashes);
        word += backslashes;
        if (*word == '"')
            text_putc(line, '\\');
        if (*word)
            text_putc(line, *word++);
    }
    text_putc(line, '"');
}

/* Searches the PATH alone, though Windows would look in the current directory first. It never
 * finds a batch file, since cmd.exe would interpret the arguments. */
static const char *find_program(Context *ctx, const char *name)
{
    const size_t length = strlen(name);
    const size_t suffix = strlen(program_suffix);
    if (length < suffix || _stricmp(name + length - suffix, program_suffix) != 0)
        name = format_string(ctx, "%s%s", name, program_suffix);
    if (strpbrk(name, "/\\:"))
        return name;
    char found[MAX_PATH_BYTES];
    const char *folders = getenv("PATH");
    const DWORD size = folders ? SearchPathA(folders, name, NULL, sizeof found, found, NULL) : 0;
    return size && size < sizeof found ? intern(ctx, found) : NULL;
}

/* A compiler that is killed cannot remove its own temporary files, so they go where ours do. */
static wchar_t *child_environment(const TempDir *dir)
{
    Text block = {.ctx = dir->ctx};
    for (char **variable = _environ; *variable; variable++)
        if (_strnicmp(*variable, "TMP=", 4) != 0 && _strnicmp(*variable, "TMPDIR=", 7) != 0)
            text_append(&block, *variable, strlen(*variable) + 1);
    text_printf(&block, "TMP=%s", dir->path);
    text_append(&block, "\0", 2);
    wchar_t *wide = NEW_ARRAY(dir->ctx, wchar_t, block.length);
    MultiByteToWideChar(CP_ACP, 0, block.bytes, (int)block.length, wide, (int)block.length);
    text_free(&block);
    return wide;
}

/* Whatever needs the context's memory is made first, so that no escape happens while handles are
 * open. */
typedef struct {
    const char *program; /* NULL if it was not found */
    char *line;
    wchar_t *environment;
} Launch;

static Launch prepare(const TempDir *dir, const Command *command)
{
    Text line = {.ctx = dir->ctx};
    for (int i = 0; i < command->count; i++)
        append_quoted(&line, command->items[i]);
    return (Launch){find_program(dir->ctx, command->items[0]), line.bytes, child_environment(dir)};
}

static HANDLE open_for_child(const char *path, DWORD access, DWORD creation)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       &inherited, creation, 0, NULL);
}

/* The child inherits its two streams alone, and nothing that another thread has open. */
static int create_suspended(PROCESS_INFORMATION *child, const Launch *launch, HANDLE streams[2])
{
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXA startup = {{sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = streams[0], .hStdOutput = streams[1],
                               .hStdError = streams[1]},
                              malloc(size)};
    if (!startup.lpAttributeList ||
        !InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
        free(startup.lpAttributeList);
        return ENOMEM;
    }
    const DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                        EXTENDED_STARTUPINFO_PRESENT;
    const bool created =
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, 2 * sizeof(HANDLE), NULL, NULL) &&
        CreateProcessA(launch->program, launch->line, NULL, NULL, TRUE, flags, launch->environment,
                       NULL, &startup.StartupInfo, child);
    const int error = created ? 0 : last_error();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    free(startup.lpAttributeList);
    return error;
}

/* Returns 0 or an errno value. Closes `output`, which receives both of the child's streams. */
static int spawn(HANDLE *process, HANDLE job, const Launch *launch, HANDLE output)
{
    if (output == INVALID_HANDLE_VALUE)
        return last_error();
    HANDLE streams[] = {open_for_child("NUL", GENERIC_READ, OPEN_EXISTING), output};
    PROCESS_INFORMATION child = {0};
    int error = launch->program ? create_suspended(&child, launch, streams) : ENOENT;
    CloseHandle(streams[0]);
    CloseHandle(streams[1]);
    if (error)
        return error;
    if (AssignProcessToJobObject(job, child.hProcess)) {
        ResumeThread(child.hThread);
        *process = child.hProcess;
    } else {
        error = last_error();
        TerminateProcess(child.hProcess, EXIT_FAILURE);
        CloseHandle(child.hProcess);
    }
    CloseHandle(child.hThread);
    return error;
}

static ProcessResult wait_for(HANDLE process)
{
    DWORD code = EXIT_FAILURE;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    CloseHandle(process);
    if (code == EXCEPTION_ILLEGAL_INSTRUCTION || code == EXCEPTION_ACCESS_VIOLATION)
        return (ProcessResult){.signal = code == EXCEPTION_ACCESS_VIOLATION ? SIGSEGV : SIGILL};
    return (ProcessResult){.exit_status = (int)code};
}

/* A child of this job that crashes ends at once, without a dialog. */
static HANDLE job_start(Context *ctx)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    const HANDLE job = CreateJobObjectA(NULL, NULL);
    if (!job)
        diag_fatal(ctx, NO_LOC, "cannot start a process: %s", strerror(last_error()));
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    ctx->child_group = HandleToLong(job);
    return job;
}

static bool has_processes(HANDLE job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;
    return QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts,
                                     sizeof counts, NULL) &&
           counts.ActiveProcesses;
}

/* Waits briefly for the killed processes to end, since files that they hold open cannot be
 * removed. */
static void job_end(Context *ctx, HANDLE job)
{
    enum { MAX_WAITS = 200, WAIT_MILLISECONDS = 10 };
    ctx->child_group = 0;
    TerminateJobObject(job, EXIT_FAILURE);
    for (int i = 0; i < MAX_WAITS && has_processes(job); i++)
        Sleep(WAIT_MILLISECONDS);
    CloseHandle(job);
}

ProcessResult run_with_log(const TempDir *dir, const Command *command, const char *log)
{
    const Launch launch = prepare(dir, command);
    const HANDLE job = job_start(dir->ctx);
    HANDLE child = NULL;
    ProcessResult result = {
        .start_error =
            spawn(&child, job, &launch, open_for_child(log, GENERIC_WRITE, CREATE_ALWAYS))};
    if (dir->ctx->interrupted)
        TerminateJobObject(job, EXIT_FAILURE);
    if (!result.start_error)
        result = wait_for(child);
    job_end(dir->ctx, job);
    return result;
}

typedef struct {
    Context *ctx;
    HANDLE job, output;
    HANDLE child; /* until it has been waited for */
} Reading;

static void stop_reading(void *resource)
{
    const Reading *reading = resource;
    job_end(reading->ctx, reading->job);
    if (reading->child)
        wait_for(reading->child);
    if (reading->output)
        CloseHandle(reading->output);
}

static int start_writer(Reading *reading, const Launch *launch)
{
    HANDLE end = NULL;
    if (!CreatePipe(&reading->output, &end, NULL, 0))
        return last_error();
    SetHandleInformation(end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return spawn(&reading->child, reading->job, launch, end);
}

/* Returns whether it read the output to its end. Carriage returns are dropped. */
static bool take_lines(const Reading *reading, bool (*take)(void *, const char *), void *user)
{
    Text line = {.ctx = reading->ctx};
    char bytes[4096];
    for (DWORD count = 0; ReadFile(reading->output, bytes, sizeof bytes, &count, NULL);) {
        for (DWORD i = 0; i < count; i++) {
            if (bytes[i] != '\r')
                text_putc(&line, bytes[i]);
            if (bytes[i] != '\n')
                continue;
            if (!take(user, text_string(&line)) || reading->ctx->interrupted)
                return false;
            line.length = 0;
        }
    }
    return !line.length || take(user, text_string(&line));
}

ProcessResult process_read(const TempDir *dir, const Command *command,
                           bool (*take)(void *user, const char *line), void *user)
{
    Context *ctx = dir->ctx;
    const Launch launch = prepare(dir, command);
    check_interrupt(ctx);
    Reading reading = {ctx, .job = job_start(ctx)};
    Cleanup cleanup = {.run = stop_reading, .resource = &reading};
    cleanup_push(ctx, &cleanup);
    ProcessResult result = {.start_error = start_writer(&reading, &launch)};
    if (!result.start_error) {
        if (!take_lines(&reading, take, user))
            TerminateJobObject(reading.job, EXIT_FAILURE);
        result = wait_for(reading.child);
        reading.child = NULL;
    }
    cleanup_pop(ctx);
    check_interrupt(ctx);
    result.log = "";
    return result;
}

/* Waits for any child to end, takes it off the list, and returns whether it succeeded. */
static bool next_succeeds(HANDLE *children, DWORD *running)
{
    const DWORD ended = WaitForMultipleObjects(*running, children, FALSE, INFINITE) - WAIT_OBJECT_0;
    const DWORD index = ended < *running ? ended : 0;
    const ProcessResult result = wait_for(children[index]);
    children[index] = children[--*running];
    return process_succeeded(&result);
}

bool processes_succeed(const TempDir *dir, int count, const Command *commands)
{
    Context *ctx = dir->ctx;
    const DWORD most = (DWORD)min(processor_count(), MAXIMUM_WAIT_OBJECTS);
    Launch *launches = NEW_ARRAY(ctx, Launch, count);
    for (int i = 0; i < count; i++)
        launches[i] = prepare(dir, &commands[i]);
    check_interrupt(ctx);
    const HANDLE job = job_start(ctx);
    HANDLE children[MAXIMUM_WAIT_OBJECTS];
    DWORD running = 0;
    bool succeed = true;
    for (int next = 0; succeed && !ctx->interrupted && (next < count || running);) {
        if (next == count || running == most) {
            succeed = next_succeeds(children, &running);
            continue;
        }
        const HANDLE nowhere = open_for_child("NUL", GENERIC_WRITE, OPEN_EXISTING);
        succeed = spawn(&children[running], job, &launches[next++], nowhere) == 0;
        running += succeed;
    }
    job_end(ctx, job);
    while (running)
        next_succeeds(children, &running);
    check_interrupt(ctx);
    return succeed;
}
