/* Rewrites one convolution by Winograd's method. */
#ifndef TOSA2C_PASSES_STRATEGIES_WINOGRAD_LAYER_H
#define TOSA2C_PASSES_STRATEGIES_WINOGRAD_LAYER_H

#include "loops/analysis/contraction.h"
#include "passes/strategies/winograd_transforms.h"

typedef struct {
    const Generic *g;
    const WinogradForm *form;
    Contraction c;
    int outputs[2], taps[2]; /* axes: ow and kw, then oh and kh if the form has two sides */
    int64_t dilations[2];
    int ic, oc;
    AxisSet batch;
    int64_t tile_count;
    bool pairs_inputs;     /* whether a lane transforms two channels at once */
    Range inputs, filters; /* of an integer layer, once transformed */
    Range sums;            /* of its products, as the direct form has them */
} WinogradLayer;

/* False unless the generic is a convolution with windows of 3 or 3x3 and unit strides that this
 * size suits. */
bool winograd_match(const Generic *g, const Target *target, int size, WinogradLayer *layer);

void winograd_replace(Op *op, const WinogradLayer *layer);

#endif
