/* Decides which rows of each sliding tensor a call makes, and which it keeps. Only rows that
 * something reads are made. If more steady rows are read than one hop brings, they are kept, and a
 * call makes just the newest. Rows that padding reaches are not steady, so each call makes them
 * anew. */
#include <stdlib.h>

#include "passes/stream/tracks.h"
#include "support/integer.h"

static void add_span(Context *ctx, Spans *spans, Span span)
{
    if (span_length(span))
        VEC_PUSH(ctx, spans, span);
}

static int compare_spans(const void *a, const void *b)
{
    const int64_t difference = ((const Span *)a)->first - ((const Span *)b)->first;
    return (difference > 0) - (difference < 0);
}

static void merge_spans(Spans *spans)
{
    if (!spans->count)
        return;
    qsort(spans->items, (size_t)spans->count, sizeof(Span), compare_spans);
    Span *last = spans->items;
    for (int i = 1; i < spans->count; i++) {
        if (spans->items[i].first > last->end)
            *++last = spans->items[i];
        else
            last->end = max64(last->end, spans->items[i].end);
    }
    spans->count = (int)(last - spans->items) + 1;
}

/* Whether it is better to keep the op's operand than its result. The operand is about as small or
 * smaller, and other readers may share it. */
static bool is_free_to_remake(const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_PAD:
    case TOSA_TILE: return true;
    case TOSA_SLICE:
        return type_count(op_result(op)->type) * 2 > type_count(op_operand_type(op, 0));
    case TOSA_CAST:
    case TOSA_RESCALE: return type_bytes(op_result(op)->type) > type_bytes(op_operand_type(op, 0));
    default: return false;
    }
}

static Span rows_worth_keeping(const Track *track)
{
    Span hull = {0};
    int64_t count = 0;
    for (int i = 0; i < track->wanted.count; i++) {
        const Span steady = span_meet(track->wanted.items[i], track->steady);
        if (span_length(steady))
            hull = (Span){count ? hull.first : steady.first, steady.end};
        count += span_length(steady);
    }
    const Op *op = track->value->op;
    if (op)
        return count > track->hop && !is_free_to_remake(op) ? hull : (Span){0};
    hull.end = track->steady.end;
    return count && span_length(hull) > track->hop ? hull : (Span){0};
}

static void choose_rows(Context *ctx, Track *track)
{
    const Op *op = track->value->op;
    const Span kept = track->kept = rows_worth_keeping(track);
    if (!op)
        return;
    for (int i = 0; i < track->wanted.count; i++) {
        const Span wanted = track->wanted.items[i];
        add_span(ctx, &track->made, span_meet(wanted, (Span){0, kept.first}));
        add_span(ctx, &track->made, span_meet(wanted, (Span){kept.end, INT64_MAX}));
    }
    if (span_length(kept))
        add_span(ctx, &track->made, (Span){kept.end - track->hop, kept.end});
    for (int i = 0; tosa_code(op) != TOSA_CONCAT && i < track->made.count; i++)
        track->made.items[i] = makeable_rows(&track->stencils[track->lead], track->made.items[i]);
    merge_spans(&track->made);
}

static void ask_operands(const Tracks *tracks, const Track *track)
{
    const Op *op = track->value->op;
    for (int i = 0; op && i < op->operand_count; i++) {
        Track *operand = track_of(tracks, op_operand(op, i));
        for (int s = 0; operand->hop && s < track->made.count; s++)
            add_span(tracks->ctx, &operand->wanted,
                     rows_read(&track->stencils[i], track->made.items[s]));
    }
}

bool is_read_whole(const Tracks *tracks, const Use *use)
{
    const Track *reader = use->user->result_count ? track_of(tracks, op_result(use->user)) : NULL;
    return !reader || !reader->hop;
}

void plan_rows(const Tracks *tracks)
{
    for (int i = tracks->list.count - 1; i >= 0; i--) {
        Track *track = tracks->list.items[i];
        if (!track->hop)
            continue;
        FOR_EACH_USE (use, track->value)
            if (is_read_whole(tracks, use))
                add_span(tracks->ctx, &track->wanted, (Span){0, track_rows(track)});
        merge_spans(&track->wanted);
        choose_rows(tracks->ctx, track);
        ask_operands(tracks, track);
    }
}
