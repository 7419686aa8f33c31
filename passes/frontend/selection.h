/* Builders that choose the best few of many. Each is a loop with one trip for each choice. */
#ifndef TOSA2C_PASSES_FRONTEND_SELECTION_H
#define TOSA2C_PASSES_FRONTEND_SELECTION_H

#include "passes/frontend/build.h"

/* Along the last axis, from the best on. The indices are i32. */
typedef struct {
    Value *values, *indices;
} Selection;

/* The `k` greatest numbers. Equal ones keep their order, and NaN counts as infinity. */
Selection make_top_k(const Builder *b, Value *x, int64_t k);

/* All in f32. The last three have one element each. */
typedef struct {
    Value *boxes;           /* [box, 4]: two opposite corners */
    Value *scores;          /* [class, box] */
    int64_t most;           /* of each class */
    Value *score_threshold; /* a box needs more than this */
    Value *iou_threshold;   /* a chosen box suppresses those that overlap it at least this much */
    Value *decay;           /* or NULL; it multiplies the other scores by exp(decay * iou^2) */
} Suppression;

/* Non-maximum suppression within each class, as [class, most]. After the last box that is chosen,
 * the scores are minus infinity and the indices 0. */
Selection make_suppression(const Builder *b, const Suppression *s);

/* Whether each of the resulting scores belongs to a box that was chosen. */
Value *make_is_chosen(const Builder *b, Value *scores);

#endif
