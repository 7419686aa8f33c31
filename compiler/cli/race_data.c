/* The race as CSV and as JSON. */
#include <inttypes.h>
#include <string.h>

#include "cli/race.h"

enum { JSON_FORMAT_VERSION = 1 };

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

static void print_csv_end(const Figures *figures)
{
    printf(figures->cycles > 0 ? ",%.0f\n" : ",\n", figures->cycles);
}

void race_print_csv(const Race *race)
{
    puts("name,threads,right,unit,median,spread,speed_up,rate,macs,code_bytes,workspace_bytes,"
         "layer,layer_name,line,layer_strategy,remark,peak_share,bound,modelled_cycles");
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        print_csv_start(race, contestant, &contestant->figures);
        printf(",%" PRId64 ",%" PRId64 ",%" PRId64 ",,,,,,,", measured->macs, measured->code_bytes,
               measured->workspace_bytes);
        print_csv_end(&contestant->figures);
        for (size_t k = 0; k < measured->layer_count; k++) {
            const tosa2c_layer_measurement *layer = measured->layers[k];
            print_csv_start(race, contestant, &contestant->layers[k]);
            printf(",%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%s,%d,%s,%s,%.4f,%s", layer->macs,
                   layer->code_bytes, layer->workspace_bytes, layer->number, layer->name,
                   layer->line, layer->strategy, layer_remark(layer), contestant->layers[k].share,
                   bound_name(layer));
            print_csv_end(&contestant->layers[k]);
        }
    }
}

static json_t *with_figures(json_t *object, const Figures *figures, const double *samples,
                            size_t count)
{
    json_t *raw = json_array();
    for (size_t i = 0; i < count; i++)
        raw = with_item(raw, json_real(samples[i]));
    object = with_member(object, "median", json_real(figures->median));
    object = with_member(object, "spread", json_real(figures->spread));
    object = with_member(object, "speed_up", json_real(figures->speed_up));
    object = with_member(object, "rate", json_real(figures->rate));
    object = with_member(object, "samples", raw);
    if (figures->cycles > 0)
        object = with_member(object, "modelled_cycles", json_integer((json_int_t)figures->cycles));
    return object;
}

static json_t *layers_to_json(const Contestant *contestant)
{
    json_t *layers = json_array();
    for (size_t i = 0; i < contestant->measured->layer_count; i++) {
        const tosa2c_layer_measurement *layer = contestant->measured->layers[i];
        json_t *object = json_pack(
            "{s:i, s:s, s:i, s:s, s:b, s:b, s:I, s:I, s:I, s:f, s:s?}", "layer", layer->number,
            "name", layer->name, "line", layer->line, "strategy", layer->strategy, "took_default",
            layer->took_default, "runs_with_next", layer->runs_with_next, "macs",
            (json_int_t)layer->macs, "code_bytes", (json_int_t)layer->code_bytes, "workspace_bytes",
            (json_int_t)layer->workspace_bytes, "peak_share", contestant->layers[i].share, "bound",
            layer->bound ? layer->bound->name : NULL);
        layers = with_item(layers, with_figures(object, &contestant->layers[i], layer->samples,
                                                contestant->measured->sample_count));
    }
    return layers;
}

static json_t *peaks_to_json(const tosa2c_measurement *measured)
{
    json_t *peaks = json_array();
    for (size_t i = 0; i < measured->peak_count; i++) {
        const tosa2c_peak *peak = measured->peaks[i];
        peaks = with_item(peaks, json_pack("{s:s, s:s, s:f}", "name", peak->name, "unit",
                                           peak->unit, "rate", peak->rate));
    }
    return peaks;
}

void race_print_json(const Race *race)
{
    json_t *results = json_array();
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const tosa2c_measurement *measured = contestant->measured;
        json_t *object = json_pack(
            "{s:o, s:i, s:b, s:I, s:I, s:I, s:I, s:o}", "name", text_to_json(contestant->name),
            "threads", measured->threads, "right", measured->is_right, "macs",
            (json_int_t)measured->macs, "workspace_bytes", (json_int_t)measured->workspace_bytes,
            "weight_bytes", (json_int_t)measured->weight_bytes, "code_bytes",
            (json_int_t)measured->code_bytes, "layers", layers_to_json(contestant));
        results = with_item(results, with_figures(object, &contestant->figures, measured->samples,
                                                  measured->sample_count));
    }
    const tosa2c_measurement *first = race->contestants[0].measured;
    print_json(json_pack("{s:i, s:o, s:s, s:o, s:o, s:s, s:o, s:o}", "version", JSON_FORMAT_VERSION,
                         "model", text_to_json(race->model), "target", first->target, "compiler",
                         text_to_json(first->compiler), "cpu", text_to_json(race->processor),
                         "unit", unit_name(race), "peaks", peaks_to_json(first), "results",
                         results));
}
