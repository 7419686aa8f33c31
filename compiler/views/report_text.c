#include <inttypes.h>
#include <string.h>

#include "views/pools.h"
#include "views/report.h"

void print_totals(FILE *out, const tosa2c_report *report, TextPrinter *print)
{
    fprintf(out, "For %s: %" PRId64 " MACs", report->target, report->macs);
    if (report->entry_count > 1) {
        fputs(" in the entry point ", out);
        print(out, report->entry);
        fprintf(out, "; RAM and flash are for all %zu", report->entry_count);
    }
    fputc('\n', out);
    fprintf(out, "RAM:   %" PRId64 " bytes = workspace %" PRId64 " + state %" PRId64,
            report->ram_bytes, report->workspace_bytes, report->state_bytes);
    if (report->static_bytes)
        fprintf(out, " + library data %" PRId64, report->static_bytes);
    if (report->counts_stack)
        fprintf(out,
                " + stack %" PRId64 "; inputs and outputs outside the workspace are not counted",
                report->stack_bytes);
    else
        fprintf(out, "; the stack, and inputs and outputs outside the workspace, are not counted");
    print_pools(out, report->pool_count, report->pools);
    fprintf(out, "\nFlash: %" PRId64 " bytes ", report->flash_bytes);
    if (report->compiler) {
        fprintf(out, "= weights %" PRId64 " + code %" PRId64 ", linked alone by ",
                report->weight_bytes, report->code_bytes);
        print(out, report->compiler);
        fputc('\n', out);
    } else {
        fputs("of weights; to count the code too, name a C compiler with --cc\n", out);
    }
    if (report->modelled_cycles > 0)
        fprintf(out, "Time:  %.0f modelled cycles, with no wait states\n", report->modelled_cycles);
}

void print_schedule(FILE *out, const tosa2c_layer *layer, TextPrinter *print)
{
    fprintf(out, "%s%s%s", layer->strategy, layer->runs_with_next ? ", with the next" : "",
            *layer->schedule ? ": " : "");
    print(out, layer->schedule);
    fputc('\n', out);
}

/* A binary model has no lines. */
static void print_line(FILE *out, int line)
{
    if (line)
        fprintf(out, " %5d", line);
    else
        fprintf(out, " %5s", "-");
}

static void print_streamed_layer(FILE *out, const tosa2c_streamed_layer *layer, TextPrinter *print)
{
    print(out, layer->op);
    fprintf(out, "%*s", (int)(21 - strnlen(layer->op, 21)), "");
    print_line(out, layer->line);
    fprintf(out, " %7" PRId64 " %7" PRId64 "%s", layer->rows, layer->rows_per_call,
            layer->reason ? "  " : "");
    print(out, layer->reason ? layer->reason : "");
    if (!layer->line && layer->model_name) {
        fputs("  (layer '", out);
        print(out, layer->model_name);
        fputs("')", out);
    }
    fputc('\n', out);
}

void print_streaming(FILE *out, const tosa2c_report *report, TextPrinter *print)
{
    if (!report->streamed_layer_count)
        return;
    fprintf(out, "%-21s %5s %7s %7s  %s\n", "Streamed op", "Line", "Rows", "A call",
            "Recomputes, because");
    for (size_t i = 0; i < report->streamed_layer_count; i++)
        print_streamed_layer(out, report->streamed_layers[i], print);
    fputc('\n', out);
}

void print_report_text(FILE *out, const tosa2c_report *report)
{
    enum { WIDEST_SHAPES = 56 };
    int width = (int)strlen("Shapes");
    for (size_t i = 0; i < report->layer_count; i++) {
        const size_t length = strlen(report->layers[i]->shape);
        width = length <= WIDEST_SHAPES && (int)length > width ? (int)length : width;
    }
    fprintf(out, "%5s %-18s %5s %-*s %11s %9s %9s%s%s  %s\n", "Layer", "Op", "Line", width,
            "Shapes", "MACs", "Weights", "Live", report->compiler ? "   Code" : "",
            report->modelled_cycles > 0 ? " Modelled cycles" : "", "Schedule");
    for (size_t i = 0; i < report->layer_count; i++) {
        const tosa2c_layer *layer = report->layers[i];
        fprintf(out, "%5d %-18s", layer->number, layer->name);
        print_line(out, layer->line);
        fprintf(out, " %-*s %11" PRId64 " %9" PRId64 " %9" PRId64, width, layer->shape, layer->macs,
                layer->weight_bytes, layer->live_bytes);
        if (report->compiler)
            fprintf(out, " %6" PRId64, layer->code_bytes);
        if (report->modelled_cycles > 0)
            fprintf(out, " %15.0f", layer->modelled_cycles);
        fputs("  ", out);
        print_schedule(out, layer, print_terminal_text);
    }
    fputc('\n', out);
    print_streaming(out, report, print_terminal_text);
    print_totals(out, report, print_terminal_text);
}
