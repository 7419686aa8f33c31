/* Ops that read or write at computed positions: gather, scatter and resize. */
#include <inttypes.h>
#include <stdlib.h>

#include "tosa/rules/rules.h"

static void check_indices(Check *c)
{
    if (elem_kind(c->elems[SLOT_INDEX]) != KIND_INTEGER)
        refuse(c, "operand #1 must be a tensor of integer values, but got '%s' for indices",
               operand_string(c, 1));
}

static void give_gathered_shape(Check *c, const int64_t dims[3])
{
    give_shape(c, 3, dims);
    for (int d = 0; d < 3; d++)
        if (extents_differ(dims[d], declared_extent(c, d)))
            refuse(c, "requires %s dimension %d to have size %" PRId64 ", got %" PRId64,
                   tosa_code(c->op) == TOSA_SCATTER ? "values_out" : "output", d, dims[d],
                   declared_extent(c, d));
}

void gather_rule(Check *c)
{
    check_indices(c);
    const int64_t batch = shared_extent(c, "N", 0, 0, 1, 0);
    give_gathered_shape(c, (int64_t[]){batch, extent(c, 1, 1), extent(c, 0, 2)});
}

void row_gather_rule(Check *c)
{
    check_indices(c);
    const int64_t batch = shared_extent(c, "N", 0, 0, 1, 0);
    const int64_t count = count_operand(c, 2);
    const int64_t starts = extent(c, 1, 1);
    if (count != DYNAMIC && count < 1)
        refuse(c, "requires row_count to be > 0, got %" PRId64, count);
    else if (extent(c, 0, 1) != DYNAMIC && count > extent(c, 0, 1))
        misfit(c, "requires row_count <= K, got row_count=%" PRId64 " and K=%" PRId64, count,
               extent(c, 0, 1));
    const int64_t rows =
        count == DYNAMIC || starts == DYNAMIC ? DYNAMIC : saturating_mul(starts, count);
    give_gathered_shape(c, (int64_t[]){batch, rows, extent(c, 0, 2)});
}

static int compare_ints(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void check_unique_indices(Check *c, const Attr *indices)
{
    const int64_t width =
        indices->is_splat ? min64(indices->type->dims[1], 2) : indices->type->dims[1];
    const int64_t rows = indices->is_splat ? 1 : indices->type->dims[0];
    int64_t *row = heap_alloc(c->ctx, (size_t)width, sizeof *row);
    bool unique = true;
    for (int64_t n = 0; n < rows && width > 1 && unique; n++) {
        for (int64_t w = 0; w < width; w++)
            row[w] = dense_at(indices, n * width + w).i;
        qsort(row, (size_t)width, sizeof *row, compare_ints);
        for (int64_t w = 1; w < width && unique; w++) {
            unique = row[w] != row[w - 1];
            if (!unique)
                forbid(c, ALLOW_UNALIGNED,
                       "indices values contain duplicates: %" PRId64 " in batch %" PRId64, row[w],
                       n);
        }
    }
    heap_free(c->ctx, row);
}

void scatter_rule(Check *c)
{
    check_indices(c);
    shared_extent(c, "N", 0, 0, 1, 0);
    int64_t batch = shared_extent(c, "N", 1, 0, 2, 0);
    batch = max64(batch, shared_extent(c, "N", 0, 0, 2, 0));
    const int64_t updates = shared_extent(c, "W", 1, 1, 2, 1);
    const int64_t places = extent(c, 0, 1);
    give_gathered_shape(c, (int64_t[]){batch, places, shared_extent(c, "C", 0, 2, 2, 2)});

    const Attr *indices = value_constant(op_operand(c->op, 1));
    if (places != DYNAMIC && updates > places)
        doubt(c, ALLOW_DEPARTURES, "requires dimensions K >= W, got K=%" PRId64 " and W=%" PRId64,
              places, updates);
    else if (indices && indices->type->rank == 2 && c->env && !(c->allowances & ALLOW_UNALIGNED))
        check_unique_indices(c, indices);
}

/* A resize along one axis: output position o reads the input at (o * d + offset) / n. */
typedef struct {
    int axis;
    const char *letter, *capital, *name;
    int64_t n, d, offset, border;
} Sampling;

enum { MAX_RESIZE_EXTENT = 16383, MAX_NUMERATOR = 2048, MAX_REACH = 16 };

/* Two kinds of limit apply to a resize. Those that keep each read inside the input and each
 * weight inside the result's type are always enforced. The others only bound the size of an
 * implementation's registers, so an allowance lifts them. */
static void check_reach(Check *c, const Sampling *s)
{
    if (s->offset < -s->n || s->offset >= MAX_REACH * s->n)
        forbid(c, s->offset < 0 ? ALWAYS : ALLOW_UNALIGNED,
               "expect offset%s / scale%sNumerator to be in range [-1, 16), got %" PRId64
               "/%" PRId64,
               s->capital, s->capital, s->offset, s->n);
    if (s->border < -MAX_REACH * s->n || s->border >= s->n)
        forbid(c, s->border > 0 ? ALWAYS : ALLOW_UNALIGNED,
               "expect border%s / scale%sNumerator to be in range [-16, 1), got %" PRId64
               "/%" PRId64,
               s->capital, s->capital, s->border, s->n);
}

static void check_scales(Check *c, const Sampling *y, const Sampling *x)
{
    const bool sums_integers =
        !elem_is_float(c->elems[SLOT_IN]) && op_string_is(c->op, "mode", "BILINEAR");
    if (max64(y->n, x->n) > MAX_NUMERATOR) {
        forbid(c, sums_integers ? ALWAYS : ALLOW_UNALIGNED,
               "expect all scale numerator values to be <= (1 << 11), got scale_y_n=%" PRId64
               ", scale_x_n=%" PRId64,
               y->n, x->n);
    }
    if (y->d >= MAX_REACH * y->n || x->d >= MAX_REACH * x->n)
        forbid(c, ALLOW_UNALIGNED,
               "expect a downscale ratio larger than 1/16, got y=%" PRId64 "/%" PRId64
               ", x=%" PRId64 "/%" PRId64,
               y->n, y->d, x->n, x->d);
    check_level(c, LIMIT_SCALE, "scale_y_n/scale_y_d", y->n / y->d);
    check_level(c, LIMIT_SCALE, "scale_x_n/scale_x_d", x->n / x->d);
}

/* Gives the furthest position that it samples, in units of 1/n. */
static int64_t resize_axis(Check *c, const Sampling *s)
{
    const char *l = s->letter;
    const int64_t input = extent(c, 0, s->axis);
    check_reach(c, s);
    if (input == DYNAMIC)
        return 0;
    const int64_t span = saturating_add(saturating_mul(input - 1, s->n), s->border - s->offset);
    if (span % s->d)
        doubt(c, ALLOW_DEPARTURES,
              "expected (input_%s - 1) * scale_%s_n - offset_%s + border_%s to be wholly divisible "
              "by scale_%s_d, got ((%" PRId64 " - 1) * %" PRId64 " - %" PRId64 " + %" PRId64
              ") / %" PRId64,
              s->name, l, l, l, l, input, s->n, s->offset, s->border, s->d);
    give_output_extent(c, s->axis, s->name, saturating_add(floor_div(span, s->d), 1));
    return saturating_add(span, abs64(s->offset));
}

static bool fits_32_bits(const Sampling *s)
{
    return max64(max64(s->n, s->d), max64(s->offset, s->border)) <= INT32_MAX &&
           min64(s->offset, s->border) >= INT32_MIN;
}

/* The type rows do not say which mode each is for, so that is checked here. */
static void check_resize_types(Check *c)
{
    const Elem input = c->elems[SLOT_IN];
    const Elem output = c->elems[SLOT_OUT];
    if (elem_kind(input) != KIND_INTEGER || elem_kind(output) != KIND_INTEGER)
        return;
    if (op_string_is(c->op, "mode", "BILINEAR") && elem_bits(output) < 32)
        forbid(c, ALWAYS,
               "mode BILINEAR sums scaled integers, which do not fit %s; i8 gives i32, "
               "and i16 gives i48",
               elem_name(output));
    else if (op_string_is(c->op, "mode", "NEAREST_NEIGHBOR") && input != output)
        forbid(c, ALLOW_ANY_TYPES, "mode NEAREST_NEIGHBOR keeps the element type, got %s and %s",
               elem_name(input), elem_name(output));
}

void resize_rule(Check *c)
{
    int64_t scale[MAX_SHAPE_LENGTH];
    int64_t offset[MAX_SHAPE_LENGTH];
    int64_t border[MAX_SHAPE_LENGTH];
    check_resize_types(c);
    give_image_shape(c);
    if (!shape_operand(c, 1, scale) || !shape_operand(c, 2, offset) || !shape_operand(c, 3, border))
        return;
    const Sampling y = {1, "y", "Y", "height", scale[0], scale[1], offset[0], border[0]};
    const Sampling x = {2, "x", "X", "width", scale[2], scale[3], offset[1], border[1]};
    if (min64(min64(y.n, y.d), min64(x.n, x.d)) < 1) {
        refuse(c, "expect all scale values to be > 0, got %s", ints_string(c->ctx, 4, scale));
        return;
    }
    if (!fits_32_bits(&y) || !fits_32_bits(&x)) {
        refuse(c, "expect scale, offset and border to fit 32 bits");
        return;
    }
    check_scales(c, &y, &x);
    const int64_t furthest_y = resize_axis(c, &y);
    const int64_t furthest = max64(furthest_y, resize_axis(c, &x));
    const int64_t sizes[] = {c->dims[1], c->dims[2], extent(c, 0, 1), extent(c, 0, 2)};
    if (max64(max64(sizes[0], sizes[1]), max64(sizes[2], sizes[3])) > MAX_RESIZE_EXTENT ||
        furthest > INT32_MAX)
        forbid(c, furthest > INT32_MAX ? ALWAYS : ALLOW_UNALIGNED,
               "expect input/output height/width dims to be < 16384, got [OH, OW, IH, IW] = %s",
               ints_string(c->ctx, 4, sizes));
}
