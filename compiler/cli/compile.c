/* tosa2c compile */
#include <inttypes.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/system.h"
#include "support/path.h"
#include "views/pools.h"

static const char *separator_after(const char *directory)
{
    return *directory && !*base_name(directory) ? "" : "/";
}

static void print_sources(const tosa2c_code *code, const char *directory)
{
    if (strcmp(directory, ".") != 0) {
        fputs(*directory == '-' ? " ./" : " ", stdout);
        print_shell_word(directory);
        printf("%s*.c", separator_after(directory));
        return;
    }
    /* Here a pattern would match app.c too. */
    for (size_t i = 0; i < code->file_count; i++) {
        const char *name = code->files[i]->name;
        if (strcmp(name + strlen(name) - 2, ".c") == 0 && !strchr(name, '/'))
            printf(" %s", name);
    }
}

static void print_summary(const tosa2c_code *code, const char *directory)
{
    printf("%s%s%s.h:", directory, separator_after(directory), code->prefix);
    for (size_t i = 0; i < code->entry_count; i++)
        printf("%s %s()", i ? "," : "", code->entries[i]->function);
    printf(" for %s; workspace %" PRId64 " bytes, weights %" PRId64 " bytes", code->target,
           code->workspace_bytes, code->weight_bytes);
    if (code->state_bytes)
        printf(", state %" PRId64 " bytes", code->state_bytes);
    print_pools(stdout, code->pool_count, code->pools);
    if (code->faster_target)
        printf("\nOn a machine like this one, --target=%s is faster.", code->faster_target);
    printf("\nBuild it%s with:\n  %s -O2%s%s",
           code->has_parallel_loops ? " (add -fopenmp for threads)" : "",
           code->cross_compiler ? code->cross_compiler : "cc", *code->cflags ? " " : "",
           code->cflags);
    print_sources(code, directory);
    puts(code->cross_compiler ? " -c" : " app.c -lm");
}

static void print_paths(const tosa2c_code *code, const char *directory)
{
    for (size_t i = 0; i < code->file_count; i++)
        printf("%s%s%s\n", directory, separator_after(directory), code->files[i]->name);
}

static tosa2c_status run(Invocation *invocation)
{
    const char *directory = flag_value(invocation, "output-dir", ".");
    const bool only_lists = flag_given(invocation, "list-outputs");
    const tosa2c_code *code = NULL;
    const tosa2c_status status =
        tosa2c_compile_files(invocation->context, invocation->model_count, invocation->model_paths,
                             invocation->options, only_lists ? NULL : directory, &code);
    if (status)
        return status;

    if (format_is(invocation, "json"))
        print_json(code_to_json(code, directory));
    else if (only_lists)
        print_paths(code, directory);
    else
        print_summary(code, directory);
    return TOSA2C_OK;
}

const Subcommand compile_command = {
    .name = "compile",
    .summary = "Write a model as C",
    .usage = "MODEL... [-o DIR] [--name NAME] [OPTION]...",
    .flags =
        (const Flag[]){
            {"output-dir", 'o', "DIR", "Where to write (default: here)", FLAG_PLAIN},
            {"list-outputs", 0, NULL, "Write nothing; list the files that would be written",
             FLAG_PLAIN},
            {"format", 0, "text|json", "How to give the sizes, flags and files", FLAG_PLAIN},
            {0},
        },
    .option_groups = COMPILING_OPTIONS,
    .takes_models = true,
    .run = run,
};
