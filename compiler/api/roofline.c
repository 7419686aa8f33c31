#include "api/roofline.h"

#include <math.h>
#include <string.h>

static double model_weight_bytes(const ScheduleFile *record)
{
    double bytes = 0;
    for (int i = 0; i < record->layers.count; i++)
        bytes += record->layers.items[i].work.weight_bytes;
    return bytes;
}

static Work timed_work(Context *ctx, const ScheduleFile *record, const LayerEntry *last)
{
    Work total = {0};
    for (const LayerEntry *layer = first_timed_with(record, last); layer <= last; layer++) {
        const Work *work = &layer->work;
        for (int i = 0; i < work->products.count; i++)
            VEC_PUSH(ctx, &total.products, work->products.items[i]);
        total.operations += work->operations;
        total.input_bytes += work->input_bytes;
        total.weight_bytes += work->weight_bytes;
        total.output_bytes += work->output_bytes;
        total.is_under_control_flow |= work->is_under_control_flow;
    }
    return total;
}

double largest_footprint(const ScheduleFile *record)
{
    double largest = 0;
    double bytes = 0;
    for (int i = 0; i < record->layers.count; i++) {
        const LayerEntry *layer = &record->layers.items[i];
        bytes += layer->work.input_bytes + layer->work.output_bytes;
        largest = fmax(largest, bytes);
        bytes = layer->is_timed_with_next ? bytes : 0;
    }
    return largest + model_weight_bytes(record);
}

static int level_that_holds(const Peaks *peaks, double bytes)
{
    int level = peaks->count - 1;
    while (peaks->items[level - 1].kind == PEAK_OF_BYTES &&
           bytes <= peaks->items[level - 1].capacity)
        level--;
    return level;
}

/* How much work there is for each peak. Between two readings of a layer's weights, all other
 * layers read theirs. So weights stay only in a level of memory that holds those of the whole
 * model. */
static const double *amounts_of(Context *ctx, const Work *work, double all_weights,
                                const Peaks *peaks)
{
    double *amounts = NEW_ARRAY(ctx, double, peaks->count);
    for (int i = 0; i < peaks->count; i++) {
        amounts[i] = peaks->items[i].kind == PEAK_OF_OPERATIONS ? work->operations : 0;
        for (int k = 0; k < work->products.count; k++)
            if (strcmp(work->products.items[k].instruction, peaks->items[i].name) == 0)
                amounts[i] += work->products.items[k].count;
    }
    const double activations = work->input_bytes + work->output_bytes;
    amounts[level_that_holds(peaks, activations + work->weight_bytes)] += activations;
    amounts[level_that_holds(peaks, activations + all_weights)] += work->weight_bytes;
    return amounts;
}

/* The costs of all peaks of one kind add up. The sum is named after the peak that adds the most. */
static Bound bound_of_kind(const Peaks *peaks, const double *amounts, PeakKind kind)
{
    Bound bound = {0};
    double largest = 0;
    for (int i = 0; i < peaks->count; i++) {
        const double cost = peaks->items[i].kind == kind ? amounts[i] / peaks->items[i].rate : 0;
        bound.cost += cost;
        bound.peak = cost > largest ? i : bound.peak;
        largest = fmax(largest, cost);
    }
    return bound;
}

/* Products, other operations and the moving of bytes may all overlap. */
Bound layer_bound(Context *ctx, const ScheduleFile *record, const LayerEntry *last,
                  const Peaks *peaks)
{
    Bound binding = {0};
    if (!peaks->count || last->is_timed_with_next)
        return binding;
    const Work work = timed_work(ctx, record, last);
    if (work.is_under_control_flow)
        return binding;
    const double *amounts = amounts_of(ctx, &work, model_weight_bytes(record), peaks);
    for (PeakKind kind = PEAK_OF_PRODUCTS; kind <= PEAK_OF_BYTES; kind++) {
        const Bound bound = bound_of_kind(peaks, amounts, kind);
        binding = bound.cost > binding.cost ? bound : binding;
    }
    return binding;
}
