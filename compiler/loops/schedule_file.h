/* A plan names a strategy for some layers, and the loops of some of their nests. As a file:
 *
 *     tosa2c-schedule 1
 *     target x86-64-avx2
 *     strategy auto
 *     layers 12
 *
 *     layer 1 conv2d 8x8x16x3x3xi8 direct
 *       nest 2 oh, ow by 4, oc by 16, kh, k, ow unroll, oc by 8 unroll, oc lanes
 *
 * A layer is a generic after fusion. Its nests are the generics that later passes make of it, in
 * the order in which they run. */
#ifndef TOSA2C_LOOPS_SCHEDULE_FILE_H
#define TOSA2C_LOOPS_SCHEDULE_FILE_H

#include "loops/generic.h"
#include "support/text.h"

typedef struct {
    int number;        /* from 1 */
    const char *loops; /* as passes/schedule/loop_text.h writes them */
    Loc loc;
    const Generic *generic; /* before scheduling; only in a record */
} NestEntry;

typedef struct {
    int number;
    const char *name, *shape, *strategy;
    Loc loc; /* in a record, that of the layer's op */
    VEC(NestEntry) nests;

    /* Only in a record: */
    const char *tensors;
    int64_t macs;
    int64_t weight_bytes;    /* of the constants that it is the first to read */
    bool took_default;       /* the strategy that was asked for does not apply */
    bool shares_kernel;      /* it runs row by row with a later layer */
    bool is_timed_with_next; /* a kernel holds both a layer up to this one, and a later one */
} LayerEntry;

/* Either what the user asks for, or a record of what the passes did. */
typedef struct ScheduleFile {
    const char *target, *strategy; /* or NULL */
    int layer_count;               /* of the model; 0 if not stated */
    Loc target_loc, strategy_loc, count_loc;
    VEC(LayerEntry) layers; /* in the order of their numbers */
} ScheduleFile;

/* Numbers the generics from 1, in the order in which they run. Until apply-strategy makes nests of
 * them, a pass that adds, erases or moves one ends with this. */
void number_layers(Context *ctx, Op *root);

/* NULL if there is no plan, or it does not list the layer. */
LayerEntry *find_layer(const ScheduleFile *plan, int number);

/* "8x8x16x3x3xi8": the extents of the axes, and the result's type. */
const char *layer_shape(const Generic *g);

/* "1x8x8x3xi8 -> 1x8x8x16xi8": what it reads, but for constants, and what it writes. */
const char *layer_tensors(const Generic *g);

/* A fault is a fatal error at its line. The passes check what the lines say. */
ScheduleFile *schedule_file_parse(Context *ctx, Source *source);
void schedule_file_print(Text *out, const ScheduleFile *plan);

#endif
