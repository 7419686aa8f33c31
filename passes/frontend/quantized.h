/* Builders of quantized arithmetic. An integer q stands for (q - zero_point) * scale.
 *
 * The ops that they build do not depend on a scale or a zero point, which retraining changes; only
 * the constants do. canonicalize removes those that turn out to do nothing. */
#ifndef TOSA2C_PASSES_FRONTEND_QUANTIZED_H
#define TOSA2C_PASSES_FRONTEND_QUANTIZED_H

#include "passes/frontend/build.h"

typedef struct {
    Elem elem;
    float scale;
    int64_t zero_point;
} Quantization;

/* The factor `multiplier` / 2^`shift`. */
typedef struct {
    int64_t multiplier, shift;
} Multiplier;

/* The multiplier has 31 bits. The factor must not be negative, and one that is too large for TOSA
 * becomes the largest that it has. */
Multiplier multiplier_of(double factor);

/* A product by a factor, then a zero point and a clamp. */
typedef struct {
    int64_t count; /* 1, or the extent of the last axis */
    const Multiplier *multipliers;
    Elem elem;
    int64_t zero_point;
    double low, high;
    bool rounds_once;
} Rescaling;

/* Clamps only to the range of `elem`. */
Rescaling rescaling_by(Context *ctx, Multiplier multiplier, Elem elem, int64_t zero_point);

/* Rounds twice, as gemmlowp does, unless `rounds_once` is set. An i48 is always rounded once, and
 * only 15 bits of the multiplier count. */
Value *make_rescale(const Builder *b, Value *x, int64_t zero_point, const Rescaling *rescaling);

/* The same, of an i32 to an i32. */
Value *make_scaled(const Builder *b, Value *x, Multiplier multiplier);

/* x - zero_point, as an i32. */
Value *make_centered(const Builder *b, Value *x, int64_t zero_point);

/* An i32 plus the zero point, saturated to `elem`. */
Value *make_saturated(const Builder *b, Value *x, Elem elem, int64_t zero_point);

/* make_signed() turns ui8 into the i8 that is 128 less, and ui16 into the i16 that is 32768 less.
 * make_unsigned() undoes that. */
enum { UNSIGNED_OFFSET = 128 };
Value *make_signed(const Builder *b, Value *x);
Value *make_unsigned(const Builder *b, Value *x);

/* The integer nearest to `real`, saturated. */
int64_t quantize_real(Quantization q, float real);

/* Rounds the f32 quotient by the scale with halves away from zero, and saturates. NaN gives the
 * zero point. */
Value *make_quantize(const Builder *b, Value *x, Quantization q);
Value *make_requantize(const Builder *b, Value *x, Quantization from, Quantization to);

/* To f32. There is one scale and zero point, or one for each place along `axis`. */
Value *make_dequantize(const Builder *b, Value *x, int axis, int count, const double *scales,
                       const int64_t *zero_points);

/* Every i8, in order. Builders fold what they compute from these, which gives a table for
 * make_lookup(). */
Value *make_all_bytes(const Builder *b);

/* Looks an i8 up in 256 entries of any type. */
Value *make_lookup(const Builder *b, Value *x, Value *table);

/* Looks an i16 up in a table of 513 i16, interpolates between two entries, and rounds to an i32. */
Value *make_interpolation(const Builder *b, Value *x, Value *table);

#endif
