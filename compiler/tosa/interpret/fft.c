/* Tensor operators: the Fourier transforms, by rows and then by columns. */
#include <math.h>

#include "runtime/tosa2c_integer.h"
#include "tosa/interpret/evaluation.h"

typedef struct {
    double real, imag;
} Complex;

/* cos(pi / 2) is not exactly zero in floating point. That angle is treated apart, so that the
 * imaginary parts that must be zero are. */
static Complex twiddle(int64_t k, int64_t length, double sign)
{
    const double angle = 2 * M_PI * (double)k / (double)length;
    return 4 * k == length ? (Complex){0, sign} : (Complex){cos(angle), sign * sin(angle)};
}

/* Cooley and Tukey's FFT. It reads `length` elements that lie `stride` apart, and writes
 * adjacent ones. */
static void transform(Complex *out, const Complex *in, int64_t length, int64_t stride, double sign)
{
    const int64_t half = length / 2;
    if (half == 0) {
        *out = *in;
        return;
    }
    transform(out, in, half, 2 * stride, sign);
    transform(out + half, in + stride, half, 2 * stride, sign);
    for (int64_t k = 0; k < half; k++) {
        const Complex w = twiddle(k, length, sign);
        const Complex even = out[k];
        const Complex odd = out[half + k];
        const Complex turned = {odd.real * w.real - odd.imag * w.imag,
                                odd.real * w.imag + odd.imag * w.real};
        out[k] = (Complex){even.real + turned.real, even.imag + turned.imag};
        out[half + k] = (Complex){even.real - turned.real, even.imag - turned.imag};
    }
}

static void fft2d(Evaluation *e)
{
    const int64_t height = operand_dims(e, 0)[1];
    const int64_t width = operand_dims(e, 0)[2];
    const int64_t out_width = e->type->dims[2];
    const int64_t size = height * width;
    const bool is_complex = tosa_code(e->op) == TOSA_FFT2D;
    const double sign = is_complex && op_int(e->op, "inverse") ? 1 : -1;
    if (size == 0 || size & (size - 1)) {
        require(e, false, "an extent is not a power of two");
        e->is_fatal = true;
        return;
    }
    Complex *plane = heap_alloc(e->ctx, (size_t)size, sizeof *plane);
    Complex *rows = heap_alloc(e->ctx, (size_t)size, sizeof *rows);
    for (int64_t n = 0; n < e->type->dims[0]; n++) {
        for (int64_t i = 0; i < size; i++)
            plane[i] = (Complex){tensor_read(e, 0, n * size + i).f,
                                 is_complex ? tensor_read(e, 1, n * size + i).f : 0};
        for (int64_t y = 0; y < height; y++)
            transform(&rows[y * width], &plane[y * width], width, 1, sign);
        for (int64_t x = 0; x < out_width; x++) {
            transform(plane, &rows[x], height, width, sign);
            for (int64_t y = 0; y < height; y++) {
                const int64_t offset = (n * height + y) * out_width + x;
                elem_store(e->type->elem, e->out[0], offset, real(plane[y].real));
                elem_store(e->type->elem, e->out[1], offset, real(plane[y].imag));
            }
        }
    }
    heap_free(e->ctx, rows);
    heap_free(e->ctx, plane);
}

static int64_t stage_count(const Op *op)
{
    return 64 - tosa_clz_i64(type_count(op_operand_type(op, 0)));
}

const Operator fft_operators[TOSA_COUNT] = {
    [TOSA_FFT2D] = {.tensor = fft2d, .work = stage_count},
    [TOSA_RFFT2D] = {.tensor = fft2d, .work = stage_count},
};
