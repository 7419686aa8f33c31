#include "support/file_system.h"

#include <direct.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "support/containers.h"
#include "support/path.h"
#include "support/text.h"
#include "support/windows/win32.h"

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* Only a reparse point that names another file is a link. Others, such as a cloud drive's, count
 * as plain files. */
static bool is_link(HANDLE file)
{
    FILE_ATTRIBUTE_TAG_INFO info;
    return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &info, sizeof info) &&
           (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           IsReparseTagNameSurrogate(info.ReparseTag);
}

/* The C library's stat() gives no number that tells one file from another. */
static FileStatus handle_status(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION info;
    if (file != INVALID_HANDLE_VALUE && GetFileType(file) != FILE_TYPE_DISK)
        return (FileStatus){.kind = FILE_OTHER};
    if (file == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file, &info)) {
        errno = last_error();
        return (FileStatus){.kind = FILE_UNREACHABLE};
    }
    const bool is_directory = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (FileStatus){
        .kind = is_link(file)  ? FILE_LINK
                : is_directory ? FILE_OTHER
                               : FILE_REGULAR,
        .device = info.dwVolumeSerialNumber,
        .number = joined(info.nFileIndexHigh, info.nFileIndexLow),
        .size = joined(info.nFileSizeHigh, info.nFileSizeLow),
        .modified = joined(info.ftLastWriteTime.dwHighDateTime, info.ftLastWriteTime.dwLowDateTime),
    };
}

static HANDLE open_to_ask(const char *path, DWORD flags)
{
    return CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags, NULL);
}

static FileStatus status_at(const char *path, DWORD flags)
{
    const HANDLE file = open_to_ask(path, flags);
    const FileStatus status = handle_status(file);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return status;
}

FileStatus path_status(const char *path)
{
    return status_at(path, 0);
}

FileStatus link_status(const char *path)
{
    return status_at(path, FILE_FLAG_OPEN_REPARSE_POINT);
}

FileStatus descriptor_status(int descriptor)
{
    return handle_status((HANDLE)_get_osfhandle(descriptor));
}

int open_to_read(const char *path)
{
    return _open(path, _O_RDONLY | _O_BINARY | _O_NOINHERIT);
}

int open_to_write(const char *path)
{
    return _open(path, _O_WRONLY | _O_CREAT | _O_TRUNC | _O_BINARY | _O_NOINHERIT,
                 _S_IREAD | _S_IWRITE);
}

bool make_directory(const char *path)
{
    return _mkdir(path) == 0;
}

/* Making a link needs a privilege that few users have. */
bool make_link(const char *target, const char *path)
{
    (void)target, (void)path;
    errno = EPERM;
    return false;
}

/* There are no permissions to copy, because a file inherits those of its folder. */
bool replace_file(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    errno = last_error();
    return false;
}

static const char *without_long_path_mark(Context *ctx, const char *path)
{
    static const char share[] = "\\\\?\\UNC\\";
    static const char drive[] = "\\\\?\\";
    if (has_prefix(path, share))
        return format_string(ctx, "\\\\%s", path + strlen(share));
    return intern(ctx, has_prefix(path, drive) ? path + strlen(drive) : path);
}

const char *real_path(Context *ctx, const char *path)
{
    char resolved[MAX_PATH_BYTES];
    const HANDLE file = open_to_ask(path, 0);
    if (file == INVALID_HANDLE_VALUE) {
        errno = last_error();
        return NULL;
    }
    const DWORD length = GetFinalPathNameByHandleA(file, resolved, sizeof resolved, 0);
    errno = length ? ENAMETOOLONG : last_error();
    CloseHandle(file);
    return length && length < sizeof resolved ? without_long_path_mark(ctx, resolved) : NULL;
}

/* "C:", "\\server\share" or nothing, and a separator if one follows. */
size_t root_length(const char *path)
{
    size_t length = *path && path[1] == ':' ? 2 : 0;
    if (is_separator(path[0]) && is_separator(path[1])) {
        length = 2 + strcspn(path + 2, PATH_SEPARATORS);
        length += is_separator(path[length]);
        length += strcspn(path + length, PATH_SEPARATORS);
    }
    return length + is_separator(path[length]);
}
