/* A context owns all memory of one compilation and receives its diagnostics.
 *
 * Nothing here returns NULL: running out of memory, like a fatal diagnostic, jumps back to the
 * innermost context_guard(). Code between guards must therefore hold no resource but the
 * context's memory, or register a cleanup for it. */
#ifndef TOSA2C_SUPPORT_CONTEXT_H
#define TOSA2C_SUPPORT_CONTEXT_H

#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "support/printf_like.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

typedef struct Diagnostic Diagnostic;
typedef void DiagnosticHandler(const Diagnostic *diagnostic, void *user);

typedef struct Cleanup {
    void (*run)(void *resource);
    void *resource;
    struct Cleanup *next;
} Cleanup;

typedef struct Context {
    struct Allocation *allocations;
    char *arena_next, *arena_end;
    struct InternEntry *interned, *records;
    jmp_buf *escape;
    Cleanup *cleanups;
    struct Input *inputs;             /* see support/input.h */
    struct Collectable *collectables; /* see ir/collector.h */
    DiagnosticHandler *handler;
    void *handler_user;
    int error_count;
    bool out_of_memory;
    uint64_t last_stamp;
    /* Shared with signal handlers: see support/process.h. */
    atomic_int temporary_count, child_group;
    atomic_bool interrupted;
} Context;

/* Returns NULL when out of memory. */
Context *context_create(DiagnosticHandler *handler, void *user);
void context_destroy(Context *ctx);

/* Runs `body`, and returns true if it ended normally and reported no error. Guards nest. Running
 * out of memory is reported once, and unwinds to the outermost guard. */
bool context_guard(Context *ctx, void (*body)(Context *ctx, void *argument), void *argument);

/* Likewise, but the body's diagnostics are neither shown nor counted. */
bool context_attempt(Context *ctx, void (*body)(Context *ctx, void *argument), void *argument);

/* The same guard, around statements:
 *
 *     if (setjmp(*guard_enter(ctx, &guard)) == 0)
 *         ...;
 *     const bool passed = guard_leave(ctx, &guard);
 */
typedef struct {
    jmp_buf here, *outer;
    Cleanup marker; /* an empty cleanup, at which an escape stops popping */
    int errors_before;
} Guard;

jmp_buf *guard_enter(Context *ctx, Guard *guard);
bool guard_leave(Context *ctx, const Guard *guard);

/* Leaves the innermost guard. An error must have been reported. */
_Noreturn void context_escape(Context *ctx);
_Noreturn void context_out_of_memory(Context *ctx);

/* A pushed cleanup runs when it is popped or when an escape passes it. */
void cleanup_push(Context *ctx, Cleanup *cleanup);
void cleanup_pop(Context *ctx);

/* A number that this context has never given before, for marking visited nodes. */
uint64_t context_stamp(Context *ctx);

/* Zeroed memory that lives as long as the context. */
void *arena_alloc(Context *ctx, size_t count, size_t size);
void *arena_copy(Context *ctx, const void *items, size_t count, size_t size);
#define NEW(ctx, Type) ((Type *)arena_alloc(ctx, 1, sizeof(Type)))
#define NEW_ARRAY(ctx, Type, count) ((Type *)arena_alloc(ctx, (size_t)(count), sizeof(Type)))
#define COPY_ARRAY(ctx, Type, items, count)                                                        \
    ((Type *)arena_copy(ctx, items, (size_t)(count), sizeof(Type)))

/* Memory for large or short-lived data, which may be resized or given back before the context
 * ends. heap_alloc() zeroes; heap_resize() does not, and accepts NULL. */
void *heap_alloc(Context *ctx, size_t count, size_t size);
void *heap_resize(Context *ctx, void *memory, size_t count, size_t size);
void heap_free(Context *ctx, void *memory);

#endif
