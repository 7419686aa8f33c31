#include "execute/toolchain.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/output.h"
#include "support/text.h"

typedef struct {
    const char *command;  /* with its fixed flags */
    const char *packages; /* Debian's */
} Tool;

typedef struct {
    const char *target; /* NULL for this machine */
    Tool compiler;
    Tool emulator; /* takes the program, then its arguments; none on this machine */
} Toolchain;

/* Ends with this machine's, which serves every target that has no row. */
static const Toolchain toolchains[] = {
    {.compiler = {"cc", "gcc"}},
};

static const Toolchain *toolchain_for(const Target *target)
{
    const Toolchain *toolchain = toolchains;
    while (toolchain->target && strcmp(toolchain->target, target->name) != 0)
        toolchain++;
    return toolchain;
}

static const char *compiler_command(const Toolchain *toolchain, const BuildOptions *options)
{
    if (options->cc)
        return options->cc;
    const char *cc = toolchain->target ? NULL : getenv("CC");
    return cc && cc[strspn(cc, " \t\n")] ? cc : toolchain->compiler.command;
}

/* GCC would link libgomp, and a Clang without its own libomp would link nothing. A link under the
 * name that both look for gives them the libomp that tosa2c was configured with. */
static void prefer_libomp(const TempDir *dir, Command *command)
{
    const char *library = TOSA2C_LIBOMP;
    if (access(library, R_OK) != 0 || symlink(library, temp_path(dir, "libomp.so")) != 0)
        return;
    const int folder_length = (int)(strrchr(library, '/') - library);
    command_add(dir->ctx, command, format_string(dir->ctx, "-L%s", dir->path));
    command_add(dir->ctx, command,
                format_string(dir->ctx, "-Wl,-rpath,%.*s", folder_length, library));
    command_add(dir->ctx, command, "-lomp");
}

static void add_sources(const TempDir *dir, const Program *program, Command *command)
{
    if (program->options->keep)
        output_files(dir->ctx, program->options->keep, program->files.count, program->files.items);
    for (int i = 0; i < program->files.count; i++) {
        const EmittedFile *file = &program->files.items[i];
        const char *path = temp_path(dir, file->name);
        write_scratch_file(dir->ctx, path, file->bytes, file->length);
        if (strcmp(path + strlen(path) - 2, ".c") == 0)
            command_add(dir->ctx, command, path);
    }
}

const char *program_build(const TempDir *dir, const Program *program)
{
    Context *ctx = dir->ctx;
    const Toolchain *toolchain = toolchain_for(program->target);
    const BuildOptions *options = program->options;
    const char *path = temp_path(dir, "model-program");
    Command command = {0};
    command_add_words(ctx, &command, compiler_command(toolchain, options));
    command_add(ctx, &command, "-O2");
    if (options->is_native)
        command_add(ctx, &command, "-march=native");
    command_add_words(ctx, &command, program->target->cflags);
    if (program->uses_openmp)
        command_add(ctx, &command, "-fopenmp");
    command_add(ctx, &command, "-o");
    command_add(ctx, &command, path);
    add_sources(dir, program, &command);
    command_add_words(ctx, &command, options->cflags ? options->cflags : "");
    if (program->uses_openmp && !toolchain->target)
        prefer_libomp(dir, &command);
    command_add(ctx, &command, "-lm");

    const ProcessResult result = process_run(dir, &command);
    if (result.start_error == ENOENT)
        diag_fatal(ctx, NO_LOC,
                   "the C compiler '%s' was not found; install the package %s, name another "
                   "compiler with --cc, or use --interpret",
                   command.items[0], toolchain->compiler.packages);
    if (!process_succeeded(&result))
        diag_fatal(ctx, NO_LOC, "the C compiler '%s' %s", command.items[0],
                   process_failure(ctx, &result));
    return path;
}

void program_run(const TempDir *dir, const Program *program, const char *path,
                 const Command *arguments)
{
    Context *ctx = dir->ctx;
    const Tool *emulator = &toolchain_for(program->target)->emulator;
    Command command = {0};
    if (emulator->command)
        command_add_words(ctx, &command, emulator->command);
    command_add(ctx, &command, path);
    for (int i = 0; i < arguments->count; i++)
        command_add(ctx, &command, arguments->items[i]);

    const ProcessResult result = process_run(dir, &command);
    if (result.start_error == ENOENT && emulator->command)
        diag_fatal(ctx, NO_LOC, "the emulator '%s' was not found; install the package %s",
                   command.items[0], emulator->packages);
    if (result.signal == SIGILL && *program->target->cflags)
        diag_fatal(ctx, NO_LOC,
                   "this processor lacks instructions of the target '%s'; use --target=native",
                   program->target->name);
    if (!process_succeeded(&result))
        diag_fatal(ctx, NO_LOC, "the compiled model %s", process_failure(ctx, &result));
    if (*result.log)
        diag_warning(ctx, NO_LOC, "the compiled model printed:\n%s", result.log);
}
