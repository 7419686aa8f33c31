#include "passes/stream/tracks.h"

#include <inttypes.h>
#include <string.h>

#include "support/integer.h"
#include "support/text.h"
#include "tosa/interpret.h"

#define WHOLE_WINDOW "it reads the whole window at once"

Track *add_track(Tracks *tracks, Value *value, Dependence dependence)
{
    Track *track = NEW(tracks->ctx, Track);
    *track = (Track){.value = value, .dependence = dependence, .axis = LOST_AXIS};
    map_put(tracks->ctx, &tracks->by_value, value, track);
    VEC_PUSH(tracks->ctx, &tracks->list, track);
    return track;
}

const Attr *value_at_rest(const Tracks *tracks, Track *track)
{
    Context *ctx = tracks->ctx;
    VEC(Track *) pending = {0};
    VEC_PUSH(ctx, &pending, track);
    while (pending.count) {
        Track *next = VEC_LAST(&pending);
        if (next->at_rest) {
            pending.count--;
            continue;
        }
        const Op *op = next->value->op;
        const Attr **operands = NEW_ARRAY(ctx, const Attr *, op->operand_count);
        for (int i = 0; i < op->operand_count; i++)
            if (!(operands[i] = track_of(tracks, op_operand(op, i))->at_rest))
                VEC_PUSH(ctx, &pending, track_of(tracks, op_operand(op, i)));
        if (VEC_LAST(&pending) != next)
            continue;
        const Attr **results = NEW_ARRAY(ctx, const Attr *, op->result_count);
        evaluate_op(ctx, op, operands, results);
        next->at_rest = results[next->value->index];
    }
    return track->at_rest;
}

static bool has_equal_rows(const Tracks *tracks, Track *track, int axis)
{
    const Value *value = track->value;
    const int64_t rows = value->type->dims[axis];
    if (rows == 1 || value_at_rest(tracks, track)->is_splat)
        return true;
    if (dense_is_sealed(track->at_rest))
        return false;
    const int64_t bytes =
        extent_product(value, axis + 1, value->type->rank) * elem_bytes(value->type->elem);
    const char *data = track->at_rest->data;
    for (int64_t line = 0; line < extent_product(value, 0, axis); line++, data += rows * bytes)
        if (memcmp(data, data + bytes, (size_t)((rows - 1) * bytes)) != 0)
            return false;
    return true;
}

static bool joins_along(const Op *op, int axis)
{
    return tosa_code(op) == TOSA_CONCAT && op_int(op, "axis") == axis;
}

/* Why this operand, which does not slide, keeps the op from sliding; or NULL. */
static const char *obstacle_in(const Tracks *tracks, const Op *op, int index, int axis)
{
    Track *operand = track_of(tracks, op_operand(op, index));
    if (operand->dependence == OF_ANYTHING)
        return "it also reads something that may change with each call";
    if (joins_along(op, axis))
        return NULL;
    if (operand->dependence == OF_WINDOWS)
        return "it also reads a result of the whole window";
    const int own = axis_before(op, index, axis);
    return own == LOST_AXIS || has_equal_rows(tracks, operand, own)
               ? NULL
               : "one of its constants differs from one place in the window to the next";
}

/* Updates the track's hop and steady rows for an operand that slides. Gives the obstacle, or NULL.
 * The parts of a concatenation along time slide each on its own, so the one with the most steady
 * rows decides. */
static const char *slide_with(Context *ctx, Track *track, int index, const Track *operand)
{
    const Stencil *stencil = &track->stencils[index];
    const bool misses_hop = operand->hop * stencil->fan % stencil->stride;
    if (stencil->axis == LOST_AXIS || (misses_hop && track_rows(track) == 1))
        return WHOLE_WINDOW;
    if (stencil->axis != track->axis)
        return "it pairs each row with every other";
    if (misses_hop)
        return format_string(
            ctx, "its stride of %" PRId64 " does not divide the hop, of %" PRId64 " here",
            stencil->stride, operand->hop);
    const int64_t hop = operand->hop * stencil->fan / stencil->stride;
    const Span steady =
        span_meet(rows_made_of(stencil, operand->steady), (Span){0, track_rows(track)});
    const bool is_part = joins_along(track->value->op, track->axis);
    if (!track->hop || (is_part && span_length(steady) > span_length(track->steady))) {
        track->hop = hop;
        track->steady = steady;
        track->lead = index;
    } else if (!is_part && hop != track->hop) {
        return "its operands slide at different rates";
    } else if (!is_part) {
        track->steady = span_meet(track->steady, steady);
    }
    return NULL;
}

static void find_axis(const Tracks *tracks, Track *track, const Op *op)
{
    const Stencil no_stencil = {.axis = LOST_AXIS, .stride = 1};
    Stencil *stencils = NEW_ARRAY(tracks->ctx, Stencil, op->operand_count);
    for (int i = 0; i < op->operand_count; i++) {
        const int own = track_of(tracks, op_operand(op, i))->axis;
        stencils[i] = own == LOST_AXIS ? no_stencil : find_stencil(tracks->ctx, op, i, own);
        if (track->axis == LOST_AXIS)
            track->axis = stencils[i].axis;
    }
    /* The operands that do not slide are cut to the same rows as those that do. */
    for (int i = 0; track->axis != LOST_AXIS && i < op->operand_count; i++) {
        const int own =
            joins_along(op, track->axis) ? track->axis : axis_before(op, i, track->axis);
        if (!track_of(tracks, op_operand(op, i))->hop)
            stencils[i] = own == LOST_AXIS ? no_stencil : find_stencil(tracks->ctx, op, i, own);
    }
    track->stencils = stencils;
}

static void follow_op(const Tracks *tracks, Track *track, const Op *op)
{
    find_axis(tracks, track, op);
    for (int i = 0; i < op->operand_count && !track->obstacle; i++)
        if (track_of(tracks, op_operand(op, i))->hop)
            track->obstacle =
                slide_with(tracks->ctx, track, i, track_of(tracks, op_operand(op, i)));
    for (int i = 0; i < op->operand_count && track->hop && !track->obstacle; i++)
        if (!track_of(tracks, op_operand(op, i))->hop)
            track->obstacle = obstacle_in(tracks, op, i, track->axis);
    if (track->obstacle)
        track->hop = 0;
}

static Dependence dependence_of(const Tracks *tracks, const Op *op)
{
    if (op_has_trait(op, TRAIT_CONSTANT))
        return OF_CONSTANTS;
    Dependence dependence = can_evaluate(op) ? OF_CONSTANTS : OF_ANYTHING;
    for (int i = 0; i < op->operand_count; i++)
        dependence = (Dependence)max64(dependence, track_of(tracks, op_operand(op, i))->dependence);
    return dependence;
}

static bool reads_sliding_rows(const Tracks *tracks, const Op *op)
{
    for (int i = 0; i < op->operand_count; i++)
        if (track_of(tracks, op_operand(op, i))->hop)
            return true;
    return false;
}

void follow_windows(Tracks *tracks, Block *block)
{
    for (int i = 0; i < block->arguments.count; i++)
        if (!track_of(tracks, block->arguments.items[i]))
            add_track(tracks, block->arguments.items[i], OF_ANYTHING);
    FOR_EACH_OP (op, block) {
        for (int i = 0; i < op->result_count; i++) {
            Track *track = add_track(tracks, &op->results[i], dependence_of(tracks, op));
            track->at_rest = value_static(track->value);
            if (op->result_count == 1 && can_evaluate(op) && type_count(track->value->type))
                follow_op(tracks, track, op);
            else if (!i && reads_sliding_rows(tracks, op))
                track->obstacle = WHOLE_WINDOW;
        }
    }
}
