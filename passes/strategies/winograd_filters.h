/* The weights of a convolution under Winograd's method, which are transformed at compile time. */
#ifndef TOSA2C_PASSES_STRATEGIES_WINOGRAD_FILTERS_H
#define TOSA2C_PASSES_STRATEGIES_WINOGRAD_FILTERS_H

#include "passes/strategies/winograd_layer.h"

/* f32 inputs are raised by this power of two, so that one of 2^16 or more overflows. */
enum { INPUT_EXPONENT = 112 };

typedef struct {
    Value *transformed; /* as [oc][point][ic] */
    Value *scales;      /* in f32: what turns each filter's transformed outputs into its sums */
} TransformedFilters;

TransformedFilters transform_filters(const Builder *b, const WinogradLayer *layer);

#endif
