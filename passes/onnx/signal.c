/* Fourier transforms, and the windows and filters around them. The last axis of a signal holds its
 * real part, and perhaps its imaginary one. */
#include <inttypes.h>
#include <math.h>

#include "passes/frontend/conversion.h"
#include "passes/frontend/fourier.h"
#include "passes/frontend/indexing.h"
#include "passes/onnx/rules.h"
#include "support/integer.h"

enum { MAX_TABLE = 1 << 24 };

static int64_t operand_length(const Node *n, int index, const char *role)
{
    const int64_t length = operand_int(n, index, role);
    if (length < 1 || length > MAX_TABLE)
        node_fail(n, "needs from 1 to %d for its %s, not %" PRId64, MAX_TABLE, role, length);
    return length;
}

static Complex parts_of(const Node *n, Value *x)
{
    const Builder *b = n->b;
    const int last = x->type->rank - 1;
    const int64_t count = x->type->dims[last];
    if (count != 1 && count != 2)
        node_fail(n, "needs 1 or 2 for the last extent of its signal");
    Complex z = {.real = make_slice_at(b, x, last, 0)};
    if (count == 2)
        z.imaginary = make_slice_at(b, x, last, 1);
    return z;
}

static Value *joined(const Builder *b, Complex z)
{
    return make_stack(b, 2, (Value *[]){z.real, z.imaginary}, z.real->type->rank);
}

/* The whole spectrum of a real signal, from its first half along the axis before the last. */
static Value *with_conjugates(const Builder *b, Value *x, int64_t length)
{
    const int axis = x->type->rank - 2;
    x = make_extent(b, make_extent(b, x, axis, length / 2 + 1), axis + 1, 2);
    Value *mirrored = make_strided_slice(b, x, axis, (length - 1) / 2, -1, (length - 1) / 2);
    mirrored = make_binary(b, TOSA_MUL, mirrored,
                           make_reals(b, x->type->elem, SHAPE(2), (double[]){1, -1}));
    return make_concat(b, 2, (Value *[]){x, mirrored}, axis);
}

Value *onnx_dft(const Node *n)
{
    const Builder *b = n->b;
    const int rank = n->in[0]->type->rank;
    const int64_t given =
        n->in[2] ? operand_int(n, 2, "axis") : node_int(n, "axis", n->frame->opset < 20 ? 1 : -2);
    const int axis = checked_axis(b, given, rank);
    if (axis == rank - 1)
        node_fail(n, "cannot transform along the last axis, which holds the parts of a number");
    const bool is_inverse = node_int(n, "inverse", 0);
    const bool is_half = node_int(n, "onesided", 0);
    Value *x = make_moved_axis(b, n->in[0], axis, rank - 2);
    const int64_t extent = x->type->dims[rank - 2];
    const int64_t length = n->in[1]                ? operand_length(n, 1, "length")
                           : is_inverse && is_half ? 2 * (extent - 1)
                                                   : extent;
    if (length < 1)
        node_fail(n, "has a signal without elements");
    x = is_inverse && is_half ? with_conjugates(b, x, length) : make_extent(b, x, rank - 2, length);
    const int64_t bins = is_half && !is_inverse ? length / 2 + 1 : length;
    const Complex z = make_fourier(b, parts_of(n, x), bins, is_inverse);
    x = is_inverse && is_half ? make_unsqueeze(b, z.real, rank - 1) : joined(b, z);
    x = is_inverse ? make_with(b, TOSA_MUL, x, 1 / (double)length) : x;
    return make_moved_axis(b, x, rank - 2, axis);
}

/* PyTorch leaves out the last axis of a real signal. */
Value *onnx_stft(const Node *n)
{
    const Builder *b = n->b;
    Value *x = n->in[0]->type->rank == 2 ? make_unsqueeze(b, n->in[0], 2) : n->in[0];
    require_rank(b, x, 3, "signal");
    Value *window = n->in[2];
    const int64_t extent = x->type->dims[1];
    const int64_t step = operand_length(n, 1, "frame step");
    const int64_t length = n->in[3] ? operand_length(n, 3, "frame length")
                           : window ? type_count(window->type)
                                    : extent;
    if (length < 1 || length > extent)
        node_fail(n, "has frames of %" PRId64 " samples, in a signal of %" PRId64, length, extent);
    x = make_frames(b, x, 1, (Framing){(extent - length) / step + 1, step, length, 1});
    if (window)
        x = make_binary(b, TOSA_MUL, x, make_reshape(b, window, SHAPE(length, 1)));
    return joined(b, make_fourier(b, parts_of(n, x),
                                  node_int(n, "onesided", 1) ? length / 2 + 1 : length, false));
}

static Value *as_output_type(const Node *n, Shape shape, const double *values)
{
    return folded_throughout(n->b, make_conversion(n->b, make_reals(n->b, ELEM_F64, shape, values),
                                                   node_elem(n, "output_datatype", ELEM_F32)));
}

/* Sums of cosines. Opset 29 changed the Hamming window from 25/46 to 0.54. */
Value *onnx_window(const Node *n)
{
    const bool is_old = n->frame->opset < 29;
    const double terms[][3] = {
        [WINDOW_HANN] = {0.5, 0.5},
        [WINDOW_HAMMING] = {node_float(n, "alpha", is_old ? 25.0 / 46 : 0.54),
                            node_float(n, "beta", is_old ? 21.0 / 46 : 0.46)},
        [WINDOW_BLACKMAN] = {0.42, 0.5, 0.08},
    };
    const double *a = terms[n->variant];
    const int64_t size = operand_length(n, 0, "size");
    const int64_t period = max64(node_int(n, "periodic", 1) ? size : size - 1, 1);
    double *values = NEW_ARRAY(n->ctx, double, size);
    for (int64_t i = 0; i < size; i++) {
        const double angle = 2 * M_PI * (double)i / (double)period;
        values[i] = a[0] - a[1] * cos(angle) + a[2] * cos(2 * angle);
    }
    return as_output_type(n, SHAPE(size), values);
}

static double mel_of(double hertz)
{
    return log1p(hertz / 700);
}

/* Triangles between corners that are evenly spaced in mels, and rounded down to whole bins. */
Value *onnx_mel_weight_matrix(const Node *n)
{
    const int64_t bands = operand_length(n, 0, "number of bands");
    const int64_t length = operand_length(n, 1, "length");
    const int64_t bins = length / 2 + 1;
    const double rate = operand_number(n, 2, "sample rate");
    const double low = mel_of(operand_number(n, 3, "lower edge"));
    const double step = (mel_of(operand_number(n, 4, "upper edge")) - low) / (double)(bands + 2);
    if (bins * bands > MAX_TABLE)
        node_fail(n, "has more than the limit of %d weights", MAX_TABLE);
    double *values = NEW_ARRAY(n->ctx, double, bins *bands);
    for (int64_t band = 0; band < bands; band++) {
        double at[3];
        for (int i = 0; i < 3; i++)
            at[i] =
                floor((double)(length + 1) * 700 * expm1(low + step * (double)(band + i)) / rate);
        if (!(at[0] >= 0 && at[0] <= at[2] && at[1] < (double)bins && at[2] <= (double)bins))
            node_fail(n, "has edges outside its spectrum");
        for (int64_t bin = (int64_t)at[0]; bin <= (int64_t)at[1] || bin < (int64_t)at[2]; bin++) {
            const double foot = (double)bin < at[1] ? at[0] : at[2];
            values[bin * bands + band] =
                (double)bin == at[1] ? 1 : ((double)bin - foot) / (at[1] - foot);
        }
    }
    return as_output_type(n, SHAPE(bins, bands), values);
}
