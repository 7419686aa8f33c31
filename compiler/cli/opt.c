/* tosa2c opt */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/expectations.h"

#define SPLIT_MARKER "// -----"

static tosa2c_status list_passes(tosa2c_context *context)
{
    const tosa2c_pass_info *const *passes = NULL;
    const tosa2c_status status = tosa2c_list_passes(context, &passes);
    for (int i = 0; !status && passes[i]; i++) {
        const tosa2c_pass_info *pass = passes[i];
        if (i == 0 || pass->is_pipeline != passes[i - 1]->is_pipeline)
            puts(pass->is_pipeline ? "\nPipelines:" : "Passes:");
        printf("  --%-38s %s\n", pass->name, pass->summary);
        for (size_t j = 0; j < pass->option_count; j++) {
            const tosa2c_option_info *option = pass->options[j];
            printf("      %s%s%s: %s\n", option->name, option->value_name ? "=" : "",
                   option->value_name ? option->value_name : "", option->summary);
        }
    }
    return status;
}

static tosa2c_status transform(const Invocation *invocation, tosa2c_model *model,
                               const tosa2c_file **text)
{
    const tosa2c_status status = tosa2c_run_passes(model, invocation->options);
    return status ? status : tosa2c_print(model, invocation->options, text);
}

static tosa2c_status write_output(const Invocation *invocation, const char *bytes, size_t size)
{
    const char *path = flag_value(invocation, "output", "-");
    /* Opened anew, /dev/stdout would lose what a file behind `>>` holds. */
    if (strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0)
        return tosa2c_file_write(invocation->context, path, bytes, size);
    fwrite(bytes, 1, size, stdout);
    return TOSA2C_OK;
}

static tosa2c_status run_on_file(const Invocation *invocation)
{
    tosa2c_model *model = NULL;
    const tosa2c_file *text = NULL;
    tosa2c_status status = tosa2c_load_file(invocation->context, invocation->model_path, &model);
    if (!status)
        status = transform(invocation, model, &text);
    return status ? status : write_output(invocation, text->bytes, text->size);
}

typedef struct {
    char *bytes;
    size_t size;
} Output;

static void append(Output *out, const char *bytes, size_t size)
{
    out->bytes = or_die(realloc(out->bytes, out->size + size + 1));
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static bool run_on_part(Invocation *invocation, const char *name, const char *part, size_t size,
                        Output *out)
{
    const bool verifies = flag_given(invocation, "verify-diagnostics");
    Expectations expectations = expectations_read(name, verifies ? part : "");
    expectations.allows_others =
        strcmp(flag_value(invocation, "verify-diagnostics", ""), "only-expected") == 0;
    invocation->handler = verifies ? expectations_match : NULL;
    invocation->handler_user = &expectations;

    tosa2c_model *model = NULL;
    const tosa2c_file *text = NULL;
    const bool done = !tosa2c_load_memory(invocation->context, name, part, size, &model) &&
                      !transform(invocation, model, &text);
    if (done)
        append(out, text->bytes, text->size);
    invocation->handler = NULL;
    invocation->handler_user = NULL;
    return expectations_finish(&expectations) && (done || verifies);
}

/* A marker must end its line, so that the headings of dumps do not count. */
static const char *find_marker(const char *text, const char *wanted)
{
    for (const char *marker = text; (marker = strstr(marker, wanted)); marker++) {
        const char *rest = marker + strlen(wanted);
        rest += strspn(rest, "- \t");
        if (!*rest || line_end_length(rest))
            return marker;
    }
    return NULL;
}

/* Each part is read after as many empty lines as stand before it, to keep its line numbers. */
static bool run_on_parts(Invocation *invocation, const tosa2c_file *file, Output *out)
{
    const char *given = flag_value(invocation, "split-input-file", NULL);
    const char *wanted = given && !*given ? SPLIT_MARKER : given;
    char *part = or_die(malloc(file->size + 1));
    size_t lines_before = 0;
    bool passed = true;
    for (const char *start = file->bytes;;) {
        const char *marker = wanted ? find_marker(start, wanted) : NULL;
        const size_t length = (size_t)((marker ? marker : file->bytes + file->size) - start);
        memset(part, '\n', lines_before);
        memcpy(part + lines_before, start, length);
        part[lines_before + length] = '\0';
        passed &= run_on_part(invocation, file->name, part, lines_before + length, out);
        if (!marker)
            break;
        append(out, SPLIT_MARKER "\n", strlen(SPLIT_MARKER "\n"));
        for (; start < marker; start++)
            lines_before += line_end_length(start) == 1; /* a CRLF counts at its LF */
        start += strlen(wanted);
        start += strcspn(start, "\r\n");
    }
    free(part);
    return passed;
}

static tosa2c_status run_as_test(Invocation *invocation)
{
    const tosa2c_file *file = NULL;
    tosa2c_status status = tosa2c_file_read(invocation->context, invocation->model_path, &file);
    if (status)
        return status;
    Output output = {or_die(malloc(1)), 0};
    const bool passed = run_on_parts(invocation, file, &output);
    /* The parts that passed are still shown, but a file is whole or absent. */
    if (passed || !flag_given(invocation, "output"))
        status = write_output(invocation, output.bytes, output.size);
    free(output.bytes);
    return passed ? status : TOSA2C_REFUSED;
}

static tosa2c_status run(Invocation *invocation)
{
    if (flag_given(invocation, "list-passes"))
        return list_passes(invocation->context);
    if (flag_given(invocation, "split-input-file") || flag_given(invocation, "verify-diagnostics"))
        return run_as_test(invocation);
    return run_on_file(invocation);
}

/* tosa2c has one thread, and prints no aliases, no resources and no op below a diagnostic. */
static const char ignored[] = "Accepted as in MLIR; no effect";

const Subcommand opt_command = {
    .name = "opt",
    .summary = "Run passes on a model and print it, as mlir-opt does",
    .usage = "[MODEL] [--PASS[=OPTIONS]]... [--pass-pipeline=TEXT] [-o FILE]",
    .flags =
        (const Flag[]){
            {"output", 'o', "FILE", "Where to write (default: standard output)", FLAG_PLAIN},
            {"list-passes", 0, NULL, "List the passes and pipelines, with their options",
             FLAG_PLAIN},
            {"pass-pipeline", 'p', "TEXT", "The passes to run, in MLIR's syntax", FLAG_OPTION},
            {"split-input-file", 0, "MARKER", "Take the parts between '// -----' one by one",
             FLAG_BARE_TOO},
            {"verify-diagnostics", 0, "all|only-expected", "Check the 'expected-error' comments",
             FLAG_BARE_TOO},
            {"allow-unregistered-dialect", 0, "BOOL", ignored, FLAG_BARE_TOO},
            {"mlir-disable-threading", 0, "BOOL", ignored, FLAG_BARE_TOO},
            {"mlir-print-local-scope", 0, "BOOL", ignored, FLAG_BARE_TOO},
            {"mlir-print-op-on-diagnostic", 0, "BOOL", ignored, FLAG_BARE_TOO},
            {"mlir-elide-resource-strings-if-larger", 0, "N", ignored, FLAG_PLAIN},
            {0},
        },
    .option_groups =
        TOSA2C_GROUP_ENTRY | TOSA2C_GROUP_CODE | TOSA2C_GROUP_PASSES | TOSA2C_GROUP_PRINT,
    .takes_passes = true,
    .run = run,
};
