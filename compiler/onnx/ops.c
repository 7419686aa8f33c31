#include "onnx/ops.h"

#include <string.h>

#include "ir/builtin.h"
#include "support/text.h"

#define ELEMENT_PREFIX "!" ONNX_PREFIX

const DataTypeInfo data_types[ONNX_DATA_TYPE_COUNT] = {
    [ONNX_UNDEFINED] = {"undefined", ELEM_NONE, 0},
    [ONNX_FLOAT] = {"float32", ELEM_F32, 32},
    [ONNX_UINT8] = {"uint8", ELEM_U8, 8},
    [ONNX_INT8] = {"int8", ELEM_I8, 8},
    [ONNX_UINT16] = {"uint16", ELEM_U16, 16},
    [ONNX_INT16] = {"int16", ELEM_I16, 16},
    [ONNX_INT32] = {"int32", ELEM_I32, 32},
    [ONNX_INT64] = {"int64", ELEM_I64, 64},
    [ONNX_STRING] = {"string", ELEM_NONE, 0},
    [ONNX_BOOL] = {"bool", ELEM_I1, 8},
    [ONNX_FLOAT16] = {"float16", ELEM_F16, 16},
    [ONNX_DOUBLE] = {"float64", ELEM_F64, 64},
    [ONNX_UINT32] = {"uint32", ELEM_U32, 32},
    [ONNX_UINT64] = {"uint64", ELEM_NONE, 0},
    [ONNX_COMPLEX64] = {"complex64", ELEM_NONE, 0},
    [ONNX_COMPLEX128] = {"complex128", ELEM_NONE, 0},
    [ONNX_BFLOAT16] = {"bfloat16", ELEM_BF16, 16},
    [ONNX_FLOAT8E4M3FN] = {"float8e4m3fn", ELEM_F8E4M3, 8},
    [ONNX_FLOAT8E4M3FNUZ] = {"float8e4m3fnuz", ELEM_NONE, 8},
    [ONNX_FLOAT8E5M2] = {"float8e5m2", ELEM_F8E5M2, 8},
    [ONNX_FLOAT8E5M2FNUZ] = {"float8e5m2fnuz", ELEM_NONE, 8},
    [ONNX_UINT4] = {"uint4", ELEM_NONE, 4},
    [ONNX_INT4] = {"int4", ELEM_I4, 4},
    [ONNX_FLOAT4E2M1] = {"float4e2m1", ELEM_NONE, 4},
    [ONNX_FLOAT8E8M0] = {"float8e8m0", ELEM_NONE, 8},
    [ONNX_UINT2] = {"uint2", ELEM_NONE, 2},
    [ONNX_INT2] = {"int2", ELEM_NONE, 2},
    [ONNX_FLOAT6E2M3] = {"float6e2m3", ELEM_NONE, 0},
    [ONNX_FLOAT6E3M2] = {"float6e3m2", ELEM_NONE, 0},
};

DataType data_type_numbered(int64_t number)
{
    return number > 0 && number < ONNX_DATA_TYPE_COUNT ? (DataType)number : ONNX_UNDEFINED;
}

static bool is_element(const Type *tensor, const DataTypeInfo *info)
{
    if (tensor->elem || info->elem)
        return tensor->elem == info->elem;
    return has_prefix(tensor->text, ELEMENT_PREFIX) &&
           strcmp(tensor->text + strlen(ELEMENT_PREFIX), info->name) == 0;
}

DataType data_type_of(const Type *tensor)
{
    for (DataType type = 0; tensor->kind == TYPE_TENSOR && type < ONNX_DATA_TYPE_COUNT; type++)
        if (is_element(tensor, &data_types[type]))
            return type;
    return ONNX_UNDEFINED;
}

const Type *data_element_type(Context *ctx, DataType type)
{
    if (data_types[type].elem)
        return type_scalar(ctx, data_types[type].elem);
    const char *text = format_string(ctx, ELEMENT_PREFIX "%s", data_types[type].name);
    return type_intern(ctx, &(Type){.kind = TYPE_OPAQUE, .text = text});
}

const Type *onnx_value_type(Context *ctx)
{
    return type_intern(ctx, &(Type){.kind = TYPE_OPAQUE, .text = ONNX_VALUE});
}

static void verify_op(Context *ctx, const Op *op)
{
    for (int r = 0; r < op->region_count; r++)
        if (!onnx_is(op->regions[r].last, ONNX_YIELD))
            op_error(ctx, op, "region #%d must end with 'onnx.yield'", r);
}

const OpDef onnx_ops[ONNX_CODE_COUNT] = {
    {NULL, FAMILY_ONNX, ONNX_OPERATOR, TRAIT_PURE, verify_op, NULL},
    {ONNX_PREFIX "none", FAMILY_ONNX, ONNX_NONE, TRAIT_PURE, verify_op, NULL},
    {ONNX_PREFIX "yield", FAMILY_ONNX, ONNX_YIELD, TRAIT_TERMINATOR, verify_op, NULL},
    {ONNX_PREFIX "call", FAMILY_ONNX, ONNX_CALL, TRAIT_PURE, verify_op, NULL},
};

const OpDef *onnx_op_named(Context *ctx, const char *name)
{
    for (OnnxCode code = ONNX_OPERATOR + 1; code < ONNX_CODE_COUNT; code++)
        if (strcmp(onnx_ops[code].name, name) == 0)
            return &onnx_ops[code];
    OpDef *def = COPY_ARRAY(ctx, OpDef, &onnx_ops[ONNX_OPERATOR], 1);
    def->name = intern(ctx, name);
    return def;
}

const char *onnx_operator_name(const Op *op)
{
    return op->def->name + strlen(ONNX_PREFIX);
}

bool is_operator(const Op *op, const char *name)
{
    return onnx_is(op, ONNX_OPERATOR) && strcmp(onnx_operator_name(op), name) == 0;
}

bool is_onnx_function(Op *op)
{
    if (builtin_code(op) != BUILTIN_FUNC || !op->region_count || !op->regions[0].first)
        return false;
    return op_attr(op, ONNX_OPSET_ATTR) || find_op_in_families(op, FAMILY_ONNX);
}

bool holds_onnx_function(const Op *module)
{
    FOR_EACH_OP (op, &module->regions[0])
        if (is_onnx_function(op))
            return true;
    return false;
}
