/* What builds and runs the code of a target that is not this machine. */
#ifndef TOSA2C_TARGET_TOOLCHAIN_H
#define TOSA2C_TARGET_TOOLCHAIN_H

#include "support/context.h"

typedef struct {
    const char *command;  /* with its fixed flags */
    const char *packages; /* Debian's */
} Tool;

/* Whose timing the modelled cycles follow. */
typedef enum { CORE_WITHOUT_MODEL, CORE_M0, CORE_M4, CORE_M55 } Core;

typedef struct {
    Tool compiler;
    const char *flags; /* for whichever compiler builds the program */
    Tool emulator;     /* none on this machine */
    /* Of a board without an operating system: where its RAM starts, and its size. */
    uint32_t ram, ram_bytes;
    bool distorts_time;    /* the emulator gives times, but in no proportion to a processor's */
    const char *libraries; /* if set, flags that follow the user's */
    const char *launcher;  /* if set, a script of runtime/harness that the emulator starts with */
    /* Set if `flags` assume an FPU that the target's own leave unused, as a part may lack it. */
    const char *fpu_flag;
    Core core;
} Toolchain;

extern const Toolchain host_toolchain, cortex_m0_toolchain, cortex_m_toolchain, cortex_m4_toolchain,
    cortex_m55_toolchain, rv32_toolchain, rv32v_toolchain, rv64v_toolchain, aarch64_toolchain,
    aarch64_i8mm_toolchain, wasm32_toolchain;

#endif
