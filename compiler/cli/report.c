/* tosa2c report */
#include <inttypes.h>
#include <string.h>

#include "cli/json.h"

enum { JSON_FORMAT_VERSION = 1 };

static void print_totals(const tosa2c_report *report)
{
    printf("For %s: %" PRId64 " MACs; RAM %" PRId64 " bytes (workspace %" PRId64 ", state %" PRId64
           "); flash %" PRId64 " bytes of weights, plus the code\n",
           report->target, report->macs, report->workspace_bytes + report->state_bytes,
           report->workspace_bytes, report->state_bytes, report->weight_bytes);
}

static void print_text(const tosa2c_report *report)
{
    printf("%5s %-18s %5s %-24s %11s %9s %9s  %s\n", "Layer", "Op", "Line", "Shape", "MACs",
           "Weights", "Live", "Schedule");
    for (size_t i = 0; i < report->layer_count; i++) {
        const tosa2c_layer *layer = report->layers[i];
        printf("%5d %-18s %5d %-24s %11" PRId64 " %9" PRId64 " %9" PRId64 "  %s%s: %s\n",
               layer->number, layer->name, layer->line, layer->shape, layer->macs,
               layer->weight_bytes, layer->live_bytes, layer->strategy,
               layer->runs_with_next ? ", with the next" : "", layer->schedule);
    }
    print_totals(report);
}

static json_t *layer_to_json(const tosa2c_layer *layer)
{
    return json_pack("{s:i, s:s, s:o, s:i, s:s, s:s, s:s, s:b, s:I, s:I, s:I}", "number",
                     layer->number, "op", layer->name, "name", text_to_json(layer->model_name),
                     "line", layer->line, "shape", layer->shape, "strategy", layer->strategy,
                     "schedule", layer->schedule, "runs_with_next", layer->runs_with_next, "macs",
                     (json_int_t)layer->macs, "weight_bytes", (json_int_t)layer->weight_bytes,
                     "live_bytes", (json_int_t)layer->live_bytes);
}

static void print_as_json(const char *model, const tosa2c_report *report)
{
    json_t *layers = or_die(json_array());
    json_t *buffers = or_die(json_array());
    for (size_t i = 0; i < report->layer_count; i++)
        json_array_append_new(layers, or_die(layer_to_json(report->layers[i])));
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *buffer = report->buffers[i];
        json_array_append_new(
            buffers, or_die(json_pack("{s:I, s:I, s:i, s:i}", "offset", (json_int_t)buffer->offset,
                                      "bytes", (json_int_t)buffer->bytes, "first_layer",
                                      buffer->first_layer, "last_layer", buffer->last_layer)));
    }
    print_json(json_pack("{s:i, s:o, s:s, s:I, s:I, s:I, s:I, s:o, s:o}", "version",
                         JSON_FORMAT_VERSION, "model", text_to_json(model), "target",
                         report->target, "macs", (json_int_t)report->macs, "workspace_bytes",
                         (json_int_t)report->workspace_bytes, "state_bytes",
                         (json_int_t)report->state_bytes, "weight_bytes",
                         (json_int_t)report->weight_bytes, "layers", layers, "buffers", buffers));
}

static void print_workspace(const tosa2c_report *report)
{
    printf("<h2>The workspace over time</h2>\n<p>Layers run from left to right, and offsets from "
           "top to bottom.\n"
           "<svg viewBox='0 0 %zu %" PRId64 "' preserveAspectRatio=none>\n",
           report->layer_count, report->workspace_bytes);
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *b = report->buffers[i];
        printf("<rect x=%d y=%" PRId64 " width=%d height=%" PRId64 "><title>%" PRId64
               " bytes at %" PRId64 ", layers %d to %d</title></rect>\n",
               b->first_layer - 1, b->offset, b->last_layer - b->first_layer + 1, b->bytes,
               b->bytes, b->offset, b->first_layer, b->last_layer);
    }
    puts("</svg>");
}

static void print_html(const char *model, const tosa2c_report *report)
{
    puts("<!DOCTYPE html>\n<meta charset=utf-8>\n<title>tosa2c report</title>\n<style>\n"
         "body { font: 14px sans-serif; margin: 2em }\n"
         "table { border-collapse: collapse }\n"
         "td, th { padding: .2em .7em; text-align: right; border-bottom: 1px solid #ddd }\n"
         ".text { text-align: left }\n"
         "svg { display: block; width: 100%; height: 20em; background: #f3f3f3 }\n"
         "rect { fill: #58b9; stroke: #246; vector-effect: non-scaling-stroke }\n</style>\n<h1>");
    print_html_text(model);
    puts("</h1>\n<p>");
    print_totals(report);
    if (report->buffer_count)
        print_workspace(report);
    puts("<h2>Layers</h2>\n<table>\n<tr><th>Layer<th class=text>Op<th class=text>Name<th>Line<th "
         "class=text>Shape<th>MACs<th>Weights<th>Live<th class=text>Schedule");
    for (size_t i = 0; i < report->layer_count; i++) {
        const tosa2c_layer *layer = report->layers[i];
        printf("<tr><td>%d<td class=text>%s<td class=text>", layer->number, layer->name);
        print_html_text(layer->model_name ? layer->model_name : "");
        printf("<td>%d<td class=text>%s<td>%" PRId64 "<td>%" PRId64 "<td>%" PRId64
               "<td class=text>%s: %s\n",
               layer->line, layer->shape, layer->macs, layer->weight_bytes, layer->live_bytes,
               layer->strategy, layer->schedule);
    }
    puts("</table>");
}

static tosa2c_status run(Invocation *invocation)
{
    const char *format = flag_value(invocation, "format", "text");
    tosa2c_model *model = NULL;
    const tosa2c_report *report = NULL;
    tosa2c_status status = tosa2c_load_file(invocation->context, invocation->model_path, &model);
    if (!status)
        status = tosa2c_make_report(model, invocation->options, &report);
    if (status)
        return status;
    if (strcmp(format, "json") == 0)
        print_as_json(invocation->model_path, report);
    else if (strcmp(format, "html") == 0)
        print_html(invocation->model_path, report);
    else
        print_text(report);
    return TOSA2C_OK;
}

const Subcommand report_command = {
    .name = "report",
    .summary = "Show each layer's work, weights, schedule and memory",
    .usage = "MODEL [--format=text|json|html] [OPTION]...",
    .flags =
        (const Flag[]){
            {"format", 0, "text|json|html", "How to write the report",
             (const char *const[]){"text", "json", "html", NULL}},
            {0},
        },
    .option_groups = COMPILING_OPTIONS,
    .run = run,
};
