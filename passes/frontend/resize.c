#include "passes/frontend/resize.h"

#include "passes/frontend/layout.h"
#include "passes/frontend/quantized.h"
#include "support/integer.h"

int64_t nearest_place(Sampling s, int64_t o, int64_t input_extent)
{
    const int64_t place = floor_div(2 * (o * s.step + s.offset) + s.unit, 2 * s.unit);
    return min64(max64(place, 0), input_extent - 1);
}

/* TOSA samples less than one element beyond the last. Where the result reaches further, the edge is
 * repeated. */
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

/* TOSA leaves interpolated integers multiplied by both units. That factor is stored in `gain`. */
static Value *resize(const Builder *b, Value *x, const Sampling *samplings, const char *mode,
                     Elem elem, int64_t *gain)
{
    int64_t scales[4];
    int64_t offsets[2];
    int64_t borders[2];
    for (int a = 0; a < 2; a++) {
        Sampling s = samplings[a];
        /* All places are the same, and without_unread() has left only that one. TOSA still needs a
         * step above 0. */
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

/* The sums of i16 may need 36 bits, so the high and the low byte are resized apart. If the gain is
 * large, the sums and the gain are divided by 128. The lowest bit then says whether anything was
 * dropped, which keeps the later rounding right. */
static Value *sums_of_i16(const Builder *b, Value *x, const Sampling *samplings, int64_t *gain)
{
    Value *high = make_cast(b, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, x, 8), ELEM_I8);
    Value *low = make_with(b, TOSA_BITWISE_XOR, make_cast(b, x, ELEM_I8), INT8_MIN);
    high = resize(b, high, samplings, "BILINEAR", ELEM_I32, gain);
    low = resize(b, low, samplings, "BILINEAR", ELEM_I32, gain);
    low = make_with(b, TOSA_ADD, low, 128 * (double)*gain);
    if (*gain <= 1 << 14)
        return make_binary(b, TOSA_ADD, make_with(b, TOSA_MUL, high, 256), low);
    *gain /= 128;
    Value *lost = make_with(b, TOSA_MINIMUM, make_with(b, TOSA_BITWISE_AND, low, UINT8_MAX), 1);
    high = make_binary(b, TOSA_ADD, high, make_with(b, TOSA_ARITHMETIC_RIGHT_SHIFT, low, 8));
    return make_binary(b, TOSA_ADD, make_with(b, TOSA_MUL, high, 2), lost);
}

Value *make_bilinear_resize(const Builder *b, Value *x, const Sampling *samplings)
{
    const Elem elem = x->type->elem;
    int64_t gain = 1;
    x = without_unread(b, x, samplings);
    if (elem_is_float(elem))
        return resize(b, x, samplings, "BILINEAR", elem, &gain);
    Value *sums = elem == ELEM_I16 ? sums_of_i16(b, x, samplings, &gain)
                                   : resize(b, x, samplings, "BILINEAR", ELEM_I32, &gain);
    /* One more in the multiplier's last bit rounds halves away from zero, and changes no other
     * result. */
    Multiplier inverse = multiplier_of(1 / (double)gain);
    inverse.multiplier++;
    Rescaling mean = rescaling_by(b->ctx, inverse, elem, 0);
    mean.rounds_once = true;
    return make_rescale(b, sums, 0, &mean);
}
