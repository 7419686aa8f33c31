/* Image operators. */
#include "support/integer.h"
#include "tosa/interpret/evaluation.h"

/* Where an output coordinate falls: `remainder` / `unit` of the way from near[0] to near[1]. */
typedef struct {
    int64_t near[2];
    int64_t remainder, unit;
} Sample;

static Sample sample(const Evaluation *e, int axis, int64_t output)
{
    const int64_t last = operand_dims(e, 0)[axis + 1] - 1;
    const int64_t scale_n = dense_at(e->in[1], 2 * (int64_t)axis).i;
    const int64_t scale_d = dense_at(e->in[1], 2 * (int64_t)axis + 1).i;
    const int64_t position = output * scale_d + dense_at(e->in[2], axis).i;
    const int64_t i = floor_div(position, scale_n);
    return (Sample){.near = {min64(max64(i, 0), last), max64(min64(i + 1, last), 0)},
                    .remainder = position - i * scale_n,
                    .unit = scale_n};
}

static Scalar pixel(const Evaluation *e, const Index *out, int64_t y, int64_t x)
{
    const int64_t *dims = operand_dims(e, 0);
    return tensor_read(e, 0, ((out->at[0] * dims[1] + y) * dims[2] + x) * dims[3] + out->at[3]);
}

static int64_t nearest(Sample s)
{
    return s.near[s.remainder >= s.unit - s.remainder];
}

static Scalar weight(const Evaluation *e, Sample s, int side)
{
    const int64_t share = side ? s.remainder : s.unit - s.remainder;
    return elem_is_float(e->type->elem) ? real((double)share / (double)s.unit) : integer(share);
}

static Scalar bilinear(Evaluation *e, const Index *out, Sample y, Sample x)
{
    const Elem elem = e->type->elem;
    Scalar acc = {0};
    for (int row = 0; row < 2; row++) {
        for (int column = 0; column < 2; column++) {
            const Scalar share = apply_mul(elem, weight(e, y, row), weight(e, x, column));
            const Scalar value = pixel(e, out, y.near[row], x.near[column]);
            acc = apply_add(e, elem, acc, apply_mul(elem, value, share));
        }
    }
    return acc;
}

static void resize(Evaluation *e)
{
    const bool is_bilinear = op_string_is(e->op, "mode", "BILINEAR");
    require(e, e->in[0]->count > 0, "the image is empty");
    if (e->violation)
        return;
    Index out = {0};
    for (int64_t i = 0; i < e->count; i++, index_next(&out, e->type)) {
        const Sample y = sample(e, 0, out.at[1]);
        const Sample x = sample(e, 1, out.at[2]);
        tensor_write(
            e, i, is_bilinear ? bilinear(e, &out, y, x) : pixel(e, &out, nearest(y), nearest(x)));
    }
}

const Operator image_operators[TOSA_COUNT] = {
    [TOSA_RESIZE] = {.tensor = resize},
};
