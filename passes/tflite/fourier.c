/* RFFT2D, and the operators that make real numbers of its result. */
#include <inttypes.h>

#include "passes/frontend/functions.h"
#include "passes/tflite/rules.h"

Value *tfl_rfft2d(const Layer *l)
{
    const Builder *b = l->b;
    Value *x = l->in[0];
    const int first = checked_axis(b, -2, x->type->rank);
    const int64_t *lengths = known_ints_of_count(l, 1, "lengths", 2).items;
    if (!has_element(declared_result(l), TFL_COMPLEX))
        layer_fail(l, "needs complex64 for its result");
    for (int axis = 0; axis < 2; axis++) {
        if (lengths[axis] < 1 || lengths[axis] & (lengths[axis] - 1))
            layer_fail(l, "has the length %" PRId64 ", which is no power of two", lengths[axis]);
        x = make_extent(b, x, first + axis, lengths[axis]);
    }
    Shape shape = SHAPE(2);
    shape_append(b, &shape, x->type->rank, x->type->dims);
    const int64_t bins = shape.dims[shape.rank - 1] = lengths[1] / 2 + 1;
    const int64_t count = extent_product(x, 0, first);
    if (!count)
        return make_splat(b, ELEM_F32, shape, 0);
    x = make_reshape(b, x, SHAPE(count, lengths[0], lengths[1]));
    const Type *part = checked_type(b, ELEM_F32, SHAPE(count, lengths[0], bins));
    const Op *op = op_create(b, &tosa_ops[TOSA_RFFT2D].def, 1, &x, 2, (const Type *[]){part, part});
    return make_reshape(b, make_stack(b, 2, op_result_values(l->ctx, op), 0), shape);
}

Value *tfl_complex_part(const Layer *l)
{
    return make_slice_at(l->b, l->in[0], 0, l->variant);
}

Value *tfl_complex_abs(const Layer *l)
{
    Value *squares[2];
    for (int part = 0; part < 2; part++)
        squares[part] = make_square(l->b, make_slice_at(l->b, l->in[0], 0, part));
    return make_sqrt(l->b, make_binary(l->b, TOSA_ADD, squares[0], squares[1]));
}
