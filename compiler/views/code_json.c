#include "views/pools.h"

enum { JSON_FORMAT_VERSION = 1 };

static json_t *ports_to_json(size_t count, const tosa2c_port *const *ports)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const tosa2c_port *port = ports[i];
        json_t *shape = json_array();
        for (int d = 0; d < port->rank; d++)
            shape = with_item(shape, json_integer(port->shape[d]));
        const bool is_quantized = port->scale > 0;
        list = with_item(
            list, json_pack("{s:o, s:s, s:o, s:o, s:o}", "name", text_to_json(port->name), "type",
                            port->element_type, "shape", shape, "scale",
                            is_quantized ? json_real(port->scale) : json_null(), "zero_point",
                            is_quantized ? json_integer(port->zero_point) : json_null()));
    }
    return list;
}

static json_t *entries_to_json(const tosa2c_code *code)
{
    json_t *list = json_array();
    for (size_t i = 0; i < code->entry_count; i++) {
        const tosa2c_entry *entry = code->entries[i];
        list =
            with_item(list, json_pack("{s:o, s:s, s:o, s:o}", "name", text_to_json(entry->name),
                                      "function", entry->function, "inputs",
                                      ports_to_json(entry->input_count, entry->inputs), "outputs",
                                      ports_to_json(entry->output_count, entry->outputs)));
    }
    return list;
}

json_t *code_to_json(const tosa2c_code *code, const char *directory)
{
    json_t *files = json_array();
    for (size_t i = 0; i < code->file_count; i++)
        files = with_item(files, text_to_json(code->files[i]->name));
    json_t *sources = json_array();
    for (size_t i = 0; i < code->source_count; i++)
        sources = with_item(sources, text_to_json(code->sources[i]));
    return json_pack("{s:i, s:s, s:s, s:s, s:I, s:I, s:I, s:b, s:b, s:o, s:o, s:o, s:o, s:o}",
                     "version", JSON_FORMAT_VERSION, "prefix", code->prefix, "target", code->target,
                     "cflags", code->cflags, "workspace_bytes", (json_int_t)code->workspace_bytes,
                     "state_bytes", (json_int_t)code->state_bytes, "weight_bytes",
                     (json_int_t)code->weight_bytes, "needs_libm", code->needs_libm,
                     "has_parallel_loops", code->has_parallel_loops, "directory",
                     text_to_json(directory), "files", files, "sources", sources, "entries",
                     entries_to_json(code), "pools", pools_to_json(code->pool_count, code->pools));
}
