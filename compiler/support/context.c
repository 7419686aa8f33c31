#include "support/context.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "support/diagnostic.h"
#include "support/poison.h"

/* Under AddressSanitizer, poisoned gaps separate the arena's blocks, so that it detects
 * overruns. */
#ifdef HAS_ASAN
enum { ARENA_GAP_BYTES = 16 };
#else
enum { ARENA_GAP_BYTES = 0 };
#endif

enum { ARENA_CHUNK_BYTES = 64 * 1024, ARENA_ALIGNMENT = alignof(int64_t) };

typedef struct Allocation {
    alignas(max_align_t) struct Allocation *previous;
    struct Allocation *next;
} Allocation;

Context *context_create(DiagnosticHandler *handler, void *user)
{
    Context *ctx = calloc(1, sizeof *ctx);
    if (ctx) {
        ctx->handler = handler;
        ctx->handler_user = user;
    }
    return ctx;
}

void context_destroy(Context *ctx)
{
    if (!ctx)
        return;
    for (Allocation *allocation = ctx->allocations, *next; allocation; allocation = next) {
        next = allocation->next;
        free(allocation);
    }
    free(ctx);
}

/* The cleanups live in the frames that an escape abandons, so they run before the jump. The
 * innermost guard's marker says where to stop. */
void context_escape(Context *ctx)
{
    while (ctx->cleanups->run)
        cleanup_pop(ctx);
    longjmp(*ctx->escape, 1);
}

jmp_buf *guard_enter(Context *ctx, Guard *guard)
{
    guard->outer = ctx->escape;
    guard->marker = (Cleanup){0};
    guard->errors_before = ctx->error_count;
    if (!guard->outer)
        ctx->out_of_memory = false;
    cleanup_push(ctx, &guard->marker);
    ctx->escape = &guard->here;
    return ctx->escape;
}

bool guard_leave(Context *ctx, const Guard *guard)
{
    ctx->escape = guard->outer;
    ctx->cleanups = guard->marker.next;
    if (ctx->out_of_memory && guard->outer)
        context_escape(ctx);
    return ctx->error_count == guard->errors_before;
}

typedef struct {
    Context *ctx;
    DiagnosticHandler *handler;
    void *user;
} Silence;

static void pass_on_lack_of_memory(const Diagnostic *diagnostic, void *user)
{
    const Silence *silence = user;
    if (silence->ctx->out_of_memory && silence->handler)
        silence->handler(diagnostic, silence->user);
}

static void end_silence(void *resource)
{
    const Silence *silence = resource;
    silence->ctx->handler = silence->handler;
    silence->ctx->handler_user = silence->user;
}

bool context_attempt(Context *ctx, void (*body)(Context *ctx, void *argument), void *argument)
{
    const int errors = ctx->error_count;
    Silence silence = {ctx, ctx->handler, ctx->handler_user};
    Cleanup cleanup = {.run = end_silence, .resource = &silence};
    cleanup_push(ctx, &cleanup);
    ctx->handler = pass_on_lack_of_memory;
    ctx->handler_user = &silence;
    const bool passed = context_guard(ctx, body, argument);
    cleanup_pop(ctx);
    ctx->error_count = errors;
    return passed;
}

bool context_guard(Context *ctx, void (*body)(Context *ctx, void *argument), void *argument)
{
    Guard guard;
    if (setjmp(*guard_enter(ctx, &guard)) == 0)
        body(ctx, argument);
    return guard_leave(ctx, &guard);
}

void context_out_of_memory(Context *ctx)
{
    ctx->out_of_memory = true;
    diag_deliver(ctx, &(Diagnostic){.severity = SEVERITY_ERROR, .message = "out of memory"});
    context_escape(ctx);
}

void cleanup_push(Context *ctx, Cleanup *cleanup)
{
    cleanup->next = ctx->cleanups;
    ctx->cleanups = cleanup;
}

void cleanup_pop(Context *ctx)
{
    Cleanup *cleanup = ctx->cleanups;
    ctx->cleanups = cleanup->next;
    cleanup->run(cleanup->resource);
}

uint64_t context_stamp(Context *ctx)
{
    return ++ctx->last_stamp;
}

static size_t checked_bytes(Context *ctx, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        context_out_of_memory(ctx);
    return bytes;
}

static void *link_allocation(Context *ctx, Allocation *allocation)
{
    *allocation = (Allocation){.next = ctx->allocations};
    if (allocation->next)
        allocation->next->previous = allocation;
    ctx->allocations = allocation;
    return allocation + 1;
}

static Allocation *unlink_allocation(Context *ctx, void *memory)
{
    Allocation *allocation = (Allocation *)memory - 1;
    if (allocation->next)
        allocation->next->previous = allocation->previous;
    if (allocation->previous)
        allocation->previous->next = allocation->next;
    else
        ctx->allocations = allocation->next;
    return allocation;
}

void *heap_alloc(Context *ctx, size_t count, size_t size)
{
    Allocation *allocation = calloc(1, sizeof *allocation + checked_bytes(ctx, count, size));
    if (!allocation)
        context_out_of_memory(ctx);
    return link_allocation(ctx, allocation);
}

void *heap_resize(Context *ctx, void *memory, size_t count, size_t size)
{
    const size_t bytes = checked_bytes(ctx, count, size);
    Allocation *old = memory ? unlink_allocation(ctx, memory) : NULL;
    Allocation *resized = realloc(old, sizeof *resized + bytes);
    if (resized)
        return link_allocation(ctx, resized);
    if (old)
        link_allocation(ctx, old);
    context_out_of_memory(ctx);
}

void heap_free(Context *ctx, void *memory)
{
    if (memory)
        free(unlink_allocation(ctx, memory));
}

void *arena_alloc(Context *ctx, size_t count, size_t size)
{
    const size_t bytes = checked_bytes(ctx, count, size);
    if (bytes > ARENA_CHUNK_BYTES / 8)
        return heap_alloc(ctx, bytes, 1);
    const size_t taken =
        (bytes + ARENA_GAP_BYTES + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!ctx->arena_next || taken > (size_t)(ctx->arena_end - ctx->arena_next)) {
        ctx->arena_next = heap_alloc(ctx, ARENA_CHUNK_BYTES, 1);
        ctx->arena_end = ctx->arena_next + ARENA_CHUNK_BYTES;
        ASAN_POISON_MEMORY_REGION(ctx->arena_next, ARENA_CHUNK_BYTES);
    }
    void *memory = ctx->arena_next;
    ctx->arena_next += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_copy(Context *ctx, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(ctx, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}
