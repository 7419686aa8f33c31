/* Slices. Where one starts may be data, as in the body of a loop, but its size may not. */
#include <inttypes.h>
#include <string.h>

#include "passes/frontend/bounds.h"
#include "passes/frontend/indexing.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

/* A size that depends on data is still known if the model states it. */
static int64_t declared_extent(const Layer *l, int axis)
{
    const Type *declared = declared_result(l);
    if (axis >= declared->rank || declared->dims[axis] == DYNAMIC)
        layer_fail(l,
                   "has a size that depends on data, but tosa2c needs all shapes at compile time");
    return declared->dims[axis];
}

static void require_length(const Layer *l, int index, int64_t length)
{
    if (type_count(l->in[index]->type) != length)
        layer_fail(l, "needs %" PRId64 " numbers in its operand #%d", length, index);
}

static bool is_tfl(const Op *op, const char *name, int operand_count)
{
    return op && strcmp(op->def->name, name) == 0 && op->operand_count == operand_count &&
           op->result_count == 1;
}

/* The converter writes `list[i] = item` as concatenation(list[:i], item, list[i + 1:]). */
static bool is_list_update(const Op *op)
{
    if (!is_tfl(op, "tfl.concatenation", 3) || op_int(op, "axis"))
        return false;
    const Op *head = op_operand(op, 0)->op;
    const Op *tail = op_operand(op, 2)->op;
    return is_tfl(head, "tfl.slice", 3) && is_tfl(tail, "tfl.slice", 3) &&
           op_operand(head, 0) == op_operand(tail, 0) && value_has_one_use(op_result(head)) &&
           value_has_one_use(op_result(tail)) && !type_is_static(op_result(head)->type) &&
           !type_is_static(op_result(tail)->type) && op_operand_type(head, 0)->rank > 0;
}

/* Whether the slice's length along the first axis depends on data. */
static bool has_open_length(const Layer *l, const Op *slice)
{
    const Bound start = bound_at(l->b, map_get(l->lowered, op_operand(slice, 1)), 0);
    const Bound size = bound_at(l->b, map_get(l->lowered, op_operand(slice, 2)), 0);
    return !size.is_known || (size.number == -1 && !start.is_known);
}

/* Whether the slice takes all of every axis. Along the first axis, `free_operand` (its starts or
 * its sizes) may have any value. */
static bool is_whole_but_for(const Layer *l, const Op *slice, int free_operand)
{
    const Value *list = map_get(l->lowered, op_operand(slice, 0));
    for (int d = 0; d < list->type->rank; d++) {
        for (int operand = 1; operand <= 2; operand++) {
            const Bound p = bound_at(l->b, map_get(l->lowered, op_operand(slice, operand)), d);
            const bool is_whole =
                p.is_known &&
                (operand == 1 ? !p.number : p.number == -1 || p.number == list->type->dims[d]);
            if (!is_whole && (d || operand != free_operand))
                return false;
        }
    }
    return true;
}

Value *lower_list_update(const Layer *l)
{
    if (!is_list_update(l->op))
        return NULL;
    const Builder *b = l->b;
    const Op *head = op_operand(l->op, 0)->op;
    const Op *tail = op_operand(l->op, 2)->op;
    if (!has_open_length(l, head) && !has_open_length(l, tail))
        return NULL;
    Value *list = map_get(l->lowered, op_operand(head, 0));
    Value *item = l->in[1];
    const int rank = list->type->rank;
    require_rank(b, item, rank, "item");
    const Bound start = bound_at(b, map_get(l->lowered, op_operand(head, 2)), 0);
    const Bound end = bound_at(b, map_get(l->lowered, op_operand(tail, 1)), 0);
    int64_t gap = 0;
    const bool item_fills_gap =
        find_distance(l->ctx, start, end, &gap) && gap == item->type->dims[0];
    if (!is_whole_but_for(l, head, 2) || !is_whole_but_for(l, tail, 1) ||
        (!item_fills_gap && declared_extent(l, 0) != list->type->dims[0]))
        layer_fail(l, "joins slices whose sizes depend on data, and do not make up their tensor");
    Value *starts = make_pad_along(b, make_reshape(b, start.value, SHAPE(1)), 0, 0, rank - 1, 0);
    return make_update_slice(b, list, item, starts);
}

/* The two slices of a list's update may have no static size. They give the whole list here, and
 * lower_list_update() does their work. */
Value *tfl_slice(const Layer *l)
{
    const Use *use = op_result(l->op)->uses;
    Value *x = l->in[0];
    require_length(l, 1, x->type->rank);
    require_length(l, 2, x->type->rank);
    if (use && is_list_update(use->user) && use != &use->user->operands[1] &&
        has_open_length(l, l->op))
        return x;
    for (int d = 0; d < x->type->rank; d++) {
        const Bound start = bound_at(l->b, l->in[1], d);
        const Bound size = bound_at(l->b, l->in[2], d);
        int64_t count = size.number;
        if (!size.is_known || (count == -1 && !start.is_known))
            count = declared_extent(l, d);
        else if (count == -1)
            count = x->type->dims[d] - start.number;
        x = start.is_known ? make_slice_along(l->b, x, d, start.number, count)
                           : make_dynamic_slice(l->b, x, d, start.value, 1, count);
    }
    return x;
}

static bool mask_has(const Layer *l, const char *mask, int entry)
{
    return (uint32_t)layer_int(l, mask) >> entry & 1;
}

/* As in Python, a negative bound counts from the end, and one outside is moved to the edge. */
static int64_t bound_within(int64_t bound, int64_t extent, int64_t step)
{
    bound += bound < 0 ? extent : 0;
    return step > 0 ? min64(max64(bound, 0), extent) : min64(max64(bound, -1), extent - 1);
}

static Value *slice_from_data(const Layer *l, Value *x, int axis, Value *start, int64_t step,
                              int64_t count)
{
    Value *extent = make_scalar(l->b, ELEM_I32, (double)x->type->dims[axis]);
    return make_dynamic_slice(l->b, x, axis, make_index_from_start(l->b, start, extent), step,
                              count);
}

/* Slices `axis` by one entry of the starts, ends and strides. It becomes `result_axis` of the
 * result, unless it shrinks away. */
static Value *slice_by_entry(const Layer *l, Value *x, int entry, int axis, int result_axis)
{
    const int64_t extent = x->type->dims[axis];
    const bool shrinks = mask_has(l, "shrink_axis_mask", entry);
    const int64_t step = known_ints(l, 3, "strides").items[entry];
    if (!step)
        layer_fail(l, "has a stride of 0");
    Bound start = bound_at(l->b, l->in[1], entry);
    Bound end = bound_at(l->b, l->in[2], entry);
    if (mask_has(l, "begin_mask", entry))
        start = known_bound(step > 0 ? 0 : extent - 1);
    if (!start.is_known)
        return slice_from_data(l, x, axis, start.value, step,
                               shrinks ? 1 : declared_extent(l, result_axis));
    const int64_t first = bound_within(start.number, extent, step);
    if (shrinks)
        return make_slice_along(l->b, x, axis, first, 1);
    if (mask_has(l, "end_mask", entry))
        end = known_bound(step > 0 ? extent : -extent - 1);
    else if (layer_int(l, "offset"))
        end.number += first;
    if (!end.is_known)
        return slice_from_data(l, x, axis, make_scalar(l->b, ELEM_I32, (double)first), step,
                               declared_extent(l, result_axis));
    const int64_t span = bound_within(end.number, extent, step) - first;
    return make_strided_slice(l->b, x, axis, first, step,
                              max64(ceil_div(step > 0 ? span : -span, abs64(step)), 0));
}

/* How many axes an ellipsis at this entry stands for. */
static int ellipsis_length(const Layer *l, int entry, int entries, int axes_left)
{
    for (int later = entry + 1; later < entries; later++)
        axes_left -= !mask_has(l, "new_axis_mask", later);
    return (int)max64(axes_left, 0);
}

Value *tfl_strided_slice(const Layer *l)
{
    Value *x = l->in[0];
    const int rank = x->type->rank;
    const int entries = known_shape(l, 3, "strides").rank;
    require_length(l, 1, entries);
    require_length(l, 2, entries);
    Shape shape = {0};
    int axis = 0;
    for (int entry = 0; entry < entries; entry++) {
        if (mask_has(l, "ellipsis_mask", entry)) {
            for (int left = ellipsis_length(l, entry, entries, rank - axis); left > 0; left--)
                shape_push(l->b, &shape, x->type->dims[axis++]);
        } else if (mask_has(l, "new_axis_mask", entry)) {
            shape_push(l->b, &shape, 1);
        } else {
            x = slice_by_entry(l, x, entry, checked_axis(l->b, axis, rank), shape.rank);
            if (!mask_has(l, "shrink_axis_mask", entry))
                shape_push(l->b, &shape, x->type->dims[axis]);
            axis++;
        }
    }
    while (axis < rank)
        shape_push(l->b, &shape, x->type->dims[axis++]);
    return make_reshape(l->b, x, shape);
}

Value *tfl_dynamic_update_slice(const Layer *l)
{
    return make_update_slice(l->b, l->in[0], l->in[1], l->in[2]);
}
