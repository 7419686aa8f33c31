/* What `report` and `bench` read from a toolchain. The text is both a list of stack frames and a
 * disassembly, and a linked program follows its zero byte. */
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "execute/code_size.h"
#include "execute/core_timing.h"
#include "execute/stack_depth.h"
#include "test/fuzz/harness.h"

static void read_program(Context *ctx, const char *path)
{
    const TempDir folder = {.ctx = ctx, .path = scratch_folder()->path};
    Program program = {0};
    VEC_PUSH(ctx, &program.files, (EmittedFile){.name = "model.c"});
    VEC_PUSH(ctx, &program.entries, "run");
    int64_t bytes;
    stack_depth(&folder, &program, path, &bytes);
    footprint_of(ctx, path);
}

static void read_listing(Context *ctx, char *text, Core core)
{
    CoreClock clock = {.core = core};
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        ThumbInstruction *instruction = NEW(ctx, ThumbInstruction);
        if (read_thumb_instruction(line, instruction))
            core_execute(&clock, instruction);
    }
}

void fuzz(tosa2c_context *context, const char *bytes, size_t size)
{
    static const Core cores[] = {CORE_M0, CORE_M4, CORE_M55};
    Context *ctx = context->ctx;
    const size_t length = strnlen(bytes, size);
    const size_t start = length + (length < size);
    ApiCall call;
    if (setjmp(*api_enter(ctx, &call)) == 0) {
        as_file("model.c.su", bytes, length);
        read_program(ctx, as_file("program", bytes + start, size - start));
        read_listing(ctx, memcpy(NEW_ARRAY(ctx, char, length + 1), bytes, length),
                     cores[size % COUNT_OF(cores)]);
    }
    succeeded(api_leave(&call));
}
