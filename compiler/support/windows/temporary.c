#include <stdio.h>

#include "support/diagnostic.h"
#include "support/file_system.h"
#include "support/path.h"
#include "support/process_parts.h"
#include "support/windows/win32.h"

enum { UNIQUE_DIGITS = 6, MAX_ATTEMPTS = 1000 };

static bool is_ascii(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* Many compilers take only paths in the legacy code page. A short name, where the volume keeps
 * those, is ASCII. */
const char *temporary_folder(Context *ctx)
{
    char folder[MAX_PATH_BYTES];
    char short_name[MAX_PATH_BYTES];
    DWORD length = GetTempPathA(sizeof folder, folder);
    if (!length || length >= sizeof folder)
        diag_fatal(ctx, NO_LOC, "there is no temporary folder; set TMP");
    length = is_ascii(folder) ? 0 : GetShortPathNameA(folder, short_name, sizeof short_name);
    return folder_of(ctx, length && length < sizeof short_name ? short_name : folder);
}

bool make_unique_directory(char *path)
{
    char *digits = path + strlen(path) - UNIQUE_DIGITS;
    const DWORD first = GetCurrentThreadId() << 8 ^ GetTickCount();
    for (DWORD attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        snprintf(digits, UNIQUE_DIGITS + 1, "%06lx", (first + attempt) & 0xFFFFFF);
        if (make_directory(path))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

static void remove_entry(const char *folder, const WIN32_FIND_DATAA *entry)
{
    char path[MAX_PATH_BYTES];
    if (strcmp(entry->cFileName, ".") == 0 || strcmp(entry->cFileName, "..") == 0 ||
        snprintf(path, sizeof path, "%s\\%s", folder, entry->cFileName) >= (int)sizeof path)
        return;
    if (!(entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        DeleteFileA(path);
    else if (link_status(path).kind == FILE_LINK)
        RemoveDirectoryA(path);
    else
        remove_tree(path);
}

void remove_tree(const char *path)
{
    char pattern[MAX_PATH_BYTES];
    WIN32_FIND_DATAA entry;
    if (snprintf(pattern, sizeof pattern, "%s\\*", path) >= (int)sizeof pattern)
        return;
    const HANDLE search = FindFirstFileA(pattern, &entry);
    if (search != INVALID_HANDLE_VALUE) {
        do
            remove_entry(path, &entry);
        while (FindNextFileA(search, &entry));
        FindClose(search);
    }
    RemoveDirectoryA(path);
}
