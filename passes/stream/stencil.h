/* Which rows of an operand, along time, a row of an op's result is made of. */
#ifndef TOSA2C_PASSES_STREAM_STENCIL_H
#define TOSA2C_PASSES_STREAM_STENCIL_H

#include "passes/state/rows.h"

typedef struct {
    int64_t first, end;
} Span;

static inline int64_t span_length(Span span)
{
    return span.end > span.first ? span.end - span.first : 0;
}

Span span_meet(Span a, Span b);

/* The operand has `rows` rows, and each counts as `fan` parts; `fan` is above 1 only for a reshape
 * that merges time with later axes. Row j of the result reads `width` parts from j * stride - pad
 * on. Parts outside the operand are padding. */
typedef struct {
    int axis; /* of the result; LOST_AXIS if the op does not work so */
    int64_t rows;
    int64_t stride, width, pad, fan;
} Stencil;

Stencil find_stencil(Context *ctx, const Op *op, int operand, int axis);

/* The operand's rows that these rows of the result read, which may be none. */
Span rows_read(const Stencil *stencil, Span made);

/* The rows of the result that read nothing but these. */
Span rows_made_of(const Stencil *stencil, Span read);

/* The least span that holds `wanted` and that the op can make on its own. */
Span makeable_rows(const Stencil *stencil, Span wanted);

/* Builds the op again for the rows `made`. Each operand that has a stencil must be cut to its
 * rows_read(), or be NULL if there are none. `stencil` is that of any one of them. */
Value *make_rows(const Builder *b, const Op *op, Value *const *operands, const Stencil *stencil,
                 Span made);

#endif
