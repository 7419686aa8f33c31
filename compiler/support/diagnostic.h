/* Source locations, and the messages that point at them. */
#ifndef TOSA2C_SUPPORT_DIAGNOSTIC_H
#define TOSA2C_SUPPORT_DIAGNOSTIC_H

#include <stdarg.h>

#include "support/containers.h"

typedef struct {
    const char *name;
    const char *path;  /* NULL unless it is a file of the user's */
    const char *bytes; /* followed by a zero byte */
    char *storage;     /* the same bytes, which a reader may overwrite */
    size_t length;
    bool is_binary;           /* locations in it are byte offsets, not lines */
    VEC(size_t) line_offsets; /* filled on first use */
} Source;

/* What the model's own `loc(...)` says. */
typedef struct {
    const char *text;  /* between the parentheses, in MLIR's syntax */
    const char *layer; /* the framework's name for the layer, or NULL */
} Origin;

/* A zeroed Loc is unknown. */
typedef struct {
    Source *source;
    size_t offset;
    const Origin *origin;
} Loc;

#define NO_LOC ((Loc){0})

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

struct Diagnostic {
    Severity severity;
    const char *message;
    const char *file;    /* or NULL */
    int line, column;    /* from 1; 0 in a binary file */
    size_t offset;       /* in bytes from the start of the file */
    const char *layer;   /* or NULL */
    const char *excerpt; /* the source line, cut around the column; or NULL */
    int excerpt_column;  /* from 1 */
};

/* The line number, counted from 1, or 0 if the location has no line. */
int loc_line(Context *ctx, Loc loc);

void diag_error(Context *ctx, Loc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(Context *ctx, Loc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_note(Context *ctx, Loc loc, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_report(Context *ctx, Severity severity, Loc loc, const char *prefix, const char *format,
                 va_list arguments) PRINTF_LIKE(5, 0);
void diag_deliver(Context *ctx, const Diagnostic *diagnostic);

/* Reports an error and leaves the innermost guard. */
_Noreturn void diag_fatal(Context *ctx, Loc loc, const char *format, ...) PRINTF_LIKE(3, 4);

/* A broken invariant is reported as a fault in tosa2c. It does not abort, because tosa2c may be
 * a library in another program. */
#define INVARIANT(ctx, condition)                                                                  \
    ((condition) ? (void)0                                                                         \
                 : diag_fatal(ctx, NO_LOC, "internal error in %s: expected %s; please report it",  \
                              __func__, #condition))

#endif
