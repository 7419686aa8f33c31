#include <inttypes.h>

#include "views/report.h"

/* The drawing is in percent, so that its text keeps its size on any screen. */
static double percent(int64_t part, int64_t whole)
{
    return 100 * (double)part / (double)whole;
}

static void print_axes(FILE *out, const tosa2c_report *report, int64_t bytes)
{
    enum { MOST_LABELS = 32, OFFSET_STEPS = 4 };
    const int64_t layers = (int64_t)report->layer_count;
    for (int64_t layer = 0; layer < layers; layer += 1 + layers / MOST_LABELS)
        fprintf(out, "<text x=%.3f%% y=100%% dy=16 text-anchor=middle>%" PRId64 "</text>\n",
                percent(2 * layer + 1, 2 * layers), layer + 1);
    for (int step = 0; step <= OFFSET_STEPS; step++)
        fprintf(out, "<text x=-6 y=%.0f%% dy=4 text-anchor=end>%" PRId64 "</text>\n",
                percent(OFFSET_STEPS - step, OFFSET_STEPS), bytes * step / OFFSET_STEPS);
}

static void draw_pool(FILE *out, const tosa2c_report *report, int pool, int64_t bytes)
{
    enum { HUE_STEP = 137 };
    const int64_t layers = (int64_t)report->layer_count;
    fputs("<figure><svg>\n", out);
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *b = report->buffers[i];
        if (b->pool != pool)
            continue;
        fprintf(out,
                "<rect x=%.3f%% y=%.3f%% width=%.3f%% height=%.3f%% fill='hsl(%zu 55%% 60%% / .6)'>"
                "<title>%" PRId64 " bytes at %" PRId64 ", layers %d to %d</title></rect>\n",
                percent(b->first_layer - 1, layers), percent(bytes - b->offset - b->bytes, bytes),
                percent(b->last_layer - b->first_layer + 1, layers), percent(b->bytes, bytes),
                (i + 1) * HUE_STEP % 360, b->bytes, b->offset, b->first_layer, b->last_layer);
    }
    print_axes(out, report, bytes);
    fputs("</svg></figure>\n", out);
}

static void print_workspace(FILE *out, const tosa2c_report *report)
{
    fputs("<h2>The workspace over time</h2>\n<p>Each box is a buffer: across, the layers that need "
          "it, and up, its bytes. Where boxes overlap, an output replaces its input.\n",
          out);
    if (!report->pool_count)
        draw_pool(out, report, 0, report->workspace_bytes);
    for (size_t i = 0; i < report->pool_count; i++) {
        const tosa2c_pool *pool = report->pools[i];
        fprintf(out, "<h3>%s: %" PRId64 " of %" PRId64 " bytes</h3>\n", pool->name, pool->bytes,
                pool->capacity);
        if (pool->bytes)
            draw_pool(out, report, (int)i, pool->bytes);
    }
}

static void print_row(FILE *out, const tosa2c_report *report, const tosa2c_layer *layer)
{
    fprintf(out, "<tr><td>%d<td class=text>%s<td class=name>", layer->number, layer->name);
    print_html_text(out, layer->model_name ? layer->model_name : "");
    fprintf(out, "<td>%d<td class=text>", layer->line);
    print_html_text(out, layer->shape);
    fprintf(out, "<td>%" PRId64 "<td>%" PRId64 "<td>%" PRId64, layer->macs, layer->weight_bytes,
            layer->live_bytes);
    if (report->compiler)
        fprintf(out, "<td>%" PRId64, layer->code_bytes);
    if (report->modelled_cycles > 0)
        fprintf(out, "<td>%.0f", layer->modelled_cycles);
    fputs("<td class=text>", out);
    print_schedule(out, layer, print_html_text);
}

void print_report_html(FILE *out, const char *model, const tosa2c_report *report)
{
    fputs("<!DOCTYPE html>\n<meta charset=utf-8>\n<title>tosa2c report</title>\n<style>\n"
          "body { font: 14px sans-serif; margin: 2em }\n"
          "h1 { font-size: 1.6em; overflow-wrap: anywhere }\n"
          "pre { white-space: pre-wrap }\n"
          "table { border-collapse: collapse }\n"
          "td, th { padding: .2em .7em; text-align: right; border-bottom: 1px solid #ddd }\n"
          ".text, .name { text-align: left }\n"
          ".name { overflow-wrap: anywhere }\n"
          ".name:not(:empty) { width: 30% }\n"
          "figure { margin: 0 0 3em 6em }\n"
          "svg { width: 100%; height: 22em; background: #f3f3f3; overflow: visible }\n"
          "text { font-size: 12px }\n"
          "rect { stroke: #333; stroke-width: .5 }\n</style>\n<h1>\n",
          out);
    print_html_text(out, model);
    fputs("</h1>\n<pre>\n", out);
    print_streaming(out, report, print_html_text);
    print_totals(out, report, print_html_text);
    fputs("</pre>\n", out);
    if (report->workspace_bytes && report->layer_count)
        print_workspace(out, report);
    fprintf(out,
            "<h2>Layers</h2>\n<table>\n<tr><th>Layer<th class=text>Op<th class=text>Name<th>Line"
            "<th class=text>Shapes<th>MACs<th>Weights<th>Live%s%s<th class=text>Schedule\n",
            report->compiler ? "<th>Code" : "",
            report->modelled_cycles > 0 ? "<th>Modelled cycles" : "");
    for (size_t i = 0; i < report->layer_count; i++)
        print_row(out, report, report->layers[i]);
    fputs("</table>\n", out);
}
