/* The cycles that a Cortex-M core takes for a run of instructions, with no wait states and no
 * caches. docs/firmware.md has the rules and their sources. */
#ifndef TOSA2C_EXECUTE_CORE_TIMING_H
#define TOSA2C_EXECUTE_CORE_TIMING_H

#include "execute/thumb.h"
#include "target/toolchain.h"

typedef enum { PIPE_NONE, PIPE_SCALAR, PIPE_MEMORY, PIPE_INTEGER, PIPE_MULTIPLY, PIPE_COUNT } Pipe;

/* Starts as zeros but for the core. */
typedef struct {
    Core core;
    int64_t cycles; /* so far */
    const ThumbInstruction *previous;

    /* Where instructions overlap, the cycles at which things are free: */
    int64_t pipes[PIPE_COUNT], registers[THUMB_REGISTERS], last_result;
    bool has_free_slot; /* for a second instruction in the last cycle */
} CoreClock;

void core_execute(CoreClock *clock, const ThumbInstruction *instruction);

#endif
