/* Slice. Where one starts may be data, as a decoder's position is, but its size may not. */
#include "passes/frontend/bounds.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

enum { DATA, STARTS, ENDS, AXES, STEPS };

/* Before opset 10 the starts and the ends are attributes. */
static int64_t bound_count(const Node *n, const char *name, int index)
{
    return n->in[index] ? type_count(n->in[index]->type) : node_ints(n, name).count;
}

static Bound node_bound(const Node *n, const char *name, int index, int entry)
{
    if (!n->in[index])
        return known_bound(node_ints(n, name).items[entry]);
    return bound_at(n->b, folded_throughout(n->b, n->in[index]), entry);
}

static int64_t count_between(int64_t distance, int64_t step)
{
    return max64(ceil_div(step > 0 ? distance : -distance, abs64(step)), 0);
}

/* A negative bound counts from the end, and one outside the axis is moved to its edge. */
static Value *known_slice(const Builder *b, Value *x, int axis, int64_t start, int64_t end,
                          int64_t step)
{
    const int64_t extent = x->type->dims[axis];
    const int64_t last = step > 0 ? extent : extent - 1;
    start = min64(max64(start < 0 ? start + extent : start, 0), last);
    end = min64(max64(end < 0 ? end + extent : end, step > 0 ? 0 : -1), last);
    return make_strided_slice(b, x, axis, start, step, count_between(end - start, step));
}

/* ONNX gives fewer elements if the slice leaves the axis, or if only one of its bounds counts from
 * the end. The size is fixed here, so both are an index out of range at run time. */
static Value *moving_slice(const Node *n, Value *x, int axis, Bound start, Bound end, int64_t step)
{
    const Builder *b = n->b;
    const int64_t extent = x->type->dims[axis];
    int64_t distance = 0;
    const int64_t count =
        find_distance(n->ctx, start, end, &distance) ? count_between(distance, step) : 0;
    if (!count || (count - 1) * abs64(step) >= extent)
        refuse_dependence_on_data(n, "result's size");
    Value *first = make_index_from_start(b, start.value, make_scalar(b, ELEM_I32, (double)extent));
    Value *starts_from_end = make_is_negative(b, start.value);
    Value *ends_from_end = make_is_negative(b, end.value);
    first = make_select(b, make_binary(b, TOSA_LOGICAL_XOR, starts_from_end, ends_from_end),
                        make_scalar(b, ELEM_I32, -1), first);
    return make_dynamic_slice(b, x, axis, first, step, count);
}

static Value *slice_by_entry(const Node *n, Value *x, int axis, int entry, int64_t step)
{
    const int64_t extent = x->type->dims[axis];
    if (!step)
        node_fail(n, "has a step of 0");
    if (!extent)
        return x;
    step = min64(max64(step, -extent), extent);
    const Bound start = node_bound(n, "starts", STARTS, entry);
    const Bound end = node_bound(n, "ends", ENDS, entry);
    return start.is_known && end.is_known
               ? known_slice(n->b, x, axis, start.number, end.number, step)
               : moving_slice(n, x, axis, start, end, step);
}

Value *onnx_slice(const Node *n)
{
    Value *x = n->in[DATA];
    const int64_t count = bound_count(n, "starts", STARTS);
    const Ints listed = listed_ints(n, "axes", AXES);
    const Ints steps = operand_ints(n, STEPS, "steps");
    const Shape axes = distinct_axes(n, listed, x->type->rank);
    require_count(n, "ends", bound_count(n, "ends", ENDS), count);
    if (listed.items || count > axes.rank)
        require_count(n, "starts", count, axes.rank);
    if (steps.items)
        require_count(n, "steps", steps.count, count);
    for (int i = 0; i < count; i++)
        x = slice_by_entry(n, x, (int)axes.dims[i], i, steps.items ? steps.items[i] : 1);
    return x;
}
