/* The specification's pseudocode library, over the runtime's arithmetic. */
#include "runtime/tosa2c_float.h"
#include "runtime/tosa2c_integer.h"
#include "tosa/interpret/evaluation.h"

static const char overflow[] = "an integer result overflows";

void index_next(Index *index, const Type *type)
{
    for (int d = type->rank - 1; d >= 0 && ++index->at[d] == type->dims[d]; d--)
        index->at[d] = 0;
}

int64_t axis_stride(const Type *type, int64_t axis)
{
    int64_t stride = 1;
    for (int64_t d = axis + 1; d < type->rank; d++)
        stride *= type->dims[d];
    return stride;
}

Scalar tensor_read(const Evaluation *e, int operand, int64_t offset)
{
    const Scalar value = dense_at(e->in[operand], offset);
    const bool from_float = elem_is_float(e->in[operand]->type->elem);
    if (from_float == elem_is_float(e->type->elem))
        return value;
    return from_float ? integer(tosa_to_i64_f64(value.f)) : real((double)value.i);
}

Scalar apply_fit(Evaluation *e, Elem elem, int64_t value)
{
    const Scalar wrapped = elem_narrow(elem, integer(value));
    require(e, wrapped.i == value, overflow);
    return wrapped;
}

Scalar apply_add(Evaluation *e, Elem elem, Scalar a, Scalar b)
{
    if (elem_is_float(elem))
        return real(a.f + b.f);
    int64_t sum;
    require(e, !__builtin_add_overflow(a.i, b.i, &sum), overflow);
    return apply_fit(e, elem, sum);
}

Scalar apply_sub(Evaluation *e, Elem elem, Scalar a, Scalar b)
{
    if (elem_is_float(elem))
        return real(a.f - b.f);
    int64_t difference;
    require(e, !__builtin_sub_overflow(a.i, b.i, &difference), overflow);
    return apply_fit(e, elem, difference);
}

Scalar apply_mul(Elem elem, Scalar a, Scalar b)
{
    return elem_is_float(elem) ? real(a.f * b.f) : integer(tosa_mul_i64(a.i, b.i));
}

Scalar apply_max(const Evaluation *e, Scalar a, Scalar b)
{
    if (!is_float(e))
        return integer(tosa_max_i64(a.i, b.i));
    return real(e->ignores_nan ? tosa_maxnum_f64(a.f, b.f) : tosa_max_f64(a.f, b.f));
}

Scalar apply_min(const Evaluation *e, Scalar a, Scalar b)
{
    if (!is_float(e))
        return integer(tosa_min_i64(a.i, b.i));
    return real(e->ignores_nan ? tosa_minnum_f64(a.f, b.f) : tosa_min_f64(a.f, b.f));
}

Scalar max_identity(const Evaluation *e)
{
    return is_float(e) ? real(e->ignores_nan ? NAN : -INFINITY) : integer(elem_min(e->in_elem));
}

Scalar min_identity(const Evaluation *e)
{
    return is_float(e) ? real(e->ignores_nan ? NAN : INFINITY) : integer(elem_max(e->in_elem));
}

Scalar saturate(Elem elem, int64_t value)
{
    return integer(tosa_min_i64(tosa_max_i64(value, elem_min(elem)), elem_max(elem)));
}

int64_t zero_extend(Elem elem, int64_t value)
{
    return (int64_t)((uint64_t)value & UINT64_MAX >> (64 - elem_bits(elem)));
}

int32_t apply_scale_32(Evaluation *e, int64_t value, int64_t multiplier, int64_t shift)
{
    require(e, multiplier >= 0, "a multiplier is negative");
    require(e, shift >= 2 && shift <= 62, "a shift is outside 2 to 62");
    const int64_t top = tosa_shr_i64(value, tosa_sub_i64(shift, 1));
    require(e, top == 0 || top == -1, "a value is too large for its shift");
    if (value != (int32_t)value) {
        /* A value beyond 32 bits comes only from types that exporters use and the specification
         * lacks. The product is then taken in 64 bits. */
        const int64_t nudge = !e->rounds_twice || shift <= 31 ? 0
                              : value < 0                     ? -(1 << 30)
                                                              : 1 << 30;
        return (int32_t)tosa_round_shift(tosa_mac_i64(nudge, value, multiplier), (int32_t)shift);
    }
    if (e->rounds_twice)
        return tosa_apply_scale_32_double((int32_t)value, (int32_t)multiplier, (int32_t)shift);
    return tosa_apply_scale_32((int32_t)value, (int32_t)multiplier, (int32_t)shift);
}
