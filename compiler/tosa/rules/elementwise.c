/* Ops whose result has the shape of their inputs, broadcast if there are several. */
#include <inttypes.h>
#include <math.h>

#include "support/text.h"
#include "tosa/rules/rules.h"

void same_shape_rule(Check *c)
{
    give_shape_of(c, operand_type(c, 0));
    if (result_shape_differs(c))
        refuse(c, "requires the same shape for %s, got '%s' and '%s'",
               tosa_code(c->op) == TOSA_NEGATE ? "input1 and output" : "all operands and results",
               operand_string(c, 0), result_string(c));
}

void cast_rule(Check *c)
{
    const Elem input = c->elems[SLOT_IN];
    same_shape_rule(c);
    if (!op_int(c->op, "input_unsigned"))
        return;
    if (elem_is_float(input))
        refuse(c, "attribute input_unsigned requires integer type inputs, got '%s'",
               elem_name(input));
    else if (input == ELEM_I1)
        forbid(c, ALLOW_DEPARTURES,
               "attribute input_unsigned requires integer type inputs, got 'i1'");
    else if (input == ELEM_I64 && elem_is_float(c->elems[SLOT_OUT]))
        forbid(c, ALWAYS, "has no conversion from an unsigned i64 to a float");
    require_draft_form(c, ALWAYS, "input_unsigned");
}

void identity_rule(Check *c)
{
    give_shape_of(c, operand_type(c, 0));
    c->loose_result = true;
}

void trigonometric_rule(Check *c)
{
    if (!elem_is_float(c->elems[SLOT_IN]) && c->elems[SLOT_IN])
        refuse(c,
               "operand #0 must be tosa-conformant tensor of floating-point values, but got '%s'",
               operand_string(c, 0));
    same_shape_rule(c);
}

/* As "2x?x3". */
static const char *dims_string(Context *ctx, int rank, const int64_t *dims)
{
    Text text = {.ctx = ctx};
    for (int d = 0; d < rank; d++)
        text_printf(&text, "%s%s", d ? "x" : "", ints_string(ctx, 1, &dims[d]));
    return text_finish(&text);
}

/* MLIR verifies mul apart from the other ops, and words its messages differently. */
static const char *operands_label(const Check *c)
{
    return tosa_code(c->op) == TOSA_MUL ? "a and b operands" : "operands";
}

/* Operands line up at their last axes, as in the releases of MLIR that allowed unequal ranks. */
static void broadcast_with(Check *c, int operand)
{
    const Type *type = operand_type(c, operand);
    for (int d = 0; d < type->rank; d++) {
        int64_t *result = &c->dims[c->rank - type->rank + d];
        const int64_t own = type->dims[d];
        if (*result == 1 || (*result == DYNAMIC && own != 1))
            *result = own;
        else if (own != 1 && extents_differ(own, *result))
            refuse(c,
                   "%s don't have broadcast-compatible shapes, got '%s' and '%s': in dimension %d, "
                   "%" PRId64 " is neither 1 nor %" PRId64,
                   operands_label(c), operand_string(c, 0), operand_string(c, operand), d, own,
                   *result);
    }
}

static void check_broadcast_result(Check *c)
{
    const Type *result = declared_type(c);
    c->loose_result = tosa_code(c->op) == TOSA_MUL;
    if (!result_shape_differs(c))
        return;
    if (c->loose_result && result->rank != c->rank)
        refuse(c, "result type has different rank than %s, got %d vs %d",
               operand_type(c, 0)->rank == c->rank ? "a" : "b", result->rank, c->rank);
    else if (result->rank > c->rank)
        refuse(c, "result type has different rank than operands, got %d vs %d", result->rank,
               c->rank);
    else if (!c->loose_result)
        refuse(
            c, "result type '%s' not broadcast compatible with broadcasted operands's shapes '%s'",
            dims_string(c->ctx, result->rank, result->dims), dims_string(c->ctx, c->rank, c->dims));
}

void broadcast_rule(Check *c)
{
    const int count = tosa_code(c->op) == TOSA_SELECT ? 3 : 2;
    int ranked = 0;
    for (int i = 0; i < count; i++) {
        const int rank = operand_type(c, i)->rank;
        if (rank == UNRANKED)
            continue;
        if (ranked++ && rank != c->rank && !c->findings)
            doubt(c, ALWAYS, "%s don't have matching ranks, got %d and %d" MENDED,
                  operands_label(c), c->rank, rank);
        c->rank = (int)max64(c->rank, rank);
    }
    for (int d = 0; d < c->rank; d++)
        c->dims[d] = ranked == count ? 1 : DYNAMIC;
    for (int i = 0; i < count; i++)
        broadcast_with(c, i);
    /* An unranked operand may yet turn out to have the higher rank. */
    if (ranked < count && (!declared_type(c) || declared_type(c)->rank > c->rank))
        c->rank = UNRANKED;
    check_broadcast_result(c);
}

void comparison_rule(Check *c)
{
    if (c->elems[SLOT_OUT] != ELEM_I1)
        refuse(c,
               "result #0 must be tosa-conformant tensor of 1-bit signless integer values, "
               "but got '%s'",
               type_string(c->ctx, op_result(c->op)->type));
    broadcast_rule(c);
}

static const char *attr_text(Context *ctx, const Attr *attr)
{
    Text text = {.ctx = ctx};
    print_attr(&text, attr);
    return text_finish(&text);
}

void clamp_rule(Check *c)
{
    const Elem elem = c->elems[SLOT_IN];
    const Attr *low = op_attr(c->op, "min_val");
    const Attr *high = op_attr(c->op, "max_val");
    const char *problem = NULL;
    same_shape_rule(c);
    if (low->type->elem != elem || high->type->elem != elem)
        problem = "min/max attributes types are incompatible with input/output element types.";
    else if (elem_is_float(elem) && (isnan(low->scalar.f) || isnan(high->scalar.f)))
        problem = "min/max attributes should not be 'NaN',";
    else if (elem_is_float(elem) ? low->scalar.f > high->scalar.f : low->scalar.i > high->scalar.i)
        problem = "expected min_val <= max_val,";
    if (problem)
        refuse(c, "%s got min_val=%s, max_val=%s for %s", problem, attr_text(c->ctx, low),
               attr_text(c->ctx, high), elem_name(elem));
}

static void check_mul_shift(Check *c, Elem input)
{
    Scalar shift;
    if (!scalar_operand(c, 2, &shift) || shift.i == 0)
        return;
    if (elem_is_float(input))
        refuse(c, "require shift to be 0 for float type, got %" PRId64, shift.i);
    else if (shift.i < 0 || shift.i > 63)
        forbid(c, ALWAYS, "requires 0 <= shift && shift <= 63, but got: %" PRId64, shift.i);
    else if (input != ELEM_I32)
        forbid(c, ALLOW_UNALIGNED,
               "requires shift = 0 for all input data types that are not int32_t, but got: "
               "%" PRId64 " for %s" MENDED,
               shift.i, elem_name(input));
}

void mul_rule(Check *c)
{
    const Elem input = c->elems[SLOT_IN];
    const Elem output = c->elems[SLOT_OUT];
    if ((elem_is_float(input) || elem_is_float(output)) && input != output)
        refuse(c, "requires the same element type for all operands and results, got '%s' and '%s'",
               elem_name(input), elem_name(output));
    else if (elem_bits(output) < elem_bits(input))
        refuse(c,
               "invalid data type size for operands or result: '%s' is narrower than the "
               "operands' '%s'",
               elem_name(output), elem_name(input));
    check_mul_shift(c, input);
    broadcast_rule(c);
}

void negate_rule(Check *c)
{
    check_zero_point(c, 1, "input1");
    check_zero_point(c, 2, "output");
    same_shape_rule(c);
}

static void check_table_result(Check *c)
{
    give_shape_of(c, operand_type(c, 0));
    if (!result_shape_differs(c))
        return;
    if (declared_type(c)->rank != c->rank)
        refuse(c, "expected input tensor rank to equal result tensor rank, got %d and %d", c->rank,
               declared_type(c)->rank);
    for (int d = 0; d < c->rank; d++)
        if (extents_differ(c->dims[d], declared_extent(c, d)))
            refuse(c, "dim(result, %d) = %" PRId64 " doesn't match dim(input, %d) = %" PRId64, d,
                   declared_extent(c, d), d, c->dims[d]);
}

void table_rule(Check *c)
{
    const Elem *elems = c->elems;
    const Elem input = elems[SLOT_IN];
    const int64_t length = input == ELEM_I8 ? 256 : 513;
    const int64_t given = operand_type(c, 1)->rank == 0 ? 1 : extent(c, 1, 0);
    const bool has_row = (input == ELEM_I8 || input == ELEM_I16) && elems[SLOT_WEIGHT] == input &&
                         elems[SLOT_OUT] == (input == ELEM_I8 ? ELEM_I8 : ELEM_I32);
    check_table_result(c);
    if (has_row && extents_differ(given, length))
        forbid(c, ALWAYS, "requires table size of %" PRId64 ", got %" PRId64, length, given);
    else if (!has_row && c->allowances & ALLOW_DEPARTURES)
        forbid(c, ALWAYS,
               "looks up i8 in an i8 table, or i16 in an i16 table into i32; got %s in an %s table "
               "into %s",
               elem_name(input), elem_name(elems[SLOT_WEIGHT]), elem_name(elems[SLOT_OUT]));
}

static void check_scales(Check *c)
{
    const bool scale32 = op_int(c->op, "scale32");
    const Elem multiplier = operand_type(c, 1)->elem;
    if (multiplier != (scale32 ? ELEM_I32 : ELEM_I16))
        refuse(c, "expect %s element type for multiplier for scale32=%s, got '%s'",
               scale32 ? "i32" : "i16", scale32 ? "true" : "false", elem_name(multiplier));

    const Type *input = operand_type(c, 0);
    int64_t channels = 1;
    if (op_int(c->op, "per_channel")) {
        if (input->rank == 0)
            refuse(c, "requires input to be at least rank 1 when per_channel is true, but got "
                      "rank 0");
        channels = input->rank > 0 ? input->dims[input->rank - 1] : DYNAMIC;
    }
    for (int i = 1; i <= 2; i++) {
        const int64_t given = operand_type(c, i)->rank == 0 ? 1 : extent(c, i, 0);
        if (extents_differ(given, channels))
            refuse(c, "expect shape of { %" PRId64 " } for %s input, got { %" PRId64 " }", channels,
                   operand_name(c, i), given);
    }
}

static void check_rescale_zero_point(Check *c, int operand, const char *side, bool is_unsigned)
{
    const Elem elem = elem_signless(operand_type(c, operand)->elem);
    Scalar zero_point;
    if (!scalar_operand(c, operand, &zero_point) || zero_point.i == 0 || elem == ELEM_I8)
        return;
    if (elem != ELEM_I16 || !is_unsigned)
        doubt(c, ALLOW_DEPARTURES, "expect %s_zp of 0, got %" PRId64 " for %s", side, zero_point.i,
              elem_name(elem));
    else if ((uint16_t)zero_point.i != 32768)
        doubt(c, ALLOW_DEPARTURES, "expect %s_zp of 0 or 32768 for unsigned int16 %s, got %d", side,
              side, (uint16_t)zero_point.i);
}

static void check_signedness(Check *c, bool input_unsigned, bool output_unsigned)
{
    const int in_bits = elem_bits(c->elems[SLOT_IN]);
    const int out_bits = elem_bits(c->elems[SLOT_OUT]);
    if (input_unsigned && output_unsigned)
        forbid(c, ALLOW_UNALIGNED, "input and output cannot be both unsigned.");
    if (input_unsigned && in_bits >= 32)
        forbid(c, ALWAYS, "i%d input type cannot be unsigned.", in_bits);
    else if (input_unsigned && !output_unsigned && out_bits == 32)
        forbid(c, ALLOW_UNALIGNED,
               "i32 output type is not allowed with unsigned input. Rescale to a signed type of "
               "the input's width first");
    if (output_unsigned && out_bits >= 32)
        forbid(c, ALWAYS, "i%d output type cannot be unsigned.", out_bits);
    else if (output_unsigned && !input_unsigned && in_bits >= 32)
        forbid(c, ALLOW_UNALIGNED,
               "i%d input type is not allowed with unsigned output. Rescale to a signed type of "
               "the output's width first",
               in_bits);
}

void rescale_rule(Check *c)
{
    const Elem input = c->elems[SLOT_IN];
    const Elem output = c->elems[SLOT_OUT];
    if (elem_is_float(input) || elem_is_float(output))
        refuse(c, "expect %s to have integer element type, got '%s'",
               elem_is_float(input) ? "input" : "output",
               elem_name(elem_is_float(input) ? input : output));
    check_scales(c);
    identity_rule(c);

    const bool scale32 = op_int(c->op, "scale32");
    const bool input_unsigned = op_int(c->op, "input_unsigned");
    const bool output_unsigned = op_int(c->op, "output_unsigned");
    check_rescale_zero_point(c, 3, "input", input_unsigned);
    check_rescale_zero_point(c, 4, "output", output_unsigned);
    check_signedness(c, input_unsigned, output_unsigned);
    if (scale32 && elem_bits(input) > 32)
        forbid(c, ALWAYS, "scale32 is not allowed with %d-bit input. Use an i16 multiplier",
               elem_bits(input));
    if (!scale32 && op_string_is(c->op, "rounding_mode", "DOUBLE_ROUND"))
        forbid(c, ALLOW_UNALIGNED, "DOUBLE_ROUND is only allowed with scale32=true.");
    if (elem_bits(output) > 32 && c->allowances & ALLOW_ANY_TYPES)
        forbid(c, ALWAYS, "gives at most 32 bits, but the output is %s", elem_name(output));
}

void apply_scale_rule(Check *c)
{
    const Type *result = op_result(c->op)->type;
    for (int i = 0; i < 3; i++) {
        const Type *type = operand_type(c, i);
        if (elem_kind(type->elem) != KIND_INTEGER || elem_kind(result->elem) != KIND_INTEGER)
            refuse(
                c,
                "operand #%d and the result must be signless-integer-like, but got '%s' and '%s'",
                i, operand_string(c, i), type_string(c->ctx, result));
        else if (type->kind != result->kind || !type_dims_compatible(type, operand_type(c, 0)))
            refuse(c,
                   "all non-scalar operands/results must have the same shape and base type, "
                   "got '%s' for %s",
                   operand_string(c, i), operand_name(c, i));
    }
    same_shape_rule(c);
}
