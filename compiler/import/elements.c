#include "import/elements.h"

#include <inttypes.h>
#include <string.h>

#include "ir/collector.h"
#include "support/integer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "constants are used as files hold them");

void check_constant_type(Context *ctx, Loc loc, const Type *type)
{
    if (type->kind != TYPE_TENSOR || !type_is_static(type))
        diag_fatal(ctx, loc, "elements literal type must have static shape, and be a tensor");
}

uint64_t load_little_endian(const void *bytes, int size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, (size_t)size);
    return value;
}

Scalar scalar_from_bits(Elem elem, uint64_t bits)
{
    if (!elem_is_float(elem))
        return elem_narrow(elem, (Scalar){.i = (int64_t)bits});
    void *const storage = &(union {
        uint64_t bits;
        double f64;
        float f32;
        uint16_t half;
    }){bits};
    return elem_load(elem, storage, 0);
}

static int64_t packed_bytes(int64_t count, int bits)
{
    return bits < 8 ? ceil_div(count, 8 / bits) : saturating_mul(count, bits / 8);
}

static int stored_bits(Elem elem, Packing packing, int64_t count, int64_t length)
{
    if (elem == ELEM_I1)
        return packing == PACKING_DENSE_BITS || (packing == PACKING_DENSE && length != count) ? 1
                                                                                              : 8;
    if (elem == ELEM_I4)
        return packing == PACKING_FLATBUFFER ? 4 : 8;
    return elem_bits(elem);
}

static const void *unpack(Context *ctx, Elem elem, int bits, int64_t count, const uint8_t *bytes)
{
    const size_t size = (size_t)elem_bytes(elem);
    if (elem_bits(elem) == 8 * elem_bytes(elem))
        return (uintptr_t)bytes % size ? arena_copy(ctx, bytes, (size_t)count, size) : bytes;
    void *data = arena_alloc(ctx, (size_t)count, size);
    for (int64_t i = 0; i < count; i++) {
        const uint64_t field = bits < 8 ? (uint64_t)(bytes[i * bits / 8] >> (i * bits % 8))
                                        : load_little_endian(bytes + i * (bits / 8), bits / 8);
        const bool is_boolean_byte = elem == ELEM_I1 && bits == 8;
        elem_store(elem, data, i, (Scalar){.i = is_boolean_byte ? field != 0 : (int64_t)field});
    }
    return data;
}

const Attr *splat_from_bytes(Context *ctx, const Type *type, const void *element)
{
    Attr *splat = COPY_ARRAY(ctx, Attr, attr_dense(ctx, type, element), 1);
    splat->is_splat = true;
    return splat;
}

const Attr *elements_from_bytes(Reader *reader, Loc loc, const Type *type, Packing packing,
                                const void *bytes, size_t length)
{
    Context *ctx = reader->ctx;
    const Elem elem = type->elem;
    const int64_t count = type_count(type);
    const int64_t given = (int64_t)length;
    const int bits = stored_bits(elem, packing, count, given);
    const int64_t needed = packed_bytes(count, bits);
    const bool is_padded = packing == PACKING_FLATBUFFER || (bits == 1 && given == count);
    if (given == needed || (is_padded && given > needed)) {
        const void *data = unpack(ctx, elem, bits, count, bytes);
        /* Many constants may name one resource, and each would get a copy. */
        if (data != bytes && packing == PACKING_RESOURCE)
            reader_expand(reader, loc, (Expansion){.bytes = given});
        if (data != bytes)
            leave_to_collector(ctx, bytes, length);
        return attr_dense_collected(ctx, type, data);
    }

    const bool may_be_splat = packing == PACKING_DENSE || packing == PACKING_DENSE_BITS;
    if (!may_be_splat || given != packed_bytes(1, bits) ||
        (bits == 1 && *(const uint8_t *)bytes > 1 && *(const uint8_t *)bytes != UINT8_MAX))
        diag_fatal(ctx, loc,
                   "the constant holds %zu bytes, but its %" PRId64 " elements of type %s take "
                   "%" PRId64,
                   length, count, elem_name(elem), needed);
    return splat_from_bytes(ctx, type, unpack(ctx, elem, bits, 1, bytes));
}
