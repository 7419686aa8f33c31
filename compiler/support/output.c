#include "support/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/diagnostic.h"
#include "support/input.h"
#include "support/path.h"
#include "support/process.h"
#include "support/text.h"

enum { COMPARED_BYTES = 16 * 1024 };

static _Noreturn void cannot_write(Context *ctx, const char *path, int error)
{
    diag_fatal(ctx, NO_LOC, "cannot write '%s': %s", path, strerror(error));
}

OutputFile output_in_memory(Context *ctx, const OutputFile *file)
{
    if (!file->produce)
        return *file;
    Stream whole = {.text.ctx = ctx};
    file->produce(&whole, file->source);
    return (OutputFile){file->name, text_string(&whole.text), .length = whole.text.length};
}

typedef struct {
    Context *ctx;
    const char *shown_path;
    int descriptor;
} Writer;

static void write_piece(const char *bytes, size_t length, void *user)
{
    const Writer *writer = user;
    check_interrupt(writer->ctx);
    for (size_t done = 0; done < length;) {
        const ssize_t written =
            write(writer->descriptor, bytes + done, transfer_bytes(length - done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            cannot_write(writer->ctx, writer->shown_path, errno);
    }
}

static void close_if_open(void *descriptor)
{
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

/* A failure is reported under `shown_path`. */
static void write_content(Context *ctx, const char *path, const char *shown_path,
                          const OutputFile *file)
{
    Writer writer = {ctx, shown_path, open_to_write(path)};
    if (writer.descriptor < 0)
        cannot_write(ctx, shown_path, errno);
    Cleanup cleanup = {.run = close_if_open, .resource = &writer.descriptor};
    cleanup_push(ctx, &cleanup);
    if (file->produce)
        stream_into(ctx, file->produce, file->source, write_piece, &writer);
    else
        write_piece(file->bytes, file->length, &writer);
    const int error = close(writer.descriptor) ? errno : 0;
    writer.descriptor = -1;
    cleanup_pop(ctx);
    if (error)
        cannot_write(ctx, shown_path, error);
}

void write_scratch_output(Context *ctx, const char *path, const OutputFile *file)
{
    write_content(ctx, path, path, file);
}

void write_scratch_file(Context *ctx, const char *path, const void *bytes, size_t length)
{
    write_scratch_output(ctx, path, &(OutputFile){.bytes = bytes, .length = length});
}

const char *path_in(Context *ctx, const char *directory, const char *name)
{
    if (!*directory)
        diag_fatal(ctx, NO_LOC, "the name of the output directory is empty");
    return format_string(ctx, "%s/%s", directory, name);
}

static FILE *stream_to_read(const char *path)
{
    int descriptor = open_to_read(path);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (!stream)
        close_if_open(&descriptor);
    return stream;
}

static bool have_same_bytes(const char *path, const char *other_path)
{
    FILE *const files[2] = {stream_to_read(path), stream_to_read(other_path)};
    bool same = files[0] && files[1];
    for (size_t length = 1; same && length;) {
        char chunks[2][COMPARED_BYTES];
        length = fread(chunks[0], 1, COMPARED_BYTES, files[0]);
        same = fread(chunks[1], 1, COMPARED_BYTES, files[1]) == length && !ferror(files[0]) &&
               !ferror(files[1]) && memcmp(chunks[0], chunks[1], length) == 0;
    }
    for (int i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            (void)fclose(files[i]);
    return same;
}

/* Returns where the new content waits, or NULL if the file needs no change. */
static const char *stage(const TempDir *staging, const char *path, const OutputFile *file,
                         int number)
{
    const FileKind kind = path_status(path).kind;
    const bool exists = kind != FILE_UNREACHABLE;
    if (!exists && errno != ENOENT)
        cannot_write(staging->ctx, path, errno);
    if (exists && kind != FILE_REGULAR)
        diag_fatal(staging->ctx, NO_LOC, "cannot write '%s': it is not a regular file", path);
    require_not_input(staging->ctx, path);
    const char *staged = temp_path(staging, format_string(staging->ctx, "%d", number));
    write_content(staging->ctx, staged, path, file);
    return exists && have_same_bytes(path, staged) ? NULL : staged;
}

static void replace_files(Context *ctx, const char *directory, int count, const OutputFile *files)
{
    const char **paths = NEW_ARRAY(ctx, const char *, count);
    const char **staged = NEW_ARRAY(ctx, const char *, count);
    TempDir staging;
    temp_dir_push(ctx, &staging, directory);
    for (int i = 0; i < count; i++) {
        paths[i] = path_in(ctx, directory, files[i].name);
        staged[i] = stage(&staging, paths[i], &files[i], i);
        check_interrupt(ctx);
    }
    for (int i = 0; i < count; i++)
        if (staged[i] && !replace_file(staged[i], paths[i]))
            cannot_write(ctx, paths[i], errno);
    cleanup_pop(ctx);
}

typedef VEC(const char *) MadeDirectories;

/* rmdir() fails on a directory that has received files, so those stay. */
static void remove_unused(void *resource)
{
    MadeDirectories *made = resource;
    while (made->count)
        rmdir(VEC_POP(made));
}

static void make_directories(Context *ctx, const char *directory, MadeDirectories *made)
{
    for (size_t length = root_length(directory); directory[length];) {
        length += strspn(directory + length, PATH_SEPARATORS);
        length += strcspn(directory + length, PATH_SEPARATORS);
        const char *path = intern_bytes(ctx, directory, length);
        if (access(path, F_OK) == 0)
            continue;
        VEC_PUSH(ctx, made, path);
        if (!make_directory(path) && errno != EEXIST)
            diag_fatal(ctx, NO_LOC, "cannot make the directory '%s': %s", path, strerror(errno));
    }
}

void output_files(Context *ctx, const char *directory, int count, const OutputFile *files)
{
    MadeDirectories made = {0};
    Cleanup cleanup = {.run = remove_unused, .resource = &made};
    cleanup_push(ctx, &cleanup);
    make_directories(ctx, directory, &made);
    for (int i = 0; i < count; i++) {
        const char *name = files[i].name;
        const char *slash = strrchr(name, '/');
        if (slash)
            make_directories(
                ctx, path_in(ctx, directory, intern_bytes(ctx, name, (size_t)(slash - name))),
                &made);
    }
    replace_files(ctx, directory, count, files);
    made.count = 0;
    cleanup_pop(ctx);
}

void output_file(Context *ctx, const char *path, const void *bytes, size_t length)
{
    /* A link is followed, so that its target is replaced. A device, a pipe or a link that leads
     * to no file yet is written directly. */
    const char *target = link_status(path).kind == FILE_LINK ? real_path(ctx, path) : NULL;
    path = target ? target : path;
    const FileKind kind = link_status(path).kind;
    if (kind != FILE_UNREACHABLE && kind != FILE_REGULAR) {
        require_not_input(ctx, path);
        write_scratch_file(ctx, path, bytes, length);
        return;
    }

    const char *name = base_name(path + root_length(path));
    replace_files(ctx, folder_of(ctx, path), 1, &(OutputFile){name, bytes, .length = length});
}
