/* The file operations that each operating system implements in its own way. A failure sets
 * errno. */
#ifndef TOSA2C_SUPPORT_FILE_SYSTEM_H
#define TOSA2C_SUPPORT_FILE_SYSTEM_H

#include "support/context.h"

/* Some systems' read() and write() count in an int. */
enum { MAX_TRANSFER_BYTES = 1 << 30 };

static inline unsigned transfer_bytes(size_t wanted)
{
    return wanted < MAX_TRANSFER_BYTES ? (unsigned)wanted : MAX_TRANSFER_BYTES;
}

typedef enum { FILE_UNREACHABLE, FILE_REGULAR, FILE_LINK, FILE_OTHER } FileKind;

typedef struct {
    FileKind kind;
    uint64_t device, number, size;
    uint64_t modified; /* in the system's own units */
} FileStatus;

FileStatus path_status(const char *path);
FileStatus link_status(const char *path); /* of a link itself, where the path ends in one */
FileStatus descriptor_status(int descriptor);

/* Each returns a descriptor in binary mode that no child process inherits, or -1. */
int open_to_read(const char *path);
int open_to_write(const char *path);

bool make_directory(const char *path);
bool make_link(const char *target, const char *path);
bool replace_file(const char *from, const char *to); /* atomic; keeps the permissions of `to` */

/* Absolute and without links, or NULL if the path leads nowhere. */
const char *real_path(Context *ctx, const char *path);

/* The length of the path's root, such as "/" or "C:\". It is 0 for a relative path. */
size_t root_length(const char *path);

#endif
