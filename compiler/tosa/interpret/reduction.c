/* Reduction operators, and argmax, which walks an axis as they do. */
#include <math.h>

#include "tosa/interpret/evaluation.h"

/* The elements that make one result: first + i * stride, for i below length. */
typedef struct {
    int64_t first, stride, length;
} Line;

static int64_t axis_length(const Op *op)
{
    const Type *input = op_operand_type(op, 0);
    return input->rank ? input->dims[op_int(op, "axis")] : 1;
}

static void for_each_line(Evaluation *e, Scalar (*reduce_line)(Evaluation *e, Line line))
{
    const int64_t stride = axis_stride(e->in[0]->type, op_int(e->op, "axis"));
    const int64_t length = axis_length(e->op);
    for (int64_t i = 0; i < e->count; i++) {
        const Line line = {i / stride * stride * length + i % stride, stride, length};
        tensor_write(e, i, reduce_line(e, line));
    }
}

static Scalar identity(const Evaluation *e)
{
    switch (tosa_code(e->op)) {
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_MIN: return min_identity(e);
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX: return max_identity(e);
    case TOSA_REDUCE_PRODUCT: return is_float(e) ? real(1) : integer(1);
    default: return is_float(e) ? real(0) : integer(0);
    }
}

static Scalar combine(Evaluation *e, Scalar acc, Scalar value)
{
    switch (tosa_code(e->op)) {
    case TOSA_REDUCE_ALL:
    case TOSA_REDUCE_MIN: return apply_min(e, acc, value);
    case TOSA_REDUCE_ANY:
    case TOSA_REDUCE_MAX: return apply_max(e, acc, value);
    case TOSA_REDUCE_PRODUCT: return apply_mul(e->type->elem, acc, value);
    default: return apply_add(e, e->type->elem, acc, value);
    }
}

static Scalar combine_line(Evaluation *e, Line line)
{
    Scalar acc = identity(e);
    for (int64_t i = 0; i < line.length; i++)
        acc = combine(e, acc, dense_at(e->in[0], line.first + i * line.stride));
    return acc;
}

static void reduce(Evaluation *e)
{
    for_each_line(e, combine_line);
}

static bool is_same(const Evaluation *e, Scalar a, Scalar b)
{
    return is_float(e) ? a.f == b.f || (isnan(a.f) && isnan(b.f)) : a.i == b.i;
}

static Scalar index_of_max(Evaluation *e, Line line)
{
    Scalar max_value = max_identity(e);
    int64_t max_index = 0;
    for (int64_t i = 0; i < line.length; i++) {
        const Scalar value = dense_at(e->in[0], line.first + i * line.stride);
        const Scalar result = apply_max(e, value, max_value);
        if (!is_same(e, result, max_value)) {
            max_value = result;
            max_index = i;
        }
    }
    return apply_fit(e, e->type->elem, max_index);
}

static void argmax(Evaluation *e)
{
    for_each_line(e, index_of_max);
}

#define ALONG_AXIS .splat = SPLAT_IF_FIRST_IS, .work = axis_length

const Operator reduction_operators[TOSA_COUNT] = {
    [TOSA_ARGMAX] = {.tensor = argmax, ALONG_AXIS},
    [TOSA_REDUCE_ALL] = {.tensor = reduce, ALONG_AXIS},
    [TOSA_REDUCE_ANY] = {.tensor = reduce, ALONG_AXIS},
    [TOSA_REDUCE_MAX] = {.tensor = reduce, ALONG_AXIS},
    [TOSA_REDUCE_MIN] = {.tensor = reduce, ALONG_AXIS},
    [TOSA_REDUCE_PRODUCT] = {.tensor = reduce, ALONG_AXIS},
    [TOSA_REDUCE_SUM] = {.tensor = reduce, ALONG_AXIS},
};
