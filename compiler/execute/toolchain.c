#include "execute/toolchain.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emit/folder.h"
#include "execute/default_flags.h"
#include "runtime/harness/board.h"
#include "support/embedded.h"
#include "support/host.h"
#include "support/input.h"
#include "support/output.h"
#include "support/path.h"
#include "support/text.h"

static const Toolchain *toolchain_for(const Target *target)
{
    return target->toolchain ? target->toolchain : &host_toolchain;
}

bool runs_on_board(const Target *target)
{
    return toolchain_for(target)->ram_bytes > 0;
}

const char *cross_compiler(const Target *target)
{
    return target->toolchain ? target->toolchain->compiler.command : NULL;
}

static bool has_openmp(const Target *target)
{
    return !target->toolchain || target_has(target, HAS_THREADS);
}

static const char *compiler_command(const Toolchain *toolchain, const BuildOptions *options)
{
    if (options->cc)
        return options->cc;
    const char *cc = toolchain == &host_toolchain ? getenv("CC") : NULL;
    return cc && cc[strspn(cc, " \t\n")] ? cc : toolchain->compiler.command;
}

static void note_named_files(Context *ctx, const char *text)
{
    static const char *const leads[] = {"", "@", "-include", "-T", "-Wl,-T,", "--specs="};
    Command words = {0};
    command_add_words(ctx, &words, text ? text : "");
    for (int i = 0; i < words.count; i++)
        for (int k = 0; k < COUNT_OF(leads); k++)
            if (has_prefix(words.items[i], leads[k]))
                input_note_if_file(ctx, words.items[i] + strlen(leads[k]));
}

void note_build_inputs(Context *ctx, const BuildOptions *options)
{
    note_named_files(ctx, options->cc ? options->cc : getenv("CC"));
    note_named_files(ctx, options->cflags);
}

/* GCC would link libgomp, and a Clang without its own libomp would link nothing. A link under the
 * name that both look for gives them the libomp that tosa2c was configured with. */
static void prefer_libomp(const TempDir *dir, Command *command)
{
    const char *library = TOSA2C_LIBOMP;
    if (access(library, R_OK) != 0 || !make_link(library, temp_path(dir, "libomp.so")))
        return;
    command_add(dir->ctx, command, format_string(dir->ctx, "-L%s", dir->path));
    command_add(dir->ctx, command,
                format_string(dir->ctx, "-Wl,-rpath,%s", folder_of(dir->ctx, library)));
    command_add(dir->ctx, command, "-lomp");
}

/* Gives the paths of the C files. */
static Command write_sources(const TempDir *dir, const Program *program)
{
    Command sources = {0};
    if (program->options->keep)
        write_generated_files(dir->ctx, program->options->keep, program->prefix,
                              program->files.count, program->files.items);
    for (int i = 0; i < program->files.count; i++) {
        const EmittedFile *file = &program->files.items[i];
        const char *path = temp_path(dir, file->name);
        write_scratch_output(dir->ctx, path, file);
        if (strcmp(path + strlen(path) - 2, ".c") == 0)
            command_add(dir->ctx, &sources, path);
    }
    return sources;
}

static void add_all(Context *ctx, Command *command, const Command *words)
{
    for (int i = 0; i < words->count; i++)
        command_add(ctx, command, words->items[i]);
}

/* Compiles the sources side by side, and gives the objects. That fails if the code is wrong, or
 * if the user's flags do not suit -c, as when they name a source too. It then gives the sources,
 * so that the command that links compiles them, and reports any error. */
static Command build_objects(const TempDir *dir, const Command *compiler, const char *cflags,
                             const Command *sources)
{
    Context *ctx = dir->ctx;
    Command objects = {0};
    Command *commands = NEW_ARRAY(ctx, Command, sources->count);
    for (int i = 0; i < sources->count; i++) {
        command_add(ctx, &objects, format_string(ctx, "%s.o", sources->items[i]));
        add_all(ctx, &commands[i], compiler);
        command_add_words(ctx, &commands[i], "-c -o");
        command_add(ctx, &commands[i], objects.items[i]);
        command_add(ctx, &commands[i], sources->items[i]);
        command_add_words(ctx, &commands[i], cflags);
    }
    return processes_succeed(dir, sources->count, commands) ? objects : *sources;
}

EmittedFile harness_file(Context *ctx, const char *name)
{
    const EmbeddedFile *file = embedded_file(ctx, format_string(ctx, "harness/%s", name));
    return (EmittedFile){format_string(ctx, "harness-%s", name), file->bytes,
                         .length = file->length};
}

static const char *write_harness_file(const TempDir *dir, const char *name)
{
    const EmittedFile file = harness_file(dir->ctx, name);
    const char *path = temp_path(dir, file.name);
    write_scratch_output(dir->ctx, path, &file);
    return path;
}

static void add_board(const TempDir *dir, const Toolchain *toolchain, Command *command)
{
    Context *ctx = dir->ctx;
    write_harness_file(dir, "board.h");
    command_add(ctx, command, write_harness_file(dir, "board.c"));
    command_add_words(ctx, command, "-DHARNESS_ON_BOARD -nostartfiles -Wl,--gc-sections");
    command_add(ctx, command,
                format_string(ctx, "-Wl,--defsym=board_ram=%#x,--defsym=board_ram_bytes=%#x",
                              toolchain->ram, toolchain->ram_bytes));
    command_add(ctx, command, "-T");
    command_add(ctx, command, write_harness_file(dir, "board.ld"));
}

/* Links only these functions, to measure them. Custom operators are left unresolved. The script
 * adds nothing to the linker's own, but keeps out picolibc's, which has small memories and a
 * stack. stack_depth() needs each function's frame, and a relocation for each call. */
static void add_lone_entries(const TempDir *dir, const Words *entries, Command *command)
{
    const char *script = "SECTIONS {} INSERT AFTER .text;\n";
    write_scratch_file(dir->ctx, temp_path(dir, "model.ld"), script, strlen(script));
    command_add(dir->ctx, command, "-T");
    command_add(dir->ctx, command, temp_path(dir, "model.ld"));
    command_add_words(dir->ctx, command, "-fstack-usage -ffunction-sections -Wl,--emit-relocs");
    command_add_words(dir->ctx, command,
                      "-nostartfiles -Wl,--gc-sections,--unresolved-symbols=ignore-all -e");
    command_add(dir->ctx, command, entries->items[0]);
    for (int i = 1; i < entries->count; i++)
        command_add(dir->ctx, command, format_string(dir->ctx, "-Wl,-u,%s", entries->items[i]));
}

/* Clang, which aligns the stack itself, refuses the flag, and so do binutils before 2.38. */
static void allow_unaligned_stack(const TempDir *dir, Command *compiler)
{
    Context *ctx = dir->ctx;
    const char *source = temp_path(dir, "harness-probe.c");
    const char *text = "typedef int probe;\n";
    write_scratch_file(ctx, source, text, strlen(text));
    Command probe = {0};
    add_all(ctx, &probe, compiler);
    command_add(ctx, &probe, unaligned_stack_flag);
    command_add_words(ctx, &probe, "-c -o");
    command_add(ctx, &probe, temp_path(dir, "harness-probe.o"));
    command_add(ctx, &probe, source);
    const ProcessResult result = process_run(dir, &probe);
    if (process_succeeded(&result))
        command_add(ctx, compiler, unaligned_stack_flag);
}

/* The compiler, with the flags that come before the sources. */
static Command start_command(const TempDir *dir, const Program *program)
{
    Context *ctx = dir->ctx;
    const Toolchain *toolchain = toolchain_for(program->target);
    const BuildOptions *options = program->options;
    Command command = {0};
    command_add_words(ctx, &command, compiler_command(toolchain, options));
    if (toolchain == &host_toolchain && *unaligned_stack_flag)
        allow_unaligned_stack(dir, &command);
    add_default_flags(ctx, &command,
                      format_string(ctx, "-O2 %s %s %s", options->is_native ? "-march=native" : "",
                                    program->target->cflags, toolchain->flags),
                      options->cflags);
    if (program->entries.count)
        add_lone_entries(dir, &program->entries, &command);
    else if (runs_on_board(program->target))
        add_board(dir, toolchain, &command);
    else if (program->uses_openmp && has_openmp(program->target))
        command_add(ctx, &command, "-fopenmp");
    if (program->is_shared_library)
        command_add_words(ctx, &command, "-fPIC -fvisibility=hidden");
    return command;
}

static void run_compiler(const TempDir *dir, const Program *program, const Command *command)
{
    Context *ctx = dir->ctx;
    const char *packages = toolchain_for(program->target)->compiler.packages;
    const ProcessResult result = process_run(dir, command);
    if (result.start_error == ENOENT)
        diag_fatal(ctx, NO_LOC,
                   "the C compiler '%s' was not found; install %s, name another "
                   "compiler with --cc, or use --interpret",
                   command->items[0],
                   program->options->cc ? "it" : format_string(ctx, "the package %s", packages));
    /* A cross compiler may be there without its libraries. */
    const char *advice = program->target->toolchain && !program->options->cc
                             ? format_string(ctx, ", which needs the packages %s,", packages)
                             : "";
    if (!process_succeeded(&result))
        diag_fatal(ctx, NO_LOC, "the C compiler '%s'%s %s", command->items[0], advice,
                   process_failure(ctx, &result));
}

const char *program_build(const TempDir *dir, const Program *program)
{
    Context *ctx = dir->ctx;
    const Toolchain *toolchain = toolchain_for(program->target);
    const char *cflags = program->options->cflags ? program->options->cflags : "";
    const char *path = temp_path(dir, format_string(ctx, "model-program%s", program_suffix));
    Command command = start_command(dir, program);
    if (toolchain == &host_toolchain)
        write_harness_file(dir, "windows.h");
    Command inputs = write_sources(dir, program);
    if (program->builds_side_by_side)
        inputs = build_objects(dir, &command, cflags, &inputs);
    command_add_words(ctx, &command, program->is_shared_library ? "-shared -o" : "-o");
    command_add(ctx, &command, path);
    add_all(ctx, &command, &inputs);
    command_add_words(ctx, &command, cflags);
    if (program->uses_openmp && toolchain == &host_toolchain)
        prefer_libomp(dir, &command);
    command_add_words(ctx, &command, toolchain->libraries ? toolchain->libraries : "");
    command_add(ctx, &command, "-lm");
    run_compiler(dir, program, &command);
    return path;
}

/* A board's program reads its arguments as lines. In QEMU's options, a comma is written twice. */
static void add_board_options(Context *ctx, const char *name, const Command *arguments,
                              Command *command)
{
    Text option = {.ctx = ctx};
    text_printf(&option, "enable=on,target=native,arg=%s", name);
    for (int i = 0; i < arguments->count; i++) {
        text_putc(&option, '\n');
        for (const char *c = arguments->items[i]; *c; c++)
            text_append(&option, *c == ',' ? ",," : c, *c == ',' ? 2 : 1);
    }
    command_add_words(ctx, command, "-nic none -display none -monitor none -serial none");
    command_add(ctx, command, "-semihosting-config");
    command_add(ctx, command, text_finish(&option));
    command_add(ctx, command, "-kernel");
}

/* QEMU starts by warning of the board's unconnected devices. */
static const char *without_emulator_warnings(const char *log)
{
    while (has_prefix(log, "qemu-")) {
        log += strcspn(log, "\n");
        log += *log != 0;
    }
    return log;
}

void program_run(const TempDir *dir, const Program *program, const char *path,
                 const Command *arguments)
{
    Context *ctx = dir->ctx;
    const Toolchain *toolchain = toolchain_for(program->target);
    const Tool *emulator = &toolchain->emulator;
    Command command = {0};
    if (emulator->command)
        command_add_words(ctx, &command, emulator->command);
    if (toolchain->launcher)
        command_add(ctx, &command, write_harness_file(dir, toolchain->launcher));
    const bool is_on_board = runs_on_board(program->target);
    if (is_on_board)
        add_board_options(ctx, "harness", arguments, &command);
    command_add(ctx, &command, path);
    for (int i = 0; !is_on_board && i < arguments->count; i++)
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
    const char *log = without_emulator_warnings(result.log);
    if (*log)
        diag_warning(ctx, NO_LOC, "the compiled model printed:\n%s", log);
}

Command traced_command(Context *ctx, const Target *target, const char *path,
                       const Command *arguments)
{
    Command command = {0};
    command_add_words(ctx, &command, target->toolchain->emulator.command);
    command_add_words(ctx, &command, "-d op,exec,nochain");
    add_board_options(ctx, BOARD_TRACED_NAME, arguments, &command);
    command_add(ctx, &command, path);
    return command;
}

static ProcessResult ask_version(const TempDir *dir, const char *compiler)
{
    Command command = {0};
    command_add_words(dir->ctx, &command, compiler);
    command_add(dir->ctx, &command, "--version");
    return process_run(dir, &command);
}

bool has_compiler(const TempDir *dir, const Target *target, const BuildOptions *options)
{
    return !ask_version(dir, compiler_command(toolchain_for(target), options)).start_error;
}

const char *compiler_version(const TempDir *dir, const Target *target, const BuildOptions *options)
{
    const char *compiler = compiler_command(toolchain_for(target), options);
    const ProcessResult result = ask_version(dir, compiler);
    return process_succeeded(&result)
               ? intern_bytes(dir->ctx, result.log, strcspn(result.log, "\n"))
               : compiler;
}
