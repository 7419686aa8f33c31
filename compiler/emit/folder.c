#include "emit/folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "emit/c_text.h"
#include "support/file.h"
#include "support/input.h"
#include "support/text.h"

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
    /* What --keep adds: the harness, and a model's header behind its hooks. */
    {1, "/\\* The program that `tosa2c run` builds around a model*"},
    {1, "/\\* Part of run.c when a model is measured*"},
    {3, "enum { HARNESS_INPUTS = *"},
    {2, "void harness_dump_layer(int layer, *"},
    {2, "void harness_leave_layer(int layer);"},
};

/* Without its end, which version control may have turned into CRLF. */
static const char *line_of(Context *ctx, const char *text, int number)
{
    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    return number > 1 ? "" : intern_bytes(ctx, text, strcspn(text, "\r\n"));
}

static bool has_mark(Context *ctx, const char *head)
{
    for (int i = 0; i < COUNT_OF(marks); i++)
        if (fnmatch(marks[i].pattern, line_of(ctx, head, marks[i].line), 0) == 0)
            return true;
    return false;
}

/* Whether tosa2c wrote a file there earlier. Any other file is a fatal error. */
static bool has_earlier_output(Context *ctx, const char *path, const char *fate)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    require_not_input(ctx, path);
    const char *head = S_ISREG(status.st_mode) ? read_file_head(ctx, path, HEAD_BYTES) : "";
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
    struct stat status;
    return stat(header, &status) == 0 && S_ISREG(status.st_mode) &&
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

/* The model other than `prefix` that an earlier file belongs to, or NULL. kws_weights.c may hold
 * the weights of kws, or the code of a model that is itself called kws_weights. */
static const char *other_owner(Context *ctx, const char *directory, const char *prefix,
                               const char *name)
{
    const char *stem = intern_bytes(ctx, name, strcspn(name, "."));
    if (holds_model(ctx, directory, stem))
        return strcmp(stem, prefix) != 0 ? stem : NULL;
    const char *owner = before_last(ctx, stem, "_weights");
    return strcmp(owner, prefix) != 0 && holds_model(ctx, directory, owner) ? owner : NULL;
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

typedef VEC(const char *) Paths;

/* An earlier compile may have needed more files, and those would break a build of every C file. */
static Paths stale_weights(Context *ctx, const char *directory, const char *prefix, int count,
                           const EmittedFile *files)
{
    Paths stale = {0};
    for (int number = 1;; number++) {
        const char *name = format_string(ctx, "%s%s", prefix, weight_source_ending(ctx, number));
        if (has_file(count, files, name))
            continue;
        const char *path = path_in(ctx, directory, name);
        if (!has_earlier_output(ctx, path, "removed as left over from earlier weights"))
            return stale;
        if (!other_owner(ctx, directory, prefix, name))
            VEC_PUSH(ctx, &stale, path);
    }
}

void write_generated_files(Context *ctx, const char *directory, const char *prefix, int count,
                           const EmittedFile *files)
{
    for (int i = 0; i < count; i++)
        require_replaceable(ctx, directory, prefix, files[i].name);
    Paths stale = stale_weights(ctx, directory, prefix, count, files);
    output_files(ctx, directory, count, files);
    /* From the last, so that an interrupt leaves no gap in the numbers. */
    for (; stale.count; stale.count--)
        if (unlink(VEC_LAST(&stale)) != 0 && errno != ENOENT)
            diag_fatal(ctx, NO_LOC, "cannot remove '%s': %s", VEC_LAST(&stale), strerror(errno));
}
