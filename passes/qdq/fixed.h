/* What the files of this folder share. A float tensor is called fixed if it is known to be exactly
 * some integers times a scale. */
#ifndef TOSA2C_PASSES_QDQ_FIXED_H
#define TOSA2C_PASSES_QDQ_FIXED_H

#include "passes/frontend/layout.h"
#include "passes/frontend/movement.h"
#include "passes/qdq/qdq.h"

/* Every search among a value's producers stops here, and leaves the value in floats. */
enum { MAX_SEARCH_DEPTH = 64 };

/* Element i, in row-major order, is in channel i / run % count. That holds through any reshape. */
typedef struct {
    int64_t count, run;
} Channels;

/* An f32 tensor that is (integers - zero point) * scale. */
typedef struct {
    Value *integers; /* i8, i16 or i32 */
    double low, high;
    Channels channels;
    const double *scales; /* positive */
    const int64_t *zero_points;
} Fixed;

/* What is known of the values of one function. */
typedef struct {
    Context *ctx;
    Map fixed, sources, tables;
    int depth;
} Forms;

static inline bool is_narrow(const Fixed *f)
{
    return f->integers->type->elem != ELEM_I32;
}

static inline bool is_per_tensor(const Fixed *f)
{
    return f && f->channels.count == 1;
}

/* fixed.c */

/* The integers that `real` is made of, or NULL. Any ops for them are built beside those of
 * `real`. */
const Fixed *fixed_form(Forms *forms, Value *real);
Fixed fixed_tensor(Context *ctx, Value *integers, double scale, int64_t zero_point);

/* The most by which an integer differs from its zero point. */
double fixed_reach(const Fixed *f);

/* The axis along which the channels lie, or -1. */
int channel_axis(const Fixed *f);

/* One number for each channel, shaped to broadcast against the integers along that axis. */
Value *channel_constant(const Builder *b, const Fixed *f, Elem elem, const double *numbers);

/* contractions.c */

/* Replaces a contraction of two fixed operands by one of their integers. */
void contract_integers(Forms *forms, Op *op);

/* tables.c */

/* If `real` is an elementwise function of one tensor of bytes, that tensor; else NULL. */
Value *byte_source(Forms *forms, Value *real);

/* The results of that function for every i8, in order. */
Value *real_table(Forms *forms, const Builder *b, Value *real);

/* softmax.c */

bool is_softmax_of_bytes(Forms *forms, const Value *real);
Value *quantize_softmax(Forms *forms, const Builder *b, const Value *real, Quantization to);

/* rounding.c */

Value *quantize_constant(const Builder *b, const Attr *reals, Quantization to);
Value *quantize_floats(const Builder *b, Value *real, Quantization to);
Value *quantize_fixed(const Builder *b, const Fixed *f, Quantization to); /* or NULL */
int64_t quantize_number(double real, Quantization to);

/* quantize.c */

/* Quantizes `real` with integer ops alone. NULL if that is not possible. */
Value *quantize_in_integers(Forms *forms, const Builder *b, Value *real, Quantization to);

/* qdq.c */

bool is_pending_quantize(const Op *op);

#endif
