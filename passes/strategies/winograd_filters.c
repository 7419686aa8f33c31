#include "passes/strategies/winograd_filters.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include "loops/analysis/table.h"

/* A filter's absolute sum is brought below 2^-4, which the transforms do not raise to 1. */
enum { FILTER_HEADROOM = 5 };

/* The exponent of the power of two by which a filter is divided; INT_MAX if the filter is not
 * finite. */
static int filter_exponent(const float *weights, int64_t count)
{
    const int least = INPUT_EXPONENT + FLT_MIN_EXP - 1;
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += fabsf(weights[i]);
    if (!isfinite(sum))
        return INT_MAX;
    return sum > 0 ? (int)max64(ilogb(sum) + FILTER_HEADROOM, least) : least;
}

static void transform_filter(const WinogradLayer *layer, const void *weights, int64_t oc,
                             double factor, void *transformed)
{
    const Elem type = layer->form->type;
    const int64_t channels = winograd_extent(layer, layer->ic);
    const int count = winograd_area(layer->form, WINOGRAD_TAPS);
    for (int64_t ic = 0; ic < channels; ic++) {
        double taps[WINOGRAD_TAPS * WINOGRAD_TAPS];
        double points[WINOGRAD_MAX_SPAN * WINOGRAD_MAX_SPAN];
        for (int i = 0; i < count; i++) {
            const Scalar tap = elem_load(type, weights, (oc * count + i) * channels + ic);
            taps[i] = type == ELEM_F32 ? tap.f * factor : (double)tap.i;
        }
        winograd_filter(layer->form, taps, points);
        for (int i = 0; i < winograd_points(layer); i++)
            elem_store(winograd_storage(layer), transformed,
                       (oc * winograd_points(layer) + i) * channels + ic,
                       type == ELEM_F32 ? (Scalar){.f = points[i]}
                                        : (Scalar){.i = (int64_t)points[i]});
    }
}

static int64_t filter_length(const WinogradLayer *layer)
{
    return generic_points(layer->g, generic_reduction_axes(layer->g));
}

static int64_t transformed_count(const WinogradLayer *layer)
{
    return winograd_extent(layer, layer->oc) * winograd_extent(layer, layer->ic) *
           winograd_points(layer);
}

static const void *make_transformed(const Generic *g, const void *user)
{
    const WinogradLayer *layer = user;
    const int64_t length = filter_length(layer);
    void *weights = table_evaluate(g, layer->c.b, layer->c.b->axes, layer->form->type);
    void *transformed = arena_alloc(g->ctx, (size_t)transformed_count(layer),
                                    (size_t)elem_bytes(winograd_storage(layer)));
    for (int64_t oc = 0; oc < winograd_extent(layer, layer->oc); oc++) {
        const int exponent = layer->form->type == ELEM_F32
                                 ? filter_exponent((const float *)weights + oc * length, length)
                                 : 0;
        if (exponent != INT_MAX)
            transform_filter(layer, weights, oc, ldexp(1, -exponent), transformed);
    }
    heap_free(g->ctx, weights);
    return transformed;
}

/* A filter that is not finite gets NaN, which sends its tiles to the direct sums. */
static const void *make_scales(const Generic *g, const void *user)
{
    const WinogradLayer *layer = user;
    const WinogradForm *form = layer->form;
    float *weights = table_evaluate(g, layer->c.b, layer->c.b->axes, ELEM_F32);
    float *scales = NEW_ARRAY(g->ctx, float, winograd_extent(layer, layer->oc));
    for (int64_t oc = 0; oc < winograd_extent(layer, layer->oc); oc++) {
        const int exponent =
            filter_exponent(weights + oc * filter_length(layer), filter_length(layer));
        scales[oc] = exponent == INT_MAX
                         ? NAN
                         : (float)ldexp(1 / winograd_gain(form), exponent - INPUT_EXPONENT);
    }
    heap_free(g->ctx, weights);
    return scales;
}

TransformedFilters transform_filters(const Builder *b, const WinogradLayer *layer)
{
    const InputSet inputs = layer->c.b->inputs;
    const TableForm weights = {"weights", winograd_storage(layer), transformed_count(layer),
                               inputs};
    const TableForm scales = {"scale", ELEM_F32, winograd_extent(layer, layer->oc), inputs};
    TransformedFilters filters = {table_make(b, layer->g, weights, make_transformed, layer), NULL};
    if (layer->form->type == ELEM_F32)
        filters.scales = table_make(b, layer->g, scales, make_scales, layer);
    return filters;
}
