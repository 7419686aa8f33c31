/* For --stream: an argument that is a sliding window takes only its newest rows, and the layers
 * keep their older ones in variables.
 *
 *     func.func @main(%x: 30x40) {          func.func @main(%new: 1x40) {
 *                                             %x = concat(variable_read @window [1:], %new) : 3x40
 *                                    ->       variable_write @window, %x
 *       %y = conv2d %x : 28x64                %y = conv2d %x : 1x64
 *
 * Every row is computed by the model's own op from the same operands, so integers keep their bits.
 * The variables start as the model's rows on a window of zeros. */
#include "ir/builtin.h"
#include "loops/streaming.h"
#include "passes/entry/entry.h"
#include "passes/frontend/ports.h"
#include "passes/frontend/variables.h"
#include "passes/registry.h"
#include "passes/stream/tracks.h"
#include "support/text.h"

/* Puts a span together from the track's pieces. It searches them from the last, so it prefers the
 * kept state to the rows that were just made for it. */
static Value *rows_of(const Builder *b, const Track *track, Span span)
{
    VEC(Value *) parts = {0};
    while (span_length(span)) {
        const Piece *piece = &VEC_LAST(&track->pieces);
        while (span.first < piece->span.first || span.first >= piece->span.end)
            piece--;
        const int64_t count = span_length(span_meet(span, piece->span));
        VEC_PUSH(b->ctx, &parts,
                 slice_rows(b, piece->rows, track->axis, span.first - piece->span.first, count));
        span.first += count;
    }
    return join_rows(b, parts.count, parts.items, track->axis);
}

static Value *operand_for(const Builder *b, const Tracks *tracks, const Track *track, int index,
                          Span made)
{
    const Op *op = track->value->op;
    const Track *operand = track_of(tracks, op_operand(op, index));
    const Stencil *stencil = &track->stencils[index];
    if (stencil->axis == LOST_AXIS)
        return op_operand(op, index);
    const Span read = rows_read(stencil, made);
    if (!span_length(read))
        return NULL;
    if (operand->hop)
        return rows_of(b, operand, read);
    const int axis =
        tosa_code(op) == TOSA_CONCAT ? track->axis : axis_before(op, index, track->axis);
    return slice_rows(b, op_operand(op, index), axis, read.first, span_length(read));
}

static void make_pieces(const Builder *b, const Tracks *tracks, Track *track)
{
    const Op *op = track->value->op;
    for (int s = 0; s < track->made.count; s++) {
        const Span made = track->made.items[s];
        Value **operands = NEW_ARRAY(b->ctx, Value *, op->operand_count);
        for (int i = 0; i < op->operand_count; i++)
            operands[i] = operand_for(b, tracks, track, i, made);
        Value *rows = make_rows(b, op, operands, &track->stencils[track->lead], made);
        VEC_PUSH(b->ctx, &track->pieces, (Piece){made, rows});
    }
}

static void keep_rows(const Builder *b, Track *track, const Op *variable)
{
    const Span kept = track->kept;
    Value *old = make_read(b, variable);
    old->type = op_attr(variable, "initial_value")->type;
    Value *fresh = rows_of(b, track, (Span){kept.end - track->hop, kept.end});
    Value *parts[] = {slice_rows(b, old, track->axis, track->hop, span_length(kept) - track->hop),
                      fresh};
    make_write(b, variable, join_rows(b, 2, parts, track->axis));
    /* Readers get the rows back from the variable. If they read the concatenation, they would take
     * it apart again, and the rows would slide in a copy. */
    Value *rows = make_read(b, variable);
    rows->type = old->type;
    VEC_PUSH(b->ctx, &track->pieces, (Piece){kept, rows});
}

static Op *variable_for(Variables *variables, const Tracks *tracks, Track *track, const Op *func)
{
    Context *ctx = tracks->ctx;
    const Builder nowhere = {.ctx = ctx, .loc = func->loc};
    Value *whole = tosa_const(&nowhere, value_at_rest(tracks, track));
    Value *kept =
        slice_rows(&nowhere, whole, track->axis, track->kept.first, span_length(track->kept));
    const Attr *initial = value_static(folded(&nowhere, kept));
    return add_variable(variables, func->loc,
                        format_string(ctx, "%s_rows", op_string(func, "sym_name")),
                        dense_with_type(ctx, initial, kept->type));
}

/* Gives all the rows, in order, to the readers that do not slide. */
static void serve_whole_readers(const Builder *b, const Tracks *tracks, const Track *track)
{
    Value *whole = NULL;
    for (Use *use = track->value->uses, *next; use; use = next) {
        next = use->next;
        if (!is_read_whole(tracks, use))
            continue;
        whole = whole ? whole : rows_of(b, track, (Span){0, track_rows(track)});
        use_set(use, whole);
    }
}

static void take_newest_rows(Context *ctx, Op *func, Track *track)
{
    Block *body = &func->regions[0];
    const Type *window = track->value->type;
    if (op_attr(func, SHAPES_OF_ATTR))
        add_argument_attr(
            ctx, func, track->value->index,
            (NamedAttr){WINDOW_ATTR, attr_ints(ctx, ELEM_I64, window->rank, window->dims)});
    const int64_t rows = track_rows(track);
    Value *newest =
        block_add_argument(ctx, body, type_with_rows(ctx, window, track->axis, track->hop));
    newest->index = track->value->index;
    body->arguments.items[newest->index] = VEC_POP(&body->arguments);
    VEC_PUSH(ctx, &track->pieces, (Piece){{rows - track->hop, rows}, newest});
}

static void rewrite(Variables *variables, const Tracks *tracks, Op *func)
{
    Context *ctx = tracks->ctx;
    Track *const *list = tracks->list.items;
    const Op **kept = NEW_ARRAY(ctx, const Op *, tracks->list.count);
    for (int i = 0; i < tracks->list.count; i++)
        if (span_length(list[i]->kept))
            kept[i] = variable_for(variables, tracks, list[i], func);
    for (int i = 0; i < tracks->list.count; i++) {
        if (!list[i]->hop)
            continue;
        const Op *op = list[i]->value->op;
        Builder b = builder_after(ctx, list[i]->value);
        b.loc = op ? op->loc : func->loc;
        if (op)
            make_pieces(&b, tracks, list[i]);
        else
            take_newest_rows(ctx, func, list[i]);
        if (kept[i])
            keep_rows(&b, list[i], kept[i]);
        serve_whole_readers(&b, tracks, list[i]);
    }
    for (int i = tracks->list.count - 1; i >= 0; i--)
        if (list[i]->hop && list[i]->value->op)
            op_erase(list[i]->value->op);
    func_update_type(ctx, func);
}

static void run(const PassRun *run)
{
    Context *ctx = run->ctx;
    const OpList entries = entry_points(ctx, run->root);
    if (!run->codegen->stream || op_attr(run->root, STREAMED_LAYERS_ATTR))
        return;
    Variables variables = variables_of(ctx, run->root);
    VEC(const Attr *) layers = {0};
    for (int i = 0; i < entries.count; i++) {
        Tracks tracks = {.ctx = ctx};
        add_windows(&tracks, entries.items[i], run->codegen);
        follow_windows(&tracks, &entries.items[i]->regions[0]);
        plan_rows(&tracks);
        for (int t = 0; t < tracks.list.count; t++) {
            const Attr *layer = account_for(&tracks, tracks.list.items[t]);
            if (layer)
                VEC_PUSH(ctx, &layers, layer);
        }
        rewrite(&variables, &tracks, entries.items[i]);
        map_clear(ctx, &tracks.by_value);
    }
    op_set_attr(ctx, run->root, STREAMED_LAYERS_ATTR, attr_array(ctx, layers.count, layers.items));
}

const Pass stream_windows_pass = {
    .name = "stream-windows",
    .summary = "With --stream, take only a window's newest rows, and keep each layer's older ones",
    .anchor = ANCHOR_MODULE,
    .needs_lowered = FAMILY_TFLITE,
    .run = run,
};
