#include "support/path.h"

#include "support/containers.h"
#include "support/file_system.h"

const char *folder_of(Context *ctx, const char *path)
{
    const size_t root = root_length(path);
    size_t length = (size_t)(base_name(path) - path);
    while (length > root && is_separator(path[length - 1]))
        length--;
    length = length > root ? length : root;
    return length ? intern_bytes(ctx, path, length) : ".";
}
