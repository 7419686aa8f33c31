#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static Source *read_all(Context *ctx, int descriptor, const char *name)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        refuse(ctx, name);
    /* One byte more than a regular file holds shows its end without growing the buffer. */
    size_t capacity = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : FIRST_PIPE_READ;
    char *storage = heap_resize(ctx, NULL, capacity, 1);
    for (size_t length = 0;;) {
        const ssize_t count = read(descriptor, storage + length, capacity - length);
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

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

Source *source_read(Context *ctx, const char *path)
{
    if (strcmp(path, "-") == 0)
        return read_all(ctx, STDIN_FILENO, "<stdin>");
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        refuse(ctx, path);
    Cleanup cleanup = {.run = close_descriptor, .resource = &descriptor};
    cleanup_push(ctx, &cleanup);
    Source *source = read_all(ctx, descriptor, path);
    cleanup_pop(ctx);
    return source;
}

Source *source_from_bytes(Context *ctx, const char *name, const void *bytes, size_t length)
{
    char *storage = heap_resize(ctx, NULL, length + 1, 1);
    if (length)
        memcpy(storage, bytes, length);
    return source_create(ctx, name, storage, length);
}
