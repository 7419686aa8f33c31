/* The 1.1 draft's operators on shapes. They exist only while compiling, so each rule is also the
 * operator's definition: it gives the result's values once the operands are known. */
#include <inttypes.h>

#include "tosa/rules/rules.h"

static int64_t length_of(const Check *c, int operand)
{
    return extent(c, operand, 0);
}

/* `values` is NULL while they are unknown. */
static void give_values(Check *c, int64_t length, const int64_t *values)
{
    give_shape(c, 1, &length);
    check_level(c, LIMIT_SHAPE_LENGTH, "length(output)", length);
    if (values && !c->malformed)
        c->values = COPY_ARRAY(c->ctx, int64_t, values, length);
}

void dim_rule(Check *c)
{
    const Type *input = operand_type(c, 0);
    const int64_t axis = op_int(c->op, "axis");
    if (axis < 0 || (input->rank != UNRANKED && axis >= input->rank)) {
        refuse(c, "expect axis to be within the input's rank, got axis %" PRId64 " of '%s'", axis,
               operand_string(c, 0));
        return;
    }
    const int64_t value = extent_of(input, (int)axis);
    give_values(c, 1, value == DYNAMIC ? NULL : &value);
}

void concat_shape_rule(Check *c)
{
    check_level(c, LIMIT_LIST, "input", c->op->operand_count);
    if (!c->op->operand_count)
        refuse(c, "requires at least one input shape");
    /* The operand that takes the length past the limit must still fit. */
    int64_t values[2 * MAX_SHAPE_LENGTH];
    int64_t length = 0;
    bool is_known = true;
    for (int i = 0; i < c->op->operand_count; i++) {
        if (length_of(c, i) == 0)
            forbid(c, ALLOW_DEPARTURES,
                   "requires every input shape to have elements, but #%d has none", i);
        is_known = is_known && length <= MAX_SHAPE_LENGTH && shape_operand(c, i, values + length);
        length += length_of(c, i);
    }
    give_values(c, length, is_known ? values : NULL);
}

void slice_shape_rule(Check *c)
{
    const int64_t start = count_operand(c, 1);
    const int64_t size = count_operand(c, 2);
    check_level(c, LIMIT_SHAPE_LENGTH, "length(input)", length_of(c, 0));
    if (start == DYNAMIC || size == DYNAMIC)
        return;
    if (start < 0 || size < 1 || start + size > length_of(c, 0)) {
        refuse(c,
               "expected start >= 0, size > 0 and start + size <= the input's length, got "
               "start=%" PRId64 ", size=%" PRId64 " and a length of %" PRId64,
               start, size, length_of(c, 0));
        return;
    }
    int64_t input[MAX_SHAPE_LENGTH];
    give_values(c, size, shape_operand(c, 0, input) ? input + start : NULL);
}

/* Of one or two operands of equal length; false unless all are known. */
static bool read_operands(Check *c, int64_t values[2][MAX_SHAPE_LENGTH])
{
    const int last = c->op->operand_count - 1;
    if (length_of(c, 0) != length_of(c, last))
        refuse(c, "operands don't have matching ranks, got '%s' and '%s'", operand_string(c, 0),
               operand_string(c, last));
    return !c->malformed && shape_operand(c, 0, values[0]) && shape_operand(c, last, values[1]);
}

/* INT64_MIN would read as an unknown extent. */
static int64_t unless_overflowed(Check *c, bool has_overflowed, const int64_t *result)
{
    if (has_overflowed || *result == DYNAMIC)
        refuse(c, "fails a REQUIRE: the result does not fit 64 bits");
    return *result;
}

static int64_t divide(Check *c, int64_t a, int64_t b)
{
    if (a < 0 || b < 1) {
        refuse(c,
               "fails a REQUIRE: the dividend must be >= 0 and the divisor >= 1, got %" PRId64
               " and %" PRId64,
               a, b);
        return 0;
    }
    if (tosa_code(c->op) == TOSA_MOD_SHAPE)
        return a % b;
    return tosa_code(c->op) == TOSA_DIV_CEIL_SHAPE ? ceil_div(a, b) : a / b;
}

static int64_t power_of_two(Check *c, int64_t exponent)
{
    if (exponent < 0 || exponent > 62) {
        refuse(c, "fails a REQUIRE: the exponent must be 0 to 62, got %" PRId64, exponent);
        return 0;
    }
    check_level(c, LIMIT_EXPONENT, "input", exponent);
    return (int64_t)1 << exponent;
}

static int64_t logarithm(Check *c, int64_t a)
{
    if (a < 1) {
        refuse(c, "fails a REQUIRE: the input must be >= 1, got %" PRId64, a);
        return 0;
    }
    const bool rounds_up = tosa_code(c->op) == TOSA_LOG2_CEIL_SHAPE && a & (a - 1);
    return 63 - __builtin_clzll((uint64_t)a) + rounds_up;
}

static int64_t compute(Check *c, int64_t a, int64_t b)
{
    int64_t result = 0;
    switch (tosa_code(c->op)) {
    case TOSA_ADD_SHAPE:
        return unless_overflowed(c, __builtin_add_overflow(a, b, &result), &result);
    case TOSA_SUB_SHAPE:
        return unless_overflowed(c, __builtin_sub_overflow(a, b, &result), &result);
    case TOSA_MUL_SHAPE:
        return unless_overflowed(c, __builtin_mul_overflow(a, b, &result), &result);
    case TOSA_MIN_SHAPE: return min64(a, b);
    case TOSA_MAX_SHAPE: return max64(a, b);
    case TOSA_EXP2_SHAPE: return power_of_two(c, a);
    case TOSA_LOG2_FLOOR_SHAPE:
    case TOSA_LOG2_CEIL_SHAPE: return logarithm(c, a);
    default: return divide(c, a, b);
    }
}

void shape_arithmetic_rule(Check *c)
{
    int64_t values[2][MAX_SHAPE_LENGTH];
    const bool is_known = read_operands(c, values);
    for (int i = 0; is_known && i < length_of(c, 0); i++)
        values[0][i] = compute(c, values[0][i], values[1][i]);
    give_values(c, length_of(c, 0), is_known ? values[0] : NULL);
}

void assert_equal_shape_rule(Check *c)
{
    const int64_t length = length_of(c, 0);
    const bool broadcasts = op_int(c->op, "allow_broadcast");
    int64_t values[2][MAX_SHAPE_LENGTH];
    check_level(c, LIMIT_SHAPE_LENGTH, "length(input1)", length);
    const bool is_known = read_operands(c, values);
    for (int i = 0; is_known && i < length; i++) {
        const int64_t a = values[0][i];
        const int64_t b = values[1][i];
        if (a != b && !(broadcasts && (a == 1 || b == 1)))
            refuse(c, "failed: the shapes [%s] and [%s] %s", ints_string(c->ctx, length, values[0]),
                   ints_string(c->ctx, length, values[1]),
                   broadcasts ? "do not broadcast" : "differ");
    }
}
