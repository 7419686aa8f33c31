#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/process_parts.h"

enum { OPEN_DIRECTORIES = 8 };

const char *temporary_folder(Context *ctx)
{
    const char *folder = getenv("TMPDIR");
    return intern(ctx, folder && *folder ? folder : "/tmp");
}

bool make_unique_directory(char *path)
{
    return mkdtemp(path) != NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
