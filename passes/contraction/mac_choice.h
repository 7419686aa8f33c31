/* Chooses the instruction for an integer contraction from the ranges of its operands. */
#ifndef TOSA2C_PASSES_CONTRACTION_MAC_CHOICE_H
#define TOSA2C_PASSES_CONTRACTION_MAC_CHOICE_H

#include "loops/analysis/contraction.h"
#include "target/target.h"

/* Integers up to this size are exact in f32. */
enum { F32_EXACT = 1 << 24 };

/* The contraction equals start + the sum of (a + shift) * b, all in i32. */
typedef struct {
    const MacRow *row;  /* NULL for plain multiplies */
    bool packs_nibbles; /* of `b` */
    const Expr *a, *b;
    int64_t shift;
    const Expr *start;
    int64_t largest_sum; /* in size, of any of the products */
    Range range;         /* of the whole */
} MacChoice;

/* Of the sum of an i32 contraction's products, from its weights where they are static. */
Range products_range(const Generic *g, const Contraction *c);

/* `start` is what the sum begins with. False if the sum needs more than 32 bits. */
bool choose_mac(const Builder *b, Generic *g, const Contraction *c, const Expr *start,
                const Target *target, MacChoice *choice);

#endif
