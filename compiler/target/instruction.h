/* The instructions that multiply and accumulate. */
#ifndef TOSA2C_TARGET_INSTRUCTION_H
#define TOSA2C_TARGET_INSTRUCTION_H

#include "ir/elem.h"

typedef struct Target Target;

/* Each of m x n sums gains k products of elements of `a` and `b`. The n sums of a row share their
 * `a`, and the m of a column their `b`, which is the operand that is packed ahead of time. */
typedef struct {
    const char *name; /* in plans; that of a dot also ends the name of its runtime function */
    int m, n, k;      /* an n of 0 stands for all lanes of a vector */
    Elem a, b, sum;   /* ELEM_NONE for whatever the operands are */
    /* Whether the n sums may each have an `a` of their own, as in a depthwise convolution. */
    bool pairs_lanes;
    /* A `b` of i4 lies two to a byte, and counts as 16 times itself. Runs of this many take turns
     * between the high nibbles of some bytes and their low ones. */
    int nibble_run;
    /* Two weights x and y of a byte each lie as the half 256 x + y, which is a factor as it is, so
     * only y needs widening. A sum counts as 256 times itself, plus 127 times each y. The products
     * by all x of a step come first, and then those by all y. See runtime/tosa2c_dsp.h. */
    bool overlays_weights;
    /* The name of the plain dot that takes such halves apart again, for sealed weights that turn
     * out to be too large. See passes/contraction/sealed_overlay.h. */
    const char *stand_in;
    /* If not 0, sums are held apart from vectors, as in scalar registers, and this many fit. */
    int scalar_sums;

    double issues;   /* its cost, in simple instructions */
    int parts;       /* if not 0, an operand first widens into this many registers */
    bool adds_apart; /* the next product need wait only for an addition */
} Instruction;

/* A matrix unit does a dot for up to MATRIX_SIDE rows and as many words at once. It holds the sums
 * of MATRIX_BLOCKS such blocks of rows by as many vectors, and gives them back in memory, as
 * [block][row][vector][lane]. */
enum { MATRIX_SIDE = 16, MATRIX_BLOCKS = 2 };
enum { MATRIX_ROW = MATRIX_BLOCKS * MATRIX_SIDE, MATRIX_SUMS = MATRIX_ROW * MATRIX_ROW };

/* The multiply-add that every target has for every type. */
extern const Instruction plain_mac;

/* NULL if the target has none of this name. */
const Instruction *instruction_named(const Target *target, const char *name);

/* How many bits up its sums lie. */
static inline int excess_bits(const Instruction *instruction)
{
    return instruction->overlays_weights ? 8 : instruction->nibble_run ? 4 : 0;
}

/* Whether it takes several products at once, from operands that are laid out in words for it. */
static inline bool is_dot(const Instruction *instruction)
{
    return instruction->k > 1;
}

#endif
