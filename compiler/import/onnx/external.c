#include "import/onnx/external.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/file.h"
#include "support/file_system.h"
#include "support/path.h"

enum { TENSOR_EXTERNAL_DATA = 13 };
enum { ENTRY_KEY = 1, ENTRY_VALUE };

static const char *entry(Message tensor, const char *key)
{
    FOR_EACH_ITEM (item, tensor, TENSOR_EXTERNAL_DATA)
        if (strcmp(message_string(item, ENTRY_KEY), key) == 0)
            return message_string(item, ENTRY_VALUE);
    return NULL;
}

static uint64_t number_entry(Message tensor, const char *key, uint64_t fallback)
{
    const char *text = entry(tensor, key);
    if (!text)
        return fallback;
    char *end = NULL;
    const uint64_t number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end)
        message_fail(tensor, "the %s of external data is %s", key,
                     quoted_name(tensor.reader->ctx, text));
    return number;
}

static bool lies_in(const char *path, const char *folder)
{
    return folder && has_prefix(path, folder) &&
           (is_separator(path[strlen(folder)]) || !*base_name(folder));
}

/* The data must lie in the model's folder. A download cache makes both the model and its data
 * links into another folder, so the folder that the model links to is allowed too. */
static const char *resolve(const Reader *reader, Loc loc, const char *location)
{
    Context *ctx = reader->ctx;
    const char *model = reader->source->path;
    const char *shown = quoted_name(ctx, location);
    if (!model)
        diag_fatal(ctx, loc, "the tensor's data is in %s, so the model must be read from its file",
                   shown);
    if (root_length(location) || strstr(format_string(ctx, "/%s/", location), "/../"))
        diag_fatal(ctx, loc,
                   "the tensor's data is in %s, but its path must be relative, without '..'",
                   shown);
    const char *folder = folder_of(ctx, model);
    const char *path = real_path(ctx, format_string(ctx, "%s/%s", folder, location));
    if (!path)
        diag_fatal(ctx, loc, "cannot read the tensor's data from %s beside the model: %s", shown,
                   strerror(errno));
    const char *real_model = real_path(ctx, model);
    if (!lies_in(path, real_path(ctx, folder)) &&
        !(real_model && lies_in(path, folder_of(ctx, real_model))))
        diag_fatal(ctx, loc, "the tensor's data is in %s, which links out of the model's folder",
                   shown);
    if (path_status(path).kind != FILE_REGULAR)
        diag_fatal(ctx, loc, "the tensor's data is in %s, which is not a regular file", shown);
    return path;
}

static const Source *external_file(ExternalFiles *files, Reader *reader, Loc loc,
                                   const char *location)
{
    const char *path = resolve(reader, loc, location);
    const Source *source = map_get(&files->sources, path);
    if (source)
        return source;
    source = source_read(reader->ctx, path);
    if (has_prefix(source->bytes, "version https://git-lfs"))
        diag_fatal(reader->ctx, loc, "%s is a Git LFS pointer; fetch the data with `git lfs pull`",
                   quoted_name(reader->ctx, location));
    reader_allow_for(reader, source);
    map_put(reader->ctx, &files->sources, path, source);
    return source;
}

const void *external_bytes(ExternalFiles *files, Message tensor, Loc loc, size_t *length)
{
    Context *ctx = tensor.reader->ctx;
    const char *location = entry(tensor, "location");
    if (!location || !*location)
        message_fail(tensor, "external data has no location");
    const Source *source = external_file(files, tensor.reader, loc, location);
    const uint64_t offset = number_entry(tensor, "offset", 0);
    const uint64_t wanted = number_entry(tensor, "length", *length);
    if (offset > source->length || wanted > source->length - offset)
        diag_fatal(ctx, loc,
                   "the tensor's data is %" PRIu64 " bytes from byte %" PRIu64
                   " of %s, which has only %zu; was it cut short?",
                   wanted, offset, quoted_name(ctx, location), source->length);
    *length = (size_t)wanted;
    return source->bytes + offset;
}
