#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/diagnostic.h"
#include "support/input.h"
#include "support/process.h"
#include "support/text.h"

enum { COMPARED_BYTES = 16 * 1024 };

static _Noreturn void cannot_write(Context *ctx, const char *path, int error)
{
    diag_fatal(ctx, NO_LOC, "cannot write '%s': %s", path, strerror(error));
}

/* Returns 0 or an errno value. */
static int write_bytes(const char *path, const char *bytes, size_t length)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; done < length && !error;) {
        const ssize_t written = write(file, bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            error = errno;
    }
    return close(file) != 0 && !error ? errno : error;
}

void write_scratch_file(Context *ctx, const char *path, const void *bytes, size_t length)
{
    const int error = write_bytes(path, bytes, length);
    if (error)
        cannot_write(ctx, path, error);
}

const char *path_in(Context *ctx, const char *directory, const char *name)
{
    if (!*directory)
        diag_fatal(ctx, NO_LOC, "the name of the output directory is empty");
    return format_string(ctx, "%s/%s", directory, name);
}

static bool holds_already(const char *path, const OutputFile *wanted)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char chunk[COMPARED_BYTES];
    size_t same = 0;
    ssize_t length = 0;
    while ((length = read(file, chunk, sizeof chunk)) > 0 &&
           (size_t)length <= wanted->length - same &&
           memcmp(chunk, wanted->bytes + same, (size_t)length) == 0)
        same += (size_t)length;
    close(file);
    return length == 0 && same == wanted->length;
}

/* Returns where the new content waits, or NULL if the file needs no change. */
static const char *stage(const TempDir *staging, const char *path, const OutputFile *file)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        cannot_write(staging->ctx, path, errno);
    if (exists && !S_ISREG(status.st_mode))
        diag_fatal(staging->ctx, NO_LOC, "cannot write '%s': it is not a regular file", path);
    require_not_input(staging->ctx, path);
    if (exists && holds_already(path, file))
        return NULL;
    const char *staged = temp_path(staging, file->name);
    const int error = write_bytes(staged, file->bytes, file->length);
    if (error)
        cannot_write(staging->ctx, path, error);
    if (exists)
        (void)chmod(staged, status.st_mode & 0777);
    return staged;
}

static void replace_files(Context *ctx, const char *directory, int count, const OutputFile *files)
{
    const char **paths = NEW_ARRAY(ctx, const char *, count);
    const char **staged = NEW_ARRAY(ctx, const char *, count);
    TempDir staging;
    temp_dir_push(ctx, &staging, directory);
    for (int i = 0; i < count; i++) {
        paths[i] = path_in(ctx, directory, files[i].name);
        staged[i] = stage(&staging, paths[i], &files[i]);
        check_interrupt(ctx);
    }
    for (int i = 0; i < count; i++)
        if (staged[i] && rename(staged[i], paths[i]) != 0)
            cannot_write(ctx, paths[i], errno);
    cleanup_pop(ctx);
}

typedef VEC(const char *) MadeDirectories;

/* rmdir() spares those that have received files. */
static void remove_unused(void *resource)
{
    MadeDirectories *made = resource;
    while (made->count)
        rmdir(VEC_POP(made));
}

static void make_directories(Context *ctx, const char *directory, MadeDirectories *made)
{
    for (size_t length = 0; directory[length];) {
        length += strspn(directory + length, "/");
        length += strcspn(directory + length, "/");
        const char *path = intern_bytes(ctx, directory, length);
        if (access(path, F_OK) == 0)
            continue;
        VEC_PUSH(ctx, made, path);
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            diag_fatal(ctx, NO_LOC, "cannot make the directory '%s': %s", path, strerror(errno));
    }
}

void output_files(Context *ctx, const char *directory, int count, const OutputFile *files)
{
    MadeDirectories made = {0};
    Cleanup cleanup = {.run = remove_unused, .resource = &made};
    cleanup_push(ctx, &cleanup);
    make_directories(ctx, directory, &made);
    replace_files(ctx, directory, count, files);
    made.count = 0;
    cleanup_pop(ctx);
}

void output_file(Context *ctx, const char *path, const void *bytes, size_t length)
{
    /* A device or a pipe cannot be replaced, and a link should not be, even one to no file yet. */
    struct stat status;
    char target[PATH_MAX];
    if (realpath(path, target) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        path = target;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        require_not_input(ctx, path);
        write_scratch_file(ctx, path, bytes, length);
        return;
    }

    const char *slash = strrchr(path, '/');
    const char *directory =
        slash ? intern_bytes(ctx, path, (size_t)(slash - path) + (slash == path)) : ".";
    replace_files(ctx, directory, 1, &(OutputFile){slash ? slash + 1 : path, bytes, length});
}
