/* tosa2c report */
#include <inttypes.h>
#include <string.h>

#include "cli/json.h"
#include "cli/pools.h"

enum { JSON_FORMAT_VERSION = 1 };

/* `print` writes what may hold any character. */
static void print_totals(const tosa2c_report *report, void (*print)(const char *))
{
    printf("For %s: %" PRId64 " MACs", report->target, report->macs);
    if (report->entry_count > 1) {
        fputs(" in the entry point ", stdout);
        print(report->entry);
        printf("; RAM and flash are for all %zu", report->entry_count);
    }
    putchar('\n');
    printf("RAM:   %" PRId64 " bytes = workspace %" PRId64 " + state %" PRId64, report->ram_bytes,
           report->workspace_bytes, report->state_bytes);
    if (report->static_bytes)
        printf(" + library data %" PRId64, report->static_bytes);
    printf("; the stack, and inputs and outputs outside the workspace, are not counted");
    print_pools(report->pool_count, report->pools);
    printf("\nFlash: %" PRId64 " bytes ", report->flash_bytes);
    if (report->compiler) {
        printf("= weights %" PRId64 " + code %" PRId64 ", linked alone by ", report->weight_bytes,
               report->code_bytes);
        print(report->compiler);
        putchar('\n');
    } else {
        puts("of weights; to count the code too, name a C compiler with --cc");
    }
    if (report->modelled_cycles > 0)
        printf("Time:  %.0f modelled cycles, with no wait states\n", report->modelled_cycles);
}

static void print_schedule(const tosa2c_layer *layer, void (*print)(const char *))
{
    printf("%s%s%s", layer->strategy, layer->runs_with_next ? ", with the next" : "",
           *layer->schedule ? ": " : "");
    print(layer->schedule);
    putchar('\n');
}

static void print_plain_text(const char *text)
{
    fputs(text, stdout);
}

static void print_streaming(const tosa2c_report *report, void (*print)(const char *))
{
    if (!report->streamed_layer_count)
        return;
    printf("%-21s %5s %7s %7s  %s\n", "Streamed op", "Line", "Rows", "A call",
           "Recomputes, because");
    for (size_t i = 0; i < report->streamed_layer_count; i++) {
        const tosa2c_streamed_layer *layer = report->streamed_layers[i];
        print(layer->op);
        printf("%*s %5d %7" PRId64 " %7" PRId64 "%s", (int)(21 - strnlen(layer->op, 21)), "",
               layer->line, layer->rows, layer->rows_per_call, layer->reason ? "  " : "");
        print(layer->reason ? layer->reason : "");
        putchar('\n');
    }
    putchar('\n');
}

static void print_text(const tosa2c_report *report)
{
    enum { WIDEST_SHAPES = 56 };
    int width = (int)strlen("Shapes");
    for (size_t i = 0; i < report->layer_count; i++) {
        const size_t length = strlen(report->layers[i]->shape);
        width = length <= WIDEST_SHAPES && (int)length > width ? (int)length : width;
    }
    printf("%5s %-18s %5s %-*s %11s %9s %9s%s%s  %s\n", "Layer", "Op", "Line", width, "Shapes",
           "MACs", "Weights", "Live", report->compiler ? "   Code" : "",
           report->modelled_cycles > 0 ? " Modelled cycles" : "", "Schedule");
    for (size_t i = 0; i < report->layer_count; i++) {
        const tosa2c_layer *layer = report->layers[i];
        printf("%5d %-18s %5d %-*s %11" PRId64 " %9" PRId64 " %9" PRId64, layer->number,
               layer->name, layer->line, width, layer->shape, layer->macs, layer->weight_bytes,
               layer->live_bytes);
        if (report->compiler)
            printf(" %6" PRId64, layer->code_bytes);
        if (report->modelled_cycles > 0)
            printf(" %15.0f", layer->modelled_cycles);
        fputs("  ", stdout);
        print_schedule(layer, print_plain_text);
    }
    putchar('\n');
    print_streaming(report, print_plain_text);
    print_totals(report, print_plain_text);
}

static json_t *with_cycles(json_t *object, const tosa2c_report *report, double cycles)
{
    if (report->modelled_cycles > 0)
        json_object_set_new(or_die(object), "modelled_cycles", json_integer((json_int_t)cycles));
    return or_die(object);
}

static json_t *layer_to_json(const tosa2c_layer *layer)
{
    return json_pack("{s:i, s:s, s:o, s:i, s:s, s:s, s:s, s:b, s:I, s:I, s:I, s:I}", "number",
                     layer->number, "op", layer->name, "name", text_to_json(layer->model_name),
                     "line", layer->line, "shape", layer->shape, "strategy", layer->strategy,
                     "schedule", layer->schedule, "runs_with_next", layer->runs_with_next, "macs",
                     (json_int_t)layer->macs, "weight_bytes", (json_int_t)layer->weight_bytes,
                     "live_bytes", (json_int_t)layer->live_bytes, "code_bytes",
                     (json_int_t)layer->code_bytes);
}

static json_t *streaming_to_json(const tosa2c_report *report)
{
    json_t *layers = or_die(json_array());
    for (size_t i = 0; i < report->streamed_layer_count; i++) {
        const tosa2c_streamed_layer *layer = report->streamed_layers[i];
        json_array_append_new(
            layers, or_die(json_pack(
                        "{s:o, s:o, s:i, s:I, s:I, s:o}", "op", text_to_json(layer->op), "name",
                        text_to_json(layer->model_name), "line", layer->line, "rows",
                        (json_int_t)layer->rows, "rows_per_call", (json_int_t)layer->rows_per_call,
                        "reason", text_to_json(layer->reason))));
    }
    return layers;
}

static void print_as_json(const char *model, const tosa2c_report *report)
{
    json_t *layers = or_die(json_array());
    json_t *buffers = or_die(json_array());
    json_t *entries = or_die(json_array());
    for (size_t i = 0; i < report->entry_count; i++)
        json_array_append_new(entries, text_to_json(report->entries[i]->name));
    for (size_t i = 0; i < report->layer_count; i++)
        json_array_append_new(layers, with_cycles(layer_to_json(report->layers[i]), report,
                                                  report->layers[i]->modelled_cycles));
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *buffer = report->buffers[i];
        json_array_append_new(
            buffers,
            or_die(json_pack("{s:I, s:I, s:i, s:i, s:i}", "offset", (json_int_t)buffer->offset,
                             "bytes", (json_int_t)buffer->bytes, "first_layer", buffer->first_layer,
                             "last_layer", buffer->last_layer, "pool", buffer->pool)));
    }
    json_t *object = json_pack(
        "{s:i, s:o, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o, "
        "s:o}",
        "version", JSON_FORMAT_VERSION, "model", text_to_json(model), "target", report->target,
        "macs", (json_int_t)report->macs, "ram_bytes", (json_int_t)report->ram_bytes, "flash_bytes",
        (json_int_t)report->flash_bytes, "workspace_bytes", (json_int_t)report->workspace_bytes,
        "state_bytes", (json_int_t)report->state_bytes, "weight_bytes",
        (json_int_t)report->weight_bytes, "static_bytes", (json_int_t)report->static_bytes,
        "code_bytes", (json_int_t)report->code_bytes, "compiler", text_to_json(report->compiler),
        "layers", layers, "buffers", buffers, "streamed_layers", streaming_to_json(report), "entry",
        text_to_json(report->entry), "entries", entries, "pools",
        pools_to_json(report->pool_count, report->pools));
    print_json(with_cycles(object, report, report->modelled_cycles));
}

/* The drawing is in percent, so that its text keeps its size on any screen. */
static double percent(int64_t part, int64_t whole)
{
    return 100 * (double)part / (double)whole;
}

static void print_axes(const tosa2c_report *report, int64_t bytes)
{
    enum { MOST_LABELS = 32, OFFSET_STEPS = 4 };
    const int64_t layers = (int64_t)report->layer_count;
    for (int64_t layer = 0; layer < layers; layer += 1 + layers / MOST_LABELS)
        printf("<text x=%.3f%% y=100%% dy=16 text-anchor=middle>%" PRId64 "</text>\n",
               percent(2 * layer + 1, 2 * layers), layer + 1);
    for (int step = 0; step <= OFFSET_STEPS; step++)
        printf("<text x=-6 y=%.0f%% dy=4 text-anchor=end>%" PRId64 "</text>\n",
               percent(OFFSET_STEPS - step, OFFSET_STEPS), bytes * step / OFFSET_STEPS);
}

static void draw_pool(const tosa2c_report *report, int pool, int64_t bytes)
{
    enum { HUE_STEP = 137 };
    const int64_t layers = (int64_t)report->layer_count;
    puts("<figure><svg>");
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *b = report->buffers[i];
        if (b->pool != pool)
            continue;
        printf("<rect x=%.3f%% y=%.3f%% width=%.3f%% height=%.3f%% fill='hsl(%zu 55%% 60%% / .6)'>"
               "<title>%" PRId64 " bytes at %" PRId64 ", layers %d to %d</title></rect>\n",
               percent(b->first_layer - 1, layers), percent(bytes - b->offset - b->bytes, bytes),
               percent(b->last_layer - b->first_layer + 1, layers), percent(b->bytes, bytes),
               (i + 1) * HUE_STEP % 360, b->bytes, b->offset, b->first_layer, b->last_layer);
    }
    print_axes(report, bytes);
    puts("</svg></figure>");
}

static void print_workspace(const tosa2c_report *report)
{
    puts("<h2>The workspace over time</h2>\n<p>Each box is a buffer: across, the layers that need "
         "it, and up, its bytes. Where boxes overlap, an output replaces its input.");
    if (!report->pool_count)
        draw_pool(report, 0, report->workspace_bytes);
    for (size_t i = 0; i < report->pool_count; i++) {
        const tosa2c_pool *pool = report->pools[i];
        printf("<h3>%s: %" PRId64 " of %" PRId64 " bytes</h3>\n", pool->name, pool->bytes,
               pool->capacity);
        if (pool->bytes)
            draw_pool(report, (int)i, pool->bytes);
    }
}

static void print_row(const tosa2c_report *report, const tosa2c_layer *layer)
{
    printf("<tr><td>%d<td class=text>%s<td class=name>", layer->number, layer->name);
    print_html_text(layer->model_name ? layer->model_name : "");
    printf("<td>%d<td class=text>", layer->line);
    print_html_text(layer->shape);
    printf("<td>%" PRId64 "<td>%" PRId64 "<td>%" PRId64, layer->macs, layer->weight_bytes,
           layer->live_bytes);
    if (report->compiler)
        printf("<td>%" PRId64, layer->code_bytes);
    if (report->modelled_cycles > 0)
        printf("<td>%.0f", layer->modelled_cycles);
    fputs("<td class=text>", stdout);
    print_schedule(layer, print_html_text);
}

static void print_html(const char *model, const tosa2c_report *report)
{
    puts("<!DOCTYPE html>\n<meta charset=utf-8>\n<title>tosa2c report</title>\n<style>\n"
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
         "rect { stroke: #333; stroke-width: .5 }\n</style>\n<h1>");
    print_html_text(model);
    puts("</h1>\n<pre>");
    print_streaming(report, print_html_text);
    print_totals(report, print_html_text);
    puts("</pre>");
    if (report->workspace_bytes && report->layer_count)
        print_workspace(report);
    printf("<h2>Layers</h2>\n<table>\n<tr><th>Layer<th class=text>Op<th class=text>Name<th>Line"
           "<th class=text>Shapes<th>MACs<th>Weights<th>Live%s%s<th class=text>Schedule\n",
           report->compiler ? "<th>Code" : "",
           report->modelled_cycles > 0 ? "<th>Modelled cycles" : "");
    for (size_t i = 0; i < report->layer_count; i++)
        print_row(report, report->layers[i]);
    puts("</table>");
}

static tosa2c_status describe(const Invocation *invocation, const tosa2c_model *model,
                              const char *entry, const tosa2c_report **report)
{
    const tosa2c_status status =
        entry ? tosa2c_options_set(invocation->options, "entry-point", entry) : TOSA2C_OK;
    return status ? status : tosa2c_make_report(model, invocation->options, report);
}

static tosa2c_status print_later_entries(const Invocation *invocation, const tosa2c_model *model,
                                         const tosa2c_report *first)
{
    for (size_t i = 1; i < first->entry_count; i++) {
        const tosa2c_report *report = NULL;
        const tosa2c_status status = describe(invocation, model, first->entries[i]->name, &report);
        if (status)
            return status;
        putchar('\n');
        print_text(report);
    }
    return TOSA2C_OK;
}

static tosa2c_status run(Invocation *invocation)
{
    const char *format = flag_value(invocation, "format", "text");
    tosa2c_model *model = NULL;
    const tosa2c_report *report = NULL;
    tosa2c_status status = tosa2c_load_files(invocation->context, invocation->model_count,
                                             invocation->model_paths, &model);
    if (!status)
        status = describe(invocation, model, flag_value(invocation, "entry-point", NULL), &report);
    if (status)
        return status;
    if (strcmp(format, "json") == 0)
        print_as_json(invocation->model_path, report);
    else if (strcmp(format, "html") == 0)
        print_html(invocation->model_path, report);
    else
        print_text(report);
    const bool shows_all = strcmp(format, "text") == 0 && !flag_given(invocation, "entry-point");
    return shows_all ? print_later_entries(invocation, model, report) : TOSA2C_OK;
}

const Subcommand report_command = {
    .name = "report",
    .summary = "Show each layer's work, weights, schedule and memory",
    .usage = "MODEL... [--format=text|json|html] [OPTION]...",
    .flags =
        (const Flag[]){
            {"format", 0, "text|json|html", "How to write the report", FLAG_PLAIN},
            {"entry-point", 0, "NAME",
             "Of several, the one to describe (default: each in text, else the first)", FLAG_PLAIN},
            {"cc", 0, "COMMAND", "The C compiler whose code is counted (default: a board's own)",
             FLAG_OPTION},
            {"cflags", 0, "FLAGS", "More flags for it, such as -Os", FLAG_OPTION},
            {0},
        },
    .option_groups = COMPILING_OPTIONS,
    .takes_models = true,
    .run = run,
};
