#include "passes/frontend/conversion.h"

#include <math.h>

#include "passes/frontend/quantized.h"

/* A ui8 that is not constant goes through rescale, the only op by which valid TOSA reads or writes
 * that type. */
Value *make_conversion(const Builder *b, Value *x, Elem elem)
{
    const Elem from = x->type->elem;
    if (from == elem)
        return x;
    if (from == ELEM_U8 && !value_constant(x))
        x = make_centered(b, make_signed(b, x), -UNSIGNED_OFFSET);
    if (elem_is_float(from) && !elem_is_float(elem) && elem != ELEM_I1) {
        x = make_truncation(b, make_widened(b, x));
        x = make_cast(b, x, elem_max(elem) > INT32_MAX ? ELEM_I64 : ELEM_I32);
    }
    if (elem != ELEM_U8 || value_constant(x))
        return make_cast(b, x, elem);
    return make_unsigned(b, make_with(b, TOSA_BITWISE_XOR, make_cast(b, x, ELEM_I8), INT8_MIN));
}

Value *make_widened(const Builder *b, Value *x)
{
    const Elem elem = x->type->elem;
    if (elem_is_float(elem))
        return elem == ELEM_F64 ? x : make_cast(b, x, ELEM_F32);
    return make_conversion(b, x, elem_max(elem) > INT32_MAX ? ELEM_I64 : ELEM_I32);
}

static Value *extreme(const Builder *b, Elem elem, bool is_highest)
{
    const Scalar value = elem_is_float(elem)
                             ? (Scalar){.f = is_highest ? INFINITY : -INFINITY}
                             : (Scalar){.i = (is_highest ? elem_max : elem_min)(elem)};
    return tosa_const(b, attr_splat(b->ctx, checked_type(b, elem, (Shape){0}), value));
}

Value *make_lowest(const Builder *b, Elem elem)
{
    return extreme(b, elem, false);
}

Value *make_highest(const Builder *b, Elem elem)
{
    return extreme(b, elem, true);
}
