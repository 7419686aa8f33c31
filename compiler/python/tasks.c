#include "python/tasks.h"

#include <stdlib.h>
#include <string.h>

#include "views/report.h"

typedef struct {
    char *bytes;
    size_t length;
    FILE *stream;
} Printed;

static FILE *start_printing(Printed *printed)
{
    return printed->stream = or_die(open_memstream(&printed->bytes, &printed->length));
}

static json_t *finish_printing(Printed *printed)
{
    json_t *text = text_to_json(or_die(fclose(printed->stream) == 0 ? printed->bytes : NULL));
    free(printed->bytes);
    return text;
}

static void keep_diagnostic(const tosa2c_diagnostic *diagnostic, void *answer)
{
    Printed printed;
    print_diagnostic(start_printing(&printed), diagnostic);
    json_t *entry = or_die(diagnostic_to_json(diagnostic));
    json_object_set_new(entry, "text", finish_printing(&printed));
    json_array_append_new(json_object_get(answer, "diagnostics"), entry);
}

static void keep_trace(const char *text, size_t length, void *answer)
{
    Printed printed;
    fwrite(text, 1, length, start_printing(&printed));
    json_array_append_new(json_object_get(answer, "trace"), finish_printing(&printed));
}

void session_start(Session *session)
{
    session->answer = or_die(json_pack("{s:[], s:[]}", "diagnostics", "trace"));
    session->context = or_die(tosa2c_context_create(keep_diagnostic, session->answer));
    tosa2c_set_trace_handler(session->context, keep_trace, session->answer);
}

void session_end(Session *session)
{
    tosa2c_context_destroy(session->context);
    json_decref(session->answer);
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
    task->result = needs_to_json(needs);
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
    print_report_text(start_printing(&text), made);
    print_report_html(start_printing(&html), name, made);
    task->result = json_pack("{s:o, s:o, s:o}", "data", report_to_json(name, made), "text",
                             finish_printing(&text), "html", finish_printing(&html));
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

void session_perform(Session *session, const Request *request)
{
    Task task = {session->context, .request = request};
    json_object_set_new(session->answer, "status", json_integer(perform(&task)));
    if (task.result)
        json_object_set_new(session->answer, "result", task.result);
}
