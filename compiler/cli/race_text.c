/* The race as tables for a terminal. */
#include <inttypes.h>
#include <string.h>

#include "cli/race.h"

static void print_headings(const Race *race)
{
    if (has_cycles(race))
        printf(" %15s", "modelled cycles");
    printf(" %12s %7s %9s %9s", counts_instructions(race) ? "instructions" : "median", "spread",
           "speed-up", rate_heading(race));
}

static void print_figures(const Race *race, const Figures *figures)
{
    if (has_cycles(race))
        printf(" %15s", cost_cell(race, figures->cycles).text);
    printf(" %12s %6.1f%% %9s %9s", cost_cell(race, figures->median).text, 100 * figures->spread,
           ratio_cell(figures->speed_up).text, ratio_cell(figures->rate).text);
}

static void print_layers(const Race *race, const Contestant *contestant)
{
    printf("\n%s, threads %d:\n%5s %-22s %6s %-11s", contestant->name,
           contestant->measured->threads, "layer", "", "line", "strategy");
    print_headings(race);
    printf(" %7s %-10s %10s %8s\n", "of peak", "bound by", "workspace", "code");
    for (size_t i = 0; i < contestant->measured->layer_count; i++) {
        const tosa2c_layer_measurement *layer = contestant->measured->layers[i];
        printf("%5d %-22s %6d %-11s", layer->number, layer->name, layer->line, layer->strategy);
        print_figures(race, &contestant->layers[i]);
        printf(" %7s %-10s", share_cell(contestant->layers[i].share).text, bound_name(layer));
        printf(" %10" PRId64 " %8" PRId64 "%s%s\n", layer->workspace_bytes, layer->code_bytes,
               *layer_remark(layer) ? "  " : "", layer_remark(layer));
    }
}

static void print_peaks(const Race *race, const tosa2c_measurement *measured)
{
    printf("\n%s\n", peaks_heading(race));
    for (size_t i = 0; i < measured->peak_count; i++)
        printf("  %-10s %s\n", measured->peaks[i]->name, peak_cell(race, measured->peaks[i]).text);
}

void race_print_text(const Race *race)
{
    const tosa2c_measurement *first = race->contestants[0].measured;
    int width = (int)strlen("strategy");
    for (size_t i = 0; i < race->count; i++)
        if ((int)strlen(race->contestants[i].name) > width)
            width = (int)strlen(race->contestants[i].name);
    printf("%s for %s, by %s, on %s\n\n%-*s %7s", race->model, first->target, first->compiler,
           race->processor, width, "strategy", "threads");
    print_headings(race);
    printf(" %10s %8s  result\n", "workspace", "code");
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        printf("%-*s %7d", width, contestant->name, measured->threads);
        print_figures(race, &contestant->figures);
        printf(" %10" PRId64 " %8" PRId64 "  %s\n", measured->workspace_bytes, measured->code_bytes,
               measured->is_right ? "right" : "WRONG");
    }
    for (size_t i = 0; i < race->count && first->layer_count; i++)
        print_layers(race, &race->contestants[i]);
    if (first->layer_count)
        print_peaks(race, first);
}
