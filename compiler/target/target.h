/* A target is data: passes read it, and never ask which one it is. */
#ifndef TOSA2C_TARGET_TARGET_H
#define TOSA2C_TARGET_TARGET_H

#include "target/cost.h"
#include "target/instruction.h"
#include "target/toolchain.h"

typedef enum {
    STORES_SATURATE = 1 << 0,  /* a vector's narrowing store clamps */
    FUSES_MAC = 1 << 1,        /* an f32 multiply-add is sure to round once */
    SHUFFLES_LANES = 1 << 2,   /* faster than it gathers them from memory */
    LOOKS_UP_WORDS = 1 << 3,   /* a vector reads a table of words faster than one of i16 */
    HAS_FAST_FLOATS = 1 << 4,  /* so an integer model may use them */
    HAS_THREADS = 1 << 5,      /* so code is parallel unless the user says otherwise */
    HAS_AMPLE_MEMORY = 1 << 6, /* so copies and repeated tables may buy speed */
    SCALES_FLOATS = 1 << 7,    /* an f32's fraction takes one instruction, as does a power of two */
    SHUFFLES_QUADS = 1 << 8,   /* moves within each four lanes are cheaper than others */
    HAS_BYTE_LANES = 1 << 9,   /* a vector compares its single bytes, and looks them up */
    RUNS_IN_PARTS =
        1 << 10, /* a build's vectors may be shorter, so each tile loops over its lanes */
    PERMUTES_LANES = 1 << 11, /* so a vector can be a table, which one instruction reads */
    MACS_HIGH = 1 << 12,      /* one scalar instruction adds the upper half of a product */
    SHIFTS_SATURATE =
        1 << 13, /* a vector's shift saturates, and is faster than its narrowing store */
} Capability;

enum { MAX_TIERS = 4 };

/* One of the instruction sets among which a target's code chooses as it runs. */
typedef struct {
    const Target *target;
    const char *name; /* in the C; NULL for a target that has no other */
    bool is_optional; /* a processor may lack it, and a build may leave it out */
} Tier;

struct Target {
    const char *name;
    const char *header;         /* of the runtime, with its vector functions */
    const char *cflags;         /* that the generated C needs; may be empty */
    const Toolchain *toolchain; /* NULL for this machine's own */

    unsigned capabilities;
    int lanes;       /* of 32 bits in a vector; 1 without vectors */
    int registers;   /* that hold a vector */
    int store_width; /* the most vectors that one narrowing store packs */
    int least_alignment;
    int64_t largest_buffer; /* in bytes */

    const Instruction *const *instructions; /* in the order of preference; ends with NULL */
    const Instruction *matrix_dot;          /* the one that its matrix unit does; or NULL */
    const Costs *costs;
    const Target *base; /* itself without that unit, whose loops and schedules serve it too */

    /* The best first. If there are any, passes see only their targets, and `header` chooses. */
    Tier tiers[MAX_TIERS];
};

/* A target without tiers is its own only one. */
int tier_count(const Target *target);
Tier target_tier(const Target *target, int index);
int running_tier(const Target *target); /* that this machine would choose */

static inline bool target_has(const Target *target, Capability capability)
{
    return target->capabilities & capability;
}

/* Whether loops and schedules that were made for the target of this name are right for this one. */
bool target_follows(const Target *target, const char *name);

/* Ends with NULL. */
extern const Target *const all_targets[];

/* NULL if unknown. "native" is the best target that this machine runs, and a chip's name gives the
 * one that serves it. */
const Target *target_named(const char *name);

/* Of a target that has no toolchain of its own: whether this processor has its instructions. */
bool runs_here(const Target *target);

/* The best target whose code runs on every machine of this one's architecture. */
const Target *portable_native_target(void);

#endif
