/* The Windows API. Its narrow functions take UTF-8, since the tool's manifest says so. */
#ifndef TOSA2C_SUPPORT_WINDOWS_WIN32_H
#define TOSA2C_SUPPORT_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>

enum { MAX_PATH_BYTES = 4096 };

/* GetLastError(), as the nearest value of errno. */
static inline int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT: return EACCES;
    case ERROR_DISK_FULL: return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    default: return EINVAL;
    }
}

#endif
