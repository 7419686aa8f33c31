/* The format is that of numpy.lib.format: a magic string, a version, the length of the header, the
 * header as a Python dictionary, and the elements. */
#include "execute/npy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64 };
enum { HOST_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<' };

typedef struct {
    const char *code, *name;
    Elem elem;
} Dtype;

/* The last three are how NumPy saves the types of the package ml_dtypes. */
static const Dtype dtypes[] = {
    {"b1", "bool", ELEM_I1},        {"i1", "int8", ELEM_I8},
    {"i2", "int16", ELEM_I16},      {"i4", "int32", ELEM_I32},
    {"i8", "int64", ELEM_I64},      {"u1", "uint8", ELEM_U8},
    {"u2", "uint16", ELEM_U16},     {"u4", "uint32", ELEM_U32},
    {"f2", "float16", ELEM_F16},    {"f4", "float32", ELEM_F32},
    {"f8", "float64", ELEM_F64},    {"V2", "raw bf16", ELEM_BF16},
    {"V1", "raw fp8", ELEM_F8E4M3}, {"f1", "float8_e5m2", ELEM_F8E5M2},
};

Elem npy_carrier(Elem elem)
{
    switch (elem) {
    case ELEM_I4: return ELEM_I8;
    case ELEM_I48:
    case ELEM_INDEX: return ELEM_I64;
    case ELEM_BF16:
    case ELEM_F8E4M3:
    case ELEM_F8E5M2: return ELEM_F32;
    default: return elem;
    }
}

static const Dtype *carrier_dtype(Elem elem)
{
    int i = 0;
    while (i + 1 < COUNT_OF(dtypes) && dtypes[i].elem != npy_carrier(elem))
        i++;
    return &dtypes[i];
}

const char *npy_dtype_name(Elem elem)
{
    return carrier_dtype(elem)->name;
}

typedef struct {
    Context *ctx;
    Source *source;
    const char *next, *end; /* of the header */
    const Dtype *dtype;
    bool swap_bytes;
    bool has_order, fortran_order;
    int rank;
    int64_t dims[MAX_RANK];
} Reader;

static Loc here(const Reader *r)
{
    return (Loc){.source = r->source, .offset = (size_t)(r->next - r->source->bytes)};
}

static _Noreturn void damaged(const Reader *r, const char *expected)
{
    diag_fatal(r->ctx, here(r), "the .npy header is damaged: expected %s", expected);
}

static bool accept(Reader *r, const char *token)
{
    while (r->next < r->end && isspace((unsigned char)*r->next))
        r->next++;
    const size_t length = strlen(token);
    if (length > (size_t)(r->end - r->next) || memcmp(r->next, token, length) != 0)
        return false;
    r->next += length;
    return true;
}

static void expect(Reader *r, const char *token)
{
    if (!accept(r, token))
        damaged(r, format_string(r->ctx, "'%s'", token));
}

static const char *parse_string(Reader *r)
{
    if (!accept(r, "'") && !accept(r, "\""))
        damaged(r, "a string");
    const char *start = r->next;
    const char *quote = memchr(start, start[-1], (size_t)(r->end - start));
    if (!quote)
        damaged(r, "the end of a string");
    r->next = quote + 1;
    return intern_bytes(r->ctx, start, (size_t)(quote - start));
}

static void parse_dtype(Reader *r)
{
    const Loc file = {.source = r->source};
    if (accept(r, "["))
        diag_fatal(r->ctx, file, "the array holds records; save one array of numbers");
    const char *descr = parse_string(r);
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    r->swap_bytes = (*descr == '<' || *descr == '>') && *descr != HOST_ORDER;
    r->dtype = NULL;
    for (int i = 0; i < COUNT_OF(dtypes); i++)
        if (strcmp(dtypes[i].code, code) == 0)
            r->dtype = &dtypes[i];
    if (!r->dtype)
        diag_fatal(r->ctx, file, "the array has the dtype '%.40s'%s, which no TOSA tensor has",
                   descr, *code == 'O' ? " (pickled objects)" : "");
}

static void parse_shape(Reader *r)
{
    expect(r, "(");
    for (r->rank = 0; !accept(r, ")"); r->rank++) {
        if (r->rank == MAX_RANK)
            diag_fatal(r->ctx, here(r), "the array's rank is above the limit of %d", MAX_RANK);
        char *end = NULL;
        errno = 0;
        r->dims[r->rank] = strtoll(r->next, &end, 10);
        if (errno || end > r->end || !isdigit((unsigned char)*r->next))
            damaged(r, "an extent");
        r->next = end;
        accept(r, "L"); /* Python 2 */
        accept(r, ",");
    }
}

static void parse_header(Reader *r)
{
    expect(r, "{");
    while (!accept(r, "}")) {
        const char *key = parse_string(r);
        expect(r, ":");
        if (strcmp(key, "descr") == 0) {
            parse_dtype(r);
        } else if (strcmp(key, "shape") == 0) {
            parse_shape(r);
        } else if (strcmp(key, "fortran_order") == 0) {
            r->has_order = true;
            r->fortran_order = accept(r, "True");
            if (!r->fortran_order)
                expect(r, "False");
        } else {
            damaged(r, "no other key than 'descr', 'fortran_order' and 'shape'");
        }
        accept(r, ",");
    }
    if (!r->dtype || !r->has_order || r->rank == UNRANKED)
        damaged(r, "the keys 'descr', 'fortran_order' and 'shape'");
}

static const char *hint_for(const Source *source)
{
    if (!source->length)
        return "it is empty";
    if (has_prefix(source->bytes, "PK\3\4"))
        return "it is a zip archive, as numpy.savez and torch.save write; use numpy.save";
    if (has_prefix(source->bytes, "version https://git-lfs"))
        return "it is a Git LFS pointer; run 'git lfs pull'";
    return "write it with numpy.save";
}

static void find_header(Reader *r)
{
    const Source *source = r->source;
    const Loc file = {.source = r->source};
    if (!has_prefix(source->bytes, MAGIC))
        diag_fatal(r->ctx, file, "this is not a .npy file: %s", hint_for(source));
    const uint8_t *bytes = (const uint8_t *)source->bytes;
    const int version = bytes[MAGIC_BYTES];
    const size_t start = MAGIC_BYTES + 2 + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = start; start <= source->length && i > MAGIC_BYTES + 2; i--)
        length = length << 8 | bytes[i - 1];
    if (source->length > MAGIC_BYTES && (version < 1 || version > 3))
        diag_fatal(r->ctx, file, ".npy format version %d is unknown; 1 to 3 are read", version);
    if (start > source->length || length > source->length - start)
        diag_fatal(r->ctx, file, "the file is truncated: it ends in its header, at byte %zu",
                   source->length);
    r->next = source->bytes + start;
    r->end = r->next + length;
}

/* Where the element that is `index`-th in C order lies in Fortran order. */
static int64_t fortran_index(const Type *type, int64_t index)
{
    int64_t position = 0;
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        position = position * type->dims[axis] + index % type->dims[axis];
        index /= type->dims[axis];
    }
    return position;
}

static const void *read_elements(const Reader *r, const Type *type)
{
    const int size = elem_bytes(type->elem);
    const int64_t count = type_count(type);
    char *data = arena_copy(r->ctx, r->end, (size_t)count, (size_t)size);
    if (!r->fortran_order && !r->swap_bytes && type->elem != ELEM_I1)
        return data;
    for (int64_t i = 0; i < count; i++) {
        const char *from = r->end + size * (r->fortran_order ? fortran_index(type, i) : i);
        for (int byte = 0; byte < size; byte++)
            data[i * size + byte] = from[r->swap_bytes ? size - 1 - byte : byte];
        if (type->elem == ELEM_I1)
            data[i] = data[i] != 0;
    }
    return data;
}

static const char *size_problem(const Reader *r, int64_t present, int64_t needed)
{
    if (present < needed)
        return "is truncated";
    return has_prefix(r->end + needed, MAGIC) ? "holds more than one array"
                                              : "is too long, as after a copy in text mode";
}

NpyArray npy_read(Context *ctx, Source *source)
{
    Reader r = {.ctx = ctx, .source = source, .rank = UNRANKED};
    source->is_binary = true;
    find_header(&r);
    parse_header(&r);
    const Type *type = type_tensor(ctx, r.dtype->elem, r.rank, r.dims);
    const int64_t present = source->bytes + source->length - r.end;
    if (present != type_bytes(type))
        diag_fatal(ctx, (Loc){.source = source},
                   "the file %s: its shape takes %" PRId64 " bytes, and %" PRId64
                   " follow the header",
                   size_problem(&r, present, type_bytes(type)), type_bytes(type), present);
    return (NpyArray){
        .dense = attr_dense(ctx, type, read_elements(&r, type)),
        .dtype = r.dtype->name,
        .is_raw_byte = strcmp(r.dtype->code, "V1") == 0,
    };
}

static void write_header(Text *out, const Type *type)
{
    const Dtype *dtype = carrier_dtype(type->elem);
    const size_t start = out->length;
    const size_t prefix = MAGIC_BYTES + 4;
    text_append(out, MAGIC "\1\0\0\0", prefix);
    text_printf(out, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                elem_bytes(dtype->elem) == 1 ? '|' : HOST_ORDER, dtype->code);
    for (int i = 0; i < type->rank; i++)
        text_printf(out, "%s%" PRId64, i ? ", " : "", type->dims[i]);
    text_puts(out, type->rank == 1 ? ",), }" : "), }");
    while ((out->length - start + 1) % HEADER_ALIGNMENT)
        text_putc(out, ' ');
    text_putc(out, '\n');
    const size_t length = out->length - start - prefix;
    out->bytes[start + prefix - 2] = (char)(length & 0xFF);
    out->bytes[start + prefix - 1] = (char)(length >> 8);
}

void npy_write(Text *out, const Attr *dense)
{
    const Type *type = dense->type;
    const Elem carrier = npy_carrier(type->elem);
    const size_t size = (size_t)elem_bytes(carrier);
    write_header(out, type);
    if (carrier == type->elem && !dense->is_splat) {
        text_append(out, dense->data, (size_t)type_bytes(type));
        return;
    }
    const int64_t count = type_count(type);
    char *data = heap_alloc(out->ctx, (size_t)count, size);
    for (int64_t i = 0; i < count; i++)
        elem_store(carrier, data, i, dense_at(dense, i));
    text_append(out, data, (size_t)count * size);
    heap_free(out->ctx, data);
}
