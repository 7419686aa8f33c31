/* A target is data: the scheduler reads it and never asks which one it is. */
#ifndef TOSA2C_TARGET_TARGET_H
#define TOSA2C_TARGET_TARGET_H

#include "ir/elem.h"

/* One multiply-accumulate instruction: each lane of the accumulator gains the sum of `depth`
 * products of `a` and `b` elements. */
typedef struct {
    Elem a, b; /* as stored; `b` is the operand that is packed ahead of time, if either is */
    Elem sum;
    int depth;
    /* Whether `a` may differ from lane to lane, as in a depthwise convolution. */
    bool per_lane;
    bool adds_apart; /* whether a second instruction adds the products to the sum */
    /* If not 0, the instruction sums a whole vector into a scalar register, of which there are this
     * many. A vector of sums then takes one instruction, and one of those, for each lane. */
    int scalar_sums;
    /* If not 0, an operand widens into this many registers, and each takes an instruction. */
    int parts;
    /* If not 0, `b` holds int4 weights, two to a byte, and each counts as 16 times itself. Runs of
     * this many take turns between the high nibbles of some bytes and their low ones. */
    int nibble_run;
} MacRow;

typedef struct {
    const char *name;
    const char *alias[2];
    const char *layer;  /* the runtime header with its vector functions */
    const char *cflags; /* that the generated C needs; may be empty */
    int lanes;          /* 32-bit lanes in a vector; 1 without vectors */
    int registers;      /* that hold a vector */
    int part_registers; /* if not 0, a vector may take several; see by_parts.h */
    int store_width;    /* the most vectors that one narrowing store packs */
    bool stores_saturate;
    bool fuses_mac;     /* whether an f32 multiply-add is sure to round once */
    int macs_in_flight; /* independent accumulators that keep the multipliers busy */
    int load_percent;   /* the cost of a load, as a share of a multiply-accumulate's */
    /* Where nothing hides a loop's own instructions: how many a reduction may be unrolled into. */
    int unrolled_cost;
    int64_t l1_bytes, l2_bytes;
    bool is_microcontroller;
    const MacRow *rows; /* best first; ends with depth 0 */
} Target;

/* Ends with NULL. */
extern const Target *const targets[];

/* NULL if unknown. "native" is the best target that this machine runs. */
const Target *target_named(const char *name);

#endif
