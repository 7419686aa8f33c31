/* What the module asks of libtosa2c. None of it touches Python, so it runs without the GIL. */
#ifndef TOSA2C_PYTHON_TASKS_H
#define TOSA2C_PYTHON_TASKS_H

#include "views/json.h"

typedef struct {
    const char *task;      /* "compile", "build", "validate", "report" or "sources" */
    const char *directory; /* for the first two */
    size_t path_count, option_words;
    const char **paths;
    const char **options; /* each name, then its value */
} Request;

/* Serves one request. */
typedef struct {
    tosa2c_context *context;
    json_t *answer; /* "diagnostics" and "trace"; then "status", and "result" if that is 0 */
} Session;

void session_start(Session *session); /* it must then stay where it is */
void session_perform(Session *session, const Request *request);
void session_end(Session *session);

#endif
