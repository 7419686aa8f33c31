/* A schedule file names a strategy for some layers, the plans of their contractions, and the loops
 * of some of their nests.
 *
 *     tosa2c-schedule 2
 *     target x86-64-avx2
 *     strategy auto
 *     layers 12
 *
 *     layer 1 conv2d 8x8x16x3x3xi8 direct
 *       plan conv2d instruction=i16_i16x2 weights=i16 lanes=oc
 *       nest 2 oh, ow by 4, oc by 16, kh, k, ow unroll, oc by 8 unroll, oc lanes
 *
 * A layer is a generic after fusion. Its nests are the generics that later passes make of it, in
 * the order in which they run. */
#ifndef TOSA2C_LOOPS_SCHEDULE_FILE_H
#define TOSA2C_LOOPS_SCHEDULE_FILE_H

#include "loops/layers.h"
#include "support/text.h"

typedef struct {
    int number;        /* from 1 */
    const char *loops; /* as passes/schedule/loop_text.h writes them */
    Loc loc;
    /* From a file of version 1: the axes that the loops were made for, if its comment has them. */
    const char *axes;
    const Generic *generic; /* before scheduling; only in a record */
} NestEntry;

typedef struct {
    const char *name; /* of the contraction */
    const char *text; /* as passes/contraction/plan_text.h has it */
    Loc loc;
    VEC(const char *) alternatives; /* only in a record: other texts that are worth trying */
} PlanEntry;

typedef struct {
    int number;
    const char *name, *shape, *strategy;
    Loc loc; /* in a record, that of the layer's op */
    VEC(PlanEntry) plans;
    VEC(NestEntry) nests;

    /* Only in a record: */
    const char *tensors;
    int64_t macs;
    Work work;
    int64_t weight_bytes;    /* of the constants that it is the first to read */
    bool took_default;       /* the strategy that was asked for does not apply */
    bool shares_kernel;      /* it runs row by row with a later layer */
    bool is_timed_with_next; /* a kernel holds both a layer up to this one, and a later one */
} LayerEntry;

/* Either what the user asks for, or a record of what the passes did. */
typedef struct ScheduleFile {
    int version;
    const char *target, *strategy; /* or NULL */
    int layer_count;               /* of the model; 0 if not stated */
    Loc target_loc, strategy_loc, count_loc;
    VEC(LayerEntry) layers; /* in the order of their numbers */
} ScheduleFile;

/* NULL if there is no file, or it does not list the layer. */
LayerEntry *find_layer(const ScheduleFile *file, int number);

/* In a record: the first of the layers whose time is counted under `last`. */
const LayerEntry *first_timed_with(const ScheduleFile *record, const LayerEntry *last);

/* "i 64, oc 16, sum ic 8" */
const char *nest_axes(const Generic *g);

/* A fault is a fatal error at its line. The passes check what the lines say. */
ScheduleFile *schedule_file_parse(Context *ctx, Source *source);
void schedule_file_print(Text *out, const ScheduleFile *file);

#endif
