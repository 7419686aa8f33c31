/* Resize and Upsample. Each axis is resampled on its own: by TOSA's resize where that samples the
 * same places, and otherwise from a table that is as long as the axis. */
#include "passes/frontend/resize.h"

#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "passes/qdq/qdq.h"
#include "support/integer.h"

enum { MAX_TOSA_UNIT = 2048, MAX_TABLE = 1 << 22 };

typedef enum { NEAREST, LINEAR, CUBIC } Mode;
typedef enum { HALF_PIXEL, SYMMETRIC, PYTORCH, CORNERS, ASYMMETRIC, TF_NEAREST, CROP } Transform;
typedef enum { PREFER_FLOOR, PREFER_CEIL, FLOOR, CEIL } Rounding;

typedef struct {
    const Node *n;
    Mode mode;
    Transform transform;
    Rounding rounding;
    int64_t from, to;
    double above, below; /* the scale is above / below, so a ratio of sizes is exact */
    bool has_scale;      /* the model gives it as an f32, and not by a size */
    double start, end;   /* of the region of interest */
} Axis;

static double scale_of(const Axis *a)
{
    return a->above / a->below;
}

/* Where place `o` of the result lies in the input. */
static double coordinate(const Axis *a, int64_t place)
{
    const double o = (double)place;
    const double last = (double)a->from - 1;
    const double steps = (double)a->to - 1;
    const double middle = (o + 0.5) * a->below / a->above;
    switch (a->transform) {
    case SYMMETRIC:
        return ((double)a->from - (double)a->to * a->below / a->above) / 2 + middle - 0.5;
    case PYTORCH: return a->to > 1 ? middle - 0.5 : 0;
    case CORNERS: return a->to > 1 ? o * last / steps : 0;
    case ASYMMETRIC: return o * a->below / a->above;
    case TF_NEAREST: return middle;
    case CROP:
        return a->to > 1 ? a->start * last + o * (a->end - a->start) * last / steps
                         : (a->start + a->end) * last / 2;
    default: return middle - 0.5;
    }
}

static int64_t inside(const Axis *a, double place)
{
    return (int64_t)fmin(fmax(place, 0), (double)a->from - 1);
}

/* A scale such as 0.6 is not exact in f32. So a place that is within that error of a tie counts as
 * the tie. */
static int64_t nearest(const Axis *a, int64_t o)
{
    double x = coordinate(a, o);
    const double tie = round(2 * x) / 2;
    x = a->has_scale && fabs(x - tie) <= 0x1p-24 * (fabs(x) + 0.5) ? tie : x;
    const double places[] = {ceil(x - 0.5), floor(x + 0.5), floor(x), ceil(x)};
    return inside(a, places[a->rounding]);
}

static bool has_antialiasing(const Axis *a)
{
    return a->mode != NEAREST && scale_of(a) < 1 && node_int(a->n, "antialias", 0);
}

/* Writes the coordinates as fractions. It fails if no denominator that TOSA allows gives them to
 * the precision of f32. */
static bool find_fractions(const Axis *a, Sampling *s)
{
    const double first = coordinate(a, 0);
    const double last = coordinate(a, a->to - 1);
    const double step = a->to > 1 ? (last - first) / (double)(a->to - 1) : 1;
    const double tolerance = (a->has_scale ? 0x1p-23 : 0x1p-40) * (double)a->from;
    if (!(fabs(first) + fabs(last) + step < 0x1p19))
        return false;
    for (int64_t unit = 1; unit <= MAX_TOSA_UNIT; unit++) {
        const double u = (double)unit;
        *s = (Sampling){a->to, llround(step * u), llround(first * u), unit};
        if (fabs((double)s->offset / u - first) <= tolerance &&
            fabs((double)(s->offset + (a->to - 1) * s->step) / u - last) <= tolerance)
            return true;
    }
    return false;
}

/* Whether TOSA's resize can serve this axis. It always rounds halves up, so the other roundings are
 * made by nudging the offset. */
static bool find_sampling(const Axis *a, Sampling *s)
{
    if (a->mode == CUBIC || a->transform == CROP || has_antialiasing(a) || !find_fractions(a, s))
        return false;
    if (a->mode == LINEAR)
        return s->offset >= -s->unit;
    const int64_t nudges[] = {-1, 0, -s->unit, s->unit - 1};
    *s = (Sampling){s->extent, 2 * s->step, 2 * s->offset + nudges[a->rounding], 2 * s->unit};
    for (int64_t o = 0; o < a->to; o++)
        if (nearest_place(*s, o, a->from) != nearest(a, o))
            return false;
    return s->offset >= -s->unit;
}

static double filter_at(const Axis *a, double distance)
{
    const double x = fabs(distance);
    if (a->mode == LINEAR)
        return fmax(1 - x, 0);
    const double k = node_float(a->n, "cubic_coeff_a", -0.75);
    return x <= 1  ? ((k + 2) * x - (k + 3)) * x * x + 1
           : x < 2 ? k * (((x - 5) * x + 8) * x - 4)
                   : 0;
}

/* The places and the weights that make one element. */
static void fill_taps(const Axis *a, int64_t o, int64_t taps, int64_t *places, double *weights)
{
    const double x = coordinate(a, o);
    const double squeeze = has_antialiasing(a) ? scale_of(a) : 1;
    const bool excludes = node_int(a->n, "exclude_outside", 0);
    double sum = 0;
    for (int64_t t = 0; t < taps; t++) {
        const double place = floor(x) + (double)(t + 1) - (double)taps / 2;
        places[t] = inside(a, place);
        weights[t] =
            excludes && (double)places[t] != place ? 0 : filter_at(a, (place - x) * squeeze);
        sum += weights[t];
    }
    for (int64_t t = 0; t < taps && sum != 0; t++)
        weights[t] /= sum;
}

/* `table`, shaped to broadcast from `axis` on in a tensor that has `after` more axes. */
static Value *before_axes(const Builder *b, Value *table, int after)
{
    for (; after > 0; after--)
        table = make_unsqueeze(b, table, table->type->rank);
    return table;
}

static Value *with_extrapolation(const Axis *a, Value *x, int axis)
{
    const Builder *b = a->n->b;
    int64_t *is_outside = NEW_ARRAY(b->ctx, int64_t, a->to);
    for (int64_t o = 0; o < a->to; o++)
        is_outside[o] = coordinate(a, o) < 0 || coordinate(a, o) > (double)a->from - 1;
    Value *mask =
        before_axes(b, make_ints(b, ELEM_I1, SHAPE(a->to), is_outside), x->type->rank - axis - 1);
    Value *fill = make_scalar(b, ELEM_F32, node_float(a->n, "extrapolation_value", 0));
    return make_select(b, mask, make_conversion(b, fill, x->type->elem), x);
}

static Value *resample_by_table(const Axis *a, Value *x, int axis)
{
    const Builder *b = a->n->b;
    const double reach = ceil((a->mode == CUBIC ? 2 : 1) / (has_antialiasing(a) ? scale_of(a) : 1));
    if (!(reach * (double)a->to <= MAX_TABLE))
        node_fail(a->n, "needs more than the limit of %d weights along one axis", MAX_TABLE);
    const int64_t taps = a->mode == NEAREST ? 1 : 2 * (int64_t)reach;
    int64_t *places = NEW_ARRAY(b->ctx, int64_t, a->to * taps);
    double *weights = NEW_ARRAY(b->ctx, double, a->to *taps);
    for (int64_t o = 0; o < a->to; o++)
        if (a->mode == NEAREST)
            places[o] = nearest(a, o);
        else
            fill_taps(a, o, taps, places + o * taps, weights + o * taps);
    const int after = x->type->rank - axis - 1;
    x = make_gather(b, x, make_ints(b, ELEM_I32, SHAPE(a->to, taps), places), axis, 0);
    if (a->mode != NEAREST)
        x = make_binary(
            b, TOSA_MUL, x,
            before_axes(b, make_reals(b, x->type->elem, SHAPE(a->to, taps), weights), after));
    x = make_reduction(b, TOSA_REDUCE_SUM, x, axis_bit(axis + 1), false);
    return a->transform == CROP ? with_extrapolation(a, x, axis) : x;
}

static bool changes(const Axis *a)
{
    return a->from != a->to || a->above != a->below ||
           (a->transform == CROP && (a->start != 0 || a->end != 1));
}

/* Resamples the axis, and also the one before it if TOSA can do both at once. Gives the number of
 * axes that it has done. */
static int resample(const Axis *axes, Value **x, int axis)
{
    const Builder *b = axes->n->b;
    const Elem elem = (*x)->type->elem;
    Sampling samplings[2] = {{1, 1, 0, 1}};
    if (!(elem_is_float(elem) || elem == ELEM_I8 || elem == ELEM_I16) ||
        !find_sampling(&axes[axis], &samplings[1])) {
        *x = resample_by_table(&axes[axis], *x, axis);
        return 1;
    }
    Sampling before;
    const bool is_pair =
        axis > 0 && changes(&axes[axis - 1]) && find_sampling(&axes[axis - 1], &before);
    Shape shape = shape_of(*x);
    Value *image = make_reshape(b, *x,
                                SHAPE(extent_product(*x, 0, axis - is_pair),
                                      is_pair ? shape.dims[axis - 1] : 1, shape.dims[axis],
                                      extent_product(*x, axis + 1, shape.rank)));
    shape.dims[axis] = axes[axis].to;
    if (is_pair) {
        samplings[0] = before;
        shape.dims[axis - 1] = before.extent;
    }
    image =
        (axes->mode == NEAREST ? make_nearest_resize : make_bilinear_resize)(b, image, samplings);
    *x = make_reshape(b, image, shape);
    return 1 + is_pair;
}

/* Before opset 11 a node has only its mode. */
static Axis plain_axis(const Node *n)
{
    Axis a = {n, .transform = ASYMMETRIC, .rounding = FLOOR, .above = 1, .below = 1, .end = 1};
    const int mode = NODE_CHOICE(n, "mode", "nearest", "linear", "cubic", "bilinear");
    a.mode = mode > CUBIC ? LINEAR : (Mode)mode;
    if (n->variant == RESIZE_UPSAMPLE || n->frame->opset < 11)
        return a;
    a.transform =
        (Transform)NODE_CHOICE(n, "coordinate_transformation_mode", "half_pixel",
                               "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                               "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize");
    a.rounding = (Rounding)NODE_CHOICE(n, "nearest_mode", "round_prefer_floor", "round_prefer_ceil",
                                       "floor", "ceil");
    return a;
}

static const Attr *floats_of(const Node *n, Value *x, const char *role, int64_t count)
{
    const Attr *known = known_elements(n, x);
    if (!known)
        refuse_dependence_on_data(n, role);
    require_count(n, role, elem_is_float(x->type->elem) ? known->count : 0, count);
    return known;
}

/* The product is rounded to f32 first, as ONNX Runtime and PyTorch do: 10 * 0.7 is 7. */
static void apply_scales(const Node *n, Axis *axes, Shape listed, Value *given)
{
    const Attr *scales = floats_of(n, given, "scales", listed.rank);
    for (int i = 0; i < listed.rank; i++) {
        Axis *a = &axes[listed.dims[i]];
        a->above = dense_at(scales, i).f;
        a->has_scale = true;
        if (!(a->above > 0 && a->above * (double)a->from <= INT32_MAX))
            node_fail(n, "cannot have the scale %g", a->above);
        a->to = a->above == 1 ? a->from : (int64_t)(float)(a->above * (double)a->from);
        if (n->frame->opset < 11 && a->above < 1)
            a->rounding = CEIL;
    }
}

static void apply_sizes(const Node *n, Axis *axes, Shape listed)
{
    enum { STRETCH, NOT_LARGER, NOT_SMALLER };
    const int policy =
        NODE_CHOICE(n, "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
    const Shape sizes = operand_shape(n, 3, "sizes");
    require_count(n, "sizes", sizes.rank, listed.rank);
    checked_type(n->b, ELEM_F32, sizes);
    Axis leader = {0};
    for (int i = 0; i < listed.rank; i++) {
        Axis *a = &axes[listed.dims[i]];
        a->to = sizes.dims[i];
        a->above = (double)a->to;
        a->below = (double)max64(a->from, 1);
        if (!i || (scale_of(a) < scale_of(&leader)) == (policy == NOT_LARGER))
            leader = *a;
    }
    for (int i = 0; i < listed.rank && policy != STRETCH; i++) {
        Axis *a = &axes[listed.dims[i]];
        a->above = leader.above;
        a->below = leader.below;
        a->to = llround((double)a->from * a->above / a->below);
    }
}

static void plan_axes(const Node *n, Axis *axes)
{
    const Type *type = n->in[0]->type;
    const Shape listed = distinct_axes(n, node_ints(n, "axes"), type->rank);
    const Axis plain = plain_axis(n);
    for (int d = 0; d < type->rank; d++) {
        axes[d] = plain;
        axes[d].from = axes[d].to = type->dims[d];
    }
    Value *scales = node_attr(n, "scales")
                        ? tensor_in_attribute(n, "scales")
                        : n->in[n->variant == RESIZE_UPSAMPLE || n->frame->opset < 11 ? 1 : 2];
    if (n->in[3] && type_count(n->in[3]->type))
        apply_sizes(n, axes, listed);
    else if (scales)
        apply_scales(n, axes, listed, scales);
    else
        node_fail(n, "has neither scales nor sizes");
    if (plain.transform != CROP || !n->in[1] || !type_count(n->in[1]->type))
        return;
    const Attr *region = floats_of(n, n->in[1], "region of interest", 2 * (int64_t)listed.rank);
    for (int i = 0; i < listed.rank; i++) {
        axes[listed.dims[i]].start = dense_at(region, i).f;
        axes[listed.dims[i]].end = dense_at(region, listed.rank + i).f;
    }
}

static Value *resample_all(const Axis *axes, Value *x)
{
    for (int axis = x->type->rank - 1; axis >= 0;)
        axis -= changes(&axes[axis]) ? resample(axes, &x, axis) : 1;
    return x;
}

/* An image has its channels moved last, as the convolutions around it have. */
static Value *resample_image(const Builder *b, Axis *axes, Value *x)
{
    const int last = x->type->rank - 1;
    if (last < 2 || changes(&axes[1]))
        return resample_all(axes, x);
    const Axis channels = axes[1];
    for (int d = 1; d < last; d++)
        axes[d] = axes[d + 1];
    axes[last] = channels;
    return channels_first(b, resample_all(axes, channels_last(b, x)));
}

/* Treats the bytes as quantized with a scale of 1, so that passes/qdq keeps them in integers where
 * TOSA's resize can serve. */
static Value *interpolate_bytes(const Builder *b, Axis *axes, Value *x)
{
    if (x->type->elem == ELEM_U8)
        return make_unsigned(b, interpolate_bytes(b, axes, make_signed(b, x)));
    x = resample_image(b, axes, make_cast(b, x, ELEM_F32));
    return make_pending_quantize(b, x, (Quantization){ELEM_I8, 1, 0});
}

/* Integers are interpolated as floats, then rounded and saturated. */
Value *onnx_resize(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0];
    const Elem elem = x->type->elem;
    require_least_rank(n, x, 1);
    Axis axes[MAX_RANK] = {0};
    plan_axes(n, axes);
    Shape shape = shape_of(x);
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = axes[d].to;
    if (!type_count(checked_type(b, elem, shape)))
        return make_splat(b, elem, shape, 0);
    if (!type_count(x->type))
        node_fail(n, "has no elements to resize");
    if (axes->mode == NEAREST && elem == ELEM_U8 && axes->transform != CROP)
        return make_unsigned(b, resample_image(b, axes, make_signed(b, x)));
    if (axes->mode == NEAREST)
        return resample_image(b, axes, x);
    if ((elem == ELEM_I8 || elem == ELEM_U8) && axes->transform != CROP)
        return interpolate_bytes(b, axes, x);
    const bool is_wide = elem == ELEM_F64 || (!elem_is_float(elem) && elem_bits(elem) > 16);
    x = resample_image(b, axes, make_conversion(b, x, is_wide ? ELEM_F64 : ELEM_F32));
    if (!elem_is_float(elem))
        x = make_clamp(b, make_round_to_even(b, x), (double)elem_min(elem), (double)elem_max(elem));
    return make_conversion(b, x, elem);
}
