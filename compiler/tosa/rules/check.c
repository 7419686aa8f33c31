#include "tosa/rules/check.h"

#include <inttypes.h>
#include <string.h>

#include "support/text.h"

#define FORMAT_MESSAGE(text, format)                                                               \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_vprintf(text, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    } while (false)

static void report(Check *c, Text *message)
{
    if (!c->silent)
        op_error(c->ctx, c->op, "%s", text_string(message));
    else if (!c->problem)
        c->problem = text_finish(message);
    c->findings++;
    text_free(message);
}

/* Only the first fault is reported, because what a rule finds after it mostly follows from it. */
void refuse(Check *c, const char *format, ...)
{
    if (c->malformed)
        return;
    c->malformed = true;
    Text message = {.ctx = c->ctx};
    if (c->doubt)
        text_printf(&message, "%s; and ", c->doubt);
    FORMAT_MESSAGE(&message, format);
    report(c, &message);
}

void misfit(Check *c, const char *format, ...)
{
    if (c->malformed || !(c->env || c->silent))
        return;
    c->malformed = true;
    Text message = {.ctx = c->ctx};
    FORMAT_MESSAGE(&message, format);
    report(c, &message);
}

static bool forbids(const Check *c, unsigned unless)
{
    return c->env && !(c->allowances & unless) && !c->malformed;
}

void forbid(Check *c, unsigned unless, const char *format, ...)
{
    if (!forbids(c, unless))
        return;
    Text message = {.ctx = c->ctx};
    FORMAT_MESSAGE(&message, format);
    report(c, &message);
}

void doubt(Check *c, unsigned unless, const char *format, ...)
{
    if (!forbids(c, unless) && (c->doubt || c->malformed))
        return;
    Text message = {.ctx = c->ctx};
    FORMAT_MESSAGE(&message, format);
    if (forbids(c, unless)) {
        report(c, &message);
        return;
    }
    const char *promise = strstr(text_string(&message), MENDED);
    c->doubt = format_string(c->ctx, "%.*s",
                             (int)(promise ? promise - message.bytes : (ptrdiff_t)message.length),
                             message.bytes);
    text_free(&message);
}

void require_draft(Check *c, unsigned unless, const char *what)
{
    if (!c->env || c->env->version == VERSION_1_1)
        return;
    forbid(c, unless,
           "illegal: requires specification version compatible with 1.1.draft (got 1.0): %s is new "
           "in TOSA 1.1, and %s",
           what,
           c->env->version ? "the model or its target declares 1.0"
                           : "the model declares no version; --tosa-version=1.1.draft sets it");
}

void require_draft_form(Check *c, unsigned unless, const char *what)
{
    const bool is_unstated = c->env && c->env->version == VERSION_UNSTATED;
    c->is_draft = true;
    require_draft(c, unless | (is_unstated ? ALLOW_DEPARTURES : 0), what);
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
    [LIMIT_SHAPE_LENGTH] = {"MAX_SHAPE_LEN", {16, MAX_SHAPE_LENGTH}},
    [LIMIT_EXPONENT] = {"MAX_LOG2_SIZE - 1", {30, 62}},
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
    /* The specification limits the length of a list of tensors, and not their ranks. */
    const TosaCode code = tosa_code(c->op);
    const bool is_in_list = code == TOSA_CUSTOM || code == TOSA_WHILE_LOOP || code == TOSA_YIELD ||
                            (code == TOSA_COND_IF && type != op_operand_type(c->op, 0));
    if (type->kind != TYPE_TENSOR)
        return;
    if (!is_in_list && exceeds(c, LIMIT_RANK, type->rank))
        check_level(c, LIMIT_RANK, format_string(c->ctx, "%s rank(shape)", what), type->rank);
    if (!type_is_static(type)) {
        const bool at_8k = c->env->level == LEVEL_8K;
        c->level = LEVEL_NONE;
        if (type->rank == UNRANKED)
            forbid(c, at_8k ? ALLOW_DEPARTURES : ALLOW_UNALIGNED,
                   "failed level check: unranked tensor, as %s; run tosa-infer-shapes", what);
        else if (at_8k && c->env->version != VERSION_1_1)
            forbid(c, ALLOW_DEPARTURES,
                   "failed level check: %s shape dimension cannot be dynamic when targeting TOSA "
                   "specification version 1.0 or below, got '%s'; give the arguments static shapes "
                   "and run tosa-infer-shapes, or use level none",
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

void give_image_shape(Check *c)
{
    give_shape(c, 4, (int64_t[]){extent(c, 0, 0), DYNAMIC, DYNAMIC, extent(c, 0, 3)});
    c->loose_result = true;
}

/* MLIR lets a resize broadcast an extent of 1 to any other. */
void give_output_extent(Check *c, int d, const char *name, int64_t output)
{
    const bool broadcasts = tosa_code(c->op) == TOSA_RESIZE && extent(c, 0, d) == 1;
    if (extents_differ(output, declared_extent(c, d)))
        (broadcasts ? misfit
                    : refuse)(c,
                              "calculated output %s did not match expected: calculated=%" PRId64
                              ", expected=%" PRId64,
                              name, output, declared_extent(c, d));
    else if (output < 1 && !c->findings)
        misfit(c, "calculated output %s is %" PRId64 ": the input's %s of %" PRId64 " is too small",
               name, output, name, extent(c, 0, d));
    c->dims[d] = output;
}

int64_t shared_extent(Check *c, const char *name, int a, int a_axis, int b, int b_axis)
{
    const int64_t first = extent(c, a, a_axis);
    const int64_t second = extent(c, b, b_axis);
    const bool is_indexed = c->elems[SLOT_INDEX] != ELEM_NONE;
    if (extents_differ(first, second))
        (is_indexed ? refuse : misfit)(c,
                                       "requires %s dimension %d to have size %" PRId64
                                       ", got %" PRId64 "; it is %s, like dimension %d of %s '%s'",
                                       operand_name(c, b), b_axis, first, second, name, a_axis,
                                       operand_name(c, a), operand_string(c, a));
    return first == DYNAMIC ? second : first;
}

bool result_shape_differs(const Check *c)
{
    return declared_type(c) &&
           !type_dims_compatible(&(Type){.rank = c->rank, .dims = c->dims}, declared_type(c));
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

int64_t count_operand(Check *c, int operand)
{
    Scalar count;
    if (scalar_operand(c, operand, &count))
        return count.i;
    if (c->env && c->env->extensions & EXT_DYNAMIC)
        forbid(c, ALWAYS,
               "expected compile time resolvable constant, but got variable value for operand #%d: "
               "%s decides the result's shape",
               operand, operand_name(c, operand));
    return DYNAMIC;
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
        doubt(c, ALLOW_DEPARTURES,
              "%s zero point must be zero for non-int8 integer types, got %" PRId64 " for %s",
              label, zero_point.i, elem_name(elem));
}

const char *type_mismatch(Context *ctx, const char *a_name, const Type *a, const char *b_name,
                          const Type *b)
{
    if (a->elem != b->elem)
        return format_string(ctx, "require same element type for %s ('%s') and %s ('%s')", a_name,
                             elem_string(a), b_name, elem_string(b));
    if (a->kind != b->kind || !type_dims_compatible(a, b))
        return format_string(ctx, "require same shapes for %s ('%s') and %s ('%s')", a_name,
                             type_string(ctx, a), b_name, type_string(ctx, b));
    return NULL;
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

const char *elem_string(const Type *type)
{
    return type->elem || !type->text ? elem_name(type->elem) : type->text;
}

ElemKind elem_kind(Elem elem)
{
    if (elem == ELEM_I1)
        return KIND_BOOL;
    return elem_is_float(elem) ? KIND_FLOAT : KIND_INTEGER;
}
