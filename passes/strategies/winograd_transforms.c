/* Toom-Cook interpolation. F(2,3) evaluates at 0, 1, -1 and infinity; F(4,3) at 0, +-inner, +-outer
 * and infinity, where points closer to 1 than the customary 1 and 2 keep the rounding error small.
 */
#include "passes/strategies/winograd_transforms.h"

static const double inner = 0.75;
static const double outer = 1.5;

/* F(4,3)'s sums outgrow the result, and must not overflow where the direct sum would not. */
static const double headroom = 256;

typedef void Transform(Context *ctx, const Expr **line);

static const Expr *plus(Context *ctx, const Expr *a, const Expr *b)
{
    return expr_binary(ctx, PRIM_ADD, a, b);
}

static const Expr *minus(Context *ctx, const Expr *a, const Expr *b)
{
    return expr_binary(ctx, PRIM_SUB, a, b);
}

static const Expr *times(Context *ctx, const Expr *a, double factor)
{
    return expr_binary(ctx, PRIM_MUL, a, expr_float(ctx, ELEM_F32, factor));
}

static const Expr *plus_times(Context *ctx, const Expr *a, const Expr *b, double factor)
{
    return expr_ternary(ctx, PRIM_MAC, a, b, expr_float(ctx, ELEM_F32, factor));
}

static void input_2(Context *ctx, const Expr **line)
{
    const Expr *d[] = {line[0], line[1], line[2], line[3]};
    line[0] = minus(ctx, d[0], d[2]);
    line[1] = plus(ctx, d[1], d[2]);
    line[2] = minus(ctx, d[2], d[1]);
    line[3] = minus(ctx, d[3], d[1]);
}

static void output_2(Context *ctx, const Expr **line)
{
    line[0] = plus(ctx, plus(ctx, line[0], line[1]), line[2]);
    line[1] = plus(ctx, minus(ctx, line[1], line[2]), line[3]);
}

static void input_4(Context *ctx, const Expr **line)
{
    const Expr *d[] = {line[0], line[1], line[2], line[3], line[4], line[5]};
    const double points[] = {inner, outer};
    for (int end = 0; end < 2; end++) {
        const Expr *high =
            plus_times(ctx, d[end + 4], d[end + 2], -(inner * inner + outer * outer));
        line[end ? 5 : 0] = plus_times(ctx, high, d[end], inner * inner * outer * outer);
    }
    for (int pair = 0; pair < 2; pair++) {
        const double other = points[!pair];
        const Expr *even = plus_times(ctx, d[4], d[2], -other * other);
        const Expr *odd = plus_times(ctx, d[3], d[1], -other * other);
        line[2 * pair + 1] = plus_times(ctx, even, odd, points[pair]);
        line[2 * pair + 2] = plus_times(ctx, even, odd, -points[pair]);
    }
}

static void output_4(Context *ctx, const Expr **line)
{
    const Expr *sums[] = {plus(ctx, line[1], line[2]), plus(ctx, line[3], line[4])};
    const Expr *differences[] = {minus(ctx, line[1], line[2]), minus(ctx, line[3], line[4])};
    line[0] = plus(ctx, plus(ctx, line[0], sums[0]), sums[1]);
    line[1] = plus_times(ctx, times(ctx, differences[0], inner), differences[1], outer);
    line[2] = plus_times(ctx, times(ctx, sums[0], inner * inner), sums[1], outer * outer);
    line[3] = plus_times(ctx, plus_times(ctx, line[5], differences[0], inner * inner * inner),
                         differences[1], outer * outer * outer);
}

static void along_both_sides(Context *ctx, Transform *transform, int from, int to,
                             WinogradTile tile)
{
    for (int x = 0; x < from; x++) {
        const Expr *column[WINOGRAD_MAX_SPAN] = {0};
        for (int y = 0; y < from; y++)
            column[y] = tile[y][x];
        transform(ctx, column);
        for (int y = 0; y < to; y++)
            tile[y][x] = column[y];
    }
    for (int y = 0; y < to; y++)
        transform(ctx, tile[y]);
}

void winograd_input(Context *ctx, int size, WinogradTile tile)
{
    along_both_sides(ctx, size == 2 ? input_2 : input_4, size + 2, size + 2, tile);
}

void winograd_output(Context *ctx, int size, WinogradTile tile)
{
    along_both_sides(ctx, size == 2 ? output_2 : output_4, size + 2, size, tile);
    for (int i = 0; size == 4 && i < size * size; i++)
        tile[i / size][i % size] = times(ctx, tile[i / size][i % size], headroom);
}

/* The filter as a polynomial at each point, over the product of the distances to the other points.
 */
static void transform_taps(int size, const double *taps, double *line)
{
    const double points[2][WINOGRAD_MAX_SPAN] = {{0, 1, -1}, {0, inner, -inner, outer, -outer}};
    const double a = inner * inner;
    const double b = outer * outer;
    const double divisors[2][WINOGRAD_MAX_SPAN] = {
        {1, 2, 2}, {a * b, 2 * a * (a - b), 2 * a * (a - b), 2 * b * (b - a), 2 * b * (b - a)}};
    for (int i = 0; i <= size; i++) {
        const double point = points[size == 4][i];
        line[i] = (taps[0] + point * (taps[1] + point * taps[2])) / divisors[size == 4][i];
    }
    line[size + 1] = taps[2];
}

void winograd_filter(int size, const float *filter, float *transformed, int64_t stride)
{
    const int span = size + 2;
    double columns[WINOGRAD_TAPS][WINOGRAD_MAX_SPAN];
    for (int x = 0; x < WINOGRAD_TAPS; x++) {
        const double taps[] = {filter[x * stride], filter[(x + 3) * stride],
                               filter[(x + 6) * stride]};
        transform_taps(size, taps, columns[x]);
    }
    for (int y = 0; y < span; y++) {
        double row[WINOGRAD_MAX_SPAN];
        transform_taps(size, (double[]){columns[0][y], columns[1][y], columns[2][y]}, row);
        for (int x = 0; x < span; x++)
            transformed[(y * span + x) * stride] = (float)(size == 4 ? row[x] / headroom : row[x]);
    }
}
