#include "emit/weight_source.h"

#include <inttypes.h>

#include "emit/c_text.h"
#include "loops/buffer.h"
#include "loops/prim.h"
#include "support/integer.h"

enum { STRING_WIDTH = 4000, BRACE_WIDTH = 92 };

/* A C compiler takes about fifteen bytes of memory for each byte of a file's weights. */
enum { SOURCE_FILE_WEIGHTS = 32 << 20 };

static void print_declarations(Text *out, const Weights *weights)
{
    for (int i = 0; i < weights->items.count; i++) {
        const Weight *weight = &weights->items.items[i];
        const Type *type = weight->elements->type;
        const char *element = c_storage_type(type->elem);
        if (weight->is_in_file)
            continue;
        if (weight->is_braced)
            text_printf(out, "extern const %s %s[%" PRId64 "];\n", element, weight->name,
                        type_count(type));
        else
            text_printf(out,
                        "union %s_data {\n    TOSA_ROWS(%" PRId64 ", %" PRId64
                        ");\n    %s values[%" PRId64 "];\n};\nextern const union %s_data %s;\n",
                        weight->name, ceil_div(type_bytes(type), WEIGHT_ROW_BYTES),
                        weight_row_bytes(type), element, type_count(type), weight->name,
                        weight->name);
    }
}

static void print_element(Text *out, const Attr *elements, int64_t index)
{
    const Elem elem = elements->type->elem;
    if (!c_small_float(elem)) {
        c_literal(out, compute_type(elem), dense_at(elements, index));
        return;
    }
    const Elem bits = elem_bytes(elem) == 1 ? ELEM_U8 : ELEM_U16;
    text_printf(out, "0x%" PRIx64,
                elem_load(bits, elements->data, elements->is_splat ? 0 : index).i);
}

static void print_braces(Text *out, const Attr *elements)
{
    size_t line_start = out->length;
    for (int64_t i = 0; i < elements->count; i++) {
        if (i == 0 || out->length - line_start > BRACE_WIDTH) {
            line_start = out->length;
            text_puts(out, "\n   ");
        }
        text_putc(out, ' ');
        print_element(out, elements, i);
        text_putc(out, ',');
    }
}

static void print_rows(Stream *stream, const Attr *elements)
{
    Text *out = &stream->text;
    const int64_t bytes = type_bytes(elements->type);
    char row[WEIGHT_ROW_BYTES];
    for (int64_t first = 0; first < bytes; first += WEIGHT_ROW_BYTES) {
        const size_t length = (size_t)min64(WEIGHT_ROW_BYTES, bytes - first);
        weight_copy_bytes(row, elements, first, (int64_t)length);
        text_puts(out, first ? " TOSA_NEXT_ROW" : "");
        for (size_t done = 0; done < length;) {
            text_putc(out, '\n');
            done += c_string(out, row + done, length - done, STRING_WIDTH);
        }
        stream_offer(stream);
    }
}

int weight_source_end(const Weights *weights, int first)
{
    int end = first;
    for (int64_t bytes = 0; end < weights->items.count && bytes < SOURCE_FILE_WEIGHTS; end++)
        if (!weights->items.items[end].is_in_file)
            bytes += type_bytes(weights->items.items[end].elements->type);
    return end;
}

static void print_definitions(Stream *stream, const Weights *weights, int first, int end)
{
    const int64_t alignment = buffer_alignment(weights->interface->options->target);
    Text *out = &stream->text;
    for (int i = first; i < end; i++) {
        const Weight *weight = &weights->items.items[i];
        const Attr *elements = weight->elements;
        if (weight->is_in_file)
            continue;
        text_printf(out, "\nTOSA_ALIGNED(%" PRId64 ") TOSA_WEIGHTS const ", alignment);
        if (weight->is_braced) {
            text_printf(out, "%s %s[%" PRId64 "] = {", c_storage_type(elements->type->elem),
                        weight->name, elements->count);
            print_braces(out, elements);
            text_puts(out, "\n};\n");
        } else {
            text_printf(out, "union %s_data %s = {{", weight->name, weight->name);
            print_rows(stream, elements);
            text_puts(out, "\n}};\n");
        }
        stream_offer(stream);
    }
}

void print_weight_header(Text *out, const Weights *weights)
{
    const Interface *interface = weights->interface;
    print_banner(out, interface);
    text_printf(out, "#ifndef %s_WEIGHTS_H\n#define %s_WEIGHTS_H\n\n#include \"tosa2c_base.h\"\n\n",
                interface->macro_prefix, interface->macro_prefix);
    print_declarations(out, weights);
    text_puts(out, "\n#endif\n");
}

void print_weight_source(Stream *out, const void *weight_source)
{
    const WeightSource *source = weight_source;
    const Interface *interface = source->weights->interface;
    print_banner(&out->text, interface);
    text_printf(&out->text, "#include \"%s_weights.h\"\n", interface->prefix);
    print_definitions(out, source->weights, source->first, source->end);
}
