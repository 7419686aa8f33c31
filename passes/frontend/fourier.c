/* TOSA's transform takes powers of two. Another length is a product by a matrix or, where that
 * would be large, two shorter transforms. */
#include "passes/frontend/fourier.h"

#include <inttypes.h>
#include <math.h>

#include "passes/frontend/contraction.h"
#include "passes/frontend/layout.h"

enum { MAX_DIRECT_LENGTH = 512, MAX_PRIME_LENGTH = 4096, MAX_SPLIT_LENGTH = 1 << 22 };

/* cos(2 pi * part / whole). It is exactly 0 at a quarter and at three quarters of a turn. */
static double cosine_of(int64_t part, int64_t whole)
{
    part %= whole;
    return 4 * part == whole || 4 * part == 3 * whole
               ? 0
               : cos(2 * M_PI * (double)part / (double)whole);
}

/* A matrix of the powers w^(row * column), where w is the root of unity of order `length`. The
 * sines are cosines that are shifted by a quarter turn. */
static Complex twiddles(const Builder *b, Elem elem, Shape shape, int64_t length, bool is_inverse)
{
    const int64_t count = shape.dims[0] * shape.dims[1];
    double *values = heap_alloc(b->ctx, (size_t)count, sizeof(double));
    Value *parts[2];
    for (int part = 0; part < 2; part++) {
        const int64_t quarters = !part ? 0 : is_inverse ? 3 : 1;
        for (int64_t i = 0; i < count; i++)
            values[i] = cosine_of(4 * (i / shape.dims[1]) * (i % shape.dims[1]) + quarters * length,
                                  4 * length);
        parts[part] = make_reals(b, elem, shape, values);
    }
    heap_free(b->ctx, values);
    return (Complex){parts[0], parts[1]};
}

typedef Value *Product(const Builder *b, Value *x, Value *y);

static Value *of_elements(const Builder *b, Value *x, Value *y)
{
    return make_binary(b, TOSA_MUL, x, y);
}

static Value *of_matrices(const Builder *b, Value *x, Value *y)
{
    return make_matmul(b, (Contraction){x, .weights = y});
}

static Complex multiply(const Builder *b, Product *product, Complex z, Complex w)
{
    Complex result = {.real = product(b, z.real, w.real)};
    result.imaginary = product(b, z.real, w.imaginary);
    if (z.imaginary) {
        result.real = make_binary(b, TOSA_SUB, result.real, product(b, z.imaginary, w.imaginary));
        result.imaginary =
            make_binary(b, TOSA_ADD, result.imaginary, product(b, z.imaginary, w.real));
    }
    return result;
}

static Complex reshaped(const Builder *b, Complex z, Shape shape)
{
    z.real = make_reshape(b, z.real, shape);
    z.imaginary = z.imaginary ? make_reshape(b, z.imaginary, shape) : NULL;
    return z;
}

static Complex transposed(const Builder *b, Complex z)
{
    z.real = make_moved_axis(b, z.real, 1, 2);
    z.imaginary = z.imaginary ? make_moved_axis(b, z.imaginary, 1, 2) : NULL;
    return z;
}

/* This and by_factors() take [row, 1, element]. */
static Complex by_tosa(const Builder *b, Complex z, int64_t bins, bool is_inverse)
{
    Shape shape = shape_of(z.real);
    const Elem elem = z.real->type->elem;
    const bool is_real = !z.imaginary && !is_inverse && bins <= shape.dims[2] / 2 + 1;
    Value *operands[] = {z.real, z.imaginary ? z.imaginary : make_splat(b, elem, shape, 0)};
    shape.dims[2] = is_real ? shape.dims[2] / 2 + 1 : shape.dims[2];
    const Type *part = checked_type(b, elem, shape);
    Op *op = op_create(b, &tosa_ops[is_real ? TOSA_RFFT2D : TOSA_FFT2D].def, is_real ? 1 : 2,
                       operands, 2, (const Type *[]){part, part});
    if (!is_real)
        op_set_attr(b->ctx, op, "inverse", attr_bool(b->ctx, is_inverse));
    return (Complex){&op->results[0], &op->results[1]};
}

/* Cooley and Tukey's step, for a length of `height` times `width`. */
static Complex by_factors(const Builder *b, Complex z, int64_t height, bool is_inverse)
{
    const Shape shape = shape_of(z.real);
    const int64_t width = shape.dims[2] / height;
    z = transposed(b, reshaped(b, z, SHAPE(shape.dims[0], height, width)));
    z = make_fourier(b, z, height, is_inverse);
    z = multiply(b, of_elements, z,
                 twiddles(b, z.real->type->elem, SHAPE(width, height), shape.dims[2], is_inverse));
    z = make_fourier(b, transposed(b, z), width, is_inverse);
    return reshaped(b, transposed(b, z), shape);
}

static Complex transform_rows(const Builder *b, Complex z, int64_t bins, bool is_inverse)
{
    const int64_t length = z.real->type->dims[2];
    if (!(length & (length - 1)))
        return by_tosa(b, z, bins, is_inverse);
    int64_t factor = (int64_t)sqrt((double)length);
    while (length % factor)
        factor--;
    if (length > (factor > 1 ? MAX_SPLIT_LENGTH : MAX_PRIME_LENGTH))
        diag_fatal(b->ctx, b->loc,
                   "the layer needs a Fourier transform of length %" PRId64
                   "; the limit is %d for a prime, and %d for any other but a power of two",
                   length, MAX_PRIME_LENGTH, MAX_SPLIT_LENGTH);
    if (length > MAX_DIRECT_LENGTH && factor > 1)
        return by_factors(b, z, factor, is_inverse);
    return multiply(b, of_matrices, z,
                    twiddles(b, z.real->type->elem, SHAPE(length, bins), length, is_inverse));
}

Complex make_fourier(const Builder *b, Complex z, int64_t bins, bool is_inverse)
{
    Shape shape = shape_of(z.real);
    const int last = shape.rank - 1;
    const Shape rows = SHAPE(extent_product(z.real, 0, last), 1, shape.dims[last]);
    shape.dims[last] = bins;
    if (!type_count(z.real->type)) {
        Value *zeros = make_splat(b, z.real->type->elem, shape, 0);
        return (Complex){zeros, zeros};
    }
    z = transform_rows(b, reshaped(b, z, rows), bins, is_inverse);
    z.real = make_slice_along(b, z.real, 2, 0, bins);
    z.imaginary = make_slice_along(b, z.imaginary, 2, 0, bins);
    return reshaped(b, z, shape);
}
