/* Builds generated C into a program and starts it, on this machine or under an emulator. */
#ifndef TOSA2C_EXECUTE_TOOLCHAIN_H
#define TOSA2C_EXECUTE_TOOLCHAIN_H

#include "emit/emit.h"
#include "support/process.h"
#include "support/words.h"

/* What the user chose about building. */
typedef struct {
    const char *cc;     /* or NULL */
    const char *cflags; /* or NULL */
    const char *keep;   /* a directory for a copy of the sources, or NULL */
    bool is_native;     /* the target was asked for as "native" */
} BuildOptions;

typedef struct {
    const Target *target;
    const BuildOptions *options;
    const char *prefix; /* of the model */
    bool uses_openmp;
    bool builds_side_by_side;
    bool is_shared_library;
    VEC(EmittedFile) files; /* those that end in .c are compiled */
    Words entries; /* if there are any, the program is only these functions and cannot be run */
} Program;

/* Keeps any output from replacing the sources, objects and scripts that the options name. */
void note_build_inputs(Context *ctx, const BuildOptions *options);

/* Whether programs run on an emulated microcontroller. They are then built with HARNESS_ON_BOARD
 * defined, and can count their instructions: see runtime/harness/board.h. */
bool runs_on_board(const Target *target);

/* A file of runtime/harness, as harness-NAME. No model's file can have that name. */
EmittedFile harness_file(Context *ctx, const char *name);

/* NULL if this machine's own compiler builds the target's code. */
const char *cross_compiler(const Target *target);

/* Writes the files into the directory and returns the path of the program built from them. A
 * missing or failing compiler is a fatal error. */
const char *program_build(const TempDir *dir, const Program *program);

bool has_compiler(const TempDir *dir, const Target *target, const BuildOptions *options);

/* The first line of what the C compiler says of itself. */
const char *compiler_version(const TempDir *dir, const Target *target, const BuildOptions *options);

/* Any end but a status of 0 is a fatal error. */
void program_run(const TempDir *dir, const Program *program, const char *path,
                 const Command *arguments);

/* What runs a board's program for one call, with the log that execute/cycles.c reads. */
Command traced_command(Context *ctx, const Target *target, const char *path,
                       const Command *arguments);

#endif
