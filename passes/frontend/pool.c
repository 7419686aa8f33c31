/* A maximum, a sum and a mean over a box can all be taken along one axis after another. */
#include "passes/frontend/pool.h"

#include "passes/frontend/conversion.h"
#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/reduce.h"
#include "support/integer.h"

Value *make_average_pool(const Builder *b, Value *x, const Sliding *window)
{
    const Elem elem = x->type->elem;
    const Type *sum = type_scalar(b->ctx, elem_is_float(elem) ? ELEM_F32 : ELEM_I32);
    Value *zero = make_splat(b, elem, SHAPE(1), 0);
    return MAKE_OP(b, TOSA_AVG_POOL2D, elem,
                   ATTRS({"acc_type", attr_type(b->ctx, sum)},
                         {"kernel", attr_ints(b->ctx, ELEM_I64, 2, window->kernel)},
                         {"stride", attr_ints(b->ctx, ELEM_I64, 2, window->stride)},
                         {"pad", attr_ints(b->ctx, ELEM_I64, 4, window->pad)}),
                   x, zero, zero);
}

Value *make_max_pool(const Builder *b, Value *x, const Sliding *window)
{
    return MAKE_OP(b, TOSA_MAX_POOL2D, x->type->elem,
                   ATTRS({"kernel", attr_ints(b->ctx, ELEM_I64, 2, window->kernel)},
                         {"stride", attr_ints(b->ctx, ELEM_I64, 2, window->stride)},
                         {"pad", attr_ints(b->ctx, ELEM_I64, 4, window->pad)}),
                   x);
}

/* How far the last window reaches past the end of `x`. */
static int64_t overhang(const Pooling *p, const Value *x, int a)
{
    const Sliding *w = &p->window;
    const int64_t reach = (p->extents[a] - 1) * w->stride[a] + window_span(w, a);
    return max64(reach - w->pad[2 * a] - x->type->dims[a + 1], 0);
}

/* Replaces spatial axis `a` by two axes: the window, and the place in the window. */
static Value *windows_along(const Builder *b, Value *x, const Pooling *p, int a, Value *fill)
{
    const Sliding *w = &p->window;
    int64_t padding[2 * MAX_RANK] = {0};
    padding[2 * a + 2] = w->pad[2 * a];
    padding[2 * a + 3] = overhang(p, x, a);
    return make_frames(b, make_pad(b, x, padding, fill), a + 1,
                       (Framing){p->extents[a], w->stride[a], w->kernel[a], w->dilation[a]});
}

Value *make_pool_windows(const Builder *b, Value *x, const Pooling *p, Value *fill)
{
    const int rank = x->type->rank;
    for (int a = 0; a < p->window.axes; a++) {
        x = windows_along(b, x, p, a, fill);
        x = make_moved_axis(b, x, a + 2, x->type->rank - 1);
    }
    Shape shape = shape_of(x);
    shape.dims[rank] = extent_product(x, rank, shape.rank);
    shape.rank = rank + 1;
    return make_reshape(b, x, shape);
}

static Value *reduce_windows(const Builder *b, TosaCode code, Value *x, const Pooling *p)
{
    const Elem elem = x->type->elem;
    Value *fill = code == TOSA_REDUCE_MAX ? make_lowest(b, elem) : make_scalar(b, elem, 0);
    for (int a = 0; a < p->window.axes; a++)
        x = make_reduction(b, code, windows_along(b, x, p, a, fill), axis_bit(a + 2), false);
    return x;
}

static bool fits_tosa(const Pooling *p, const Value *x)
{
    const Sliding *w = &p->window;
    for (int a = 0; a < w->axes; a++)
        if (window_span(w, a) != w->kernel[a] ||
            max64(w->pad[2 * a], overhang(p, x, a)) >= w->kernel[a])
            return false;
    return true;
}

typedef Value *PlanePool(const Builder *b, Value *x, const Sliding *window);

/* Pools along the one or two axes from `first` on. The axes before and after them are merged. */
static Value *pool_plane(const Builder *b, PlanePool *pool, Value *x, const Pooling *p, int first,
                         int count)
{
    Shape shape = shape_of(x);
    Shape plane = SHAPE(extent_product(x, 0, first + 1), 1, 1,
                        extent_product(x, first + count + 1, shape.rank));
    Sliding window = {2, .kernel = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}};
    for (int a = first, to = 2 - count; to < 2; a++, to++) {
        plane.dims[to + 1] = shape.dims[a + 1];
        shape.dims[a + 1] = p->extents[a];
        window.kernel[to] = p->window.kernel[a];
        window.stride[to] = p->window.stride[a];
        window.pad[2 * to] = p->window.pad[2 * a];
        window.pad[2 * to + 1] = overhang(p, x, a);
    }
    return make_reshape(b, pool(b, make_reshape(b, x, plane), &window), shape);
}

static Value *pool_by_planes(const Builder *b, PlanePool *pool, Value *x, const Pooling *p)
{
    for (int end = p->window.axes; end > 0; end -= 2)
        x = pool_plane(b, pool, x, p, (int)max64(end - 2, 0), (int)min64(end, 2));
    return x;
}

Value *make_pooled_max(const Builder *b, Value *x, const Pooling *p)
{
    return fits_tosa(p, x) ? pool_by_planes(b, make_max_pool, x, p)
                           : reduce_windows(b, TOSA_REDUCE_MAX, x, p);
}

/* Pads `x` with zeros and takes that padding out of `p`. With `pads_overhang`, it also pads as far
 * as the last window reaches. */
static Value *with_zeros(const Builder *b, Value *x, Pooling *p, bool pads_overhang)
{
    int64_t padding[2 * MAX_RANK] = {0};
    for (int a = 0; a < p->window.axes; a++) {
        int64_t *pad = &p->window.pad[2 * a];
        padding[2 * a + 2] = pad[0];
        padding[2 * a + 3] = min64(overhang(p, x, a), pads_overhang ? INT64_MAX : pad[1]);
        pad[0] = pad[1] = 0;
    }
    return make_pad(b, x, padding, make_scalar(b, x->type->elem, 0));
}

Value *make_pooled_sum(const Builder *b, Value *x, const Pooling *pooling)
{
    Pooling p = *pooling;
    x = with_zeros(b, x, &p, true);
    if (!fits_tosa(&p, x))
        return reduce_windows(b, TOSA_REDUCE_SUM, x, &p);
    double count = 1;
    for (int a = 0; a < p.window.axes; a++)
        count *= (double)p.window.kernel[a];
    return make_with(b, TOSA_MUL, pool_by_planes(b, make_average_pool, x, &p), count);
}

Value *make_pooled_mean(const Builder *b, Value *x, const Pooling *pooling, bool counts_padding)
{
    Pooling p = *pooling;
    if (counts_padding)
        x = with_zeros(b, x, &p, false);
    if (fits_tosa(&p, x))
        return pool_by_planes(b, make_average_pool, x, &p);
    Shape image = shape_of(x);
    image.dims[0] = image.dims[image.rank - 1] = 1;
    Value *counts = reduce_windows(b, TOSA_REDUCE_SUM, make_splat(b, x->type->elem, image, 1), &p);
    return make_divide_by_normal(b, reduce_windows(b, TOSA_REDUCE_SUM, x, &p), counts);
}
