#include "import/import.h"

#include "import/reader.h"
#include "import/upgrade/upgrade.h"

Op *import_text_range(Context *ctx, Source *source, size_t begin, size_t end)
{
    Reader reader = reader_create(ctx, source);
    Op *module = read_text(&reader, begin, end);
    upgrade_module(ctx, module);
    return module;
}

Op *import_module(Context *ctx, Source *source)
{
    return import_text_range(ctx, source, 0, source->length);
}
