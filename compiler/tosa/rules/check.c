#include "tosa/rules/check.h"

#include <inttypes.h>

#include "support/text.h"

PRINTF_LIKE(2, 0) static void report(Check *c, const char *format, va_list arguments)
{
    if (c->silent && c->problem)
        return;
    Text message = {.ctx = c->ctx};
    text_vprintf(&message, format, arguments);
    if (c->silent)
        c->problem = text_finish(&message);
    else
        op_error(c->ctx, c->op, "%s", text_string(&message));
    text_free(&message);
}

/* What a rule finds after the first fault mostly follows from it, so it goes unsaid. */
void refuse(Check *c, const char *format, ...)
{
    if (c->malformed)
        return;
    c->malformed = true;
    va_list arguments;
    va_start(arguments, format);
    report(c, format, arguments);
    va_end(arguments);
}

void forbid(Check *c, unsigned unless, const char *format, ...)
{
    if (!c->env || c->allowances & unless || c->malformed)
        return;
    va_list arguments;
    va_start(arguments, format);
    report(c, format, arguments);
    va_end(arguments);
}

static const struct {
    const char *name;
    int64_t most[LEVEL_NONE + 1];
} limits[] = {
    [LIMIT_RANK] = {"MAX_RANK", {6, 32}},
    [LIMIT_KERNEL] = {"MAX_KERNEL", {8192, INT32_MAX}},
    [LIMIT_STRIDE] = {"MAX_STRIDE", {8192, INT32_MAX}},
    [LIMIT_SCALE] = {"MAX_SCALE", {256, 2048}},
    [LIMIT_BYTES] = {"(1 << MAX_LOG2_SIZE) - 1", {INT32_MAX, INT64_MAX}},
    [LIMIT_NESTING] = {"MAX_NESTING", {6, 256}},
    [LIMIT_LIST] = {"MAX_TENSOR_LIST_SIZE", {64, 256}},
};

/* Whether the value is beyond the target's level. */
static bool exceeds(Check *c, Limit limit, int64_t value)
{
    if (value > limits[limit].most[LEVEL_8K])
        c->level = LEVEL_NONE;
    return c->env && value > limits[limit].most[c->env->level];
}

static void forbid_excess(Check *c, Limit limit, const char *check, int64_t value)
{
    const Level level = c->env->level;
    forbid(c, level == LEVEL_NONE ? ALLOW_UNALIGNED : ALWAYS,
           "failed level check%s, got %" PRId64 "; level %s allows %" PRId64 "%s", check, value,
           level_names[level], limits[limit].most[level],
           value <= limits[limit].most[LEVEL_NONE] ? ", so it needs level none" : "");
}

void check_level(Check *c, Limit limit, const char *what, int64_t value)
{
    if (!exceeds(c, limit, value))
        return;
    const char *name = limits[limit].name;
    forbid_excess(c, limit,
                  limit == LIMIT_LIST ? format_string(c->ctx, " for %s: %s", name, what)
                                      : format_string(c->ctx, ": %s <= %s", what, name),
                  value);
}

void check_level_of_type(Check *c, const char *what, const Type *type)
{
    if (type->kind != TYPE_TENSOR)
        return;
    if (exceeds(c, LIMIT_RANK, type->rank))
        check_level(c, LIMIT_RANK, format_string(c->ctx, "%s rank(shape)", what), type->rank);
    if (!type_is_static(type)) {
        const bool at_8k = c->env->level == LEVEL_8K;
        c->level = LEVEL_NONE;
        if (type->rank == UNRANKED)
            forbid(c, at_8k ? ALLOW_DEPARTURES : ALLOW_UNALIGNED,
                   "failed level check: unranked tensor, as %s; run tosa-infer-shapes", what);
        else if (at_8k)
            forbid(c, ALLOW_DEPARTURES,
                   "failed level check: %s shape dimension cannot be dynamic, got '%s'; give the "
                   "arguments static shapes and run tosa-infer-shapes, or use level none",
                   what, type_string(c->ctx, type));
        return;
    }
    const int64_t bytes = saturating_mul(type_count(type), (elem_bits(type->elem) + 7) / 8);
    if (type_bytes(type) == INT64_MAX)
        forbid(c, ALWAYS, "failed level check: the bytes of %s '%s' cannot be counted in 63 bits",
               what, type_string(c->ctx, type));
    else if (exceeds(c, LIMIT_BYTES, bytes))
        check_level(c, LIMIT_BYTES, format_string(c->ctx, "%s tensor size (in bytes)", what),
                    bytes);
}

const Type *declared_type(const Check *c)
{
    const Type *type = op_result(c->op)->type;
    return c->ignores_result_shapes || type->rank == UNRANKED ? NULL : type;
}

int64_t declared_extent(const Check *c, int d)
{
    return declared_type(c) ? extent_of(declared_type(c), d) : DYNAMIC;
}

void give_shape(Check *c, int rank, const int64_t *dims)
{
    c->rank = rank;
    for (int d = 0; d < rank; d++)
        c->dims[d] = dims ? dims[d] : DYNAMIC;
}

void give_shape_of(Check *c, const Type *type)
{
    give_shape(c, type->rank, type->dims);
}

int64_t shared_extent(Check *c, const char *name, int a, int a_axis, int b, int b_axis)
{
    const int64_t first = extent(c, a, a_axis);
    const int64_t second = extent(c, b, b_axis);
    if (extents_differ(first, second))
        refuse(c,
               "requires %s dimension %d to have size %" PRId64 ", got %" PRId64
               "; it is %s, like dimension %d of %s '%s'",
               operand_name(c, b), b_axis, first, second, name, a_axis, operand_name(c, a),
               operand_string(c, a));
    return first == DYNAMIC ? second : first;
}

bool scalar_operand(const Check *c, int operand, Scalar *value)
{
    const Attr *dense = value_constant(op_operand(c->op, operand));
    if (!dense || dense->type->elem != operand_type(c, operand)->elem ||
        type_count(dense->type) != 1)
        return false;
    *value = dense_at(dense, 0);
    return true;
}

bool shape_operand(const Check *c, int operand, int64_t values[static MAX_SHAPE_LENGTH])
{
    const Attr *dense = value_constant(op_operand(c->op, operand));
    const int64_t length = extent(c, operand, 0);
    if (!dense || dense->type->elem != ELEM_INDEX || type_count(dense->type) < length)
        return false;
    for (int64_t i = 0; i < length; i++)
        values[i] = dense_at(dense, i).i;
    return true;
}

void check_zero_point(Check *c, int operand, const char *label)
{
    const Elem elem = operand_type(c, operand)->elem;
    Scalar zero_point;
    if (!scalar_operand(c, operand, &zero_point) || elem_signless(elem) == ELEM_I8)
        return;
    if (elem_is_float(elem) && zero_point.f != 0)
        refuse(c, "%s zero point must be zero for non-int8 integer types, got %g for %s", label,
               zero_point.f, elem_name(elem));
    else if (!elem_is_float(elem) && zero_point.i != 0)
        forbid(c, ALLOW_DEPARTURES,
               "%s zero point must be zero for non-int8 integer types, got %" PRId64 " for %s",
               label, zero_point.i, elem_name(elem));
}

const char *ints_string(Context *ctx, int64_t count, const int64_t *ints)
{
    Text text = {.ctx = ctx};
    for (int64_t i = 0; i < count; i++) {
        text_puts(&text, i ? ", " : "");
        if (ints[i] == DYNAMIC)
            text_putc(&text, '?');
        else
            text_printf(&text, "%" PRId64, ints[i]);
    }
    return text_finish(&text);
}

ElemKind elem_kind(Elem elem)
{
    if (elem == ELEM_I1)
        return KIND_BOOL;
    return elem_is_float(elem) ? KIND_FLOAT : KIND_INTEGER;
}

Elem elem_signless(Elem elem)
{
    switch (elem) {
    case ELEM_U8: return ELEM_I8;
    case ELEM_U16: return ELEM_I16;
    case ELEM_U32: return ELEM_I32;
    default: return elem;
    }
}
