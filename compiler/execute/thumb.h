/* The instructions of a program for Cortex-M, as far as their timing depends on them. */
#ifndef TOSA2C_EXECUTE_THUMB_H
#define TOSA2C_EXECUTE_THUMB_H

#include "support/context.h"

typedef enum {
    THUMB_SIMPLE,
    THUMB_SLIGHT,  /* a move or a small addition, which may issue beside another instruction */
    THUMB_COMPLEX, /* multiplies, saturates, or shifts an operand */
    THUMB_DIVIDE,
    THUMB_LOAD,
    THUMB_STORE,
    THUMB_MOVE_MANY, /* loads or stores `words` registers */
    THUMB_BRANCH,
    THUMB_LOOP_END, /* of a low-overhead loop */
    THUMB_FLOAT,
    THUMB_FLOAT_MAC,
    THUMB_FLOAT_DIVIDE, /* or a square root */
    THUMB_DOUBLE,
    THUMB_PREDICATE,
    VECTOR_LOAD,
    VECTOR_GATHER, /* or a scatter */
    VECTOR_STORE,
    VECTOR_SIMPLE,
    VECTOR_ROUND,  /* a shift that rounds or saturates */
    VECTOR_NARROW, /* or a search across lanes */
    VECTOR_MULTIPLY,
    VECTOR_COMPARE, /* and what else takes the multiplier's pipe but has its result at once */
    VECTOR_INSERT,
    THUMB_KIND_COUNT
} ThumbKind;

/* A bit for each core register, then one for each single-precision register. */
typedef uint64_t RegisterSet;
enum { CORE_REGISTERS = 16, THUMB_REGISTERS = CORE_REGISTERS + 32 };

typedef struct {
    uint32_t address;
    int bytes;
    ThumbKind kind;
    int words;
    RegisterSet named, written; /* the second is part of the first */
    RegisterSet addressing;
} ThumbInstruction;

/* Reads a line of `objdump -d`. False if it holds no instruction. */
bool read_thumb_instruction(const char *line, ThumbInstruction *instruction);

#endif
