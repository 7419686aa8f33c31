/* Moves a quantization backwards, until it meets constants, fixed numbers or functions of a byte.
 *
 * It passes unchanged through ops that keep the order of numbers. The operands of a sum or a
 * product are themselves quantized, to i32 and in steps as fine as their magnitudes allow. */
#include <math.h>

#include "passes/qdq/fixed.h"
#include "passes/tosa/fold.h"

enum {
    MOST_STEPS = 4096,
    FINE_BITS = 28,          /* of the greatest magnitude in a fine quantization */
    LEAST_FRACTION_BITS = 12 /* by which it must be finer than the result's steps */
};

typedef struct {
    Forms *forms;
    const Builder *b;
    int steps, depth;
} Search;

static Value *quantize(Search *s, Value *real, Quantization to);

/* Counts one more op against the search's limits. After true, the caller must decrement `depth`. */
static bool may_descend(Search *s, const Value *real)
{
    if (!tosa_code(real->op) || real->type->elem != ELEM_F32 || s->depth >= MAX_SEARCH_DEPTH ||
        ++s->steps > MOST_STEPS)
        return false;
    s->depth++;
    return true;
}

static double greatest_element(const Attr *reals)
{
    double greatest = 0;
    for (int64_t i = 0; i < (reals->is_splat ? 1 : reals->count); i++)
        greatest =
            isnan(dense_at(reals, i).f) ? INFINITY : fmax(greatest, fabs(dense_at(reals, i).f));
    return greatest;
}

static double magnitude(Search *s, Value *real);

static double magnitude_of_op(Search *s, const Op *op)
{
    switch (tosa_code(op)) {
    case TOSA_ADD:
    case TOSA_SUB: return magnitude(s, op_operand(op, 0)) + magnitude(s, op_operand(op, 1));
    case TOSA_MUL: return magnitude(s, op_operand(op, 0)) * magnitude(s, op_operand(op, 1));
    case TOSA_AVG_POOL2D: return magnitude(s, op_operand(op, 0));
    case TOSA_CLAMP:
        return fmax(magnitude(s, op_operand(op, 0)),
                    fmax(op_attr(op, "min_val")->scalar.f, -op_attr(op, "max_val")->scalar.f));
    default: break;
    }
    double greatest = is_choice(op) ? 0 : INFINITY;
    for (int i = 0; i < op->operand_count; i++)
        greatest = chooses_from(op, i) ? fmax(greatest, magnitude(s, op_operand(op, i))) : greatest;
    return greatest;
}

/* A bound on the magnitude of the value. It also bounds the partial results that quantize() would
 * hold in the same scale. */
static double magnitude(Search *s, Value *real)
{
    const Fixed *f = fixed_form(s->forms, real);
    double greatest = 0;
    for (int64_t c = 0; f && c < f->channels.count; c++)
        greatest = fmax(greatest, f->scales[c]);
    if (f)
        return greatest * fixed_reach(f);
    if (value_constant(real))
        return greatest_element(value_constant(real));
    if (byte_source(s->forms, real))
        return greatest_element(value_constant(real_table(s->forms, s->b, real)));
    if (is_softmax_of_bytes(s->forms, real))
        return 1;
    if (!may_descend(s, real))
        return INFINITY;
    greatest = magnitude_of_op(s, real->op);
    s->depth--;
    return isnan(greatest) ? INFINITY : greatest;
}

/* The finest quantization to i32 that holds numbers up to `greatest` in FINE_BITS. Its scale is
 * `unit` times a power of two. */
static Quantization fine_steps(double greatest, float unit)
{
    const double steps = fmin(fmax(greatest / unit, 0x1p-40), 0x1p60);
    return (Quantization){ELEM_I32, ldexpf(unit, ilogb(steps) + 1 - FINE_BITS), 0};
}

static bool is_fine_enough(Quantization fine, Quantization to)
{
    return isnormal(fine.scale) &&
           (to.elem == ELEM_I32 || ldexp(fine.scale, LEAST_FRACTION_BITS) <= to.scale);
}

static Value *from_integers(Search *s, Value *integers, double reach, double scale, Quantization to)
{
    Fixed f = fixed_tensor(s->b->ctx, integers, scale, 0);
    f.low = -reach;
    f.high = reach;
    return quantize_fixed(s->b, &f, to);
}

/* Adds a bias of floats to a contraction's integer sums, if those are so fine that rounding the
 * bias to them does not show. Otherwise it gives NULL. */
static Value *biased_sums(Search *s, const Op *op, Quantization to)
{
    const Builder *b = s->b;
    const int varying = value_constant(op_operand(op, 0)) != NULL;
    const Fixed *sums = fixed_form(s->forms, op_operand(op, varying));
    const Attr *bias = value_constant(op_operand(op, !varying));
    const int last = op_result(op)->type->rank - 1;
    if (tosa_code(op) != TOSA_ADD || !sums || is_narrow(sums) || !bias || last < 0 ||
        op_operand_type(op, varying) != op_result(op)->type ||
        bias->count != bias->type->dims[last] ||
        (!is_per_tensor(sums) && channel_axis(sums) != last))
        return NULL;
    const int64_t count = op_result(op)->type->dims[last];
    int64_t *whole = NEW_ARRAY(b->ctx, int64_t, count);
    Fixed f = *sums;
    for (int64_t c = 0; c < count; c++) {
        const double scale = sums->scales[c % sums->channels.count];
        const double steps = nearbyint(dense_at(bias, c % bias->count).f / scale);
        if (!(fabs(steps) + fixed_reach(sums) <= 0x1p30) || scale > to.scale / 32)
            return NULL;
        whole[c] = (int64_t)steps;
        f.low = fmin(f.low, sums->low + steps);
        f.high = fmax(f.high, sums->high + steps);
    }
    f.integers = make_binary(b, TOSA_ADD, f.integers, make_ints(b, ELEM_I32, SHAPE(count), whole));
    return quantize_fixed(b, &f, to);
}

static Value *quantize_sum(Search *s, const Op *op, Quantization to)
{
    Value *biased = biased_sums(s, op, to);
    if (biased)
        return biased;
    const Quantization fine =
        to.elem == ELEM_I32 ? to : fine_steps(magnitude(s, op_result(op)), to.scale);
    Value *x = is_fine_enough(fine, to) ? quantize(s, op_operand(op, 0), fine) : NULL;
    Value *y = x ? quantize(s, op_operand(op, 1), fine) : NULL;
    if (!y)
        return NULL;
    return from_integers(s, make_binary(s->b, tosa_code(op), x, y), 2 << FINE_BITS, fine.scale, to);
}

static Value *exact_product(Search *s, const Op *op, Quantization to)
{
    const Builder *b = s->b;
    const Fixed *x = fixed_form(s->forms, op_operand(op, 0));
    const Fixed *y = fixed_form(s->forms, op_operand(op, 1));
    if (!is_per_tensor(x) || !is_per_tensor(y) || fixed_reach(x) * fixed_reach(y) > 0x1p30)
        return NULL;
    Value *left = make_centered(b, x->integers, x->zero_points[0]);
    Value *right = make_centered(b, y->integers, y->zero_points[0]);
    return from_integers(s, make_binary(b, TOSA_MUL, left, right), fixed_reach(x) * fixed_reach(y),
                         x->scales[0] * y->scales[0], to);
}

/* A product by a positive constant only changes the scale that its operand is quantized to. */
static Value *quantize_scaled(Search *s, const Op *op, Quantization to)
{
    Scalar factor;
    if (!match_splat(op_operand(op, 1), &factor) || op_operand_type(op, 0) != op_result(op)->type)
        return NULL;
    to.scale = (float)(to.scale / factor.f);
    return isnormal(to.scale) && to.scale > 0 ? quantize(s, op_operand(op, 0), to) : NULL;
}

static Value *quantize_product(Search *s, const Op *op, Quantization to)
{
    Value *result = exact_product(s, op, to);
    result = result ? result : quantize_scaled(s, op, to);
    if (result)
        return result;
    Value *factors[2];
    double scale = ldexp(1, FINE_BITS);
    for (int i = 0; i < 2; i++) {
        const Quantization fine = fine_steps(magnitude(s, op_operand(op, i)), 1);
        factors[i] = fine.scale <= 1 ? quantize(s, op_operand(op, i), fine) : NULL;
        scale *= fine.scale;
        if (!factors[i])
            return NULL;
    }
    if (!is_fine_enough((Quantization){ELEM_I32, (float)scale, 0}, to))
        return NULL;
    return from_integers(s, make_shifted_product(s->b, factors[0], factors[1], FINE_BITS),
                         2 << FINE_BITS, scale, to);
}

/* Gives the value in i16, where bytes get eight bits of fraction. `integers` is NULL if that would
 * take floats. */
static Fixed in_16_bits(Search *s, Value *real, float result_scale)
{
    const Builder *b = s->b;
    const Fixed *f = fixed_form(s->forms, real);
    if (is_per_tensor(f) && is_narrow(f)) {
        const int gain = f->integers->type->elem == ELEM_I8 ? 256 : 1;
        Value *x = make_with(b, TOSA_MUL, make_cast(b, f->integers, ELEM_I16), gain);
        return fixed_tensor(b->ctx, x, f->scales[0] / gain, f->zero_points[0] * gain);
    }
    const Quantization steps = {ELEM_I16, (float)(magnitude(s, real) / INT16_MAX), 0};
    const bool is_fine = isnormal(steps.scale) && 32 * steps.scale <= result_scale;
    Value *x = is_fine ? quantize(s, real, steps) : NULL;
    return x ? fixed_tensor(b->ctx, x, steps.scale, 0) : (Fixed){0};
}

/* TOSA's pool keeps its operand's steps, so those must be at least as fine as the result's. */
static Value *quantize_average(Search *s, const Op *op, Quantization to)
{
    const int64_t *kernel = op_ints(op, "kernel");
    Fixed f = in_16_bits(s, op_operand(op, 0), to.scale);
    if (!f.integers || f.scales[0] > to.scale || kernel[0] * kernel[1] > UINT16_MAX)
        return NULL;
    Value *zero = make_splat(s->b, ELEM_I16, SHAPE(1), 0);
    f.integers = make_like(s->b, op, ELEM_I16, (Value *[]){f.integers, zero, zero});
    return quantize_fixed(s->b, &f, to);
}

static Value *quantize_clamp(Search *s, const Op *op, Quantization to)
{
    Value *x = quantize(s, op_operand(op, 0), to);
    return x ? make_clamp(s->b, x, (double)quantize_number(op_attr(op, "min_val")->scalar.f, to),
                          (double)quantize_number(op_attr(op, "max_val")->scalar.f, to))
             : NULL;
}

/* A condition that is a function of one tensor of bytes is looked up in a table, so that it needs
 * no floats. */
static Value *condition(Search *s, Value *holds)
{
    const Builder *b = s->b;
    Value *source = byte_source(s->forms, holds);
    if (!source)
        return holds;
    Value *table = make_cast(b, real_table(s->forms, b, holds), ELEM_I8);
    return make_cast(b, make_lookup(b, source, table), ELEM_I1);
}

static Value *quantize_choice(Search *s, const Op *op, Quantization to)
{
    const TosaCode code = tosa_code(op);
    if (to.elem == ELEM_I32 && (code == TOSA_MAX_POOL2D || code == TOSA_RESIZE))
        return NULL;
    Value **operands = op_operand_values(s->b->ctx, op);
    for (int i = 0; i < op->operand_count; i++) {
        operands[i] = chooses_from(op, i) ? quantize(s, operands[i], to) : operands[i];
        if (!operands[i])
            return NULL;
    }
    if (code == TOSA_SELECT)
        operands[0] = condition(s, operands[0]);
    return make_like(s->b, op, to.elem, operands);
}

/* If other float ops read the value, it must be computed in floats anyway, and integers would do
 * the work twice. */
static bool is_only_quantized(const Value *real)
{
    int others = 0;
    FOR_EACH_USE (use, real)
        others += !is_pending_quantize(use->user) && tosa_code(use->user) != TOSA_SLICE;
    return !others || value_has_one_use(real);
}

static Value *through_op(Search *s, Value *real, Quantization to)
{
    const Op *op = real->op;
    if (is_softmax_of_bytes(s->forms, real))
        return quantize_softmax(s->forms, s->b, real, to);
    if (!is_only_quantized(real))
        return NULL;
    switch (tosa_code(op)) {
    case TOSA_ADD:
    case TOSA_SUB: return quantize_sum(s, op, to);
    case TOSA_MUL: return quantize_product(s, op, to);
    case TOSA_AVG_POOL2D: return quantize_average(s, op, to);
    case TOSA_CLAMP: return quantize_clamp(s, op, to);
    default: return is_choice(op) ? quantize_choice(s, op, to) : NULL;
    }
}

/* Bytes that only change their scale use a table too, since it rounds exactly as the floats
 * would. */
static bool needs_table(const Fixed *f, Quantization to)
{
    return !f ||
           (to.elem == ELEM_I8 && (f->scales[0] != to.scale || f->zero_points[0] != to.zero_point));
}

static Value *quantize(Search *s, Value *real, Quantization to)
{
    const Builder *b = s->b;
    if (value_constant(real))
        return quantize_constant(b, value_constant(real), to);
    const Fixed *f = fixed_form(s->forms, real);
    Value *source = byte_source(s->forms, real);
    if (source && needs_table(f, to))
        return make_lookup(b, source,
                           quantize_constant(b, value_constant(real_table(s->forms, b, real)), to));
    Value *result = f ? quantize_fixed(b, f, to) : NULL;
    if (result || !may_descend(s, real))
        return result;
    result = through_op(s, real, to);
    s->depth--;
    return result;
}

Value *quantize_in_integers(Forms *forms, const Builder *b, Value *real, Quantization to)
{
    return quantize(&(Search){forms, b, .steps = 0}, real, to);
}
