#include "views/pools.h"
#include "views/report.h"

enum { JSON_FORMAT_VERSION = 1 };

static json_t *with_cycles(json_t *object, const tosa2c_report *report, double cycles)
{
    if (report->modelled_cycles > 0)
        object = with_member(object, "modelled_cycles", json_integer((json_int_t)cycles));
    return object;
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
    json_t *layers = json_array();
    for (size_t i = 0; i < report->streamed_layer_count; i++) {
        const tosa2c_streamed_layer *layer = report->streamed_layers[i];
        layers = with_item(layers, json_pack("{s:o, s:o, s:i, s:I, s:I, s:o}", "op",
                                             text_to_json(layer->op), "name",
                                             text_to_json(layer->model_name), "line", layer->line,
                                             "rows", (json_int_t)layer->rows, "rows_per_call",
                                             (json_int_t)layer->rows_per_call, "reason",
                                             text_to_json(layer->reason)));
    }
    return layers;
}

json_t *report_to_json(const char *model, const tosa2c_report *report)
{
    json_t *layers = json_array();
    json_t *buffers = json_array();
    json_t *entries = json_array();
    for (size_t i = 0; i < report->entry_count; i++)
        entries = with_item(entries, text_to_json(report->entries[i]->name));
    for (size_t i = 0; i < report->layer_count; i++)
        layers = with_item(layers, with_cycles(layer_to_json(report->layers[i]), report,
                                               report->layers[i]->modelled_cycles));
    for (size_t i = 0; i < report->buffer_count; i++) {
        const tosa2c_buffer *buffer = report->buffers[i];
        buffers = with_item(buffers,
                            json_pack("{s:I, s:I, s:i, s:i, s:i}", "offset",
                                      (json_int_t)buffer->offset, "bytes",
                                      (json_int_t)buffer->bytes, "first_layer", buffer->first_layer,
                                      "last_layer", buffer->last_layer, "pool", buffer->pool));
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
    object = with_member(object, "stack_bytes",
                         report->counts_stack ? json_integer(report->stack_bytes) : json_null());
    return with_cycles(object, report, report->modelled_cycles);
}
