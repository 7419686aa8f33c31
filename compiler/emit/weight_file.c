#include "emit/weight_file.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/tosa2c_weight_file.h"
#include "support/integer.h"

enum { WEIGHT_FILE_VERSION = 1, COPIED_BYTES = 64 << 10 };

/* Each piece but the last is a whole number of words, which hash_piece() relies on. */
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
            weight_copy_bytes(text_extend(&out->text, (size_t)count), weight->elements, first,
                              count);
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

/* The header of an updatable file must not depend on the weights, so their hash goes at its end. */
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
