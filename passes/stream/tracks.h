/* How each tensor of a model changes from one window to the next. */
#ifndef TOSA2C_PASSES_STREAM_TRACKS_H
#define TOSA2C_PASSES_STREAM_TRACKS_H

#include "loops/options.h"
#include "passes/stream/stencil.h"

/* What a tensor is a function of. Each kind includes those before it. */
typedef enum { OF_CONSTANTS, OF_WINDOWS, OF_ANYTHING } Dependence;

typedef VEC(Span) Spans;

typedef struct {
    Span span;
    Value *rows;
} Piece;

typedef struct {
    Value *value;
    Dependence dependence;
    int axis; /* of time, or LOST_AXIS */
    /* The tensor slides if this is not 0. Among the `steady` rows, which padding does not reach,
     * row i then equals the last call's row i + hop. */
    int64_t hop;
    Span steady;
    const Stencil *stencils; /* for each operand of its op, if it slides */
    int lead;                /* an operand that slides */
    const char *obstacle;    /* why it does not slide, though an operand does */
    const Attr *at_rest;     /* see value_at_rest() */

    /* For a tensor that slides: the rows that are read, those that each call makes, and those that
     * the state keeps. The lists are sorted, and their spans do not touch. */
    Spans wanted, made;
    Span kept;
    VEC(Piece) pieces;
} Track;

typedef struct {
    Context *ctx;
    Map by_value;
    VEC(Track *) list; /* in the order of their definitions */
} Tracks;

Track *add_track(Tracks *tracks, Value *value, Dependence dependence);

/* Starts the tracks of the arguments that --stream names. A fault in it is fatal. */
void add_windows(Tracks *tracks, const Op *func, const CodegenOptions *options);

/* Gives each other value of the block a track. */
void follow_windows(Tracks *tracks, Block *block);

static inline Track *track_of(const Tracks *tracks, const Value *value)
{
    return map_get(&tracks->by_value, value);
}

static inline int64_t track_rows(const Track *track)
{
    return track->value->type->dims[track->axis];
}

/* The tensor's value before any frame has come. It must depend only on constants and windows. */
const Attr *value_at_rest(const Tracks *tracks, Track *track);

/* Whether the reader does not slide itself, and so needs all the rows. */
bool is_read_whole(const Tracks *tracks, const Use *use);

/* Fills in `wanted`, `made` and `kept`, from the results backwards. */
void plan_rows(const Tracks *tracks);

/* The report's entry for a layer, as loops/streaming.h describes it: how many rows a call makes,
 * and why if those are more than the new ones. NULL if the op is not a layer over time. */
const Attr *account_for(const Tracks *tracks, const Track *track);

#endif
