#include "passes/stream/stencil.h"

#include "support/integer.h"
#include "tosa/shape.h"

Span span_meet(Span a, Span b)
{
    return (Span){max64(a.first, b.first), min64(a.end, b.end)};
}

static bool has_window(const Op *op)
{
    const TosaCode code = tosa_code(op);
    return code == TOSA_CONV2D || code == TOSA_CONV3D || code == TOSA_DEPTHWISE_CONV2D ||
           code == TOSA_AVG_POOL2D || code == TOSA_MAX_POOL2D;
}

static bool is_window_axis(const Op *op, int axis)
{
    return has_window(op) && axis > 0 && axis < op_result(op)->type->rank - 1;
}

static int64_t window_width(const Op *op, int axis)
{
    if (op_attr(op, "kernel"))
        return op_ints(op, "kernel")[axis - 1];
    const int64_t taps =
        op_operand_type(op, 1)->dims[axis - (tosa_code(op) == TOSA_DEPTHWISE_CONV2D)];
    return (taps - 1) * op_ints(op, "dilation")[axis - 1] + 1;
}

/* A reshape may merge time with the axes after it, or cut it into frames. */
static Stencil reshape_stencil(const Op *op, int axis, Stencil stencil)
{
    const Value *result = op_result(op);
    const int64_t outer = extent_product(op_operand(op, 0), 0, axis);
    for (int d = 0; d < result->type->rank; d++) {
        const int64_t rows = result->type->dims[d];
        if (rows < 2 || extent_product(result, 0, d) != outer)
            continue;
        if (rows % stencil.rows == 0)
            stencil.fan = rows / stencil.rows;
        else if (stencil.rows % rows == 0)
            stencil.stride = stencil.width = stencil.rows / rows;
        else
            break;
        stencil.axis = d;
    }
    return stencil;
}

static int64_t rows_before_part(const Op *concat, int operand, int axis)
{
    int64_t rows = 0;
    for (int i = 0; i < operand; i++)
        rows += op_operand_type(concat, i)->dims[axis];
    return rows;
}

Stencil find_stencil(Context *ctx, const Op *op, int operand, int axis)
{
    const TosaCode code = tosa_code(op);
    Stencil stencil = {axis_through(op, operand, axis), op_operand_type(op, operand)->dims[axis],
                       .stride = 1, .width = 1, .fan = 1};
    if (stencil.axis != LOST_AXIS || (operand && code != TOSA_CONCAT))
        return stencil;
    if (code == TOSA_RESHAPE)
        return reshape_stencil(op, axis, stencil);
    const int64_t *places =
        code == TOSA_SLICE || code == TOSA_PAD ? tosa_shape_operand(ctx, op, 1) : NULL;
    if (code == TOSA_CONCAT) {
        stencil.pad = rows_before_part(op, operand, axis);
    } else if (places) {
        stencil.pad = code == TOSA_SLICE ? -places[axis] : places[2 * (int64_t)axis];
    } else if (is_window_axis(op, axis)) {
        stencil.stride = op_ints(op, "stride")[axis - 1];
        stencil.width = window_width(op, axis);
        stencil.pad = op_ints(op, "pad")[2 * (int64_t)(axis - 1)];
    } else {
        return stencil;
    }
    stencil.axis = axis;
    return stencil;
}

/* The parts that these rows read, including those that are padding. */
static Span reach(const Stencil *s, Span made)
{
    return (Span){made.first * s->stride - s->pad, (made.end - 1) * s->stride - s->pad + s->width};
}

Span rows_read(const Stencil *stencil, Span made)
{
    const Span parts = reach(stencil, made);
    const Span rows = {floor_div(parts.first, stencil->fan), -floor_div(-parts.end, stencil->fan)};
    return span_meet(rows, (Span){0, stencil->rows});
}

Span rows_made_of(const Stencil *s, Span read)
{
    return (Span){-floor_div(-(read.first * s->fan + s->pad), s->stride),
                  floor_div(read.end * s->fan + s->pad - s->width, s->stride) + 1};
}

/* TOSA has no empty tensors, so a span that reads only padding is widened until it reads one real
 * row. */
Span makeable_rows(const Stencil *s, Span wanted)
{
    if (s->fan > 1)
        return (Span){wanted.first / s->fan * s->fan, round_up(wanted.end, s->fan)};
    return (Span){min64(wanted.first, floor_div(s->rows - 1 + s->pad, s->stride)),
                  max64(wanted.end, floor_div(s->pad - s->width, s->stride) + 2)};
}

static Value *join_present(const Builder *b, int count, Value *const *parts, int axis)
{
    VEC(Value *) present = {0};
    for (int i = 0; i < count; i++)
        if (parts[i])
            VEC_PUSH(b->ctx, &present, parts[i]);
    return join_rows(b, present.count, present.items, axis);
}

static void set_padding(int64_t *sides, const Stencil *stencil, Span made)
{
    const Span parts = reach(stencil, made);
    sides[0] = max64(-parts.first, 0);
    sides[1] = max64(parts.end - stencil->rows, 0);
}

Value *make_rows(const Builder *b, const Op *op, Value *const *operands, const Stencil *stencil,
                 Span made)
{
    Context *ctx = b->ctx;
    const TosaCode code = tosa_code(op);
    const int64_t axis = stencil->axis;
    if (code == TOSA_CONCAT && axis == op_int(op, "axis"))
        return join_present(b, op->operand_count, operands, stencil->axis);
    Op *copy = redo_on_rows(b, op, operands, stencil->axis, span_length(made))->op;
    const int64_t *places =
        code == TOSA_SLICE || code == TOSA_PAD ? tosa_shape_operand(ctx, op, 1) : NULL;
    if (places) {
        const int count = (int)op_operand_type(op, 1)->dims[0];
        int64_t *moved = COPY_ARRAY(ctx, int64_t, places, count);
        if (code == TOSA_SLICE)
            moved[axis] = 0;
        else
            set_padding(moved + 2 * axis, stencil, made);
        const Builder before = builder_before(ctx, copy);
        op_set_operand(copy, 1, tosa_const_shape(&before, count, moved));
    } else if (is_window_axis(op, stencil->axis)) {
        const Attr *pad = op_attr(op, "pad");
        int64_t *sides = COPY_ARRAY(ctx, int64_t, pad->ints, pad->count);
        set_padding(sides + 2 * (axis - 1), stencil, made);
        op_set_attr(ctx, copy, "pad", attr_ints(ctx, ELEM_I64, pad->count, sides));
    }
    return op_result(copy);
}
