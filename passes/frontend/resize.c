#include "passes/frontend/resize.h"

#include "passes/frontend/layout.h"
#include "passes/frontend/quantized.h"
#include "support/integer.h"

int64_t nearest_place(Sampling s, int64_t o, int64_t input_extent)
{
    const int64_t place = floor_div(2 * (o * s.step + s.offset) + s.unit, 2 * s.unit);
    return min64(max64(place, 0), input_extent - 1);
}

/* TOSA samples less than one element beyond the last, so the edge is repeated where it must be. */
static Value *with_room(const Builder *b, Value *x, int axis, int64_t last_place)
{
    const int64_t extent = x->type->dims[axis];
    if (last_place < extent)
        return x;
    Shape copies = SHAPE(1, 1, 1, 1);
    copies.dims[axis] = last_place + 1 - extent;
    Value *edge = make_tile(b, make_slice_along(b, x, axis, extent - 1, 1), copies);
    return make_concat(b, 2, (Value *[]){x, edge}, axis);
}

/* Stores in `gain` the product of the units, by which sums of integers come out too large. */
static Value *resize(const Builder *b, Value *x, const Sampling *samplings, const char *mode,
                     Elem elem, int64_t *gain)
{
    int64_t scales[4];
    int64_t offsets[2];
    int64_t borders[2];
    for (int a = 0; a < 2; a++) {
        Sampling s = samplings[a];
        /* All places are the same then, but TOSA needs them to advance. */
        if (!s.step)
            s = (Sampling){s.extent, 1, 0, 1};
        const int64_t common = gcd64(gcd64(s.step, s.unit), s.offset);
        const int64_t last = (s.extent - 1) * s.step + s.offset;
        x = with_room(b, x, a + 1, floor_div(last, s.unit));
        scales[2 * a] = s.unit / common;
        scales[2 * a + 1] = s.step / common;
        offsets[a] = s.offset / common;
        borders[a] = (last - (x->type->dims[a + 1] - 1) * s.unit) / common;
    }
    *gain = scales[0] * scales[2];
    Value *operands[] = {x, tosa_const_shape(b, 4, scales), NULL, NULL};
    operands[2] = tosa_const_shape(b, 2, offsets);
    operands[3] = tosa_const_shape(b, 2, borders);
    return make_op(b, TOSA_RESIZE, elem,
                   ATTRS({"mode", attr_enum(b->ctx, "tosa.resize_mode", mode)}), COUNT_OF(operands),
                   operands);
}

/* An axis along which the places do not advance keeps only the one that they share. */
static Value *without_unread(const Builder *b, Value *x, const Sampling *samplings)
{
    require_rank(b, x, 4, "input");
    for (int a = 0; a < 2; a++)
        if (!samplings[a].step)
            x = make_slice_along(b, x, a + 1, nearest_place(samplings[a], 0, x->type->dims[a + 1]),
                                 1);
    return x;
}

Value *make_nearest_resize(const Builder *b, Value *x, const Sampling *samplings)
{
    int64_t gain = 1;
    return resize(b, without_unread(b, x, samplings), samplings, "NEAREST_NEIGHBOR", x->type->elem,
                  &gain);
}

Value *make_bilinear_resize(const Builder *b, Value *x, const Sampling *samplings)
{
    const Elem elem = x->type->elem;
    const Elem sum_elem = elem_is_float(elem) ? elem : elem == ELEM_I8 ? ELEM_I32 : ELEM_I48;
    int64_t gain = 1;
    Value *sums =
        resize(b, without_unread(b, x, samplings), samplings, "BILINEAR", sum_elem, &gain);
    if (elem_is_float(elem))
        return sums;
    if (sum_elem == ELEM_I48 && gain <= 1 << 14)
        sums = make_scaled(b, sums, multiplier_of(1));
    /* The last bit of the multiplier takes halves away from zero, and moves nothing else. */
    Multiplier inverse = multiplier_of(1 / (double)gain);
    inverse.multiplier++;
    Rescaling mean = rescaling_by(b->ctx, inverse, elem, 0);
    mean.rounds_once = true;
    return make_rescale(b, sums, 0, &mean);
}
