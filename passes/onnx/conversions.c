/* Constants, and operators that change a tensor's element type. */
#include "passes/frontend/conversion.h"
#include "passes/onnx/rules.h"

Value *tensor_in_attribute(const Node *n, const char *name)
{
    const Attr *tensor = node_attr(n, name);
    const bool is_coded = tensor->kind == ATTR_DICT;
    const Attr *number = is_coded ? dict_get(tensor, ONNX_DATA_TYPE_KEY) : NULL;
    const DataType type = number ? data_type_numbered(number->scalar.i) : ONNX_UNDEFINED;
    const Attr *elements = is_coded ? dict_get(tensor, ONNX_CODES_KEY) : tensor;
    if (number && !elements)
        node_fail(n, "holds %s, a type that tosa2c lacks", data_types[type].name);
    if (!elements || elements->kind != ATTR_DENSE || !elements->data ||
        !data_type_of(elements->type) ||
        (is_coded && (data_types[type].elem || elements->type->elem != ELEM_U8)))
        node_fail(n, "needs a tensor for its attribute '%s'", name);
    Value *constant = tosa_const(n->b, elements);
    checked_type(n->b, elements->type->elem, shape_of(constant));
    return is_coded ? make_coded(n->b, constant, type) : constant;
}

Value *onnx_constant(const Node *n)
{
    static const char *const tensors[] = {"value", "sparse_value", "value_floats"};
    for (int i = 0; i < COUNT_OF(tensors); i++)
        if (node_attr(n, tensors[i]))
            return tensor_in_attribute(n, tensors[i]);
    if (node_attr(n, "value_float"))
        return make_scalar(n->b, ELEM_F32, node_float(n, "value_float", 0));
    if (node_attr(n, "value_int"))
        return make_ints(n->b, ELEM_I64, (Shape){0}, (int64_t[]){node_int(n, "value_int", 0)});
    if (!node_attr(n, "value_ints"))
        node_fail(n, "holds no numbers");
    const Ints ints = node_ints(n, "value_ints");
    return make_ints(n->b, ELEM_I64, SHAPE(ints.count), ints.items);
}

Value *onnx_identity(const Node *n)
{
    return n->in[0];
}

/* ONNX leaves a cast from outside the range of int4 undefined. This gives 0, as the reference
 * implementation does. */
static Value *within_int4(const Builder *b, Value *x)
{
    Value *fits = make_binary(b, TOSA_EQUAL, x, make_cast(b, make_cast(b, x, ELEM_I4), ELEM_I32));
    return make_select(b, fits, x, make_scalar(b, ELEM_I32, 0));
}

Value *saturated_for_float8(const Node *n, Value *x, Elem elem)
{
    const double greatest = elem == ELEM_F8E4M3 ? 448 : 57344;
    return node_int(n, "saturate", 1) ? make_clamp(n->b, x, -greatest, greatest) : x;
}

static Value *cast_to(const Node *n, Elem elem)
{
    Value *x = n->in[0];
    if (x->type->elem != elem && elem_is_float(elem) && elem_bits(elem) == 8) {
        x = x->type->elem == ELEM_F64 ? x : make_conversion(n->b, x, ELEM_F32);
        x = saturated_for_float8(n, x, elem);
    }
    if (elem == ELEM_I4 && elem_is_float(x->type->elem))
        x = within_int4(n->b, make_conversion(n->b, x, ELEM_I32));
    return make_conversion(n->b, x, elem);
}

Value *onnx_cast(const Node *n)
{
    return cast_to(n, node_elem(n, "to", ELEM_NONE));
}

Value *onnx_cast_like(const Node *n)
{
    return cast_to(n, n->in[1]->type->elem);
}

/* TOSA cannot see the bits of a float. */
Value *onnx_bit_cast(const Node *n)
{
    const Type *from = n->in[0]->type;
    const Elem to = node_elem(n, "to", ELEM_NONE);
    if (data_types[data_type_of(from)].bits != data_types[node_required_int(n, "to")].bits)
        node_fail(n, "needs two types of one size");
    if (to == from->elem || (!elem_is_float(from->elem) && !elem_is_float(to)))
        return make_conversion(n->b, n->in[0], to);
    const Attr *known = known_elements(n, n->in[0]);
    if (!known || to == ELEM_I1)
        node_fail(n, "reads or writes the bits of floats, which tosa2c does only for constants");
    return tosa_const(n->b, dense_with_type(n->ctx, known, type_with_elem(n->ctx, from, to)));
}
