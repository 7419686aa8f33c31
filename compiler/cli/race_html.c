/* The race as one page that needs no other file and no script. Its charts are bars in tables. */
#include <inttypes.h>
#include <math.h>

#include "cli/race.h"

static const char style[] =
    ":root { color-scheme: light dark }\n"
    "body { font: 15px system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem "
    "}\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .3rem .6rem; text-align: right; white-space: nowrap }\n"
    "tr { border-bottom: 1px solid #8884 } .name { text-align: left } .wrong { color: #d33 }\n"
    ".chart { width: 35%; min-width: 8rem } .chart svg { display: block; width: 100%; height: 1rem "
    "}\n"
    "rect { fill: #3b7dd8 } line { stroke: currentColor; stroke-width: 2 }\n"
    "small { display: block; opacity: .7 }\n";

static void print_headings(const Race *race, const char *before, const char *after)
{
    printf("<table>\n<tr>%s%s<th>%s<th>Spread<th>Speed-up<th>%s%s\n", before,
           has_cycles(race) ? "<th>Modelled cycles" : "",
           counts_instructions(race) ? "Instructions" : "Median", rate_heading(race), after);
}

static void print_figures(const Race *race, const Figures *figures)
{
    if (has_cycles(race))
        printf("<td>%s", cost_cell(race, figures->cycles).text);
    printf("<td>%s<td>%.1f%%<td>%s<td>%s", cost_cell(race, figures->median).text,
           100 * figures->spread, ratio_cell(figures->speed_up).text,
           ratio_cell(figures->rate).text);
}

/* A bar, and a line from `low` to `high`; all three are shares of the cell's width. */
static void print_bar(double length, double low, double high)
{
    printf("<td class=chart><svg aria-hidden=true><rect width='%.2f%%' height='100%%'/>"
           "<line x1='%.2f%%' x2='%.2f%%' y1='50%%' y2='50%%'/></svg>\n",
           100 * length, 100 * low, 100 * high);
}

static void print_summary(const Race *race)
{
    const double tiny = 1e-12;
    double least = race->contestants[0].figures.low;
    for (size_t i = 0; i < race->count; i++)
        least = fmin(least, race->contestants[i].figures.low);
    print_headings(race, "<th class=name>Strategy<th>Threads",
                   "<th>Workspace<th>Code<th class=name>Speed (longer is faster)");
    for (size_t i = 0; i < race->count; i++) {
        const Contestant *contestant = &race->contestants[i];
        const Figures *figures = &contestant->figures;
        fputs("<tr><td class=name>", stdout);
        print_html_text(stdout, contestant->name);
        printf("%s<td>%d", contestant->measured->is_right ? "" : " <b class=wrong>wrong result</b>",
               contestant->measured->threads);
        print_figures(race, figures);
        printf("<td>%" PRId64 "<td>%" PRId64, contestant->measured->workspace_bytes,
               contestant->measured->code_bytes);
        print_bar(least / fmax(figures->median, tiny), least / fmax(figures->high, tiny),
                  least / fmax(figures->low, tiny));
    }
    puts("</table>");
}

static void print_layers(const Race *race, const Contestant *contestant)
{
    const tosa2c_measurement *measured = contestant->measured;
    double most = 1e-12;
    for (size_t i = 0; i < measured->layer_count; i++)
        most = fmax(most, contestant->layers[i].high);
    fputs("<h2>", stdout);
    print_html_text(stdout, contestant->name);
    printf(", threads %d</h2>\n", measured->threads);
    print_headings(race, "<th class=name>Layer<th>Line<th class=name>Strategy",
                   "<th>Of peak<th class=name>Bound by<th>Workspace<th>Code"
                   "<th class=name>Cost (longer is slower)");
    for (size_t i = 0; i < measured->layer_count; i++) {
        const tosa2c_layer_measurement *layer = measured->layers[i];
        const Figures *figures = &contestant->layers[i];
        printf("<tr><td class=name>%d %s<td>%d<td class=name>%s<small>%s</small>", layer->number,
               layer->name, layer->line, layer->strategy, layer_remark(layer));
        print_figures(race, figures);
        printf("<td>%s<td class=name>%s", share_cell(figures->share).text, bound_name(layer));
        printf("<td>%" PRId64 "<td>%" PRId64, layer->workspace_bytes, layer->code_bytes);
        print_bar(figures->median / most, figures->low / most, figures->high / most);
    }
    puts("</table>");
}

static void print_peaks(const Race *race, const tosa2c_measurement *measured)
{
    printf("<p>%s", peaks_heading(race));
    for (size_t i = 0; i < measured->peak_count; i++)
        printf("%s <b>%s</b> %s", i ? "," : "", measured->peaks[i]->name,
               peak_cell(race, measured->peaks[i]).text);
    puts("</p>");
}

void race_print_html(const Race *race)
{
    const tosa2c_measurement *first = race->contestants[0].measured;
    printf("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
           "<meta name=viewport content='width=device-width'>\n"
           "<title>tosa2c bench</title>\n<style>\n%s</style>\n<h1>",
           style);
    print_html_text(stdout, race->model);
    printf("</h1>\n<p>For %s, by ", first->target);
    print_html_text(stdout, first->compiler);
    fputs(", on ", stdout);
    print_html_text(stdout, race->processor);
    puts(". Sizes are in bytes. The line on a bar spans the middle half of the samples.</p>");
    print_summary(race);
    for (size_t i = 0; i < race->count && first->layer_count; i++)
        print_layers(race, &race->contestants[i]);
    if (first->layer_count)
        print_peaks(race, first);
    puts("</html>");
}
