#include "cli/race.h"

#include <stdlib.h>
#include <string.h>

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Figures figures_of(const tosa2c_measurement *measured, const double *samples, int64_t macs)
{
    const size_t count = measured->sample_count;
    double *sorted =
        memcpy(or_die(malloc(count * sizeof *sorted)), samples, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    Figures figures = {.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                       .low = sorted[count / 4],
                       .high = sorted[count - 1 - count / 4]};
    free(sorted);
    if (figures.median > 0) {
        figures.spread = (figures.high - figures.low) / 2 / figures.median;
        figures.rate = (double)macs / figures.median * (measured->counts_instructions ? 1 : 1e-9);
    }
    return figures;
}

/* A kernel that several layers share is timed under the last of them. */
static size_t first_of_kernel(const tosa2c_measurement *measured, size_t last)
{
    while (last > 0 && measured->layers[last - 1]->runs_with_next)
        last--;
    return last;
}

static bool are_alike(const tosa2c_layer_measurement *a, const tosa2c_layer_measurement *b)
{
    return a->offset == b->offset && strcmp(a->name, b->name) == 0;
}

static size_t count_alike(const tosa2c_measurement *measured, size_t end,
                          const tosa2c_layer_measurement *layer)
{
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += are_alike(measured->layers[i], layer);
    return count;
}

/* Strategies fuse and number layers differently, but a layer keeps its place in the model. An op
 * that makes several, as a transposed convolution does, keeps their order. */
static bool find_counterpart(const tosa2c_measurement *baseline, const tosa2c_measurement *measured,
                             size_t index, size_t *counterpart)
{
    const tosa2c_layer_measurement *layer = measured->layers[index];
    if (count_alike(baseline, baseline->layer_count, layer) !=
        count_alike(measured, measured->layer_count, layer))
        return false;
    size_t left = count_alike(measured, index + 1, layer);
    for (size_t k = 0; left; k++) {
        left -= are_alike(baseline->layers[k], layer);
        *counterpart = k;
    }
    return true;
}

static double ranked_cost(const Race *race, const Figures *figures)
{
    return has_cycles(race) ? figures->cycles : figures->median;
}

/* The baseline's cost for the layers of the kernel that ends with `last`. It is 0 unless the
 * baseline has those layers, and times them apart from all others. */
static double baseline_cost(const Race *race, const tosa2c_measurement *measured, size_t last)
{
    const Contestant *baseline = &race->contestants[0];
    const size_t first = first_of_kernel(measured, last);
    double cost = 0;
    for (size_t i = first; i <= last; i++) {
        size_t k = 0;
        if (!find_counterpart(baseline->measured, measured, i, &k) ||
            (i == last && baseline->measured->layers[k]->runs_with_next) ||
            (i == first && first_of_kernel(baseline->measured, k) != k))
            return 0;
        cost += ranked_cost(race, &baseline->layers[k]);
    }
    return cost;
}

static void evaluate_layers(const Race *race, Contestant *contestant)
{
    const tosa2c_measurement *measured = contestant->measured;
    contestant->layers = or_die(calloc(measured->layer_count + 1, sizeof(Figures)));
    for (size_t i = 0; i < measured->layer_count; i++) {
        int64_t macs = 0;
        for (size_t k = first_of_kernel(measured, i); k <= i; k++)
            macs += measured->layers[k]->macs;
        Figures *figures = &contestant->layers[i];
        *figures = figures_of(measured, measured->layers[i]->samples, macs);
        figures->cycles = measured->layers[i]->modelled_cycles;
        if (ranked_cost(race, figures) <= 0)
            continue;
        figures->speed_up = contestant == race->contestants
                                ? 1
                                : baseline_cost(race, measured, i) / ranked_cost(race, figures);
        figures->share = measured->layers[i]->least_cost / figures->median;
    }
}

void race_evaluate(Race *race)
{
    const Contestant *baseline = &race->contestants[0];
    for (size_t i = 0; i < race->count; i++) {
        Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        contestant->figures = figures_of(measured, measured->samples, measured->macs);
        contestant->figures.cycles = measured->modelled_cycles;
        if (ranked_cost(race, &contestant->figures) > 0)
            contestant->figures.speed_up =
                ranked_cost(race, &baseline->figures) / ranked_cost(race, &contestant->figures);
        evaluate_layers(race, contestant);
    }
}

bool counts_instructions(const Race *race)
{
    return race->contestants[0].measured->counts_instructions;
}

bool has_cycles(const Race *race)
{
    for (size_t i = 0; i < race->count; i++)
        if (race->contestants[i].measured->modelled_cycles <= 0)
            return false;
    return true;
}

Cell cost_cell(const Race *race, double cost)
{
    Cell cell = {"-"};
    if (cost > 0 && counts_instructions(race))
        snprintf(cell.text, sizeof cell.text, "%.0f", cost);
    else if (cost >= 1e-3)
        snprintf(cell.text, sizeof cell.text, "%.2f ms", cost * 1e3);
    else if (cost > 0)
        snprintf(cell.text, sizeof cell.text, "%.2f us", cost * 1e6);
    return cell;
}

Cell ratio_cell(double ratio)
{
    Cell cell = {"-"};
    if (ratio > 0)
        snprintf(cell.text, sizeof cell.text, "%.2f", ratio);
    return cell;
}

Cell share_cell(double share)
{
    Cell cell = {"-"};
    if (share > 0)
        snprintf(cell.text, sizeof cell.text, "%.*f%%", share < 0.01 ? 1 : 0, 100 * share);
    return cell;
}

static const char *unit_symbol(const tosa2c_peak *peak)
{
    if (strcmp(peak->unit, "products") == 0)
        return "MAC";
    return strcmp(peak->unit, "bytes") == 0 ? "B" : "op";
}

Cell peak_cell(const Race *race, const tosa2c_peak *peak)
{
    Cell cell;
    if (counts_instructions(race))
        snprintf(cell.text, sizeof cell.text, "%g %s", peak->rate, unit_symbol(peak));
    else
        snprintf(cell.text, sizeof cell.text, "%.1f G%s/s", peak->rate * 1e-9, unit_symbol(peak));
    return cell;
}

const char *peaks_heading(const Race *race)
{
    if (!race->contestants[0].measured->peak_count)
        return "No peaks: an emulator's times say nothing of a processor's.";
    return counts_instructions(race) ? "Peaks of one instruction:" : "Peaks of one core:";
}

const char *bound_name(const tosa2c_layer_measurement *layer)
{
    return layer->bound ? layer->bound->name : "";
}

const char *rate_heading(const Race *race)
{
    return counts_instructions(race) ? "MAC/instr" : "GMAC/s";
}

const char *layer_remark(const tosa2c_layer_measurement *layer)
{
    static const char *const remarks[2][2] = {
        {"", "timed with the next"},
        {"default: the strategy does not apply",
         "default: the strategy does not apply; timed with the next"},
    };
    return remarks[layer->took_default][layer->runs_with_next];
}
