#include "tflite/ops.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "support/text.h"

#define PREFIX "tfl."

const OpDef *tfl_op_named(const char *name)
{
    for (int code = 0; code < TFL_COUNT; code++)
        if (strcmp(tfl_ops[code].def.name, name) == 0)
            return &tfl_ops[code].def;
    return NULL;
}

static const OptionField *find_field(const Op *op, const char *name)
{
    for (const OptionField *field = tfl_ops[op->def->code].fields; field && field->kind; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

const Attr *tfl_option(Context *ctx, const Op *op, const char *name)
{
    const OptionField *field = find_field(op, name);
    INVARIANT(ctx, field);
    if (op_attr(op, name))
        return op_attr(op, name);
    switch (field->kind) {
    case FIELD_BOOL: return attr_bool(ctx, field->fallback);
    case FIELD_KEYWORD: return attr_string(ctx, field->keywords[field->fallback]);
    case FIELD_INT: return attr_int(ctx, ELEM_I32, field->fallback);
    case FIELD_FLOAT: return attr_scalar(ctx, ELEM_F32, (Scalar){.f = field->fallback});
    case FIELD_INTS: return attr_ints(ctx, ELEM_I32, 0, NULL);
    case FIELD_STRING: return attr_string(ctx, "");
    default: return NULL;
    }
}

const char *tfl_operator_name(Context *ctx, const Op *op)
{
    if (tfl_is(op, TFL_CUSTOM))
        return tfl_option(ctx, op, "custom_code")->string;
    if (tfl_is(op, TFL_UNKNOWN))
        return format_string(ctx, "builtin operator %" PRId64, op_int(op, "builtin_code"));
    Text name = {.ctx = ctx};
    for (const char *c = op->def->name + strlen(PREFIX); *c; c++)
        text_putc(&name, (char)toupper((unsigned char)*c));
    return text_finish(&name);
}

bool holds_tfl_ops(Op *root)
{
    return find_op_in_families(root, FAMILY_TFLITE);
}

static bool fits_field(const OptionField *field, const Attr *attr)
{
    switch (field->kind) {
    case FIELD_BOOL: return attr->kind == ATTR_SCALAR && attr->type->elem == ELEM_I1;
    case FIELD_KEYWORD:
        return attr->kind == ATTR_STRING && is_listed(field->keywords, attr->string);
    case FIELD_INT: return attr->kind == ATTR_SCALAR && attr->type->elem == ELEM_I32;
    case FIELD_FLOAT: return attr->kind == ATTR_SCALAR && attr->type->elem == ELEM_F32;
    case FIELD_INTS: return attr->kind == ATTR_INTS && attr->type->elem == ELEM_I32;
    case FIELD_STRING: return attr->kind == ATTR_STRING;
    case FIELD_SUBGRAPH: return attr->kind == ATTR_SYMBOL;
    case FIELD_ELEMENTS: return attr->kind == ATTR_DENSE;
    default: return false;
    }
}

/* TensorFlow's own MLIR dialect has ops of the same names with other attributes. An unknown
 * attribute is refused, because ignoring it could change the result. */
static void verify_attr(Context *ctx, const Op *op, const NamedAttr *attr)
{
    const OptionField *field = find_field(op, attr->name);
    if (!field && strcmp(attr->name, "intermediates") != 0)
        op_error(ctx, op,
                 "has no option %s; if TensorFlow printed this op, give tosa2c the .tflite file",
                 quoted_name(ctx, attr->name));
    else if (field ? !fits_field(field, attr->value)
                   : attr->value->kind != ATTR_TYPE || attr->value->type->kind != TYPE_FUNCTION)
        op_error(ctx, op, "has a value that the option '%s' cannot take", attr->name);
}

void tfl_verify_op(Context *ctx, const Op *op)
{
    for (int i = 0; i < op->attrs.count; i++)
        verify_attr(ctx, op, &op->attrs.items[i]);
    if (op->region_count)
        op_error(ctx, op, "cannot have regions");
    for (int i = 0; i < op->result_count && !tfl_is(op, TFL_NO_VALUE); i++)
        if (op->results[i].type->kind != TYPE_TENSOR)
            op_error(ctx, op, "result #%d must be a tensor", i);
    const Attr *value = op_attr(op, "value");
    if (value && value->kind == ATTR_DENSE &&
        (op->result_count != 1 || value->type->elem != op_result(op)->type->elem ||
         !type_same_dims(value->type, op_result(op)->type)))
        op_error(ctx, op, "must have one result, of its value's shape and storage type");
}
