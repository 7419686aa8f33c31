#include "cli/race.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"

enum { JSON_FORMAT_VERSION = 1 };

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

/* Strategies fuse and number layers differently, but a layer keeps its place in the model. */
static double baseline_cost(const Contestant *baseline, const tosa2c_measurement *measured,
                            size_t last)
{
    double cost = 0;
    for (size_t i = first_of_kernel(measured, last); i <= last; i++) {
        for (size_t k = 0; k < baseline->measured->layer_count; k++) {
            const tosa2c_layer_measurement *other = baseline->measured->layers[k];
            if (other->offset != measured->layers[i]->offset ||
                strcmp(other->name, measured->layers[i]->name) != 0)
                continue;
            if ((i == last && other->runs_with_next) ||
                (i == first_of_kernel(measured, last) &&
                 first_of_kernel(baseline->measured, k) != k))
                return 0;
            cost += baseline->layers[k].median;
            break;
        }
    }
    return cost;
}

static void evaluate_layers(Contestant *contestant, const Contestant *baseline)
{
    const tosa2c_measurement *measured = contestant->measured;
    contestant->layers = or_die(calloc(measured->layer_count + 1, sizeof(Figures)));
    for (size_t i = 0; i < measured->layer_count; i++) {
        int64_t macs = 0;
        for (size_t k = first_of_kernel(measured, i); k <= i; k++)
            macs += measured->layers[k]->macs;
        Figures *figures = &contestant->layers[i];
        *figures = figures_of(measured, measured->layers[i]->samples, macs);
        if (measured->layers[i]->runs_with_next)
            figures->rate = 0;
        else if (figures->median > 0)
            figures->speed_up =
                contestant == baseline ? 1 : baseline_cost(baseline, measured, i) / figures->median;
    }
}

void race_evaluate(Race *race)
{
    const Contestant *baseline = &race->contestants[0];
    for (size_t i = 0; i < race->count; i++) {
        Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        contestant->figures = figures_of(measured, measured->samples, measured->macs);
        if (contestant->figures.median > 0)
            contestant->figures.speed_up = baseline->figures.median / contestant->figures.median;
        evaluate_layers(contestant, baseline);
    }
}

static bool counts_instructions(const Race *race)
{
    return race->contestants[0].measured->counts_instructions;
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

static void print_headings(const Race *race)
{
    printf(" %12s %7s %9s %9s", counts_instructions(race) ? "instructions" : "median", "spread",
           "speed-up", rate_heading(race));
}

static void print_figures(const Race *race, const Figures *figures)
{
    printf(" %12s %6.1f%% %9s %9s", cost_cell(race, figures->median).text, 100 * figures->spread,
           ratio_cell(figures->speed_up).text, ratio_cell(figures->rate).text);
}

static void print_layers(const Race *race, const Contestant *contestant)
{
    printf("\n%s, threads %d:\n%5s %-20s %6s %-11s", contestant->name,
           contestant->measured->threads, "layer", "", "line", "strategy");
    print_headings(race);
    printf(" %10s %8s\n", "workspace", "code");
    for (size_t i = 0; i < contestant->measured->layer_count; i++) {
        const tosa2c_layer_measurement *layer = contestant->measured->layers[i];
        printf("%5d %-20s %6d %-11s", layer->number, layer->name, layer->line, layer->strategy);
        print_figures(race, &contestant->layers[i]);
        printf(" %10" PRId64 " %8" PRId64 "%s%s\n", layer->workspace_bytes, layer->code_bytes,
               *layer_remark(layer) ? "  " : "", layer_remark(layer));
    }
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
}

static const char *unit_name(const Race *race)
{
    return counts_instructions(race) ? "instructions" : "seconds";
}

/* A spreadsheet would take a name that starts with one of these for a formula. */
static void print_csv_start(const Race *race, const Contestant *contestant, const Figures *figures)
{
    fputs(strchr("=+-@\t\r", *contestant->name) ? "\"'" : "\"", stdout);
    for (const char *c = contestant->name; *c; c++)
        printf(*c == '"' ? "\"%c" : "%c", *c);
    printf("\",%d,%s,%s,%.6g,%.4f,%.4f,%.4f", contestant->measured->threads,
           contestant->measured->is_right ? "true" : "false", unit_name(race), figures->median,
           figures->spread, figures->speed_up, figures->rate);
}

void race_print_csv(const Race *race)
{
    puts("name,threads,right,unit,median,spread,speed_up,rate,macs,code_bytes,workspace_bytes,"
         "layer,layer_name,line,layer_strategy,remark");
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        print_csv_start(race, contestant, &contestant->figures);
        printf(",%" PRId64 ",%" PRId64 ",%" PRId64 ",,,,,\n", measured->macs, measured->code_bytes,
               measured->workspace_bytes);
        for (size_t k = 0; k < measured->layer_count; k++) {
            const tosa2c_layer_measurement *layer = measured->layers[k];
            print_csv_start(race, contestant, &contestant->layers[k]);
            printf(",%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%s,%d,%s,%s\n", layer->macs,
                   layer->code_bytes, layer->workspace_bytes, layer->number, layer->name,
                   layer->line, layer->strategy, layer_remark(layer));
        }
    }
}

static json_t *with_figures(json_t *object, const Figures *figures, const double *samples,
                            size_t count)
{
    json_t *raw = or_die(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(raw, json_real(samples[i]));
    json_object_update_new(
        or_die(object), or_die(json_pack("{s:f, s:f, s:f, s:f, s:o}", "median", figures->median,
                                         "spread", figures->spread, "speed_up", figures->speed_up,
                                         "rate", figures->rate, "samples", raw)));
    return object;
}

static json_t *layers_to_json(const Contestant *contestant)
{
    json_t *layers = or_die(json_array());
    for (size_t i = 0; i < contestant->measured->layer_count; i++) {
        const tosa2c_layer_measurement *layer = contestant->measured->layers[i];
        json_t *object =
            json_pack("{s:i, s:s, s:i, s:s, s:b, s:b, s:I, s:I, s:I}", "layer", layer->number,
                      "name", layer->name, "line", layer->line, "strategy", layer->strategy,
                      "took_default", layer->took_default, "runs_with_next", layer->runs_with_next,
                      "macs", (json_int_t)layer->macs, "code_bytes", (json_int_t)layer->code_bytes,
                      "workspace_bytes", (json_int_t)layer->workspace_bytes);
        json_array_append_new(layers, with_figures(object, &contestant->layers[i], layer->samples,
                                                   contestant->measured->sample_count));
    }
    return layers;
}

void race_print_json(const Race *race)
{
    json_t *results = or_die(json_array());
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        json_t *object = json_pack(
            "{s:o, s:i, s:b, s:I, s:I, s:I, s:I, s:o}", "name", text_to_json(contestant->name),
            "threads", measured->threads, "right", measured->is_right, "macs",
            (json_int_t)measured->macs, "workspace_bytes", (json_int_t)measured->workspace_bytes,
            "weight_bytes", (json_int_t)measured->weight_bytes, "code_bytes",
            (json_int_t)measured->code_bytes, "layers", layers_to_json(contestant));
        json_array_append_new(results, with_figures(object, &contestant->figures, measured->samples,
                                                    measured->sample_count));
    }
    const tosa2c_measurement *first = race->contestants[0].measured;
    print_json(json_pack("{s:i, s:o, s:s, s:o, s:o, s:s, s:o}", "version", JSON_FORMAT_VERSION,
                         "model", text_to_json(race->model), "target", first->target, "compiler",
                         text_to_json(first->compiler), "cpu", text_to_json(race->processor),
                         "unit", unit_name(race), "results", results));
}
