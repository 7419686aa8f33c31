/* Old forms of resize. Up to LLVM 15 output o samples the input at o * stride + offset, in units of
 * 2^-shift, or in floats if the shift is 0. Today it does so at (o * d + offset) / n. */
#include <inttypes.h>
#include <math.h>

#include "import/upgrade/steps.h"
#include "support/integer.h"

enum { MAX_SHIFT = 11, MAX_NUMERATOR = 1 << MAX_SHIFT };

typedef struct {
    int64_t n, d, offset;
} Sampling;

/* How far x is from a multiple of 1/n, in units of an exporter's f32 rounding errors. */
static double distance_from_grid(double x, int64_t n)
{
    const double tolerance = 0x1p-22 * fmax(1, fabs(x));
    return fabs(x - round(x * (double)n) / (double)n) / tolerance;
}

/* Finds the smallest n for which both floats are multiples of 1/n, or else the n that comes
 * closest. */
static Sampling rational_sampling(Context *ctx, const Op *op, double stride, double offset)
{
    if (!(stride > 0 && stride <= INT32_MAX && fabs(offset) <= INT32_MAX))
        op_fatal(ctx, op, "cannot sample with stride_fp %g and offset_fp %g", stride, offset);
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t n = 1; n <= MAX_NUMERATOR && least > 1; n++) {
        const double distance = fmax(distance_from_grid(stride, n), distance_from_grid(offset, n));
        if (distance < least) {
            least = distance;
            best = n;
        }
    }
    const Sampling sampling = {best, llround(stride * (double)best),
                               llround(offset * (double)best)};
    if (least > 1)
        diag_warning(ctx, op->loc,
                     "'tosa.resize' op stride_fp %g and offset_fp %g are rounded to %" PRId64
                     "/%" PRId64 " and %" PRId64 "/%" PRId64 ", since TOSA 1.0 takes fractions",
                     stride, offset, sampling.d, best, sampling.offset, best);
    return sampling;
}

static void take_float_pair(Context *ctx, Op *op, const char *name, double pair[2])
{
    const Attr *list = take_attr(ctx, op, name, ATTR_ARRAY);
    for (int i = 0; i < 2; i++) {
        const Attr *item = list->count == 2 ? list->items[i] : NULL;
        if (!item || item->kind != ATTR_SCALAR || !elem_is_float(item->type->elem))
            op_fatal(ctx, op, "attribute '%s' must hold 2 floating-point numbers", name);
        pair[i] = item->scalar.f;
    }
}

static void take_samplings(Context *ctx, Op *op, Sampling samplings[2])
{
    const int64_t shift = take_int(ctx, op, "shift");
    const int64_t *stride = take_ints(ctx, op, "stride", 2)->ints;
    const int64_t *offset = take_ints(ctx, op, "offset", 2)->ints;
    double stride_fp[2];
    double offset_fp[2];
    take_float_pair(ctx, op, "stride_fp", stride_fp);
    take_float_pair(ctx, op, "offset_fp", offset_fp);
    if (shift < 0 || shift > MAX_SHIFT)
        op_fatal(ctx, op, "shift is %" PRId64 ", outside [0, %d]", shift, MAX_SHIFT);
    /* The fractions are not reduced, because an integer bilinear result is scaled by both
     * numerators. */
    for (int axis = 0; axis < 2; axis++)
        samplings[axis] = shift ? (Sampling){INT64_C(1) << shift, stride[axis], offset[axis]}
                                : rational_sampling(ctx, op, stride_fp[axis], offset_fp[axis]);
}

static void upgrade_strided_form(Context *ctx, Op *op)
{
    const Type *input = op_operand_type(op, 0);
    if (input->rank != 4 || input->dims[1] == DYNAMIC || input->dims[2] == DYNAMIC)
        op_fatal(ctx, op,
                 "with output_size needs an input of rank 4 and of static height and width");
    const int64_t *size = take_ints(ctx, op, "output_size", 2)->ints;
    Sampling s[2];
    int64_t border[2];
    take_samplings(ctx, op, s);
    for (int axis = 0; axis < 2; axis++) {
        const int64_t last =
            saturating_add(saturating_mul(max64(size[axis], 0) - 1, s[axis].d), s[axis].offset);
        border[axis] = saturating_add(last, saturating_mul(1 - input->dims[axis + 1], s[axis].n));
    }
    append_shape(ctx, op, 4, (int64_t[]){s[0].n, s[0].d, s[1].n, s[1].d});
    append_shape(ctx, op, 2, (int64_t[]){s[0].offset, s[1].offset});
    append_shape(ctx, op, 2, border);
}

bool upgrade_resize(Context *ctx, Op *op)
{
    if (op->operand_count != 1)
        return false;
    if (op_attr(op, "output_size")) {
        upgrade_strided_form(ctx, op);
        return true;
    }
    if (!upgrade_shape_attr(ctx, op, "scale"))
        return false;
    append_shape(ctx, op, 2, take_ints(ctx, op, "offset", 2)->ints);
    append_shape(ctx, op, 2, take_ints(ctx, op, "border", 2)->ints);
    return true;
}
