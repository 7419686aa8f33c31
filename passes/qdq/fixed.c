/* Finds the floats that are exactly scaled integers, from a dequantization forwards. */
#include "passes/qdq/fixed.h"

#include <math.h>

#include "passes/tosa/fold.h"
#include "tosa/shape.h"

static const Fixed none;

static const Fixed *if_within_32_bits(Context *ctx, Fixed f)
{
    return f.low >= INT32_MIN && f.high <= INT32_MAX && fixed_reach(&f) <= INT32_MAX
               ? COPY_ARRAY(ctx, Fixed, &f, 1)
               : NULL;
}

Fixed fixed_tensor(Context *ctx, Value *integers, double scale, int64_t zero_point)
{
    const Elem elem = integers->type->elem;
    return (Fixed){integers,
                   (double)elem_min(elem),
                   (double)elem_max(elem),
                   {1, 1},
                   COPY_ARRAY(ctx, double, &scale, 1),
                   COPY_ARRAY(ctx, int64_t, &zero_point, 1)};
}

double fixed_reach(const Fixed *f)
{
    double reach = 0;
    for (int64_t c = 0; c < f->channels.count; c++)
        reach = fmax(reach,
                     fmax(f->high - (double)f->zero_points[c], (double)f->zero_points[c] - f->low));
    return reach;
}

static Channels channels_along(const Value *x, int axis)
{
    return (Channels){x->type->dims[axis], extent_product(x, axis + 1, x->type->rank)};
}

int channel_axis(const Fixed *f)
{
    for (int axis = 0; axis < f->integers->type->rank; axis++) {
        const Channels along = channels_along(f->integers, axis);
        if (along.count == f->channels.count && along.run == f->channels.run)
            return axis;
    }
    return -1;
}

Value *channel_constant(const Builder *b, const Fixed *f, Elem elem, const double *numbers)
{
    const int axis = channel_axis(f);
    Shape shape = shape_of(f->integers);
    for (int d = 0; d < shape.rank; d++)
        shape.dims[d] = d == axis ? shape.dims[d] : 1;
    return folded(b, make_cast(b, make_reals(b, ELEM_F64, shape, numbers), elem));
}

static const Fixed *of_cast(const Builder *b, const Op *op)
{
    Value *x = op_operand(op, 0);
    const Elem elem = x->type->elem;
    if (elem != ELEM_I4 && elem != ELEM_I8 && elem != ELEM_I16)
        return NULL;
    Fixed f = fixed_tensor(b->ctx, x, 1, 0);
    f.integers = elem == ELEM_I4 ? make_cast(b, x, ELEM_I8) : x;
    return if_within_32_bits(b->ctx, f);
}

/* Where a constant varies along one axis, gives `f` a scale and a zero point for each place along
 * it. It fails if the constant varies along more axes, or if `f` has its channels along another. */
static bool take_channels(Context *ctx, Fixed *f, const Attr *constant)
{
    if (dense_is_uniform(constant))
        return true;
    int axis = 0;
    while (constant->type->dims[axis] == 1)
        axis++;
    const Channels channels = channels_along(f->integers, axis);
    if (constant->count != channels.count || !is_per_tensor(f))
        return constant->count == channels.count && channel_axis(f) == axis;
    double *scales = NEW_ARRAY(ctx, double, channels.count);
    int64_t *zero_points = NEW_ARRAY(ctx, int64_t, channels.count);
    for (int64_t c = 0; c < channels.count; c++) {
        scales[c] = f->scales[0];
        zero_points[c] = f->zero_points[0];
    }
    *f = (Fixed){f->integers, f->low, f->high, channels, scales, zero_points};
    return true;
}

/* Follows a subtraction of a constant, if that is a zero point right after a cast, and a product by
 * a positive constant. */
static const Fixed *with_constant(Forms *forms, const Op *op)
{
    Context *ctx = forms->ctx;
    const bool multiplies = tosa_code(op) == TOSA_MUL;
    const int varying = multiplies && value_constant(op_operand(op, 0));
    const Attr *constant = value_constant(op_operand(op, !varying));
    if (!constant || op_operand_type(op, varying) != op_result(op)->type ||
        (!multiplies && tosa_code(op_operand(op, 0)->op) != TOSA_CAST))
        return NULL;
    const Fixed *operand = fixed_form(forms, op_operand(op, varying));
    Fixed f = operand ? *operand : none;
    if (!operand || !take_channels(ctx, &f, constant))
        return NULL;
    double *scales = COPY_ARRAY(ctx, double, f.scales, f.channels.count);
    int64_t *zero_points = COPY_ARRAY(ctx, int64_t, f.zero_points, f.channels.count);
    for (int64_t c = 0; c < f.channels.count; c++) {
        const double number = dense_at(constant, c % constant->count).f;
        if (multiplies ? !(number > 0) || !isnormal((float)(scales[c] * number))
                       : number != floor(number) || number < f.low || number > f.high)
            return NULL;
        scales[c] *= multiplies ? number : 1;
        zero_points[c] += multiplies ? 0 : (int64_t)number;
    }
    f.scales = scales;
    f.zero_points = zero_points;
    return if_within_32_bits(ctx, f);
}

/* Finds the integer that stands for `real`, which may lie beyond the tensor's range. False if
 * `real` falls between two integers. */
static bool find_level(const Fixed *f, double real, double *level)
{
    const double steps = real / f->scales[0];
    *level = steps + (double)f->zero_points[0];
    return steps == floor(steps);
}

static const Fixed *of_clamp(Forms *forms, const Builder *b, const Op *op)
{
    const Fixed *operand = fixed_form(forms, op_operand(op, 0));
    double low = 0;
    double high = 0;
    if (!is_per_tensor(operand) || !is_narrow(operand))
        return NULL;
    const bool has_low = find_level(operand, op_attr(op, "min_val")->scalar.f, &low);
    const bool has_high = find_level(operand, op_attr(op, "max_val")->scalar.f, &high);
    if ((!has_low && low > operand->low) || (!has_high && high < operand->high) ||
        low > operand->high || high < operand->low)
        return NULL;
    Fixed f = *operand;
    f.integers = make_clamp(b, f.integers, fmax(low, f.low), fmin(high, f.high));
    return if_within_32_bits(b->ctx, f);
}

/* Another operand of a choice, as integers with the same scale and zero point as `like`; or
 * NULL. */
static Value *integers_like(Forms *forms, const Builder *b, Value *real, const Fixed *like)
{
    const Elem elem = like->integers->type->elem;
    Scalar number;
    double level = 0;
    if (match_splat(real, &number))
        return find_level(like, number.f, &level) && level >= like->low && level <= like->high
                   ? make_splat(b, elem, shape_of(real), level)
                   : NULL;
    const Fixed *f = fixed_form(forms, real);
    const bool is_alike = is_per_tensor(f) && f->integers->type->elem == elem &&
                          f->low >= like->low && f->high <= like->high &&
                          f->scales[0] == like->scales[0] &&
                          f->zero_points[0] == like->zero_points[0];
    return is_alike ? f->integers : NULL;
}

/* Follows the channels through the ops that weights meet on their way to a contraction. */
static bool move_channels(Context *ctx, const Op *op, Fixed *f)
{
    const TosaCode code = tosa_code(op);
    int axis = channel_axis(f);
    if (code == TOSA_RESHAPE || axis < 0)
        return code == TOSA_RESHAPE;
    if (code == TOSA_TRANSPOSE) {
        const int from = axis;
        for (axis = 0; op_ints(op, "perms")[axis] != from;)
            axis++;
    } else if (code == TOSA_SLICE) {
        f->scales += tosa_shape_operand(ctx, op, 1)[axis];
        f->zero_points += tosa_shape_operand(ctx, op, 1)[axis];
    } else if (code != TOSA_REVERSE || op_int(op, "axis") == axis) {
        return false;
    }
    f->channels = channels_along(op_result(op), axis);
    return true;
}

/* The choice is repeated on the integers. That is not done for sums of 32 bits, since it is cheaper
 * to move the bytes that they become later. */
static const Fixed *of_choice(Forms *forms, const Builder *b, const Op *op)
{
    const int leader = !chooses_from(op, 0);
    const Fixed *first = fixed_form(forms, op_operand(op, leader));
    if (!first || (!is_narrow(first) && tosa_code(op) != TOSA_RESHAPE))
        return NULL;
    Fixed f = *first;
    if (!is_per_tensor(&f) && !move_channels(b->ctx, op, &f))
        return NULL;
    Value **operands = op_operand_values(b->ctx, op);
    operands[leader] = f.integers;
    for (int i = leader + 1; i < op->operand_count; i++) {
        operands[i] = chooses_from(op, i) ? integers_like(forms, b, operands[i], &f) : operands[i];
        if (!operands[i])
            return NULL;
    }
    f.integers = make_like(b, op, f.integers->type->elem, operands);
    return if_within_32_bits(b->ctx, f);
}

/* For an op whose every result is a weighted sum of its operand's elements. The weights add up to
 * `gain`. */
static const Fixed *of_sum(const Builder *b, const Op *op, const Fixed *terms, Value *integers,
                           int64_t gain, double scale)
{
    if (fmax(-terms->low, terms->high) * (double)gain > 0x1p30)
        return NULL;
    Value **operands = op_operand_values(b->ctx, op);
    operands[0] = integers;
    Fixed f = fixed_tensor(b->ctx, make_like(b, op, ELEM_I32, operands), scale,
                           terms->zero_points[0] * gain);
    f.low = terms->low * (double)gain;
    f.high = terms->high * (double)gain;
    return if_within_32_bits(b->ctx, f);
}

static const Fixed *of_reduction(Forms *forms, const Builder *b, const Op *op)
{
    const Fixed *f = fixed_form(forms, op_operand(op, 0));
    const int64_t count = op_operand_type(op, 0)->dims[op_int(op, "axis")];
    return is_per_tensor(f)
               ? of_sum(b, op, f, make_cast(b, f->integers, ELEM_I32), count, f->scales[0])
               : NULL;
}

static const Fixed *of_bilinear_resize(Forms *forms, const Builder *b, const Op *op)
{
    const Fixed *f = fixed_form(forms, op_operand(op, 0));
    const int64_t *scales = tosa_shape_operand(b->ctx, op, 1);
    const int64_t gain = scales[0] * scales[2];
    return is_per_tensor(f) && f->integers->type->elem == ELEM_I8
               ? of_sum(b, op, f, f->integers, gain, f->scales[0] / (double)gain)
               : NULL;
}

static const Fixed *derive(Forms *forms, Op *op)
{
    const Builder b = builder_before(forms->ctx, op);
    if (is_choice(op))
        return of_choice(forms, &b, op);
    switch (tosa_code(op)) {
    case TOSA_CAST: return of_cast(&b, op);
    case TOSA_SUB:
    case TOSA_MUL: return with_constant(forms, op);
    case TOSA_CLAMP: return of_clamp(forms, &b, op);
    case TOSA_REDUCE_SUM: return of_reduction(forms, &b, op);
    case TOSA_RESIZE: return of_bilinear_resize(forms, &b, op);
    default: return NULL;
    }
}

const Fixed *fixed_form(Forms *forms, Value *real)
{
    if (real->type->elem != ELEM_F32 || !real->op || !type_count(real->type) ||
        forms->depth >= MAX_SEARCH_DEPTH)
        return NULL;
    const Fixed *f = map_get(&forms->fixed, real);
    if (!f) {
        forms->depth++;
        f = derive(forms, real->op);
        forms->depth--;
        map_put(forms->ctx, &forms->fixed, real, f ? f : &none);
    }
    return f == &none ? NULL : f;
}
