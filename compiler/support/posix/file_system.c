#include "support/file_system.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/containers.h"

static FileStatus status_from(int failure, const struct stat *status)
{
    if (failure)
        return (FileStatus){.kind = FILE_UNREACHABLE};
    const FileKind irregular = S_ISLNK(status->st_mode) ? FILE_LINK : FILE_OTHER;
    return (FileStatus){
        .kind = S_ISREG(status->st_mode) ? FILE_REGULAR : irregular,
        .device = status->st_dev,
        .number = status->st_ino,
        .size = (uint64_t)status->st_size,
        .modified =
            (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec,
    };
}

FileStatus path_status(const char *path)
{
    struct stat status;
    return status_from(stat(path, &status), &status);
}

FileStatus link_status(const char *path)
{
    struct stat status;
    return status_from(lstat(path, &status), &status);
}

FileStatus descriptor_status(int descriptor)
{
    struct stat status;
    return status_from(fstat(descriptor, &status), &status);
}

int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

int open_to_write(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

bool make_directory(const char *path)
{
    return mkdir(path, 0777) == 0;
}

bool make_link(const char *target, const char *path)
{
    return symlink(target, path) == 0;
}

bool replace_file(const char *from, const char *to)
{
    struct stat status;
    if (stat(to, &status) == 0)
        (void)chmod(from, status.st_mode & 0777);
    return rename(from, to) == 0;
}

const char *real_path(Context *ctx, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? intern(ctx, resolved) : NULL;
}

size_t root_length(const char *path)
{
    return *path == '/';
}
