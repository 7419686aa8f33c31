#include "passes/frontend/selection.h"

#include <inttypes.h>
#include <math.h>

#include "ir/print.h"
#include "passes/frontend/control.h"
#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"
#include "support/integer.h"

static Value *along_rows(const Builder *b, TosaCode code, Value *x)
{
    return make_reduction(b, code, x, axis_bit(1), true);
}

/* Replaces NaN by infinity, and widens integers to a type that TOSA compares. */
static Value *sort_keys(const Builder *b, Value *x)
{
    if (!elem_is_float(x->type->elem))
        return make_widened(b, x);
    Value *is_number = make_binary(b, TOSA_EQUAL, x, x);
    return make_select(b, is_number, x, make_scalar(b, x->type->elem, INFINITY));
}

/* Takes keys of [row, element] with their places, and gives the places of the best as [row, k]. An
 * element that was taken cannot be marked with a low key, since any key may occur. So each trip
 * seeks the best of the elements that rank after its previous choice. */
static Value *ranked_places(const Builder *b, Value *keys, Value *places, int64_t k)
{
    enum { LAST_KEY, LAST_INDEX, INDICES, CARRIED };
    const Elem elem = keys->type->elem;
    const int64_t rows = keys->type->dims[0];
    Value *initial[CARRIED];
    initial[LAST_KEY] = make_broadcast(b, make_highest(b, elem), SHAPE(rows, 1));
    initial[LAST_INDEX] = make_splat(b, ELEM_I32, SHAPE(rows, 1), -1);
    initial[INDICES] = make_splat(b, ELEM_I32, SHAPE(k, rows), 0);
    const CountedLoop loop = begin_counted(b, k, CARRIED, initial);
    const Builder *outside = b;
    Value **at = loop.carried;
    b = &loop.b;

    Value *is_later = make_binary(b, TOSA_GREATER, places, at[LAST_INDEX]);
    Value *is_tied = make_binary(b, TOSA_EQUAL, at[LAST_KEY], keys);
    Value *is_left =
        make_select(b, is_tied, is_later, make_binary(b, TOSA_GREATER, at[LAST_KEY], keys));
    Value *lowest = make_lowest(b, elem);
    at[LAST_KEY] = along_rows(b, TOSA_REDUCE_MAX, make_select(b, is_left, keys, lowest));
    Value *is_best = make_binary(b, TOSA_EQUAL, at[LAST_KEY], keys);
    is_best = make_binary(b, TOSA_LOGICAL_AND, is_left, is_best);
    Value *last = make_highest(b, ELEM_I32);
    at[LAST_INDEX] = along_rows(b, TOSA_REDUCE_MIN, make_select(b, is_best, places, last));
    at[INDICES] = with_trip_row(&loop, at[INDICES], at[LAST_INDEX]);
    return make_transpose(outside, end_counted(&loop, NULL)[INDICES], SHAPE(1, 0));
}

static Value *ranked_indices(const Builder *b, Value *keys, int64_t k)
{
    return ranked_places(b, keys, make_positions(b, ELEM_I32, 2, 1, keys->type->dims[1]), k);
}

/* The best `k` elements lie in the `k` blocks with the best maxima. Padding ranks after every
 * element, by its place. */
static Value *ranked_by_blocks(const Builder *b, Value *keys, int64_t k, int64_t width)
{
    const int64_t rows = keys->type->dims[0];
    const int64_t count = keys->type->dims[1];
    const int64_t blocks = ceil_div(count, width);
    const int64_t padding[] = {0, 0, 0, blocks * width - count};
    keys = make_pad(b, keys, padding, make_lowest(b, keys->type->elem));
    keys = make_reshape(b, keys, SHAPE(rows, blocks, width));
    Value *maxima = make_reduction(b, TOSA_REDUCE_MAX, keys, axis_bit(2), false);
    Value *chosen = ranked_indices(b, maxima, k);
    Value *starts = make_with(b, TOSA_MUL, make_unsqueeze(b, chosen, 2), (double)width);
    Value *places = make_binary(b, TOSA_ADD, starts, make_count(b, ELEM_I32, width));
    keys = make_reshape(b, make_gather(b, keys, chosen, 1, 1), SHAPE(rows, k * width));
    return ranked_places(b, keys, make_reshape(b, places, shape_of(keys)), k);
}

/* The power of two for which a choice reads the fewest keys. It is 1 where blocks would not save
 * enough to pay for their second loop. */
static int64_t block_width(int64_t count, int64_t k)
{
    enum { LEAST_KEYS_READ = 1 << 14 };
    int64_t width = 1;
    while (2 * k * width * width < count)
        width *= 2;
    return k * count >= LEAST_KEYS_READ && 3 * (count / width + k * width) < 2 * count ? width : 1;
}

Selection make_top_k(const Builder *b, Value *x, int64_t k)
{
    Shape shape = shape_of(x);
    const int last = checked_axis(b, -1, shape.rank);
    if (k < 0 || k > shape.dims[last])
        build_fail(b, "it takes %" PRId64 " elements from each row of %s", k,
                   type_string(b->ctx, x->type));
    x = make_reshape(b, x, SHAPE(extent_product(x, 0, last), shape.dims[last]));
    shape.dims[last] = k;
    if (!k || !type_count(x->type))
        return (Selection){make_splat(b, x->type->elem, shape, 0),
                           make_splat(b, ELEM_I32, shape, 0)};
    Value *keys = sort_keys(b, x);
    const int64_t width = block_width(keys->type->dims[1], k);
    Value *indices = width > 1 ? ranked_by_blocks(b, keys, k, width) : ranked_indices(b, keys, k);
    Value *values = make_gather(b, x, indices, 1, 1);
    return (Selection){make_reshape(b, values, shape), make_reshape(b, indices, shape)};
}

/* Each field has an element for each box. */
typedef struct {
    Value *low[2], *high[2];
} Boxes;

/* `corners` is [..., 4]. */
static Boxes split_boxes(const Builder *b, Value *corners)
{
    const int last = corners->type->rank - 1;
    Boxes boxes;
    for (int axis = 0; axis < 2; axis++) {
        Value *one = make_slice_at(b, corners, last, axis);
        Value *other = make_slice_at(b, corners, last, axis + 2);
        boxes.low[axis] = make_binary(b, TOSA_MINIMUM, one, other);
        boxes.high[axis] = make_binary(b, TOSA_MAXIMUM, one, other);
    }
    return boxes;
}

static Value *area(const Builder *b, const Boxes *boxes)
{
    Value *sides[2];
    for (int axis = 0; axis < 2; axis++) {
        Value *side = make_binary(b, TOSA_SUB, boxes->high[axis], boxes->low[axis]);
        sides[axis] = make_with(b, TOSA_MAXIMUM, side, 0);
    }
    return make_binary(b, TOSA_MUL, sides[0], sides[1]);
}

/* The quotient is exact, since boxes on a grid often overlap by just the threshold. */
static Value *intersection_over_union(const Builder *b, const Boxes *x, const Boxes *y)
{
    Boxes common;
    for (int axis = 0; axis < 2; axis++) {
        common.low[axis] = make_binary(b, TOSA_MAXIMUM, x->low[axis], y->low[axis]);
        common.high[axis] = make_binary(b, TOSA_MINIMUM, x->high[axis], y->high[axis]);
    }
    Value *shared = area(b, &common);
    Value *both = area(b, x);
    both = make_binary(b, TOSA_ADD, both, area(b, y));
    Value *ratio = make_exact_divide(b, shared, make_binary(b, TOSA_SUB, both, shared));
    Value *overlap = make_with(b, TOSA_GREATER, shared, 0);
    return make_select(b, overlap, ratio, make_scalar(b, ELEM_F32, 0));
}

static Value *dropped_if(const Builder *b, Value *condition, Value *scores)
{
    return make_select(b, condition, make_scalar(b, ELEM_F32, -INFINITY), scores);
}

static Value *above_threshold(const Builder *b, const Suppression *s, Value *scores)
{
    Value *is_above = make_binary(b, TOSA_GREATER, scores, s->score_threshold);
    return make_select(b, is_above, scores, make_scalar(b, ELEM_F32, -INFINITY));
}

/* The scores that are left once each class has chosen the box `best`, of [class, 1]. */
static Value *suppress(const Builder *b, const Suppression *s, const Boxes *all, Value *scores,
                       Value *best)
{
    const Boxes chosen = split_boxes(b, make_gather(b, s->boxes, best, 0, 0));
    Value *iou = intersection_over_union(b, &chosen, all);
    if (s->decay) {
        Value *exponent = make_binary(b, TOSA_MUL, make_binary(b, TOSA_MUL, s->decay, iou), iou);
        scores = make_binary(b, TOSA_MUL, scores, make_unary(b, TOSA_EXP, exponent));
        scores = above_threshold(b, s, scores);
    }
    Value *places = make_positions(b, ELEM_I32, 2, 1, scores->type->dims[1]);
    scores = dropped_if(b, make_binary(b, TOSA_EQUAL, places, best), scores);
    return dropped_if(b, make_binary(b, TOSA_GREATER_EQUAL, iou, s->iou_threshold), scores);
}

Value *make_is_chosen(const Builder *b, Value *scores)
{
    return make_with(b, TOSA_GREATER, scores, -INFINITY);
}

/* A box that has been chosen or suppressed gets the score minus infinity. */
Selection make_suppression(const Builder *b, const Suppression *s)
{
    enum { SCORES, CHOSEN_SCORES, CHOSEN_INDICES, CARRIED };
    const int64_t classes = s->scores->type->dims[0];
    const int64_t trips = min64(s->most, s->scores->type->dims[1]);
    Value *initial[CARRIED];
    initial[SCORES] = above_threshold(b, s, s->scores);
    initial[CHOSEN_SCORES] = make_splat(b, ELEM_F32, SHAPE(s->most, classes), -INFINITY);
    initial[CHOSEN_INDICES] = make_splat(b, ELEM_I32, SHAPE(s->most, classes), 0);
    Value **at = initial;
    if (trips && classes) {
        const Boxes all = split_boxes(b, s->boxes);
        const CountedLoop loop = begin_counted(b, trips, CARRIED, initial);
        at = loop.carried;
        Value *best = make_unsqueeze(&loop.b, make_argmax(&loop.b, at[SCORES], 1), 1);
        Value *score = make_gather(&loop.b, at[SCORES], best, 1, 1);
        at[CHOSEN_SCORES] = with_trip_row(&loop, at[CHOSEN_SCORES], score);
        at[CHOSEN_INDICES] = with_trip_row(&loop, at[CHOSEN_INDICES], best);
        at[SCORES] = suppress(&loop.b, s, &all, at[SCORES], best);
        at = end_counted(&loop,
                         make_reduction(&loop.b, TOSA_REDUCE_ANY, make_is_chosen(&loop.b, score),
                                        axis_bit(0) | axis_bit(1), false));
    }
    Value *scores = make_transpose(b, at[CHOSEN_SCORES], SHAPE(1, 0));
    return (Selection){scores, make_transpose(b, at[CHOSEN_INDICES], SHAPE(1, 0))};
}
