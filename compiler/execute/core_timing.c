#include "execute/core_timing.h"

#include "support/integer.h"

enum { REFILL_CYCLES = 2 };

static int m0_cycles(const ThumbInstruction *instruction)
{
    if (instruction->kind == THUMB_MOVE_MANY)
        return 1 + instruction->words;
    return instruction->kind == THUMB_LOAD || instruction->kind == THUMB_STORE ? 2 : 1;
}

/* Neighbouring loads overlap, unless the second needs the first one's result for its address. */
static bool follows_load(const ThumbInstruction *previous, const ThumbInstruction *load)
{
    return previous && previous->kind == THUMB_LOAD && !(previous->written & load->addressing);
}

static int m4_cycles(const ThumbInstruction *previous, const ThumbInstruction *instruction)
{
    switch (instruction->kind) {
    case THUMB_LOAD: return follows_load(previous, instruction) ? 1 : 2;
    case THUMB_MOVE_MANY: return 1 + instruction->words;
    case THUMB_DIVIDE: return 7; /* 2 to 12, by its operands */
    case THUMB_FLOAT_MAC: return 3;
    case THUMB_FLOAT_DIVIDE: return 14;
    default: return 1;
    }
}

typedef struct {
    Pipe pipe;
    int beats;   /* the cycles for which it occupies the pipe */
    int latency; /* until its results can be read */
    bool pairs;  /* it may share a cycle with another that does */
} Timing;

static const Timing m55_timings[THUMB_KIND_COUNT] = {
    [THUMB_SIMPLE] = {PIPE_SCALAR, 1, 1, true},
    [THUMB_SLIGHT] = {PIPE_NONE, 0, 1, true},
    [THUMB_COMPLEX] = {PIPE_SCALAR, 1, 2, false},
    [THUMB_DIVIDE] = {PIPE_SCALAR, 7, 7, false},
    [THUMB_LOAD] = {PIPE_SCALAR, 1, 2, true},
    [THUMB_STORE] = {PIPE_SCALAR, 1, 1, true},
    [THUMB_MOVE_MANY] = {PIPE_SCALAR, 1, 2, false},
    [THUMB_BRANCH] = {PIPE_SCALAR, 1, 1, true},
    [THUMB_FLOAT] = {PIPE_MULTIPLY, 1, 2, false},
    [THUMB_FLOAT_MAC] = {PIPE_MULTIPLY, 1, 2, false},
    [THUMB_FLOAT_DIVIDE] = {PIPE_MULTIPLY, 1, 16, false},
    [THUMB_DOUBLE] = {PIPE_MULTIPLY, 1, 21, false},
    [THUMB_PREDICATE] = {PIPE_NONE, 0, 1, false},
    [VECTOR_LOAD] = {PIPE_MEMORY, 2, 1, false},
    [VECTOR_GATHER] = {PIPE_MEMORY, 2, 2, false},
    [VECTOR_STORE] = {PIPE_MEMORY, 2, 1, false},
    [VECTOR_SIMPLE] = {PIPE_INTEGER, 2, 1, false},
    [VECTOR_ROUND] = {PIPE_INTEGER, 2, 2, false},
    [VECTOR_NARROW] = {PIPE_INTEGER, 2, 3, false},
    [VECTOR_MULTIPLY] = {PIPE_MULTIPLY, 2, 2, false},
    [VECTOR_COMPARE] = {PIPE_MULTIPLY, 2, 1, false},
    [VECTOR_INSERT] = {PIPE_INTEGER, 2, 1, false},
};

/* Instructions issue in order, and give their results in order. */
static void m55_issue(CoreClock *clock, const ThumbInstruction *instruction)
{
    Timing timing = m55_timings[instruction->kind];
    if (instruction->kind == VECTOR_INSERT &&
        clock->pipes[PIPE_MULTIPLY] < clock->pipes[PIPE_INTEGER])
        timing.pipe = PIPE_MULTIPLY;
    if (instruction->kind == THUMB_MOVE_MANY)
        timing.beats = (int)ceil_div(instruction->words, 2);
    int64_t start = clock->cycles - (timing.pairs && clock->has_free_slot);
    start = max64(start, clock->pipes[timing.pipe]);
    for (RegisterSet rest = instruction->named; rest; rest &= rest - 1)
        start = max64(start, clock->registers[__builtin_ctzll(rest)]);
    if (instruction->written) {
        start = max64(start, clock->last_result - timing.latency);
        clock->last_result = start + timing.latency;
    }
    for (RegisterSet rest = instruction->written; rest; rest &= rest - 1)
        clock->registers[__builtin_ctzll(rest)] = start + timing.latency;
    clock->pipes[timing.pipe] = start + timing.beats;
    clock->has_free_slot = timing.pairs && start >= clock->cycles;
    clock->cycles = start + 1;
}

void core_execute(CoreClock *clock, const ThumbInstruction *instruction)
{
    const ThumbInstruction *previous = clock->previous;
    clock->previous = instruction;
    if (clock->core == CORE_M55) {
        if (instruction->kind != THUMB_LOOP_END)
            m55_issue(clock, instruction);
        return;
    }
    if (previous && previous->address + (uint32_t)previous->bytes != instruction->address)
        clock->cycles += REFILL_CYCLES;
    clock->cycles +=
        clock->core == CORE_M0 ? m0_cycles(instruction) : m4_cycles(previous, instruction);
}
