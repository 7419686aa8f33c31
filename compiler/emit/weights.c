#include "emit/weights.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "emit/c_text.h"
#include "ir/unseal.h"
#include "loops/buffer.h"
#include "loops/prim.h"
#include "runtime/tosa2c_weight_file.h"
#include "support/integer.h"

/* C compilers take minutes over megabytes of braces, and seconds over the same bytes as strings. A
 * row stays below the length of string that C99 guarantees. */
enum { MAX_BRACED_BYTES = 16 * 1024, ROW_BYTES = 4080, STRING_WIDTH = 4000, BRACE_WIDTH = 92 };

/* A C compiler takes about fifteen bytes of memory for each byte of a file's weights. */
enum { SOURCE_FILE_WEIGHTS = 32 << 20 };

enum { WEIGHT_FILE_VERSION = 1, FILE_ALIGNMENT = 64, COPIED_BYTES = 64 << 10 };

/* No literal keeps a NaN's bits, and tcc takes neither NAN nor INFINITY for a constant. */
static bool lacks_literals(const Attr *elements)
{
    const Elem elem = elements->type->elem;
    for (int64_t i = 0; (elem == ELEM_F32 || elem == ELEM_F64) && i < elements->count; i++)
        if (!isfinite(dense_at(elements, i).f))
            return true;
    return false;
}

static int64_t row_bytes(const Type *type)
{
    return min64(type_bytes(type), ROW_BYTES);
}

static bool is_braced(const Weights *weights, const Attr *elements)
{
    const int64_t most = !target_has(weights->interface->options->target, HAS_AMPLE_MEMORY)
                             ? 16 * MAX_BRACED_BYTES
                             : MAX_BRACED_BYTES;
    return type_bytes(elements->type) <= most && !lacks_literals(elements);
}

/* A constant and its reshaped forms are one array. */
static const void *array_identity(Context *ctx, const Attr *elements, uint64_t data)
{
    const uint64_t key[] = {data, (uint64_t)elements->count, elements->type->elem,
                            elements->is_splat};
    return intern_bytes(ctx, key, sizeof key);
}

/* Each entry point and tier has a layer of the same name. */
static const char *unique_name(Weights *weights, const char *name)
{
    Context *ctx = weights->interface->ctx;
    const char *stem = intern(ctx, format_string(ctx, "%s_%s", weights->interface->prefix, name));
    int *count = map_get(&weights->name_counts, stem);
    if (!count)
        map_put(ctx, &weights->name_counts, stem, count = NEW(ctx, int));
    return ++*count == 1 ? stem : format_string(ctx, "%s_v%d", stem, *count);
}

static Weight add_weight(Weights *weights, const Attr *elements, const char *name, bool is_in_file)
{
    Context *ctx = weights->interface->ctx;
    Weight weight = {unique_name(weights, name), .elements = elements, .is_in_file = is_in_file};
    const int64_t bytes = type_bytes(elements->type);
    if (weight.is_in_file) {
        weight.offset =
            round_up(max64(weights->file_bytes, TOSA_WEIGHTS_HEADER_BYTES), FILE_ALIGNMENT);
        weights->file_bytes = weight.offset + bytes;
        weight.reference = format_string(ctx, "WEIGHTS(const %s *, %" PRId64 ")",
                                         c_storage_type(elements->type->elem), weight.offset);
    } else {
        const bool braced = is_braced(weights, elements);
        weights->embedded_bytes += braced ? bytes : round_up(bytes, row_bytes(elements->type));
        weight.reference = braced ? weight.name : format_string(ctx, "%s.values", weight.name);
    }
    VEC_PUSH(ctx, &weights->items, weight);
    return weight;
}

/* Sealed constants may be equal by chance, unless they are forms of the same weights. */
static const Weight *equal_weight(Weights *weights, const Attr *elements, const char *name)
{
    Context *ctx = weights->interface->ctx;
    Weight *added = NEW(ctx, Weight);
    const bool is_sealed = dense_is_sealed(elements);
    elements = dense_unsealed(ctx, elements);
    if (is_sealed && !elements->origin) {
        *added = add_weight(weights, elements, name, true);
        return added;
    }
    const size_t bytes = (size_t)stored_bytes(elements);
    const void *content = array_identity(
        ctx, elements, (uint64_t)elements->origin << 32 | hash_bytes(elements->data, bytes));
    const Weight *latest = map_get(&weights->by_content, content);
    for (const Weight *known = latest; known; known = known->same_hash)
        if (memcmp(known->elements->data, elements->data, bytes) == 0)
            return known;
    *added = add_weight(weights, elements, name, weights->interface->options->weights_in_file);
    added->same_hash = latest;
    map_put(ctx, &weights->by_content, content, added);
    return added;
}

const char *weights_reference(Weights *weights, const Attr *elements, const char *name,
                              bool may_be_in_file)
{
    Context *ctx = weights->interface->ctx;
    if (!may_be_in_file && !dense_is_sealed(elements))
        return add_weight(weights, elements, name, false).reference;
    const void *address = array_identity(ctx, elements, (uintptr_t)dense_identity(elements));
    const Weight *weight = map_get(&weights->by_address, address);
    if (!weight)
        map_put(ctx, &weights->by_address, address, weight = equal_weight(weights, elements, name));
    return weight->reference;
}

const char *weights_number(Weights *weights, Elem elem, Scalar value)
{
    Context *ctx = weights->interface->ctx;
    const Attr *number = attr_splat(ctx, type_tensor_1d(ctx, elem, 1), value);
    return format_string(ctx, "*%s",
                         weights_reference(weights, dense_sealed(ctx, number, 0), "number", true));
}

void print_weight_declarations(Text *out, const Weights *weights)
{
    for (int i = 0; i < weights->items.count; i++) {
        const Weight *weight = &weights->items.items[i];
        const Type *type = weight->elements->type;
        const char *element = c_storage_type(type->elem);
        if (weight->is_in_file)
            continue;
        if (is_braced(weights, weight->elements))
            text_printf(out, "extern const %s %s[%" PRId64 "];\n", element, weight->name,
                        type_count(type));
        else
            text_printf(out,
                        "extern const union %s_data {\n    TOSA_ROWS(%" PRId64 ", %" PRId64
                        ");\n    %s values[%" PRId64 "];\n} %s;\n",
                        weight->name, ceil_div(type_bytes(type), ROW_BYTES), row_bytes(type),
                        element, type_count(type), weight->name);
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

static void copy_bytes(char *to, const Attr *elements, int64_t first, int64_t count)
{
    const char *bytes = elements->data;
    const int size = elem_bytes(elements->type->elem);
    if (!elements->is_splat)
        memcpy(to, bytes + first, (size_t)count);
    for (int64_t i = 0; elements->is_splat && i < count; i++)
        to[i] = bytes[(first + i) % size];
}

static void print_rows(Stream *stream, const Attr *elements)
{
    Text *out = &stream->text;
    const int64_t bytes = type_bytes(elements->type);
    char row[ROW_BYTES];
    for (int64_t first = 0; first < bytes; first += ROW_BYTES) {
        const size_t length = (size_t)min64(ROW_BYTES, bytes - first);
        copy_bytes(row, elements, first, (int64_t)length);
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

void print_weight_definitions(Stream *stream, const Weights *weights, int first, int end)
{
    const int64_t alignment = buffer_alignment(weights->interface->options->target);
    Text *out = &stream->text;
    for (int i = first; i < end; i++) {
        const Weight *weight = &weights->items.items[i];
        const Attr *elements = weight->elements;
        if (weight->is_in_file)
            continue;
        text_printf(out, "\nTOSA_ALIGNED(%" PRId64 ") TOSA_WEIGHTS const ", alignment);
        if (is_braced(weights, elements)) {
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

/* It offers the bytes only at multiples of FILE_ALIGNMENT. */
void write_weight_file(Stream *out, const void *source)
{
    const Weights *weights = source;
    text_append(&out->text, (const char *)weights->file_header, sizeof weights->file_header);
    int64_t written = TOSA_WEIGHTS_HEADER_BYTES;
    for (int i = 0; i < weights->items.count; i++) {
        const Weight *weight = &weights->items.items[i];
        if (!weight->is_in_file)
            continue;
        const size_t gap = (size_t)(weight->offset - written);
        memset(text_extend(&out->text, gap), 0, gap);
        const int64_t bytes = type_bytes(weight->elements->type);
        for (int64_t first = 0; first < bytes; first += COPIED_BYTES) {
            const int64_t count = min64(COPIED_BYTES, bytes - first);
            stream_offer(out);
            copy_bytes(text_extend(&out->text, (size_t)count), weight->elements, first, count);
        }
        written = weight->offset + bytes;
    }
    if (weights->ends_in_hash)
        text_append(&out->text, (const char *)&weights->file_hash, sizeof weights->file_hash);
}

/* tosa_weights_hash(), in pieces of which only the last may end inside a word. */
typedef struct {
    uint64_t words, tail;
} FileHash;

static void hash_piece(const char *bytes, size_t length, void *user)
{
    FileHash hash = *(FileHash *)user;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash.words = tosa_hash_step(hash.words, word);
    }
    for (; at < length; at++)
        hash.tail = hash.tail << 8 | (unsigned char)bytes[at];
    *(FileHash *)user = hash;
}

/* An updatable file is known by its structure alone, and ends with the hash of the rest. */
void finish_weight_file(Weights *weights, uint32_t code_hash)
{
    const bool is_updatable = weights->interface->options->updatable_weights;
    weights->file_bytes = max64(weights->file_bytes, TOSA_WEIGHTS_HEADER_BYTES);
    FileHash hash = {.words = (uint64_t)weights->file_bytes};
    stream_into(weights->interface->ctx, write_weight_file, weights, hash_piece, &hash);
    weights->file_hash = tosa_hash_step(hash.words, hash.tail);
    weights->ends_in_hash = is_updatable;
    weights->file_bytes += is_updatable ? (int64_t)sizeof weights->file_hash : 0;
    const struct {
        char name[8];
        uint64_t version, size;
        uint32_t hashes[2];
    } header = {"TOSA2CW",
                WEIGHT_FILE_VERSION,
                (uint64_t)weights->file_bytes,
                {is_updatable ? 0 : (uint32_t)(weights->file_hash >> 32), code_hash}};
    _Static_assert(sizeof header == TOSA_WEIGHTS_HEADER_BYTES,
                   "the runtime compares the whole header");
    memcpy(weights->file_header, &header, sizeof header);
}

void print_weight_check_signature(Text *out, const Interface *interface)
{
    text_printf(out, "int %s_check_weights(const void *weights, size_t bytes)", interface->prefix);
}

void print_weight_check(Text *out, const Weights *weights)
{
    const Interface *interface = weights->interface;
    const char *is_damaged =
        weights->ends_in_hash
            ? "tosa_weights_end_in_their_hash(weights, bytes) == 0"
            : format_string(out->ctx, "tosa_weights_hash(weights, bytes) != 0x%016" PRIx64 "ULL",
                            weights->file_hash);
    print_weight_check_signature(out, interface);
    text_printf(out,
                "\n{\n"
                "    if (bytes != (size_t)%s_WEIGHTS_BYTES ||\n"
                "        tosa_weights_match(weights, %s_weights_header) == 0 ||\n"
                "        %s) {\n"
                "        return TOSA2C_ERROR_WEIGHTS;\n"
                "    }\n"
                "    return 0;\n"
                "}\n\n",
                interface->macro_prefix, interface->prefix, is_damaged);
}
