#include "emit/folder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "emit/c_text.h"
#include "emit/package.h"
#include "support/file.h"
#include "support/input.h"
#include "support/text.h"
#include "support/wildcards.h"

enum { HEAD_BYTES = 4096 };

/* Each file that tosa2c writes has one of these lines. Folders outlive releases, so a row stays for
 * as long as files that match it may lie about. */
static const struct {
    int line; /* from 1 */
    const char *pattern;
} marks[] = {
    {1, "/\\* *, compiled by tosa2c *. Do not edit."},
    {1, "/\\* tosa2c runtime: *"},
    {1, "TOSA2CW"},
    {1, "[#/]* " PACKAGE_MARK_START "*" PACKAGE_MARK_END},
    /* What --keep adds: the harness, and a model's header behind its hooks. */
    {1, "/\\* The program that `tosa2c run` builds around a model*"},
    {1, "/\\* Part of run.c when a model is measured*"},
    {3, "enum { HARNESS_INPUTS = *"},
    {2, "void harness_dump_layer(int layer, *"},
    {2, "void harness_leave_layer(int layer);"},
};

/* The line without its ending, which version control may have turned into CRLF. */
static const char *line_of(Context *ctx, const char *text, int number)
{
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    return number > 1 ? "" : intern_bytes(ctx, text, strcspn(text, "\r\n"));
}

static bool has_mark(Context *ctx, const char *head)
{
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (matches_wildcards(marks[i].pattern, line_of(ctx, head, marks[i].line)))
            return true;
    return false;
}

/* Whether tosa2c wrote a file there earlier. Any other file is a fatal error. */
static bool has_earlier_output(Context *ctx, const char *path, const char *fate)
{
    const FileKind kind = link_status(path).kind;
    if (kind == FILE_UNREACHABLE)
        return false;
    require_not_input(ctx, path);
    const char *head = kind == FILE_REGULAR ? read_file_head(ctx, path, HEAD_BYTES) : "";
    if (!has_mark(ctx, head))
        diag_fatal(ctx, NO_LOC,
                   "'%s' would be %s, but tosa2c did not write it; move it away, or choose another "
                   "folder or --name",
                   path, fate);
    return true;
}

static bool holds_model(Context *ctx, const char *directory, const char *prefix)
{
    const char *header = path_in(ctx, directory, format_string(ctx, "%s.h", prefix));
    return path_status(header).kind == FILE_REGULAR &&
           strstr(read_file_head(ctx, header, HEAD_BYTES),
                  format_string(ctx, "#define %s_WORKSPACE_BYTES ", c_upper_case(ctx, prefix)));
}

/* All of the text, if the word is not in it. */
static const char *before_last(Context *ctx, const char *text, const char *word)
{
    size_t length = strlen(text);
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
        length = (size_t)(at - text);
    return intern_bytes(ctx, text, length);
}

/* The model whose package the file is part of, or NULL. */
static const char *package_owner(Context *ctx, const char *path)
{
    if (link_status(path).kind != FILE_REGULAR)
        return NULL;
    const char *line = line_of(ctx, read_file_head(ctx, path, HEAD_BYTES), 1);
    const char *start = strstr(line, PACKAGE_MARK_START);
    return start && has_mark(ctx, line)
               ? before_last(ctx, start + strlen(PACKAGE_MARK_START), PACKAGE_MARK_END)
               : NULL;
}

/* The model other than `prefix` that an earlier file belongs to, or NULL. kws_weights.c may hold
 * the weights of kws, or the code of a model that is itself called kws_weights. */
static const char *other_owner(Context *ctx, const char *directory, const char *prefix,
                               const char *name)
{
    const char *packaged = package_owner(ctx, path_in(ctx, directory, name));
    if (packaged)
        return strcmp(packaged, prefix) != 0 ? packaged : NULL;
    const char *stem = intern_bytes(ctx, name, strcspn(name, "."));
    if (holds_model(ctx, directory, stem))
        return strcmp(stem, prefix) != 0 ? stem : NULL;
    static const char *const kinds[] = {"_weights", "_kernels"};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        const char *owner = before_last(ctx, stem, kinds[i]);
        const bool is_outermost = !strstr(stem + strlen(owner), kinds[1 - i]);
        if (is_outermost && strcmp(owner, prefix) != 0 && holds_model(ctx, directory, owner))
            return owner;
    }
    return NULL;
}

static void require_replaceable(Context *ctx, const char *directory, const char *prefix,
                                const char *name)
{
    const char *path = path_in(ctx, directory, name);
    if (!has_earlier_output(ctx, path, "replaced"))
        return;
    const char *owner = other_owner(ctx, directory, prefix, name);
    if (owner)
        diag_fatal(ctx, NO_LOC,
                   "'%s' would be replaced, but it belongs to the model '%s'; choose another "
                   "folder or --name",
                   path, owner);
}

static bool has_file(int count, const EmittedFile *files, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(files[i].name, name) == 0)
            return true;
    return false;
}

typedef struct {
    Context *ctx;
    const char *directory, *prefix;
    int count;
    const EmittedFile *files;
    VEC(const char *) stale;
} Folder;

/* False if neither this compile nor an earlier one has the file. */
static bool note_if_stale(Folder *folder, const char *kind, const char *ending)
{
    Context *ctx = folder->ctx;
    const char *name = format_string(ctx, "%s%s", folder->prefix, ending);
    if (has_file(folder->count, folder->files, name))
        return true;
    const char *path = path_in(ctx, folder->directory, name);
    if (!has_earlier_output(ctx, path,
                            format_string(ctx, "removed as left over from earlier %s", kind)))
        return false;
    if (!other_owner(ctx, folder->directory, folder->prefix, name))
        VEC_PUSH(ctx, &folder->stale, path);
    return true;
}

/* An earlier compile may have needed more files, and those would break a build of every C file. */
static void find_stale_sources(Folder *folder, const char *kind)
{
    int number = 1;
    while (note_if_stale(folder, kind, numbered_source_ending(folder->ctx, kind, number)))
        number++;
}

/* Unless tosa2c wrote the kernels' header, files with the kernels' names are the user's. */
static void find_stale_kernels(Folder *folder)
{
    Context *ctx = folder->ctx;
    const char *name = format_string(ctx, "%s_kernels.h", folder->prefix);
    const char *path = path_in(ctx, folder->directory, name);
    if (link_status(path).kind != FILE_REGULAR ||
        !has_mark(ctx, read_file_head(ctx, path, HEAD_BYTES)))
        return;
    note_if_stale(folder, "kernels", "_kernels.h");
    find_stale_sources(folder, "kernels");
}

/* An earlier package may list sources that are gone. Files of these names are often the user's. */
static void find_stale_package(Folder *folder)
{
    Context *ctx = folder->ctx;
    for (const char *const *name = package_files; *name; name++) {
        const char *path = path_in(ctx, folder->directory, *name);
        const char *owner = package_owner(ctx, path);
        if (owner && strcmp(owner, folder->prefix) == 0 &&
            !has_file(folder->count, folder->files, *name)) {
            require_not_input(ctx, path);
            VEC_PUSH(ctx, &folder->stale, path);
        }
    }
}

/* Also removes the folders below `directory` that this leaves empty. */
static void remove_file(Context *ctx, const char *directory, const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        diag_fatal(ctx, NO_LOC, "cannot remove '%s': %s", path, strerror(errno));
    do
        path = before_last(ctx, path, "/");
    while (strlen(path) > strlen(directory) && rmdir(path) == 0);
}

void write_generated_files(Context *ctx, const char *directory, const char *prefix, int count,
                           const EmittedFile *files)
{
    for (int i = 0; i < count; i++)
        require_replaceable(ctx, directory, prefix, files[i].name);
    Folder folder = {ctx, directory, prefix, count, .files = files};
    find_stale_sources(&folder, "weights");
    find_stale_kernels(&folder);
    find_stale_package(&folder);
    output_files(ctx, directory, count, files);
    /* From the last, so that an interrupt leaves no gap in the numbers. */
    while (folder.stale.count)
        remove_file(ctx, directory, VEC_POP(&folder.stale));
}
