/* A weight is stored bits and an expression that decodes them.
 *
 *     to_f32(w[oc, k]) * scale[oc]      the bits are w, in whichever type holds them */
#ifndef TOSA2C_PASSES_CONTRACTION_WEIGHTS_H
#define TOSA2C_PASSES_CONTRACTION_WEIGHTS_H

#include "loops/generic.h"

enum { NIBBLE_BITS = 4 };

typedef struct {
    const Expr *bits; /* the weights themselves, if nothing below them is narrower */
    Elem storage;     /* ELEM_I4 stands for four bits, with or without a sign */
    int ops;          /* from the bits to the weights */
} Decoding;

/* Of a contraction's static operand. */
Decoding find_decoding(const Generic *g, const Expr *weights);

static inline double stored_weight_bytes(Elem storage)
{
    return storage == ELEM_I4 ? 0.5 : elem_bytes(storage);
}

/* Has the step read these bits from a table of `storage`. For nibbles one reduction axis is
 * divided, and a last one, which is to be unrolled, picks the nibble's place in its byte or word.
 */
void store_bits(const Builder *b, Generic *g, const Expr *bits, Elem storage, const Target *target);

/* Halves a table of i8 words in place, in the order of an Instruction's `nibble_run`. */
void pair_nibbles(void *weights, int64_t count, int run);

#endif
