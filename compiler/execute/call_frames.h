/* The sizes of stack frames, as a program's .debug_frame tells them to a debugger. */
#ifndef TOSA2C_EXECUTE_CALL_FRAMES_H
#define TOSA2C_EXECUTE_CALL_FRAMES_H

#include "execute/elf_file.h"

typedef struct {
    uint64_t start, length; /* of the code */
    int64_t bytes;          /* of stack, except any taken after a frame pointer is set up */
} CallFrame;

typedef VEC(CallFrame) CallFrames;
CallFrames call_frames_of(Context *ctx, const Source *file);

#endif
