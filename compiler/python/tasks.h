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
    json_t *diagnostics, *trace; /* arrays, which become NULL if memory runs out */
} Session;

/* False if memory ran out. The session must stay at its address, and be ended either way. */
bool session_start(Session *session);

/* Gives a JSON object with "status", "result", "diagnostics" and "trace", as text that the caller
 * frees; or NULL if memory ran out. */
char *session_perform(Session *session, const Request *request);

void session_end(Session *session);

#endif
