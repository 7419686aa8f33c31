/* tosa2c compile */
#include <inttypes.h>
#include <string.h>

#include "cli/cli.h"

/* So that the command can be pasted into a shell. */
static void print_quoted(const char *word)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (!word[strspn(word, plain)]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\'%c" : "%c", *word);
    putchar('\'');
}

static const char *separator_after(const char *directory)
{
    return *directory && directory[strlen(directory) - 1] == '/' ? "" : "/";
}

static void print_sources(const tosa2c_code *code, const char *directory)
{
    if (strcmp(directory, ".") != 0) {
        fputs(*directory == '-' ? " ./" : " ", stdout);
        print_quoted(directory);
        printf("%s*.c", separator_after(directory));
        return;
    }
    /* Here a pattern would match app.c too. */
    for (size_t i = 0; i < code->file_count; i++) {
        const char *name = code->files[i]->name;
        if (strcmp(name + strlen(name) - 2, ".c") == 0)
            printf(" %s", name);
    }
}

static void print_summary(const tosa2c_code *code, const char *directory)
{
    printf("%s%s%s.h: %s_run() for %s; workspace %" PRId64 " bytes, weights %" PRId64 " bytes",
           directory, separator_after(directory), code->prefix, code->prefix, code->target,
           code->workspace_bytes, code->weight_bytes);
    if (code->state_bytes)
        printf(", state %" PRId64 " bytes", code->state_bytes);
    printf("\nBuild it%s with:\n  cc -O2%s%s",
           code->has_parallel_loops ? " (add -fopenmp for threads)" : "", *code->cflags ? " " : "",
           code->cflags);
    print_sources(code, directory);
    puts(" app.c -lm");
}

static tosa2c_status run(Invocation *invocation)
{
    const char *directory = flag_value(invocation, "output-dir", ".");
    tosa2c_model *model = NULL;
    const tosa2c_code *code = NULL;
    tosa2c_status status = tosa2c_load_file(invocation->context, invocation->model_path, &model);
    if (!status)
        status = tosa2c_compile(model, invocation->options, &code);
    if (status)
        return status;
    if (flag_given(invocation, "list-outputs")) {
        for (size_t i = 0; i < code->file_count; i++)
            printf("%s%s%s\n", directory, separator_after(directory), code->files[i]->name);
    } else if (flag_given(invocation, "print-cflags")) {
        puts(code->cflags);
    } else {
        status = tosa2c_code_write(invocation->context, code, directory);
        if (!status)
            print_summary(code, directory);
    }
    return status;
}

const Subcommand compile_command = {
    .name = "compile",
    .summary = "Write a model as C",
    .usage = "MODEL [-o DIR] [--name NAME] [OPTION]...",
    .flags =
        (const Flag[]){
            {"output-dir", 'o', "DIR", "Where to write (default: here)", NULL},
            {"list-outputs", 0, NULL, "Write nothing; list the files that would be written", NULL},
            {"print-cflags", 0, NULL, "Write nothing; print the flags that the C needs", NULL},
            {0},
        },
    .option_groups = COMPILING_OPTIONS,
    .run = run,
};
