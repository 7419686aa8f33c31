/* Toom-Cook interpolation. */
#include "passes/strategies/winograd_transforms.h"

#include <math.h>

/* In f32, points closer to 1 than the customary 1 and 2 keep F(4,3)'s rounding error small, and a
 * gain below 1 keeps its sums from overflowing where the direct sum would not. In integers the gain
 * clears the fractions, and all that follows is exact modulo 2^32. */
static const WinogradForm forms[] = {
    {ELEM_F32, 2, 4, .inner = 1, .gain = 1, .late_gain = 1},
    {ELEM_F32, 4, 6, .inner = 0.75, .outer = 1.5, .gain = 1.0 / 16, .late_gain = 1},
    {ELEM_I32, 2, 4, .inner = 1, .gain = 2, .late_gain = 1, .input_growth = 4, .filter_growth = 9},
    {ELEM_I32, 4, 6, .inner = 1, .outer = 2, .gain = 24, .late_gain = 4, .input_growth = 100,
     .filter_growth = 144},
};

const WinogradForm *winograd_form(Context *ctx, Elem type, int size, int sides)
{
    WinogradForm *form =
        COPY_ARRAY(ctx, WinogradForm, &forms[2 * (type == ELEM_I32) + (size == 4)], 1);
    form->sides = sides;
    return form;
}

double winograd_gain(const WinogradForm *form)
{
    return pow(form->gain, form->sides);
}

typedef void Transform(Context *ctx, const WinogradForm *form, const Expr **line);

static const Expr *plus(Context *ctx, const Expr *a, const Expr *b)
{
    return expr_binary(ctx, PRIM_ADD, a, b);
}

static const Expr *minus(Context *ctx, const Expr *a, const Expr *b)
{
    return expr_binary(ctx, PRIM_SUB, a, b);
}

/* The integer factors here are sums of a few powers of two. */
static const Expr *times(Context *ctx, const Expr *a, double factor)
{
    if (a->type == ELEM_F32)
        return expr_binary(ctx, PRIM_MUL, a, expr_float(ctx, ELEM_F32, factor));
    const int highest = ilogb(factor);
    const Expr *part = expr_with_int(ctx, PRIM_SHL, a, highest);
    const double rest = factor - ldexp(1, highest);
    return rest > 0 ? plus(ctx, part, times(ctx, a, rest)) : part;
}

static const Expr *plus_times(Context *ctx, const Expr *a, const Expr *b, double factor)
{
    if (a->type == ELEM_F32)
        return expr_ternary(ctx, PRIM_MAC, a, b, expr_float(ctx, ELEM_F32, factor));
    return expr_binary(ctx, factor < 0 ? PRIM_SUB : PRIM_ADD, a, times(ctx, b, fabs(factor)));
}

static void input_2(Context *ctx, const WinogradForm *form, const Expr **line)
{
    (void)form;
    const Expr *d[] = {line[0], line[1], line[2], line[3]};
    line[0] = minus(ctx, d[0], d[2]);
    line[1] = plus(ctx, d[1], d[2]);
    line[2] = minus(ctx, d[2], d[1]);
    line[3] = minus(ctx, d[3], d[1]);
}

static void output_2(Context *ctx, const WinogradForm *form, const Expr **line)
{
    (void)form;
    line[0] = plus(ctx, plus(ctx, line[0], line[1]), line[2]);
    line[1] = plus(ctx, minus(ctx, line[1], line[2]), line[3]);
}

/* (x^2 - inner^2) (x^2 - outer^2), from d[0], d[2] and d[4]. With an inner point of 1, differences
 * that the other rows need too save the multiplications. */
static const Expr *end_row(Context *ctx, const WinogradForm *form, const Expr *const *d)
{
    const double a = form->inner * form->inner;
    const double b = form->outer * form->outer;
    if (a == 1)
        return plus_times(ctx, minus(ctx, d[4], d[2]), minus(ctx, d[2], d[0]), -b);
    return plus_times(ctx, plus_times(ctx, d[4], d[2], -(a + b)), d[0], a * b);
}

static void input_4(Context *ctx, const WinogradForm *form, const Expr **line)
{
    const Expr *d[] = {line[0], line[1], line[2], line[3], line[4], line[5]};
    const double points[] = {form->inner, form->outer};
    line[0] = end_row(ctx, form, d);
    line[5] = end_row(ctx, form, d + 1);
    for (int pair = 0; pair < 2; pair++) {
        const double other = points[!pair];
        const Expr *even = plus_times(ctx, d[4], d[2], -other * other);
        const Expr *odd = plus_times(ctx, d[3], d[1], -other * other);
        line[2 * pair + 1] = plus_times(ctx, even, odd, points[pair]);
        line[2 * pair + 2] = plus_times(ctx, even, odd, -points[pair]);
    }
}

static void output_4(Context *ctx, const WinogradForm *form, const Expr **line)
{
    const double a = form->inner;
    const double b = form->outer;
    const Expr *sums[] = {plus(ctx, line[1], line[2]), plus(ctx, line[3], line[4])};
    const Expr *differences[] = {minus(ctx, line[1], line[2]), minus(ctx, line[3], line[4])};
    const Expr *last = times(ctx, line[5], form->late_gain);
    line[0] = plus(ctx, plus(ctx, line[0], sums[0]), sums[1]);
    line[1] = plus_times(ctx, times(ctx, differences[0], a), differences[1], b);
    line[2] = plus_times(ctx, times(ctx, sums[0], a * a), sums[1], b * b);
    line[3] = plus_times(ctx, plus_times(ctx, last, differences[0], a * a * a), differences[1],
                         b * b * b);
}

static void along_each_side(Context *ctx, const WinogradForm *form, Transform *transform,
                            int rows_left, WinogradTile tile)
{
    if (form->sides == 1) {
        transform(ctx, form, tile[0]);
        return;
    }
    for (int x = 0; x < form->span; x++) {
        const Expr *column[WINOGRAD_MAX_SPAN] = {0};
        for (int y = 0; y < form->span; y++)
            column[y] = tile[y][x];
        transform(ctx, form, column);
        for (int y = 0; y < rows_left; y++)
            tile[y][x] = column[y];
    }
    for (int y = 0; y < rows_left; y++)
        transform(ctx, form, tile[y]);
}

void winograd_input(Context *ctx, const WinogradForm *form, WinogradTile tile)
{
    along_each_side(ctx, form, form->size == 2 ? input_2 : input_4, form->span, tile);
}

void winograd_output(Context *ctx, const WinogradForm *form, WinogradTile tile)
{
    along_each_side(ctx, form, form->size == 2 ? output_2 : output_4, form->size, tile);
}

static uint32_t whole_gain(const WinogradForm *form)
{
    return (uint32_t)winograd_gain(form);
}

/* Modulo 2^32, by Newton's method: each step doubles the right bits, from 3. */
static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int bits = 3; bits < 32; bits *= 2)
        inverse *= 2 - odd * inverse;
    return inverse;
}

const Expr *winograd_sum(Context *ctx, const WinogradForm *form, const Expr *output)
{
    const int twos = __builtin_ctz(whole_gain(form));
    const int32_t inverse = (int32_t)inverse_of(whole_gain(form) >> twos);
    return expr_with_int(ctx, PRIM_SHR, expr_with_int(ctx, PRIM_MUL, output, inverse), twos);
}

Range winograd_exact_sums(const WinogradForm *form)
{
    const int64_t limit = (int64_t)1 << (31 - __builtin_ctz(whole_gain(form)));
    return (Range){-limit, limit - 1};
}

/* The filter as a polynomial at each point, over the product of the distances to the others. */
static void transform_taps(const WinogradForm *form, const double *taps, double *line)
{
    const double points[] = {0, form->inner, -form->inner, form->outer, -form->outer};
    const double a = form->inner * form->inner;
    const double b = form->outer * form->outer;
    const double divisors[2][WINOGRAD_MAX_SPAN] = {
        {1, 2, 2}, {a * b, 2 * a * (a - b), 2 * a * (a - b), 2 * b * (b - a), 2 * b * (b - a)}};
    for (int i = 0; i <= form->size; i++)
        line[i] = (taps[0] + points[i] * (taps[1] + points[i] * taps[2])) *
                  (form->gain / divisors[form->size == 4][i]);
    line[form->size + 1] = taps[2] * (form->gain / form->late_gain);
}

void winograd_filter(const WinogradForm *form, const double *filter, double *transformed)
{
    if (form->sides == 1) {
        transform_taps(form, filter, transformed);
        return;
    }
    double columns[WINOGRAD_TAPS][WINOGRAD_MAX_SPAN];
    for (int x = 0; x < WINOGRAD_TAPS; x++)
        transform_taps(form, (double[]){filter[x], filter[x + 3], filter[x + 6]}, columns[x]);
    for (int y = 0; y < form->span; y++, transformed += form->span)
        transform_taps(form, (double[]){columns[0][y], columns[1][y], columns[2][y]}, transformed);
}
