#include "ir/elem.h"

#include <string.h>

#include "runtime/tosa2c_float.h"

typedef enum { SIGNED, UNSIGNED, BOOLEAN, FLOAT } ElemClass;

static const struct {
    const char *name;
    int bits, bytes;
    ElemClass class;
} elems[ELEM_COUNT] = {
    [ELEM_NONE] = {"none", 1, 1, BOOLEAN},     [ELEM_I1] = {"i1", 1, 1, BOOLEAN},
    [ELEM_I4] = {"i4", 4, 1, SIGNED},          [ELEM_I8] = {"i8", 8, 1, SIGNED},
    [ELEM_I16] = {"i16", 16, 2, SIGNED},       [ELEM_I32] = {"i32", 32, 4, SIGNED},
    [ELEM_I48] = {"i48", 48, 8, SIGNED},       [ELEM_I64] = {"i64", 64, 8, SIGNED},
    [ELEM_U8] = {"ui8", 8, 1, UNSIGNED},       [ELEM_U16] = {"ui16", 16, 2, UNSIGNED},
    [ELEM_U32] = {"ui32", 32, 4, UNSIGNED},    [ELEM_INDEX] = {"index", 64, 8, SIGNED},
    [ELEM_F8E4M3] = {"f8E4M3FN", 8, 1, FLOAT}, [ELEM_F8E5M2] = {"f8E5M2", 8, 1, FLOAT},
    [ELEM_F16] = {"f16", 16, 2, FLOAT},        [ELEM_BF16] = {"bf16", 16, 2, FLOAT},
    [ELEM_F32] = {"f32", 32, 4, FLOAT},        [ELEM_F64] = {"f64", 64, 8, FLOAT},
};

const char *elem_name(Elem elem)
{
    return elems[elem].name;
}

Elem elem_from_name(const char *name, size_t length)
{
    for (Elem elem = ELEM_I1; elem < ELEM_COUNT; elem++)
        if (strlen(elems[elem].name) == length && memcmp(elems[elem].name, name, length) == 0)
            return elem;
    return ELEM_NONE;
}

int elem_bits(Elem elem)
{
    return elems[elem].bits;
}

int elem_bytes(Elem elem)
{
    return elems[elem].bytes;
}

bool elem_is_float(Elem elem)
{
    return elems[elem].class == FLOAT;
}

bool elem_is_unsigned(Elem elem)
{
    return elems[elem].class == UNSIGNED;
}

Elem elem_signless(Elem elem)
{
    switch (elem) {
    case ELEM_U8: return ELEM_I8;
    case ELEM_U16: return ELEM_I16;
    case ELEM_U32: return ELEM_I32;
    default: return elem;
    }
}

int64_t elem_max(Elem elem)
{
    return (int64_t)(UINT64_MAX >> (64 - elems[elem].bits) >> (elems[elem].class == SIGNED));
}

int64_t elem_min(Elem elem)
{
    return elems[elem].class == SIGNED ? -elem_max(elem) - 1 : 0;
}

Scalar elem_load(Elem elem, const void *data, int64_t index)
{
    const uint8_t *bytes = data;
    const uint16_t *halves = data;
    switch (elem) {
    case ELEM_I4:
    case ELEM_I8: return (Scalar){.i = ((const int8_t *)data)[index]};
    case ELEM_I16: return (Scalar){.i = ((const int16_t *)data)[index]};
    case ELEM_I32: return (Scalar){.i = ((const int32_t *)data)[index]};
    case ELEM_I48:
    case ELEM_I64:
    case ELEM_INDEX: return (Scalar){.i = ((const int64_t *)data)[index]};
    case ELEM_U16: return (Scalar){.i = halves[index]};
    case ELEM_U32: return (Scalar){.i = ((const uint32_t *)data)[index]};
    case ELEM_F8E4M3: return (Scalar){.f = tosa_decode_f8e4m3(bytes[index])};
    case ELEM_F8E5M2: return (Scalar){.f = tosa_decode_f8e5m2(bytes[index])};
    case ELEM_F16: return (Scalar){.f = tosa_decode_f16(halves[index])};
    case ELEM_BF16: return (Scalar){.f = tosa_decode_bf16(halves[index])};
    case ELEM_F32: return (Scalar){.f = ((const float *)data)[index]};
    case ELEM_F64: return (Scalar){.f = ((const double *)data)[index]};
    default: return (Scalar){.i = bytes[index]};
    }
}

static int64_t wrap(Elem elem, int64_t value)
{
    const uint64_t low = (uint64_t)elem_min(elem);
    return (int64_t)((((uint64_t)value - low) & (UINT64_MAX >> (64 - elems[elem].bits))) + low);
}

static uint64_t small_float_bits(Elem elem, double value)
{
    const float odd = tosa_round_to_odd(value);
    switch (elem) {
    case ELEM_F8E4M3: return tosa_encode_f8e4m3(odd);
    case ELEM_F8E5M2: return tosa_encode_f8e5m2(odd);
    case ELEM_F16: return tosa_encode_f16(odd);
    default: return tosa_encode_bf16(odd);
    }
}

void elem_store(Elem elem, void *data, int64_t index, Scalar value)
{
    if (elem == ELEM_F32) {
        ((float *)data)[index] = (float)value.f;
        return;
    }
    if (elem == ELEM_F64) {
        ((double *)data)[index] = value.f;
        return;
    }
    const uint64_t bits =
        elem_is_float(elem) ? small_float_bits(elem, value.f) : (uint64_t)wrap(elem, value.i);
    switch (elems[elem].bytes) {
    case 1: ((uint8_t *)data)[index] = (uint8_t)bits; break;
    case 2: ((uint16_t *)data)[index] = (uint16_t)bits; break;
    case 4: ((uint32_t *)data)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)data)[index] = bits; break;
    }
}

Scalar elem_narrow(Elem elem, Scalar value)
{
    if (!elem_is_float(elem))
        return (Scalar){.i = wrap(elem, value.i)};
    if (elem == ELEM_F32 || elem == ELEM_F64)
        return (Scalar){.f = elem == ELEM_F32 ? (float)value.f : value.f};
    uint16_t storage = 0;
    elem_store(elem, &storage, 0, value);
    return elem_load(elem, &storage, 0);
}
