#include "support/embedded.h"

#include <string.h>

#include "support/diagnostic.h"

const EmbeddedFile *embedded_file(Context *ctx, const char *name)
{
    const EmbeddedFile *file = embedded_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    INVARIANT(ctx, file->name);
    return file;
}
