/* Operators that resample images. */
#include "passes/frontend/resize.h"

#include <math.h>

#include "passes/frontend/indexing.h"
#include "passes/tflite/rules.h"
#include "support/integer.h"

/* One axis of a resize. The ratio of the input's places to the result's is `from` to `to`. */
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

/* The kernels compute the place in f32, and so sometimes pick another than the exact ratio
 * would. */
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
