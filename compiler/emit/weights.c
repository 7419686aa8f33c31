#include "emit/weights.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "emit/c_text.h"
#include "ir/unseal.h"
#include "support/integer.h"

/* C compilers take minutes over megabytes of braces, and seconds over the same bytes as strings. */
enum { MAX_BRACED_BYTES = 16 * 1024 };

/* No literal keeps a NaN's bits, and tcc takes neither NAN nor INFINITY for a constant. */
static bool lacks_literals(const Attr *elements)
{
    const Elem elem = elements->type->elem;
    for (int64_t i = 0; (elem == ELEM_F32 || elem == ELEM_F64) && i < elements->count; i++)
        if (!isfinite(dense_at(elements, i).f))
            return true;
    return false;
}

int64_t weight_row_bytes(const Type *type)
{
    return min64(type_bytes(type), WEIGHT_ROW_BYTES);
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

/* Layers of different entry points or tiers may have the same name. */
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
            round_up(max64(weights->file_bytes, TOSA_WEIGHTS_HEADER_BYTES), WEIGHT_FILE_ALIGNMENT);
        weights->file_bytes = weight.offset + bytes;
        weight.reference = format_string(ctx, "WEIGHTS(const %s *, %" PRId64 ")",
                                         c_storage_type(elements->type->elem), weight.offset);
    } else {
        weight.is_braced = is_braced(weights, elements);
        weights->embedded_bytes +=
            weight.is_braced ? bytes : round_up(bytes, weight_row_bytes(elements->type));
        weight.reference =
            weight.is_braced ? weight.name : format_string(ctx, "%s.values", weight.name);
    }
    VEC_PUSH(ctx, &weights->items, weight);
    return weight;
}

/* Sealed constants that are equal now may differ after retraining. So they are shared only if they
 * were made from the same weights. */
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

void weight_copy_bytes(char *to, const Attr *elements, int64_t first, int64_t count)
{
    const char *bytes = elements->data;
    const int size = elem_bytes(elements->type->elem);
    if (!elements->is_splat)
        memcpy(to, bytes + first, (size_t)count);
    for (int64_t i = 0; elements->is_splat && i < count; i++)
        to[i] = bytes[(first + i) % size];
}
