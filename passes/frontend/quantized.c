#include "passes/frontend/quantized.h"

#include <math.h>

#include "passes/frontend/division.h"
#include "passes/frontend/indexing.h"
#include "passes/frontend/layout.h"
#include "passes/frontend/movement.h"
#include "passes/tosa/fold.h"
#include "support/integer.h"

enum { LEAST_SHIFT = 2, GREATEST_SHIFT = 62, MOST_UNDONE_MOVES = 16 };

Multiplier multiplier_of(double factor)
{
    if (!(factor < 0x1p29))
        return (Multiplier){INT32_MAX, LEAST_SHIFT};
    int exponent = 0;
    Multiplier m = {llround(ldexp(frexp(factor, &exponent), 31)), 0};
    m.shift = 31 - exponent;
    if (m.multiplier > INT32_MAX)
        m = (Multiplier){m.multiplier / 2, max64(m.shift - 1, LEAST_SHIFT)};
    return m.shift > GREATEST_SHIFT ? (Multiplier){0, 31} : m;
}

Rescaling rescaling_by(Context *ctx, Multiplier multiplier, Elem elem, int64_t zero_point)
{
    return (Rescaling){1,
                       COPY_ARRAY(ctx, Multiplier, &multiplier, 1),
                       elem,
                       zero_point,
                       -INFINITY,
                       INFINITY,
                       .rounds_once = false};
}

/* With the 15 bits that TOSA allows for rescaling an i48. */
static Multiplier shortened(Multiplier m)
{
    if (m.shift < LEAST_SHIFT + 16)
        return (Multiplier){INT16_MAX, LEAST_SHIFT};
    return (Multiplier){min64((m.multiplier + (1 << 15)) >> 16, INT16_MAX), m.shift - 16};
}

static Value *rescale_op(const Builder *b, Value *x, int64_t zero_point, const Rescaling *r)
{
    Context *ctx = b->ctx;
    const Elem from = x->type->elem;
    const bool is_wide = from == ELEM_I48;
    int64_t *multipliers = NEW_ARRAY(ctx, int64_t, r->count);
    int64_t *shifts = NEW_ARRAY(ctx, int64_t, r->count);
    for (int64_t c = 0; c < r->count; c++) {
        const Multiplier m = is_wide ? shortened(r->multipliers[c]) : r->multipliers[c];
        multipliers[c] = m.multiplier;
        shifts[c] = m.shift;
    }
    Value *operands[] = {x, NULL, NULL, NULL, NULL};
    operands[1] = make_ints(b, is_wide ? ELEM_I16 : ELEM_I32, SHAPE(r->count), multipliers);
    operands[2] = make_ints(b, ELEM_I8, SHAPE(r->count), shifts);
    operands[3] = make_splat(b, elem_signless(from), SHAPE(1), (double)zero_point);
    operands[4] = make_splat(b, elem_signless(r->elem), SHAPE(1), (double)r->zero_point);
    const char *rounding = is_wide || r->rounds_once ? "SINGLE_ROUND" : "DOUBLE_ROUND";
    return make_op(b, TOSA_RESCALE, r->elem,
                   ATTRS({"scale32", attr_bool(ctx, !is_wide)},
                         {"rounding_mode", attr_enum(ctx, "tosa.rounding_mode", rounding)},
                         {"per_channel", attr_bool(ctx, r->count > 1)},
                         {"input_unsigned", attr_bool(ctx, elem_is_unsigned(from))},
                         {"output_unsigned", attr_bool(ctx, elem_is_unsigned(r->elem))}),
                   COUNT_OF(operands), operands);
}

/* TOSA's rescale has zero points only for bytes, so wider types get theirs from other ops. */
Value *make_rescale(const Builder *b, Value *x, int64_t zero_point, const Rescaling *rescaling)
{
    if (zero_point && elem_bits(x->type->elem) > 8)
        return make_rescale(b, make_centered(b, x, zero_point), 0, rescaling);
    if (rescaling->zero_point && elem_bits(rescaling->elem) > 8) {
        Rescaling centered = *rescaling;
        centered.elem = ELEM_I32;
        centered.zero_point = 0;
        x = make_saturated(b, rescale_op(b, x, zero_point, &centered), rescaling->elem,
                           rescaling->zero_point);
    } else {
        x = rescale_op(b, x, zero_point, rescaling);
    }
    return make_clamp(b, x, rescaling->low, rescaling->high);
}

Value *make_scaled(const Builder *b, Value *x, Multiplier multiplier)
{
    return rescale_op(b, x, 0, &(Rescaling){1, &multiplier, .elem = ELEM_I32});
}

Value *make_centered(const Builder *b, Value *x, int64_t zero_point)
{
    return make_with(b, TOSA_SUB, make_cast(b, x, ELEM_I32), (double)zero_point);
}

Value *make_saturated(const Builder *b, Value *x, Elem elem, int64_t zero_point)
{
    x = make_centered(b, x, -zero_point);
    return make_cast(b, make_clamp(b, x, (double)elem_min(elem), (double)elem_max(elem)), elem);
}

static Value *with_offset(const Builder *b, Value *x, Elem elem)
{
    const int64_t offset = -elem_min(elem_signless(elem));
    const bool adds = elem_is_unsigned(elem);
    Rescaling same = rescaling_by(b->ctx, multiplier_of(1), elem, adds ? offset : 0);
    same.rounds_once = true;
    return rescale_op(b, x, adds ? 0 : offset, &same);
}

static bool operand_is(const Op *op, int index, int64_t wanted)
{
    Scalar element;
    return match_splat(op_operand(op, index), &element) && element.i == wanted;
}

static bool is_made_unsigned(const Value *x)
{
    const Op *op = x->op;
    const Elem elem = elem_signless(x->type->elem);
    const Multiplier one = multiplier_of(1);
    return tosa_code(op) == TOSA_RESCALE && op_operand_type(op, 0)->elem == elem &&
           operand_is(op, 1, one.multiplier) && operand_is(op, 2, one.shift) &&
           operand_is(op, 3, 0) && operand_is(op, 4, elem_min(elem));
}

/* Where `x` comes from make_unsigned(), perhaps through choices, this repeats the choices on the
 * signed tensor. The two conversions then cancel. */
static Value *signed_within(const Builder *b, Value *x, int *steps)
{
    const Elem elem = elem_signless(x->type->elem);
    if (is_made_unsigned(x))
        return op_operand(x->op, 0);
    if (!is_choice(x->op) || --*steps < 0)
        return folded(b, with_offset(b, x, elem));
    Value **operands = op_operand_values(b->ctx, x->op);
    for (int i = 0; i < x->op->operand_count; i++)
        if (chooses_from(x->op, i))
            operands[i] = signed_within(b, operands[i], steps);
    return make_like(b, x->op, elem, operands);
}

Value *make_signed(const Builder *b, Value *x)
{
    return signed_within(b, x, &(int){MOST_UNDONE_MOVES});
}

Value *make_unsigned(const Builder *b, Value *x)
{
    return with_offset(b, x, x->type->elem == ELEM_I16 ? ELEM_U16 : ELEM_U8);
}

int64_t quantize_real(Quantization q, float real)
{
    const double steps = (double)roundf(real / q.scale) + (double)q.zero_point;
    return (int64_t)fmin(fmax(steps, (double)elem_min(q.elem)), (double)elem_max(q.elem));
}

Value *make_quantize(const Builder *b, Value *x, Quantization q)
{
    const int64_t low = elem_min(q.elem) - q.zero_point;
    const int64_t high = elem_max(q.elem) - q.zero_point;
    x = make_with(b, TOSA_MAXIMUM, x, (double)low * q.scale);
    x = make_with(b, TOSA_MINIMUM, x, (double)high * q.scale);
    x = make_rounded_quotient(b, x, q.scale, ilogb((double)max64(-low, high)) + 1);
    return make_saturated(b, x, q.elem, q.zero_point);
}

Value *make_requantize(const Builder *b, Value *x, Quantization from, Quantization to)
{
    const Rescaling rescaling =
        rescaling_by(b->ctx, multiplier_of((double)from.scale / to.scale), to.elem, to.zero_point);
    return make_rescale(b, x, from.zero_point, &rescaling);
}

static Value *along_axis(const Builder *b, const Value *x, int axis, int count, const float *data)
{
    Shape shape = {0};
    for (int d = 0; d < x->type->rank; d++)
        shape_push(b, &shape, d == axis ? count : 1);
    return tosa_const(b, attr_dense(b->ctx, checked_type(b, ELEM_F32, shape), data));
}

Value *make_dequantize(const Builder *b, Value *x, int axis, int count, const double *scales,
                       const int64_t *zero_points)
{
    if (count > 1)
        axis = checked_axis(b, axis, x->type->rank);
    float *factors = NEW_ARRAY(b->ctx, float, count);
    float *offsets = NEW_ARRAY(b->ctx, float, count);
    bool has_offset = count == 1;
    for (int c = 0; c < count; c++) {
        factors[c] = (float)scales[c];
        offsets[c] = (float)zero_points[c];
        has_offset |= zero_points[c] != 0;
    }
    x = make_cast(b, x, ELEM_F32);
    if (has_offset)
        x = make_binary(b, TOSA_SUB, x, along_axis(b, x, axis, count, offsets));
    return make_binary(b, TOSA_MUL, x, along_axis(b, x, axis, count, factors));
}

Value *make_all_bytes(const Builder *b)
{
    return make_iota(b, ELEM_I8, INT8_MIN, 1, UINT8_MAX + 1);
}

Value *make_lookup(const Builder *b, Value *x, Value *table)
{
    if (table->type->elem == ELEM_I8)
        return MAKE_OP(b, TOSA_TABLE, ELEM_I8, NULL, x, table);
    return make_gather(b, table, make_centered(b, x, INT8_MIN), 0, 0);
}

/* TOSA's table gives seven bits of fraction. */
Value *make_interpolation(const Builder *b, Value *x, Value *table)
{
    Value *fine = MAKE_OP(b, TOSA_TABLE, ELEM_I32, NULL, x, table);
    return make_rounding_shift(b, fine, make_scalar(b, ELEM_I32, 7));
}
