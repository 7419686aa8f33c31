/* QEMU logs a line for each instruction of a block when it translates the block, and a line each
 * time that it runs one. The harness writes its notes into the same stream. */
#include "execute/cycles.h"

#include <stdlib.h>
#include <string.h>

#include "execute/core_timing.h"
#include "runtime/harness/board.h"
#include "support/text.h"

/* The machine is named because objdump would otherwise go by the file's attributes, and take
 * Helium for a coprocessor. */
static const Tool disassembler = {"arm-none-eabi-objdump -d -z -m armv8.1-m.main",
                                  "binutils-arm-none-eabi"};

typedef struct {
    const ThumbInstruction *items;
    int count;
} CodeBlock;

typedef struct {
    Context *ctx;
    VEC(ThumbInstruction) listing; /* by address */
    Map blocks;                    /* by the address of QEMU's translation */
    Cleanup cleanup;
    int translated;           /* how many instructions the block that runs next has */
    const CodeBlock *entered; /* not counted yet: the next line may say that it did not run */
    int64_t blocks_left;
    CoreClock clock;
    int64_t call_start, layer_start;
    int layer_count;
    double *cycles;
    bool has_ended;
} Trace;

static bool add_to_listing(void *user, const char *line)
{
    Trace *trace = user;
    ThumbInstruction instruction;
    if (read_thumb_instruction(line, &instruction))
        VEC_PUSH(trace->ctx, &trace->listing, instruction);
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    const uint32_t first = ((const ThumbInstruction *)a)->address;
    const uint32_t second = ((const ThumbInstruction *)b)->address;
    return (first > second) - (first < second);
}

static void read_listing(Trace *trace, const Runner *runner)
{
    Context *ctx = trace->ctx;
    Command command = {0};
    command_add_words(ctx, &command, disassembler.command);
    command_add(ctx, &command, runner->path);
    const ProcessResult result = process_read(&runner->folder, &command, add_to_listing, trace);
    if (!process_succeeded(&result) || !trace->listing.count)
        diag_fatal(ctx, NO_LOC, "the disassembler '%s', of the package %s, %s", command.items[0],
                   disassembler.packages, process_failure(ctx, &result));
    qsort(trace->listing.items, (size_t)trace->listing.count, sizeof(ThumbInstruction),
          compare_addresses);
}

static const CodeBlock *translated_block(const Trace *trace, const char *address)
{
    const ThumbInstruction key = {.address = (uint32_t)strtoull(address, NULL, 16)};
    const ThumbInstruction *first = bsearch(
        &key, trace->listing.items, (size_t)trace->listing.count, sizeof key, compare_addresses);
    if (!first || first - trace->listing.items > trace->listing.count - trace->translated)
        diag_fatal(trace->ctx, NO_LOC, "the program runs at %#x, where its file has no code",
                   (unsigned)key.address);
    const CodeBlock block = {first, trace->translated};
    return COPY_ARRAY(trace->ctx, CodeBlock, &block, 1);
}

static void run_entered_block(Trace *trace)
{
    for (int i = 0; trace->entered && i < trace->entered->count; i++)
        core_execute(&trace->clock, &trace->entered->items[i]);
    trace->entered = NULL;
}

/* "Trace 0: 0x7f5c3c000100 [00800400/600001a4/00000110/ff000200] function" */
static void enter_block(Trace *trace, const char *line)
{
    const char *translation = line + strcspn(line, "x");
    const void *key = intern_bytes(trace->ctx, translation, strcspn(translation, " "));
    if (trace->translated && strchr(line, '/'))
        map_put(trace->ctx, &trace->blocks, key, translated_block(trace, strchr(line, '/') + 1));
    trace->translated = 0;
    const char *function = strrchr(line, ' ') + 1;
    if (!has_prefix(function, "board_") && !has_prefix(function, "harness_"))
        trace->entered = map_get(&trace->blocks, key);
    trace->blocks_left--;
}

static void take_note(Trace *trace, unsigned long note)
{
    const int64_t now = trace->clock.cycles;
    if (note == NOTE_CALL_STARTS) {
        trace->call_start = now;
    } else if (note == NOTE_CALL_ENDS) {
        trace->cycles[0] = (double)(now - trace->call_start);
        trace->has_ended = true;
    } else if (note == NOTE_LAYER_STARTS) {
        trace->layer_start = now;
    } else if (note >= 1 && note <= (unsigned long)trace->layer_count) {
        trace->cycles[note] += (double)(now - trace->layer_start);
    }
}

static bool follow(void *user, const char *line)
{
    Trace *trace = user;
    if (has_prefix(line, "Stopped execution"))
        trace->entered = NULL;
    run_entered_block(trace);
    if (has_prefix(line, "Trace "))
        enter_block(trace, line);
    else if (has_prefix(line, " ---- "))
        trace->translated++;
    else if (has_prefix(line, "OP:")) /* QEMU starts again if a block turns out too long */
        trace->translated = 0;
    else if (has_prefix(line, BOARD_NOTE_LEAD))
        take_note(trace, strtoul(line + strlen(BOARD_NOTE_LEAD), NULL, 16));
    return trace->blocks_left > 0;
}

bool has_cycle_model(const Target *target)
{
    return target->toolchain && target->toolchain->core != CORE_WITHOUT_MODEL;
}

static void forget_blocks(void *resource)
{
    Trace *trace = resource;
    map_clear(trace->ctx, &trace->blocks);
}

const double *model_cycles(const Runner *runner, int64_t most_blocks)
{
    Context *ctx = runner->folder.ctx;
    const Target *target = runner->program.target;
    if (!has_cycle_model(target))
        return NULL;
    Trace trace = {.ctx = ctx,
                   .cleanup = {.run = forget_blocks, .resource = &trace},
                   .blocks_left = most_blocks,
                   .clock = {.core = target->toolchain->core},
                   .layer_count = runner->layer_count,
                   .cycles = NEW_ARRAY(ctx, double, 1 + runner->layer_count)};
    read_listing(&trace, runner);
    const Command command = traced_command(ctx, target, runner->path, &runner->arguments);
    cleanup_push(ctx, &trace.cleanup);
    const ProcessResult result = process_read(&runner->folder, &command, follow, &trace);
    cleanup_pop(ctx);
    if (!trace.has_ended && trace.blocks_left > 0)
        diag_fatal(ctx, NO_LOC, "under its trace, the compiled model %s",
                   process_failure(ctx, &result));
    return trace.has_ended ? trace.cycles : NULL;
}
