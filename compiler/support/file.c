#include "support/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "support/input.h"

enum { FIRST_PIPE_READ = 64 * 1024 };

static Source *source_create(Context *ctx, const char *name, char *storage, size_t length)
{
    Source *source = NEW(ctx, Source);
    storage[length] = '\0';
    *source =
        (Source){.name = intern(ctx, name), .bytes = storage, .storage = storage, .length = length};
    return source;
}

static _Noreturn void refuse(Context *ctx, const char *name)
{
    diag_fatal(ctx, NO_LOC, "cannot read '%s': %s", name, strerror(errno));
}

static FileStatus status_of(Context *ctx, int descriptor, const char *name)
{
    const FileStatus status = descriptor_status(descriptor);
    if (status.kind == FILE_UNREACHABLE)
        refuse(ctx, name);
    return status;
}

static Source *read_all(Context *ctx, int descriptor, const char *name)
{
    const FileStatus status = status_of(ctx, descriptor, name);
    /* With one byte more than a regular file holds, read() finds the end and the buffer never
     * grows. */
    size_t capacity = status.kind == FILE_REGULAR ? (size_t)status.size + 1 : FIRST_PIPE_READ;
    char *storage = heap_resize(ctx, NULL, capacity, 1);
    for (size_t length = 0;;) {
        const ssize_t count = read(descriptor, storage + length, transfer_bytes(capacity - length));
        if (count == 0)
            return source_create(ctx, name, storage, length);
        if (count < 0 && errno != EINTR)
            refuse(ctx, name);
        length += count > 0 ? (size_t)count : 0;
        if (length == capacity) {
            storage = heap_resize(ctx, storage, capacity, 2);
            capacity *= 2;
        }
    }
}

typedef struct {
    int descriptor;
    Cleanup cleanup;
} OpenFile;

static void close_file(void *file)
{
    close(((OpenFile *)file)->descriptor);
}

/* The caller ends with cleanup_pop(). */
static void open_push(Context *ctx, OpenFile *file, const char *path)
{
    *file = (OpenFile){open_to_read(path), {.run = close_file, .resource = file}};
    if (file->descriptor < 0)
        refuse(ctx, path);
    cleanup_push(ctx, &file->cleanup);
}

static Source *read_input(Context *ctx, int descriptor, const char *name)
{
    input_note(ctx, name, status_of(ctx, descriptor, name));
    return read_all(ctx, descriptor, name);
}

Source *source_read(Context *ctx, const char *path)
{
    if (strcmp(path, "-") == 0)
        return read_input(ctx, STDIN_FILENO, "<stdin>");
    OpenFile file;
    open_push(ctx, &file, path);
    Source *source = read_input(ctx, file.descriptor, path);
    cleanup_pop(ctx);
    source->path = source->name;
    return source;
}

Source *read_scratch_file(Context *ctx, const char *path)
{
    OpenFile file;
    open_push(ctx, &file, path);
    Source *source = read_all(ctx, file.descriptor, path);
    cleanup_pop(ctx);
    return source;
}

const char *read_file_head(Context *ctx, const char *path, size_t bytes)
{
    char *head = NEW_ARRAY(ctx, char, bytes + 1);
    OpenFile file;
    open_push(ctx, &file, path);
    if (read(file.descriptor, head, transfer_bytes(bytes)) < 0)
        refuse(ctx, path);
    cleanup_pop(ctx);
    return head;
}

Source *source_from_bytes(Context *ctx, const char *name, const void *bytes, size_t length)
{
    char *storage = heap_resize(ctx, NULL, length + 1, 1);
    if (length)
        memcpy(storage, bytes, length);
    return source_create(ctx, name, storage, length);
}
