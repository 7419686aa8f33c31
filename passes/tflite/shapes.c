/* Operators that read or change a shape, or fill one. */
#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/frontend/reduce.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

Value *tfl_identity(const Layer *l)
{
    return l->in[0];
}

static Shape declared_shape(const Layer *l)
{
    Shape shape = shape_of(op_result(l->op));
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = shape.dims[d] == DYNAMIC ? -1 : shape.dims[d];
    return shape;
}

/* TensorFlow Lite Micro goes by the result's declared type alone, so that type is used wherever it
 * settles the shape. Otherwise the operand or the option gives it. In an old file's option, [0]
 * means a scalar. */
static Shape requested_shape(const Layer *l)
{
    const Type *declared = declared_result(l);
    const Attr *option = tfl_option(l->ctx, l->op, "new_shape");
    const bool has_operand = l->in[1] && l->in[1]->type->rank == 1;
    if (declared->rank > 0 && type_is_static(declared) &&
        type_count(declared) == type_count(l->in[0]->type))
        return declared_shape(l);
    if (has_operand
            ? !value_constant(l->in[1]) && declared->rank > 0 && type_unknown_extents(declared) == 1
            : !option->count && declared->rank >= 0)
        return declared_shape(l);
    if (has_operand)
        return known_shape(l, 1, "shape");
    Shape shape = {0};
    if (option->count != 1 || option->ints[0])
        shape_append(l->b, &shape, (int)option->count, option->ints);
    return shape;
}

Value *tfl_reshape(const Layer *l)
{
    return make_open_reshape(l->b, l->in[0], requested_shape(l));
}

Value *tfl_squeeze(const Layer *l)
{
    const Type *type = l->in[0]->type;
    const Attr *listed = tfl_option(l->ctx, l->op, "squeeze_dims");
    Axes axes = 0;
    for (int i = 0; i < listed->count; i++)
        axes |= axis_bit(checked_axis(l->b, listed->ints[i], type->rank));
    Shape shape = {0};
    for (int d = 0; d < type->rank; d++)
        if (listed->count ? !(axes & axis_bit(d)) : type->dims[d] != 1)
            shape_push(l->b, &shape, type->dims[d]);
    return make_reshape(l->b, l->in[0], shape);
}

Value *tfl_expand_dims(const Layer *l)
{
    return make_unsqueeze(l->b, l->in[0], known_axis(l, 1, l->in[0]->type->rank + 1));
}

static Value *shape_result(const Layer *l, Shape shape, int first)
{
    return make_ints(l->b, declared_result(l)->elem, SHAPE(shape.rank - first), shape.dims + first);
}

/* A complex tensor is lowered with an axis that the model does not see. */
static int hidden_axes(const Layer *l)
{
    return has_element(declared_operand(l, 0), TFL_COMPLEX);
}

Value *tfl_shape(const Layer *l)
{
    return shape_result(l, shape_of(l->in[0]), hidden_axes(l));
}

Value *tfl_rank(const Layer *l)
{
    return make_scalar(l->b, declared_result(l)->elem, l->in[0]->type->rank - hidden_axes(l));
}

static Value *extents_of_rank(const Layer *l, Value *extents, int64_t rank)
{
    require_rank(l->b, extents, 1, "shape");
    return make_pad_along(l->b, extents, 0, rank - extents->type->dims[0], 0, 1);
}

/* The shapes may be data, as long as no shape depends on the result. */
Value *tfl_broadcast_args(const Layer *l)
{
    const int64_t rank = max64(type_count(l->in[0]->type), type_count(l->in[1]->type));
    Value *x = extents_of_rank(l, l->in[0], rank);
    Value *y = extents_of_rank(l, l->in[1], rank);
    return make_select(l->b, make_with(l->b, TOSA_EQUAL, x, 1), y, x);
}

static Shape target_shape(const Layer *l, int index)
{
    const Type *declared = declared_result(l);
    if (!value_constant(l->in[index]) && type_is_static(declared) && declared->rank > 0)
        return declared_shape(l);
    return known_shape(l, index, "shape");
}

Value *tfl_broadcast_to(const Layer *l)
{
    return make_broadcast(l->b, l->in[0], target_shape(l, 1));
}

Value *tfl_fill(const Layer *l)
{
    return make_broadcast(l->b, make_rank_0(l->b, l->in[1]), target_shape(l, 0));
}

/* The runtimes write the integer 0, whatever the zero point. */
Value *tfl_zeros_like(const Layer *l)
{
    const Type *plain = type_scalar(l->ctx, declared_result(l)->elem);
    return make_splat(l->b, l->in[0]->type->elem, shape_of(l->in[0]), (double)lowered_zero(plain));
}

static double known_number(const Layer *l, int index, const char *role)
{
    const Attr *known = value_constant(l->in[index]);
    if (known && known->count == 1 && elem_is_float(known->type->elem))
        return dense_at(known, 0).f;
    return (double)known_int(l, index, role);
}

static int64_t range_length(const Layer *l)
{
    const Type *declared = declared_result(l);
    if (type_is_static(declared) && declared->rank == 1 &&
        !(value_constant(l->in[0]) && value_constant(l->in[1]) && value_constant(l->in[2])))
        return declared->dims[0];
    const double start = known_number(l, 0, "start");
    const double limit = known_number(l, 1, "limit");
    const double step = known_number(l, 2, "step");
    const double length = elem_is_float(declared->elem) ? (float)(limit - start) / (float)step
                                                        : (limit - start) / step;
    if (!(length >= 0 && length <= INT32_MAX))
        layer_fail(l, "cannot go from %g to %g in steps of %g", start, limit, step);
    return (int64_t)ceil(length);
}

Value *tfl_range(const Layer *l)
{
    return make_range(l->b, l->in[0], l->in[2], range_length(l));
}
