/* What `report` says of a streamed model. */
#include <inttypes.h>

#include "passes/stream/tracks.h"
#include "support/text.h"

static bool is_layer(const Op *op)
{
    const TosaCode code = tosa_code(op);
    return (code >= TOSA_ARGMAX && code <= TOSA_TRANSPOSE_CONV2D) ||
           (code >= TOSA_REDUCE_ALL && code <= TOSA_REDUCE_SUM) || code == TOSA_RESIZE ||
           code == TOSA_GATHER;
}

/* The number of rows along time of the first operand that has such an axis, or 0. */
static int64_t operand_rows(const Tracks *tracks, const Op *op)
{
    for (int i = 0; i < op->operand_count; i++)
        if (track_of(tracks, op_operand(op, i))->axis != LOST_AXIS)
            return track_rows(track_of(tracks, op_operand(op, i)));
    return 0;
}

static int64_t total_length(const Spans *spans, Span within)
{
    int64_t rows = 0;
    for (int i = 0; i < spans->count; i++)
        rows += span_length(span_meet(spans->items[i], within));
    return rows;
}

static const char *reason_for(Context *ctx, const Track *track, int64_t made)
{
    if (!track->hop)
        return track->obstacle ? track->obstacle : "it reads a layer that is recomputed";
    const int64_t unsteady = made - total_length(&track->made, track->steady);
    return unsteady ? format_string(ctx, "padding in time reaches %" PRId64 " of them", unsteady)
                    : NULL;
}

const Attr *account_for(const Tracks *tracks, const Track *track)
{
    Context *ctx = tracks->ctx;
    const Op *op = track->value->op;
    if (!op || track->value->index || operand_rows(tracks, op) < 2 ||
        (!is_layer(op) && !track->obstacle))
        return NULL;
    const int64_t rows = track->axis == LOST_AXIS || (!track->hop && track_rows(track) == 1)
                             ? operand_rows(tracks, op)
                             : track_rows(track);
    const int64_t made = track->hop ? total_length(&track->made, (Span){0, rows}) : rows;
    const char *reason = reason_for(ctx, track, made);
    const char *name = op->loc.origin ? op->loc.origin->layer : NULL;
    const NamedAttr entries[] = {
        {"line", attr_int(ctx, ELEM_I64, loc_line(ctx, op->loc))},
        {"name", attr_string(ctx, name ? name : "")},
        {"op", attr_string(ctx, op->def->name)},
        {"reason", attr_string(ctx, reason ? reason : "")},
        {"rows", attr_int(ctx, ELEM_I64, rows)},
        {"rows_per_call", attr_int(ctx, ELEM_I64, made)},
    };
    return attr_dict(ctx, NULL, COUNT_OF(entries), entries);
}
