/* Rewrites one convolution by Winograd's method. */
#ifndef TOSA2C_PASSES_STRATEGIES_WINOGRAD_LAYER_H
#define TOSA2C_PASSES_STRATEGIES_WINOGRAD_LAYER_H

#include "loops/analysis/contraction.h"
#include "passes/strategies/winograd_transforms.h"
#include "support/integer.h"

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

static inline int64_t winograd_extent(const WinogradLayer *layer, int axis)
{
    return layer->g->axes.items[axis].extent;
}

static inline int64_t winograd_tiles_along(const WinogradLayer *layer, int d)
{
    return ceil_div(winograd_extent(layer, layer->outputs[d]),
                    layer->form->size * layer->dilations[d]) *
           layer->dilations[d];
}

static inline int64_t winograd_points(const WinogradLayer *layer)
{
    return winograd_area(layer->form, layer->form->span);
}

static inline Elem winograd_storage(const WinogradLayer *layer)
{
    return layer->form->type == ELEM_F32 ? ELEM_F32 : ELEM_I16;
}

/* False unless the generic is a convolution with windows of 3 or 3x3 and unit strides that this
 * size suits. */
bool winograd_match(const Generic *g, const Target *target, int size, WinogradLayer *layer);

void winograd_replace(Op *op, const WinogradLayer *layer);

#endif
