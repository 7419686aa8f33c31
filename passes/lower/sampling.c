/* The samples and weights of a resize, in the cheapest of four forms. No table is longer than a
 * short block or than two periods of the ratio.
 *
 *     affine      out[2 i + phase] = in[i + phase]
 *     listed      out[o] = in[table[o]]
 *     in blocks   out[60 b + o] = in[40 b + table[o]]
 *     computed    out[o] = in[(21846 o + 10923) >> 15] */
#include "passes/lower/sampling.h"

#include "support/integer.h"

enum {
    MAX_BLOCK = 64,    /* outputs that a table may list even if it repeats itself */
    MIN_BLOCK = 16,    /* the fewest elements that repay a loop of their own */
    MAX_PERIOD = 2048, /* the longest that a table may list, and that TOSA allows */
    LONG_ROW = 256,    /* from so many elements on, computing a row's place is cheap */
    F32_WHOLE_NUMBERS = 1 << 24
};

/* Output o lies at (o * advance + start) / period of the input. The fraction is in lowest terms:
 * the op's scale and offset were divided by `grain`, and `excess` is the offset's remainder.
 * Weights count in units of 1 / (period * grain). */
typedef struct {
    int64_t period, advance, start;
    int64_t grain, excess;
    int64_t input, output;
    int64_t input_stride, output_stride; /* in elements */
    Elem weight_type;                    /* ELEM_NONE for a nearest neighbour */
} Scale;

static Scale scale_of(const Lowering *l, const Type *input, int64_t d, bool is_bilinear)
{
    const int64_t *in = input->dims;
    const int64_t *out = l->type->dims;
    const int64_t numerator = dense_at(constant_shape(l, 1), 2 * d).i;
    const int64_t denominator = dense_at(constant_shape(l, 1), 2 * d + 1).i;
    /* Rounding to the nearest sample is rounding down from half a sample further on. */
    const int64_t offset = dense_at(constant_shape(l, 2), d).i + (is_bilinear ? 0 : numerator / 2);
    const int64_t grain = gcd64(numerator, denominator);
    return (Scale){.period = numerator / grain,
                   .advance = denominator / grain,
                   .start = floor_div(offset, grain),
                   .grain = grain,
                   .excess = offset - floor_div(offset, grain) * grain,
                   .input = in[d + 1],
                   .output = out[d + 1],
                   .input_stride = d ? in[3] : in[2] * in[3],
                   .output_stride = d ? out[3] : out[2] * out[3],
                   .weight_type = is_bilinear ? compute_type(l->type->elem) : ELEM_NONE};
}

static int side_count(const Scale *s)
{
    return s->weight_type == ELEM_NONE ? 1 : 2;
}

/* The sample on side 0 of an output. It may lie outside the input. */
static int64_t sample_at(const Scale *s, int64_t o)
{
    return floor_div(o * s->advance + s->start, s->period);
}

/* The first output whose sample is at least `sample`. */
static int64_t first_output_at(const Scale *s, int64_t sample)
{
    return ceil_div(sample * s->period - s->start, s->advance);
}

/* Gives `inside` if, for all outputs of block `b`, the sample on that side lies in the input,
 * and else `clamped`. Later passes peel the borders off at this guard, so the middle needs no
 * clamps. */
static const Expr *unless_at_border(Lowering *l, const Scale *s, int side, Affine b, int64_t block,
                                    const Expr *inside, const Expr *clamped)
{
    const int64_t first = ceil_div(max64(first_output_at(s, -side), 0), block);
    const int64_t end = floor_div(min64(first_output_at(s, s->input - side), s->output), block);
    return first < end ? expr_within(&l->g, affine_plus(b, -first), end - first, inside, clamped)
                       : clamped;
}

typedef struct {
    const Scale *scale;
    int side;
} Side;

static Scalar place_of_output(const void *side, int64_t o)
{
    const Scale *s = ((const Side *)side)->scale;
    const int64_t sample = sample_at(s, o) + ((const Side *)side)->side;
    return (Scalar){.i = min64(max64(sample, 0), s->input - 1) * s->input_stride};
}

static Scalar place_in_block(const void *scale, int64_t o)
{
    const Scale *s = scale;
    return (Scalar){.i = (sample_at(s, o) - sample_at(s, 0)) * s->input_stride};
}

/* The weight for an output that lies remainder / period past its sample. */
static Scalar weight_of_remainder(const void *side, int64_t remainder)
{
    const Scale *s = ((const Side *)side)->scale;
    const int64_t whole = s->period * s->grain;
    const int64_t past = remainder * s->grain + s->excess;
    const int64_t share = ((const Side *)side)->side ? past : whole - past;
    return elem_is_float(s->weight_type) ? (Scalar){.f = (double)share / (double)whole}
                                         : (Scalar){.i = share};
}

static Scalar weight_of_output(const void *side, int64_t o)
{
    const Scale *s = ((const Side *)side)->scale;
    return weight_of_remainder(side, o * s->advance + s->start - sample_at(s, o) * s->period);
}

/* Lists the weights of the first `count` outputs in tables, and loads them at `index`. */
static void list_weights(Lowering *l, const Scale *s, int64_t count, Affine index, Sampling *result)
{
    for (int side = 0; s->weight_type != ELEM_NONE && side < 2; side++) {
        Value *table = build_table(l, s->weight_type, count, weight_of_output, &(Side){s, side});
        result->weights[side] = expr_load(&l->g, table, index);
    }
}

static Sampling listed(Lowering *l, const Scale *s, Affine o)
{
    Sampling result = {.output = o};
    for (int side = 0; side < side_count(s); side++) {
        Value *table = build_table(l, ELEM_I32, s->output, place_of_output, &(Side){s, side});
        result.places[side] = expr_load(&l->g, table, o);
    }
    list_weights(l, s, s->output, o, &result);
    return result;
}

/* The outputs in a block: as many whole periods as one table may list and as divide the
 * dimension. 0 if no block is worth it. */
static int64_t block_size(const Scale *s)
{
    int64_t block = s->period > MAX_PERIOD ? 0 : max64(MAX_BLOCK / s->period, 1) * s->period;
    while (block && s->output % block)
        block -= s->period;
    return block * s->output_stride >= MIN_BLOCK ? block : 0;
}

static Sampling in_blocks(Lowering *l, const Scale *s, int d, int64_t block)
{
    Context *ctx = l->ctx;
    const Affine b = parallel_axis(&l->g, d ? "bw" : "bh", s->output / block);
    const Affine o = parallel_axis(&l->g, d ? "ow" : "oh", block);
    const Affine first = affine_times(b, block / s->period * s->advance);
    const Expr *place = expr_load(&l->g, build_table(l, ELEM_I32, block, place_in_block, s), o);
    Sampling result = {.output = affine_add_scaled(o, b, block)};
    for (int side = 0; side < side_count(s); side++) {
        result.index[side] = affine_plus(first, sample_at(s, 0) + side);
        const Expr *base = expr_index(&l->g, affine_times(result.index[side], s->input_stride));
        const Expr *clamped = clamp_between(ctx, expr_binary(ctx, PRIM_ADD, base, place),
                                            (Range){0, (s->input - 1) * s->input_stride});
        result.places[side] = unless_at_border(l, s, side, b, block, place,
                                               expr_binary(ctx, PRIM_SUB, clamped, base));
    }
    list_weights(l, s, block, o, &result);
    return result;
}

/* How many neighbouring outputs share a sample, if a period consists of one or two such runs;
 * else 0. */
static int64_t affine_run(const Scale *s)
{
    if (s->output % s->period || (s->weight_type != ELEM_NONE && s->period > MAX_PERIOD))
        return 0;
    const int64_t run = first_output_at(s, sample_at(s, 0) + 1);
    if (run >= s->period)
        return s->period;
    return 2 * run == s->period && sample_at(s, run) == sample_at(s, s->period - 1) ? run : 0;
}

static Sampling affine(Lowering *l, const Scale *s, int d, int64_t run)
{
    static const char *const names[2][4] = {{"oh", "ih", "ph", "rh"}, {"ow", "iw", "pw", "rw"}};
    const Affine cycle = parallel_axis(&l->g, names[d][s->period > 1], s->output / s->period);
    const Affine half = parallel_axis(&l->g, names[d][2], s->period / run);
    const Affine phase = affine_add_scaled(parallel_axis(&l->g, names[d][3], run), half, run);
    const Affine first = affine_plus(affine_times(cycle, s->advance), sample_at(s, 0));
    const Affine index = affine_add_scaled(first, half, sample_at(s, run) - sample_at(s, 0));
    Sampling result = {.output = affine_add_scaled(phase, cycle, s->period),
                       .index = {index, affine_plus(index, 1)}};
    list_weights(l, s, s->period, phase, &result);
    return result;
}

/* o * factor + term, in 32 bits if all outputs allow it. */
static const Expr *linear(Lowering *l, Affine o, int64_t factor, int64_t term)
{
    const Affine sum = affine_plus(affine_times(o, factor), term);
    if (range_contains((Range){INT32_MIN / 2, INT32_MAX / 2}, generic_range(&l->g, &sum)))
        return expr_index(&l->g, sum);
    const Expr *wide = expr_convert(l->ctx, expr_index(&l->g, o), ELEM_I64);
    return expr_with_int(l->ctx, PRIM_ADD, expr_with_int(l->ctx, PRIM_MUL, wide, factor), term);
}

static bool is_power_of_two(int64_t value)
{
    return (value & (value - 1)) == 0;
}

/* Computes the sample in fixed point. Rounded up, the places err by less than output / 2^bits,
 * and while that is at most 1 / period none of them passes a sample. If they would not fit 32
 * bits, a division is used instead. */
static const Expr *computed_sample(Lowering *l, const Scale *s, Affine o)
{
    Context *ctx = l->ctx;
    const int64_t first = sample_at(s, 0);
    const int64_t start = s->start - first * s->period;
    const int64_t fineness = s->period * (is_power_of_two(s->period) ? 1 : s->output);
    const int bits = fineness > 1 ? 64 - __builtin_clzll((uint64_t)fineness - 1) : 0;
    const int64_t reach = abs64(first) + abs64(sample_at(s, s->output)) + 2;
    if (bits < 30 && reach < (int64_t)1 << (30 - bits)) {
        const int64_t one = (int64_t)1 << bits;
        const Expr *place = linear(l, o, ceil_div(s->advance * one, s->period),
                                   ceil_div(s->start * one, s->period));
        return expr_with_int(ctx, PRIM_SHR, place, bits);
    }
    const Expr *steps = expr_with_int(ctx, PRIM_DIV, linear(l, o, s->advance, start), s->period);
    return expr_convert(ctx, expr_with_int(ctx, PRIM_ADD, steps, first), ELEM_I32);
}

/* Gives share / whole exactly as the tables have it. They divide doubles and round again, which
 * gives the same as dividing floats, as long as those hold both numbers exactly. */
static const Expr *fraction(Context *ctx, const Expr *share, int64_t whole, Elem type)
{
    const Elem exact = whole <= F32_WHOLE_NUMBERS ? type : ELEM_F64;
    share = expr_convert(ctx, share, exact);
    return expr_convert(
        ctx,
        is_power_of_two(whole)
            ? expr_binary(ctx, PRIM_MUL, share, expr_float(ctx, exact, 1 / (double)whole))
            : expr_with_int(ctx, PRIM_DIV, share, whole),
        type);
}

static const Expr *computed_weight(Lowering *l, const Scale *s, const Expr *remainder, int side)
{
    Context *ctx = l->ctx;
    const int64_t whole = s->period * s->grain;
    const Expr *past = expr_with_int(ctx, PRIM_MUL, remainder, s->grain);
    past = expr_with_int(ctx, PRIM_ADD, past, s->excess);
    const Expr *share =
        side ? past : expr_binary(ctx, PRIM_SUB, expr_int(ctx, ELEM_I32, whole), past);
    if (!elem_is_float(s->weight_type))
        return expr_convert(ctx, share, s->weight_type);
    if (is_power_of_two(whole) || s->period > MAX_BLOCK)
        return fraction(ctx, share, whole, s->weight_type);
    Value *table = build_table(l, s->weight_type, s->period, weight_of_remainder, &(Side){s, side});
    return expr_gather(&l->g, table, affine_constant(0), remainder);
}

static const Expr *computed_place(Lowering *l, const Scale *s, Affine o, const Expr *sample,
                                  int side)
{
    Context *ctx = l->ctx;
    sample = expr_with_int(ctx, PRIM_ADD, sample, side);
    const Expr *inside = clamp_between(ctx, sample, (Range){0, s->input - 1});
    if (s->output_stride < LONG_ROW)
        inside = unless_at_border(l, s, side, o, 1, sample, inside);
    return expr_with_int(ctx, PRIM_MUL, inside, s->input_stride);
}

static Sampling computed(Lowering *l, const Scale *s, Affine o)
{
    Context *ctx = l->ctx;
    Sampling result = {.output = o};
    const Expr *sample = computed_sample(l, s, o);
    for (int side = 0; side < side_count(s); side++)
        result.places[side] = computed_place(l, s, o, sample, side);
    if (s->weight_type == ELEM_NONE)
        return result;
    const Expr *place = expr_convert(ctx, linear(l, o, s->advance, s->start), ELEM_I32);
    const Expr *remainder =
        is_power_of_two(s->period)
            ? expr_with_int(ctx, PRIM_AND, place, s->period - 1)
            : expr_binary(ctx, PRIM_SUB, place, expr_with_int(ctx, PRIM_MUL, sample, s->period));
    for (int side = 0; side < 2; side++)
        result.weights[side] = computed_weight(l, s, remainder, side);
    return result;
}

static bool only_repeats(const Scale *s)
{
    return s->weight_type == ELEM_NONE && affine_run(s) == s->period && sample_at(s, 0) >= 0 &&
           sample_at(s, s->output - 1) < s->input;
}

/* Whether the dimension may be split over several axes. A split height cannot pass its rows
 * through a ring to the next layer. That is accepted only for a single column, or if the resize
 * then is a plain copy, which its reader may absorb. */
static bool may_split(const Lowering *l, const Scale *s, int d)
{
    return d == 1 || l->type->dims[2] == 1 || s->period == 1 || only_repeats(s);
}

static bool is_worth_listing(const Scale *s)
{
    return s->output <= MAX_BLOCK ||
           (s->output_stride < LONG_ROW && s->period <= MAX_PERIOD && s->output < 2 * s->period);
}

Sampling sampling_axes(Lowering *l, const Type *input, int d, bool is_bilinear)
{
    const Scale s = scale_of(l, input, d, is_bilinear);
    const int64_t run = may_split(l, &s, d) ? affine_run(&s) : 0;
    const int64_t block = may_split(l, &s, d) ? block_size(&s) : 0;
    /* A loop over two lone elements, each with weights of its own, costs more than it saves. */
    const bool has_short_loop = is_bilinear && s.period == 2 && run * s.output_stride == 1;
    if (run && !(has_short_loop && block))
        return affine(l, &s, d, run);
    if (block && block < s.output)
        return in_blocks(l, &s, d, block);
    const Affine o = parallel_axis(&l->g, d ? "ow" : "oh", s.output);
    return is_worth_listing(&s) ? listed(l, &s, o) : computed(l, &s, o);
}
