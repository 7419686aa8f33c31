/* Operators that find elements by their indices, and those that resample images. */
#include "passes/frontend/indexing.h"

#include <math.h>

#include "passes/frontend/resize.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

Value *tfl_gather(const Layer *l)
{
    const int64_t batch_rank = layer_int(l, "batch_dims");
    return make_gather(
        l->b, l->in[0], l->in[1], checked_axis(l->b, layer_int(l, "axis"), l->in[0]->type->rank),
        batch_rank < 0 ? checked_axis(l->b, batch_rank, l->in[1]->type->rank) : (int)batch_rank);
}

Value *tfl_gather_nd(const Layer *l)
{
    return make_gather_nd(l->b, l->in[0], l->in[1]);
}

/* Quantized rows become floats only once they are chosen. Each row may have its own scale. */
Value *tfl_embedding_lookup(const Layer *l)
{
    const Builder *b = l->b;
    const Type *table = declared_operand(l, 1);
    require_rank(b, l->in[0], 1, "indices");
    const int axis = checked_axis(b, 0, l->in[1]->type->rank);
    Value *rows = l->in[1]->type->elem == ELEM_I4 ? make_cast(b, l->in[1], ELEM_I8) : l->in[1];
    rows = make_gather(b, rows, l->in[0], axis, 0);
    if (!elem_is_float(declared_result(l)->elem))
        return rows;
    if (!table->quant || !table->quant->per_axis || table->quant->axis)
        return dequantized(l, rows, table);
    Shape column = shape_of(l->in[1]);
    for (int d = 1; d < column.rank; d++)
        column.dims[d] = 1;
    const Quant *quant = table->quant;
    for (int row = 0; row < quant->count; row++)
        if (quant->zero_points[row] || table->elem == ELEM_U8)
            return make_gather(b, real_operand(l, 1), l->in[0], axis, 0);
    Value *scales = make_dequantize(b, make_splat(b, ELEM_F32, column, 1), 0, quant->count,
                                    quant->scales, quant->zero_points);
    scales = make_gather(b, scales, l->in[0], axis, 0);
    return make_binary(b, TOSA_MUL, make_cast(b, rows, ELEM_F32), scales);
}

static Value *scalar_operand(const Layer *l, int index)
{
    return make_reshape(l->b, l->in[index], (Shape){0});
}

Value *tfl_one_hot(const Layer *l)
{
    const Builder *b = l->b;
    const int rank = l->in[0]->type->rank + 1;
    const int axis = checked_axis(b, layer_int(l, "axis"), rank);
    Value *indices = make_unsqueeze(b, l->in[0], axis);
    Value *places = make_positions(b, indices->type->elem, rank, axis, known_int(l, 1, "depth"));
    Value *on = scalar_operand(l, 2);
    Value *off = scalar_operand(l, 3);
    return make_select(b, make_binary(b, TOSA_EQUAL, indices, places), on, off);
}

Value *tfl_scatter_nd(const Layer *l)
{
    Value *zeros = make_splat(l->b, l->in[1]->type->elem, known_shape(l, 2, "shape"), 0);
    return make_scatter_sum(l->b, zeros, l->in[0], l->in[1]);
}

Value *tfl_sparse_to_dense(const Layer *l)
{
    const Builder *b = l->b;
    Value *indices = l->in[0];
    if (indices->type->rank < 2)
        indices = make_reshape(b, indices, SHAPE(type_count(indices->type), 1));
    Value *values = make_broadcast(b, l->in[2], SHAPE(indices->type->dims[0]));
    Value *background = make_broadcast(b, scalar_operand(l, 3), known_shape(l, 1, "shape"));
    return make_scatter_nd(b, background, indices, values);
}

/* One axis of a resize: `from` elements span as much as `to` of the result. */
typedef struct {
    int64_t input, extent, from, to;
    bool aligns_corners, has_half_pixels;
} Stretch;

static Stretch stretch_of(const Layer *l, int axis)
{
    require_rank(l->b, l->in[0], 4, "input");
    Stretch s = {
        .input = l->in[0]->type->dims[axis + 1],
        .extent = known_ints_of_count(l, 1, "size", 2).items[axis],
        .aligns_corners = layer_int(l, "align_corners"),
        .has_half_pixels = layer_int(l, "half_pixel_centers"),
    };
    if (min64(s.input, s.extent) < 1 || max64(s.input, s.extent) > 1 << 20)
        layer_fail(l, "needs heights and widths from 1 to 2^20");
    const int corner = s.aligns_corners && s.extent > 1;
    s.from = s.input - corner;
    s.to = s.extent - corner;
    return s;
}

/* For integers the ratio is first rounded to 10 bits of fraction. */
Value *tfl_resize_bilinear(const Layer *l)
{
    enum { UNIT = 1 << 10 };
    Sampling samplings[2];
    for (int axis = 0; axis < 2; axis++) {
        const Stretch s = stretch_of(l, axis);
        Sampling *sampling = &samplings[axis];
        *sampling = elem_is_float(l->in[0]->type->elem)
                        ? (Sampling){s.extent, 2 * s.from, 0, 2 * s.to}
                        : (Sampling){s.extent, (UNIT * s.from + s.to / 2) / s.to, 0, UNIT};
        if (s.has_half_pixels)
            sampling->offset = sampling->step / 2 - sampling->unit / 2;
    }
    return make_bilinear_resize(l->b, l->in[0], samplings);
}

/* The kernels find the places in f32, which now and then picks another than the exact ratio. */
static int64_t place_in_floats(Stretch s, int64_t o)
{
    const float place = ((float)o + (s.has_half_pixels ? 0.5F : 0)) * ((float)s.from / (float)s.to);
    return min64((int64_t)(s.aligns_corners ? roundf(place) : floorf(place)), s.input - 1);
}

Value *tfl_resize_nearest(const Layer *l)
{
    Value *x = l->in[0];
    Sampling samplings[2];
    for (int axis = 0; axis < 2; axis++) {
        const Stretch s = stretch_of(l, axis);
        const int64_t offset = (s.has_half_pixels ? s.from : 0) - (s.aligns_corners ? 0 : s.to);
        samplings[axis] = (Sampling){s.extent, 2 * s.from, offset, 2 * s.to};
        int64_t *places = NEW_ARRAY(l->ctx, int64_t, s.extent);
        bool is_regular = true;
        for (int64_t o = 0; o < s.extent; o++) {
            places[o] = place_in_floats(s, o);
            is_regular &= places[o] == nearest_place(samplings[axis], o, s.input);
        }
        if (is_regular)
            continue;
        x = make_gather(l->b, x, make_ints(l->b, ELEM_I32, SHAPE(s.extent), places), axis + 1, 0);
        samplings[axis] = (Sampling){s.extent, 1, 0, 1};
    }
    return make_nearest_resize(l->b, x, samplings);
}
