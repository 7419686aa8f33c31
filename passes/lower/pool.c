/* The pools. Padding reads as the value that leaves the accumulator alone. */
#include <string.h>

#include "passes/lower/window.h"
#include "runtime/tosa2c_integer.h"
#include "support/integer.h"

/* Combines the window around each element of the result by `prim`. */
static const Expr *pool(Lowering *l, Prim prim, const Expr *fill, Affine *out)
{
    Affine in[4];
    Affine taps[2];
    named_axes(l, (const char *const[]){"n", "oh", "ow", "c"}, out);
    memcpy(in, out, sizeof in);
    window_axes(l, op_ints(l->op, "kernel"), in, taps);
    const Expr *acc = generic_accumulator(&l->g, reduction_identity(l, prim));
    generic_step(&l->g, acc, expr_binary(l->ctx, prim, acc, load_padded(l, in, fill)));
    return acc;
}

void lower_max_pool2d(Lowering *l)
{
    const Prim prim = with_nan_mode(l, PRIM_MAX);
    Affine out[4];
    finish_op(l, out, pool(l, prim, reduction_identity(l, prim), out));
}

/* How many taps along one dimension lie inside the input. */
static const Expr *taps_inside(Lowering *l, int64_t d, Affine output)
{
    Context *ctx = l->ctx;
    const int64_t extent = op_operand_type(l->op, 0)->dims[d + 1];
    const int64_t kernel = op_ints(l->op, "kernel")[d];
    const Affine start = affine_plus(affine_times(output, op_ints(l->op, "stride")[d]),
                                     -op_ints(l->op, "pad")[2 * d]);
    const Expr *to_end = expr_index(&l->g, affine_plus(affine_times(start, -1), extent));
    const Expr *from_start = expr_index(&l->g, affine_plus(start, kernel));
    const Range limits = {1, min64(kernel, extent)};
    to_end = clamp_between(ctx, to_end, limits);
    from_start = clamp_between(ctx, from_start, limits);
    const Expr *count = expr_binary(ctx, PRIM_MIN, to_end, from_start);
    if (count->range.low == count->range.high)
        return expr_int(ctx, ELEM_I32, count->range.low);
    /* Away from the borders, which are peeled off, the count is a constant. */
    return kernel > extent ? count
                           : expr_within(&l->g, start, extent - kernel + 1,
                                         expr_int(ctx, ELEM_I32, kernel), count);
}

/* A table of multipliers has an entry for each pair of a row count and a column count. A window
 * that needs more entries than this has so many taps that a division is cheap beside them. */
enum { MAX_LISTED_COUNTS = 256 };

typedef struct {
    Range rows, columns;
} Counts;

static int64_t range_size(Range range)
{
    return range.high - range.low + 1;
}

static int32_t count_at(const Counts *counts, int64_t index)
{
    const int64_t width = range_size(counts->columns);
    return (int32_t)((counts->rows.low + index / width) * (counts->columns.low + index % width));
}

static Scalar multiplier_entry(const void *counts, int64_t index)
{
    return (Scalar){.i = tosa_reciprocal_multiplier(count_at(counts, index))};
}

/* For bytes, reciprocal_scale() rounds the mean half away from zero. A multiplier just above
 * 2^22 / count does the same as long as 510 count^2 < 2^22, and its products fit 32 bits. */
enum { SHORT_SHIFT = 22, MAX_SHORT_COUNT = 90 };

static Scalar short_multiplier_entry(const void *counts, int64_t index)
{
    return (Scalar){.i = (1 << SHORT_SHIFT) / count_at(counts, index) + 1};
}

static const Expr *look_up(Lowering *l, const Expr *rows, const Expr *columns, TableEntry *entry)
{
    Context *ctx = l->ctx;
    const Counts counts = {rows->range, columns->range};
    const int64_t width = range_size(counts.columns);
    const int64_t size = range_size(counts.rows) * width;
    if (size == 1)
        return expr_constant(ctx, ELEM_I32, entry(&counts, 0));
    const Expr *row = expr_with_int(ctx, PRIM_SUB, rows, counts.rows.low);
    const Expr *index = expr_binary(ctx, PRIM_ADD, expr_with_int(ctx, PRIM_MUL, row, width),
                                    expr_with_int(ctx, PRIM_SUB, columns, counts.columns.low));
    return expr_gather(&l->g, build_table(l, ELEM_I32, size, entry, &counts), affine_constant(0),
                       index);
}

/* reciprocal_scale()'s multiplier, (2^30 + 1) * 2^bits / count, by long division in 32 bits. */
static const Expr *divided_multiplier(Context *ctx, const Expr *count, const Expr *bits)
{
    const int64_t most_bits = tosa_reciprocal_shift((int32_t)count->range.high) - 30;
    const int64_t digit_bits = max64(31 - most_bits, 1);
    const Expr *rest = expr_int(ctx, ELEM_I32, (1 << 30) + 1);
    const Expr *digit = expr_binary(ctx, PRIM_DIV, rest, count);
    const Expr *quotient = digit;
    for (int64_t done = 0; done < most_bits; done += digit_bits) {
        const Expr *shift =
            clamp_between(ctx, expr_with_int(ctx, PRIM_SUB, bits, done), (Range){0, digit_bits});
        rest = expr_binary(ctx, PRIM_SUB, rest, expr_binary(ctx, PRIM_MUL, digit, count));
        rest = expr_binary(ctx, PRIM_SHL, rest, shift);
        digit = expr_binary(ctx, PRIM_DIV, rest, count);
        quotient = expr_binary(ctx, PRIM_ADD, expr_binary(ctx, PRIM_SHL, quotient, shift), digit);
    }
    return quotient;
}

/* Computes apply_scale_32(sum, multiplier, 30 + bits) with one high multiply. A sum of at most
 * four terms is shifted left first, for which it has three bits to spare. PRIM_SCALE is avoided,
 * since later passes would give it tables with an entry for each pixel. */
static const Expr *scale_by_high_product(Context *ctx, const Expr *sum, const Expr *multiplier,
                                         const Expr *bits)
{
    const Expr *excess = expr_with_int(ctx, PRIM_SUB, bits, 3);
    const Expr *right = expr_with_int(ctx, PRIM_MAX, excess, 0);
    const Expr *raised = expr_binary(ctx, PRIM_SHL, sum, expr_binary(ctx, PRIM_SUB, right, excess));
    const Expr *halves =
        expr_binary(ctx, PRIM_SHR, expr_binary(ctx, PRIM_MUL_HIGH, raised, multiplier), right);
    return expr_with_int(ctx, PRIM_SHR, expr_with_int(ctx, PRIM_ADD, halves, 1), 1);
}

static const Expr *rounded_mean(Lowering *l, const Expr *sum, const Expr *rows, const Expr *columns)
{
    Context *ctx = l->ctx;
    const Expr *count = expr_binary(ctx, PRIM_MUL, rows, columns);
    if (elem_bits(input_elem(l)) <= 8 && count->range.high <= MAX_SHORT_COUNT) {
        const Expr *product =
            expr_ternary(ctx, PRIM_MAC, expr_int(ctx, ELEM_I32, 1 << (SHORT_SHIFT - 1)), sum,
                         look_up(l, rows, columns, short_multiplier_entry));
        return expr_with_int(ctx, PRIM_SHR, product, SHORT_SHIFT);
    }
    const Expr *bits =
        expr_binary(ctx, PRIM_SUB, expr_int(ctx, ELEM_I32, 32),
                    expr_unary(ctx, PRIM_CLZ, expr_with_int(ctx, PRIM_SUB, count, 1)));
    const Expr *multiplier =
        range_size(rows->range) * range_size(columns->range) > MAX_LISTED_COUNTS
            ? divided_multiplier(ctx, count, bits)
            : look_up(l, rows, columns, multiplier_entry);
    if (count->kind != EXPR_CONSTANT && elem_bits(input_elem(l)) <= 16)
        return scale_by_high_product(ctx, sum, multiplier, bits);
    return expr_ternary(ctx, PRIM_SCALE, sum, multiplier, expr_with_int(ctx, PRIM_ADD, bits, 30));
}

void lower_avg_pool2d(Lowering *l)
{
    Context *ctx = l->ctx;
    const Elem type = compute_type(input_elem(l));
    const Expr *zero_point = load_scalar(l, 1, type);
    Affine out[4];
    const Expr *sum =
        pool(l, PRIM_ADD, elem_is_float(type) ? expr_int(ctx, type, 0) : zero_point, out);
    const Expr *rows = taps_inside(l, 0, out[1]);
    const Expr *columns = taps_inside(l, 1, out[2]);
    if (elem_is_float(type)) {
        const Expr *count = expr_convert(ctx, expr_binary(ctx, PRIM_MUL, rows, columns), type);
        const Expr *mean =
            subtract_zero_point(ctx, expr_binary(ctx, PRIM_DIV, sum, count), zero_point);
        const Expr *less = expr_unary(ctx, PRIM_NEG, load_scalar(l, 2, type));
        finish_op(l, out, subtract_zero_point(ctx, mean, less));
        return;
    }
    /* The sum holds the zero point once for every tap, since padding reads as the zero point
     * too. */
    const int64_t taps = generic_points(&l->g, generic_reduction_axes(&l->g));
    sum = expr_binary(ctx, PRIM_SUB, sum, expr_with_int(ctx, PRIM_MUL, zero_point, taps));
    const Expr *mean = rounded_mean(l, expr_convert(ctx, sum, ELEM_I32), rows, columns);
    mean = expr_binary(ctx, PRIM_ADD, mean, load_scalar(l, 2, ELEM_I32));
    finish_op(l, out, clamp_to_type(ctx, mean, l->type->elem));
}
