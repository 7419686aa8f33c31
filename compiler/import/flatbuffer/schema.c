#include "import/flatbuffer/schema.h"

#include <inttypes.h>
#include <string.h>

#include "import/elements.h"
#include "support/integer.h"

enum { VERSION_MAJOR, VERSION_MINOR, VERSION_PATCH, VERSION_IS_DRAFT };
enum { ENUM_SIZE = 4, DATA_ALIGNMENT = 8 };

static const char export_again[] =
    "export the model again for TOSA 1.0, as a flatbuffer or as MLIR";

/* Indexed by the schema's DType. */
static const Elem elems[] = {
    ELEM_NONE, ELEM_I1,  ELEM_I4,   ELEM_I8,    ELEM_I16,    ELEM_I32,    ELEM_I48,
    ELEM_F32,  ELEM_F16, ELEM_BF16, ELEM_INDEX, ELEM_F8E4M3, ELEM_F8E5M2, [17] = ELEM_I64,
};
static const char *const block_scaling_elems[] = {
    [13] = "FP6E2M3", "FP6E3M2", "FP4E2M1", "FP8UE8M0", [18] = "MXINT8",
};

/* Indexed by the schema's Op. The lower numbers, those of 1.0, equal their TosaCodes. */
// clang-format off
static const TosaCode draft_ops[] = {
    [79] = TOSA_DIM, TOSA_CONCAT_SHAPE, TOSA_ADD_SHAPE, TOSA_SUB_SHAPE, TOSA_MUL_SHAPE,
    TOSA_SLICE_SHAPE, TOSA_EXP2_SHAPE, TOSA_LOG2_CEIL_SHAPE, TOSA_LOG2_FLOOR_SHAPE, TOSA_MAX_SHAPE,
    TOSA_MIN_SHAPE, TOSA_MOD_SHAPE, TOSA_DIV_CEIL_SHAPE, TOSA_DIV_FLOOR_SHAPE, TOSA_ASSERT_EQUAL_SHAPE,
    [95] = TOSA_MAX_POOL2D_ADAPTIVE, TOSA_AVG_POOL2D_ADAPTIVE,
    [99] = TOSA_ROW_GATHER, TOSA_MATMUL_T, TOSA_ARGMIN,
};
static const char *const block_scaling_ops[] = {
    [76] = "MATMUL_T_BLOCK_SCALED", "CAST_FROM_BLOCK_SCALED", "CAST_TO_BLOCK_SCALED",
    [94] = "CONV2D_BLOCK_SCALED",
    [97] = "RESHAPE_BLOCK_SCALED", "ROW_GATHER_BLOCK_SCALED",
};
// clang-format on

const char *schema_version(Table graph)
{
    const Table version = table_child(graph, GRAPH_VERSION);
    const int64_t major = table_int(version, VERSION_MAJOR, sizeof(int32_t), 0);
    const int64_t minor = table_int(version, VERSION_MINOR, sizeof(int32_t), -1);
    if (major == 1)
        return format_string(table_context(graph), "1.%" PRId64 ".%" PRId64 "%s", max64(minor, 0),
                             max64(table_int(version, VERSION_PATCH, sizeof(int32_t), 0), 0),
                             table_int(version, VERSION_IS_DRAFT, 1, true) ? "d" : "");
    /* Up to 0.60 the schema's own version was the default, and so is not stored. */
    if (minor < 0)
        diag_fatal(table_context(graph), table_loc(graph),
                   "the flatbuffer stores no version, so it is older than TOSA 1.0; %s",
                   export_again);
    diag_fatal(table_context(graph), table_loc(version),
               "the flatbuffer is of TOSA %" PRId64 ".%" PRId64 ", which is %s than 1.0; %s", major,
               minor, major < 1 ? "older" : "newer", export_again);
}

/* Drafts from before the release of 1.0 already call themselves 1.0 or 1.1, so only their
 * content gives them away. */
static _Noreturn void refuse_early_draft(Table table, const char *sign)
{
    diag_fatal(table_context(table), table_loc(table),
               "%s, so the flatbuffer is damaged or follows a draft older than TOSA 1.0; %s", sign,
               export_again);
}

/* `names` is indexed by code, and names the codes that belong to block scaling. */
static _Noreturn void refuse_code(Table table, const char *what, int64_t code,
                                  const char *const *names, int name_count)
{
    if (code >= 0 && code < name_count && names[code])
        refuse_block_scaling(table_context(table), table_loc(table), names[code]);
    diag_fatal(table_context(table), table_loc(table),
               "%s %" PRId64 " is not in TOSA 1.0, nor in the 1.1 draft that tosa2c reads; %s",
               what, code, export_again);
}

static Elem read_elem(Table table, int field)
{
    const int64_t code = table_int(table, field, ENUM_SIZE, 0);
    if (code < 0 || code >= COUNT_OF(elems) || !elems[code])
        refuse_code(table, "element type", code, block_scaling_elems,
                    COUNT_OF(block_scaling_elems));
    return elems[code];
}

const Type *schema_tensor_type(Table tensor)
{
    Context *ctx = table_context(tensor);
    const Elem elem = read_elem(tensor, TENSOR_TYPE);
    if (table_int(tensor, TENSOR_SCALE_TYPE, ENUM_SIZE, 0))
        refuse_block_scaling(ctx, table_loc(tensor), "scale_type");
    const Vector shape = table_vector(tensor, TENSOR_SHAPE, sizeof(int32_t));
    int64_t dims[MAX_RANK] = {0};
    for (int d = 0; d < min64(shape.count, MAX_RANK); d++)
        dims[d] = vector_int(shape, d) == -1 ? DYNAMIC : vector_int(shape, d);
    const int rank = table_int(tensor, TENSOR_IS_UNRANKED, 1, false) ? UNRANKED : shape.count;
    const Type *type = reader_shaped_type(tensor.file->reader, table_loc(tensor), TYPE_TENSOR,
                                          type_scalar(ctx, elem), rank, dims);
    /* Before blocks had shapes of their own, a shape was a tensor of type SHAPE. */
    return elem == ELEM_INDEX && type_is_static(type) ? type_shape(ctx, type_count(type)) : type;
}

const Type *schema_shape_type(Table shape)
{
    return type_shape(table_context(shape),
                      (uint32_t)table_int(shape, SHAPE_RANK, sizeof(int32_t), 0));
}

const Attr *schema_data(Table table, const Type *type, bool is_shape_table)
{
    Context *ctx = table_context(table);
    const Vector data = table_vector(table, is_shape_table ? SHAPE_DATA : TENSOR_DATA, 1);
    const char *bytes = vector_bytes(data);
    uint64_t length = (uint64_t)data.count;
    /* Data past the 2 GB of a flatbuffer lies behind it. */
    const int64_t offset = is_shape_table ? 0 : table_int(table, TENSOR_DATA_OFFSET, 8, 0);
    if (!length && offset > 1) {
        length = (uint64_t)table_int(table, TENSOR_DATA_SIZE, sizeof(int64_t), 0);
        bytes = flatbuffer_bytes(table.file, table.at, (uint64_t)offset, length);
    }
    type = type_with_kind(ctx, type, TYPE_TENSOR);
    if (!length && !(type_is_static(type) && type_count(type) == 0))
        return NULL;
    check_constant_type(ctx, table_loc(table), type);
    /* Writers leave any amount of padding after the elements, so too much data is no error. But
     * the code that meant f32 before 1.0 now means f16, and must not be misread. No other old
     * code now means a smaller type. */
    if (type->elem == ELEM_F16 && length > DATA_ALIGNMENT &&
        length / sizeof(float) >= (uint64_t)type_count(type))
        refuse_early_draft(table, "a tensor of f16 holds the data of one of f32");
    return elements_from_bytes(table.file->reader, table_loc(table), type, PACKING_FLATBUFFER,
                               bytes, (size_t)length);
}

static TosaCode decode_operator(Table operator_table, int64_t number)
{
    if (number > TOSA_NONE && number <= TOSA_CONST_SHAPE)
        return (TosaCode)number;
    if (number < 0 || number >= COUNT_OF(draft_ops) || !draft_ops[number])
        refuse_code(operator_table, "operator", number, block_scaling_ops,
                    COUNT_OF(block_scaling_ops));
    return draft_ops[number];
}

/* The tag of an operator's attribute table equals the operator's own number. */
TosaCode schema_op_code(Table operator_table)
{
    const int64_t number = table_int(operator_table, OPERATOR_CODE, ENUM_SIZE, 0);
    const int64_t tag = table_int(operator_table, OPERATOR_ATTRIBUTE_TAG, 1, 0);
    const bool accesses_variable =
        number == TOSA_IDENTITY && (tag == TOSA_VARIABLE_READ || tag == TOSA_VARIABLE_WRITE);
    if (tag && tag != number && !accesses_variable)
        refuse_early_draft(operator_table, "an operator has the attributes of another");
    const TosaCode code = decode_operator(operator_table, number);
    const int count = table_vector(operator_table, OPERATOR_INPUTS, OFFSET_SIZE).count;
    if (!tosa_uses_variable(code) && !takes_operand_count(&tosa_ops[code], count))
        refuse_early_draft(operator_table,
                           format_string(table_context(operator_table), "'%s' has %d inputs",
                                         tosa_ops[code].def.name, count));
    return code;
}

/* The schema's enums start with UNKNOWN, which means "not set". The keywords follow in their
 * order. */
static const Attr *read_enum(const Op *op, Table table, int field, const AttrSpec *spec)
{
    const int64_t code = table_int(table, field, ENUM_SIZE, 0);
    for (int i = 0; spec->keywords[i]; i++)
        if (code == i + 1)
            return attr_enum(table_context(table), spec->enum_name, spec->keywords[i]);
    if (code)
        op_fatal(table_context(table), op, "has the unknown %s %" PRId64, spec->name, code);
    return NULL;
}

/* A bound of clamp is stored as the bytes of one element. */
static const Attr *read_bound(const Op *op, Table table, int field)
{
    const Vector bytes = table_vector(table, field, 1);
    const Elem elem = op_operand_type(op, 0)->elem;
    const int size = (elem_bits(elem) + 7) / 8;
    if (bytes.count < size)
        op_fatal(table_context(table), op, "has a bound of %d bytes for elements of type %s",
                 bytes.count, elem_name(elem));
    return attr_scalar(table_context(table), elem,
                       scalar_from_bits(elem, load_little_endian(vector_bytes(bytes), size)));
}

/* Returns NULL if the op gets no such attribute. */
static const Attr *read_field(const Op *op, Table table, int field, const AttrSpec *spec)
{
    Context *ctx = table_context(table);
    switch (spec->kind) {
    case ATTR_INTS: return table_ints(table, field, spec->elem);
    case ATTR_ENUM: return read_enum(op, table, field, spec);
    case ATTR_TYPE: return attr_type(ctx, type_scalar(ctx, read_elem(table, field)));
    case ATTR_STRING: {
        const Vector bytes = table_vector(table, field, 1);
        return attr_bytes(ctx, ATTR_STRING, vector_bytes(bytes), (size_t)bytes.count);
    }
    case ATTR_SCALAR: {
        if (!spec->elem)
            return read_bound(op, table, field);
        const int64_t value = table_int(table, field, elem_bytes(spec->elem), 0);
        if (spec->optional && !value)
            return NULL;
        return spec->elem == ELEM_I1 ? attr_bool(ctx, value) : attr_int(ctx, spec->elem, value);
    }
    default: return NULL;
    }
}

/* The schema lists an operator's attributes in the op table's order, except that a convolution's
 * acc_type and local_bound are swapped. */
static int field_number(const AttrSpec *const *specs, int index)
{
    const bool is_acc_type = strcmp(specs[index]->name, "acc_type") == 0;
    if (is_acc_type && specs[index + 1])
        return index + 1;
    return index > 0 && strcmp(specs[index - 1]->name, "acc_type") == 0 ? index - 1 : index;
}

void schema_add_attrs(Op *op, Table operator_table)
{
    Context *ctx = table_context(operator_table);
    const TosaCode code = tosa_code(op);
    const Table table = table_child(operator_table, OPERATOR_ATTRIBUTE);
    const AttrSpec *const *specs = tosa_ops[code].attrs;
    for (int i = 0; specs[i]; i++) {
        const Attr *attr = read_field(op, table, field_number(specs, i), specs[i]);
        if (attr)
            op_set_attr(ctx, op, specs[i]->name, attr);
    }
}

const char *schema_layer(Table operator_table)
{
    const char *text = table_string(table_child(operator_table, OPERATOR_LOCATION), 0);
    if (!has_prefix(text, "loc("))
        return NULL;
    for (const char *open, *close; (open = strchr(text, '"')) && (close = strchr(open + 1, '"'));
         text = close + 1)
        if (close[1] != ':' && close[1] != '>')
            return intern_bytes(table_context(operator_table), open + 1,
                                (size_t)(close - open - 1));
    return NULL;
}
