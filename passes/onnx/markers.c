/* Values that exist only while a model is lowered. */
#include "passes/onnx/node.h"

enum { SEQUENCE, EMPTY_OPTIONAL, CODED };

static const OpDef markers[] = {
    [SEQUENCE] = {.name = "onnx.sequence", .family = FAMILY_ONNX, .traits = TRAIT_PURE},
    [EMPTY_OPTIONAL] = {.name = "onnx.empty", .family = FAMILY_ONNX, .traits = TRAIT_PURE},
    [CODED] = {.name = "onnx.coded", .family = FAMILY_ONNX, .traits = TRAIT_PURE},
};

static Value *mark(const Builder *b, int marker, const Type *type, int count, Value *const *parts)
{
    return op_result(op_create(b, &markers[marker], count, parts, 1, &type));
}

Value *make_sequence(const Builder *b, int count, Value *const *tensors)
{
    return mark(b, SEQUENCE, onnx_value_type(b->ctx), count, tensors);
}

bool is_sequence(const Value *value)
{
    return value->op && value->op->def == &markers[SEQUENCE];
}

Value *make_empty_optional(const Builder *b)
{
    return mark(b, EMPTY_OPTIONAL, onnx_value_type(b->ctx), 0, NULL);
}

bool is_empty_optional(const Value *value)
{
    return value->op && value->op->def == &markers[EMPTY_OPTIONAL];
}

Value *make_coded(const Builder *b, Value *codes, DataType type)
{
    Type coded = *codes->type;
    coded.elem = ELEM_NONE;
    coded.text = data_element_type(b->ctx, type)->text;
    return mark(b, CODED, type_intern(b->ctx, &coded), 1, &codes);
}

Value *codes_of(const Value *coded)
{
    return op_operand(coded->op, 0);
}
