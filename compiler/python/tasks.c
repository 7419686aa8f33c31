#define _GNU_SOURCE /* NOLINT: for fopencookie() */
#include "python/tasks.h"

#include <stdlib.h>
#include <string.h>

#include "views/report.h"

/* A stream into memory. Unlike one from open_memstream(), it tells when it could not grow. */
typedef struct {
    char *bytes;
    size_t length;
    FILE *stream;
} Printed;

static ssize_t append_printed(void *cookie, const char *bytes, size_t length)
{
    Printed *printed = cookie;
    char *grown = realloc(printed->bytes, printed->length + length);
    if (!grown)
        return 0;
    memcpy(grown + printed->length, bytes, length);
    printed->bytes = grown;
    printed->length += length;
    return (ssize_t)length;
}

static bool start_printing(Printed *printed)
{
    *printed = (Printed){0};
    printed->stream = fopencookie(printed, "w", (cookie_io_functions_t){.write = append_printed});
    return printed->stream;
}

/* Gives the text, which the caller frees, or NULL if memory ran out. */
static char *finish_printing(Printed *printed)
{
    if (!printed->stream)
        return NULL;
    fputc('\0', printed->stream);
    const bool has_failed = ferror(printed->stream);
    if (fclose(printed->stream) == 0 && !has_failed)
        return printed->bytes;
    free(printed->bytes);
    return NULL;
}

static json_t *printed_to_json(Printed *printed)
{
    char *text = finish_printing(printed);
    json_t *value = text ? text_to_json(text) : NULL;
    free(text);
    return value;
}

static void keep_diagnostic(const tosa2c_diagnostic *diagnostic, void *user)
{
    Session *session = user;
    Printed text;
    if (start_printing(&text))
        print_diagnostic(text.stream, diagnostic);
    json_t *entry = with_member(diagnostic_to_json(diagnostic), "text", printed_to_json(&text));
    session->diagnostics = with_item(session->diagnostics, entry);
}

static void keep_trace(const char *bytes, size_t length, void *user)
{
    Session *session = user;
    Printed text;
    if (start_printing(&text))
        fwrite(bytes, 1, length, text.stream);
    session->trace = with_item(session->trace, printed_to_json(&text));
}

bool session_start(Session *session)
{
    *session =
        (Session){tosa2c_context_create(keep_diagnostic, session), json_array(), json_array()};
    if (session->context)
        tosa2c_set_trace_handler(session->context, keep_trace, session);
    return session->context;
}

void session_end(Session *session)
{
    tosa2c_context_destroy(session->context);
    json_decref(session->diagnostics);
    json_decref(session->trace);
}

typedef struct {
    tosa2c_context *context;
    const Request *request;
    tosa2c_options *options;
    tosa2c_model *model;
    json_t *result;
} Task;

static tosa2c_status compile(Task *task)
{
    const Request *request = task->request;
    const tosa2c_code *code = NULL;
    const tosa2c_status status =
        tosa2c_compile_files(task->context, request->path_count, request->paths, task->options,
                             request->directory, &code);
    task->result = status ? NULL : code_to_json(code, request->directory);
    return status;
}

static tosa2c_status validate(Task *task)
{
    const tosa2c_needs *needs = NULL;
    tosa2c_status status =
        tosa2c_validate_file(task->context, task->request->paths[0], task->options, &task->model);
    if (!status)
        status = tosa2c_query_needs(task->model, &needs);
    task->result = status ? NULL : needs_to_json(needs);
    return status;
}

static tosa2c_status build(Task *task)
{
    const char *directory = task->request->directory;
    const tosa2c_code *code = NULL;
    const tosa2c_status status = tosa2c_build_library(task->model, task->options, directory, &code);
    task->result = status ? NULL : code_to_json(code, directory);
    return status;
}

static tosa2c_status report(Task *task)
{
    const char *name = task->request->paths[0];
    const tosa2c_report *made = NULL;
    const tosa2c_status status = tosa2c_make_report(task->model, task->options, &made);
    if (status)
        return status;
    Printed text;
    Printed html;
    if (start_printing(&text))
        print_report_text(text.stream, made);
    if (start_printing(&html))
        print_report_html(html.stream, name, made);
    task->result = json_pack("{s:o, s:o, s:o}", "data", report_to_json(name, made), "text",
                             printed_to_json(&text), "html", printed_to_json(&html));
    return TOSA2C_OK;
}

static tosa2c_status sources(Task *task)
{
    const char *const *paths = NULL;
    const tosa2c_status status = tosa2c_list_sources(task->context, &paths);
    task->result = status ? NULL : names_to_json(paths);
    return status;
}

static const struct {
    const char *name;
    tosa2c_status (*run)(Task *task);
    bool needs_model;
} kinds[] = {
    {"compile", compile, false}, {"validate", validate, false}, {"build", build, true},
    {"report", report, true},    {"sources", sources, true},
};

static tosa2c_status perform(Task *task)
{
    const Request *request = task->request;
    size_t kind = 0;
    while (strcmp(kinds[kind].name, request->task) != 0)
        if (++kind == sizeof kinds / sizeof kinds[0])
            return TOSA2C_BAD_USAGE;
    tosa2c_status status = tosa2c_options_create(task->context, &task->options);
    for (size_t i = 0; !status && i + 1 < request->option_words; i += 2)
        status = tosa2c_options_set(task->options, request->options[i], request->options[i + 1]);
    if (!status && kinds[kind].needs_model)
        status =
            tosa2c_load_files(task->context, request->path_count, request->paths, &task->model);
    return status ? status : kinds[kind].run(task);
}

char *session_perform(Session *session, const Request *request)
{
    Task task = {session->context, .request = request};
    const tosa2c_status status = perform(&task);
    json_t *answer = with_member(json_object(), "status", json_integer(status));
    answer = with_member(answer, "result", status ? json_null() : task.result);
    answer = with_member(answer, "diagnostics", json_incref(session->diagnostics));
    answer = with_member(answer, "trace", json_incref(session->trace));
    Printed printed;
    const bool is_whole =
        start_printing(&printed) && answer && json_dumpf(answer, printed.stream, JSON_COMPACT) == 0;
    json_decref(answer);
    char *text = finish_printing(&printed);
    if (is_whole)
        return text;
    free(text);
    return NULL;
}
