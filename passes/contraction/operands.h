/* What a plan may rely on: the ranges of a contraction's operands, and the sums of its weights. */
#ifndef TOSA2C_PASSES_CONTRACTION_OPERANDS_H
#define TOSA2C_PASSES_CONTRACTION_OPERANDS_H

#include "loops/analysis/contraction.h"
#include "passes/contraction/weights.h"

/* What is known of the weights of each output. */
typedef struct {
    AxisSet axes;  /* that tell the outputs' filters apart */
    int32_t *sums; /* of each filter, wrapped; NULL unless `has_filter_sums`, and if sealed */
    int64_t largest_absolute_sum;
    Range range; /* of a filter's products with the other operand, summed */
} Filters;

/* The contraction's `biased_sum` equals start + the sum of (a - zero_point) * b. */
typedef struct {
    const Generic *g;
    Contraction c;
    const Expr *biased_sum; /* the one node that adds a static value to the sum, or the sum */
    const Expr *start;
    const Expr *a, *b;      /* integers are i32 */
    const Expr *zero_point; /* NULL unless `has_filter_sums` */
    bool is_integer;
    bool has_filter_sums;
    Decoding decoding; /* of `b`, if that is static */
    const Filters *filters;
} Operands;

/* False unless it is a contraction whose factors are floats or fit 32 bits. */
bool find_operands(const Generic *g, int lanes, Operands *operands);

/* For integer operands. The first call reads all weights. */
const Filters *operand_filters(Operands *operands);

/* The table of those sums, sealed or not. */
Value *filter_sums(const Builder *b, Operands *operands);

/* A bound on the size of any sum of products, were `a` as large as `a_range` lets it be. The
 * weights are read only if their range does not bring it below `wanted`. */
int64_t largest_sum(Operands *operands, Range a_range, int64_t wanted);

/* Whether the integer sum, start included, can be kept in 32 bits. */
bool sum_fits_32_bits(Operands *operands);

/* Of the sum of an i32 contraction's products, from its weights where they are static. */
Range products_range(const Generic *g, const Contraction *c);

#endif
