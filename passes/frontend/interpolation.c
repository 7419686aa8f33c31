#include "passes/frontend/interpolation.h"

#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/remainder.h"
#include "support/integer.h"

enum { MAX_TAPS = 4 };
#define CUBIC_SLOPE (-0.75)

/* One of the pixels that each place reads. Its index is along one axis at first, and in the whole
 * image once the axes are combined. */
typedef struct {
    Value *index;
    Value *weight, *is_inside; /* NULL for 1, and for true */
} Tap;

typedef struct {
    int count;
    Tap taps[MAX_TAPS];
} Taps;

static Value *polynomial(const Builder *b, Value *x, const double *terms)
{
    Value *sum = make_scalar(b, x->type->elem, terms[0]);
    for (int i = 1; i < 4; i++)
        sum = make_with(b, TOSA_ADD, make_binary(b, TOSA_MUL, sum, x), terms[i]);
    return sum;
}

/* The weight of the pixel that lies `step` after the place's floor. */
static Value *weight_of(const Builder *b, Kernel kernel, Value *fraction, int step)
{
    static const double near[] = {CUBIC_SLOPE + 2, -CUBIC_SLOPE - 3, 0, 1};
    static const double far[] = {CUBIC_SLOPE, -5 * CUBIC_SLOPE, 8 * CUBIC_SLOPE, -4 * CUBIC_SLOPE};
    if (kernel == KERNEL_LINEAR)
        return step ? fraction : make_from(b, TOSA_SUB, 1, fraction);
    Value *distance =
        step > 0 ? make_from(b, TOSA_SUB, step, fraction) : make_with(b, TOSA_SUB, fraction, step);
    return polynomial(b, distance, step == 0 || step == 1 ? near : far);
}

static Tap tap_at(const Builder *b, Border border, Value *index, int64_t extent)
{
    if (border == BORDER_ZEROS || border == BORDER_EDGE) {
        Value *inside = make_clamp(b, index, 0, (double)extent - 1);
        return (Tap){inside, .is_inside = border == BORDER_ZEROS
                                              ? make_binary(b, TOSA_EQUAL, inside, index)
                                              : NULL};
    }
    const bool repeats = border == BORDER_SYMMETRIC;
    const double period = (double)max64(2 * (extent - !repeats), 1);
    index = make_floor_remainder(b, index, make_scalar(b, ELEM_I32, period));
    return (Tap){.index = make_binary(b, TOSA_MINIMUM, index,
                                      make_from(b, TOSA_SUB, period - repeats, index))};
}

/* A place that is too far out for an i32 is first brought nearer, where it still reads the
 * border. */
static Taps taps_along(const Builder *b, const Interpolation *how, Value *x, int64_t extent)
{
    x = make_clamp(b, x, -0x1p30, 0x1p30);
    if (how->kernel == KERNEL_NEAREST)
        return (Taps){1, {tap_at(b, how->border, make_cast(b, x, ELEM_I32), extent)}};
    Value *whole = make_unary(b, TOSA_FLOOR, x);
    Value *fraction = make_binary(b, TOSA_SUB, x, whole);
    Value *index = make_cast(b, whole, ELEM_I32);
    Taps along = {.count = how->kernel == KERNEL_CUBIC ? 4 : 2};
    for (int t = 0; t < along.count; t++) {
        const int step = t + 1 - along.count / 2;
        along.taps[t] = tap_at(b, how->border, make_with(b, TOSA_ADD, index, step), extent);
        along.taps[t].weight = weight_of(b, how->kernel, fraction, step);
    }
    return along;
}

/* Either operand may be NULL, and the result is then the other. */
static Value *joined(const Builder *b, TosaCode code, Value *x, Value *y)
{
    return x && y ? make_binary(b, code, x, y) : x ? x : y;
}

static Value *weighted_pixel(const Builder *b, Value *image, Tap tap)
{
    const int last = image->type->rank - 1;
    Value *pixels =
        make_reshape(b, image, SHAPE(extent_product(image, 0, last), image->type->dims[last]));
    Value *x = make_gather(b, pixels, tap.index, 0, 0);
    if (tap.is_inside)
        x = make_select(b, make_unsqueeze(b, tap.is_inside, tap.is_inside->type->rank), x,
                        make_scalar(b, x->type->elem, 0));
    return tap.weight
               ? make_binary(b, TOSA_MUL, x, make_unsqueeze(b, tap.weight, tap.weight->type->rank))
               : x;
}

/* Combines the taps of this axis and the later ones. `outer` is the tap that was chosen along the
 * earlier axes. */
static Value *combine_from(const Builder *b, Value *image, const Interpolation *how,
                           const Taps *all, int axis, Tap outer)
{
    if (axis == image->type->rank - 2)
        return weighted_pixel(b, image, outer);
    Value *row = make_with(b, TOSA_MUL, outer.index, (double)image->type->dims[axis + 1]);
    Value *result = NULL;
    for (int t = 0; t < all[axis].count; t++) {
        Tap tap = all[axis].taps[t];
        tap.index = make_binary(b, TOSA_ADD, row, tap.index);
        tap.weight = joined(b, TOSA_MUL, outer.weight, tap.weight);
        tap.is_inside = joined(b, TOSA_LOGICAL_AND, outer.is_inside, tap.is_inside);
        result = joined(b, how->combine, result, combine_from(b, image, how, all, axis + 1, tap));
    }
    return result;
}

Value *make_samples(const Builder *b, Value *image, const Interpolation *how)
{
    const int64_t batch = image->type->dims[0];
    if (!extent_product(image, 1, image->type->rank - 1) ||
        (!how->images && how->places[0]->type->dims[0] != batch))
        build_fail(b, "its images have no pixels, or a batch that is not that of its places");
    Taps all[MAX_SPATIAL_AXES];
    for (int a = 0; a < image->type->rank - 2; a++)
        all[a] = taps_along(b, how, how->places[a], image->type->dims[a + 1]);
    Value *images = how->images ? make_clamp(b, how->images, -1, (double)batch)
                                : make_positions(b, ELEM_I32, how->places[0]->type->rank, 0, batch);
    return combine_from(b, image, how, all, 0, (Tap){.index = images});
}
