/* A builder that reads images of [batch, spatial axes..., channel] between their pixels. */
#ifndef TOSA2C_PASSES_FRONTEND_INTERPOLATION_H
#define TOSA2C_PASSES_FRONTEND_INTERPOLATION_H

#include "passes/frontend/sliding.h"

typedef enum { KERNEL_NEAREST, KERNEL_LINEAR, KERNEL_CUBIC } Kernel;

/* What lies outside. A symmetric border repeats the edge, and a mirrored one does not. */
typedef enum { BORDER_ZEROS, BORDER_EDGE, BORDER_MIRRORED, BORDER_SYMMETRIC } Border;

typedef struct {
    Kernel kernel;
    Border border;
    TosaCode combine;                /* of the weighted pixels, usually a sum */
    Value *places[MAX_SPATIAL_AXES]; /* in pixels; they broadcast to [batch, ...] */
    Value *images; /* which image each place reads, in i32; NULL for its own batch */
} Interpolation;

/* The result has the shape of the places, and then the channels. */
Value *make_samples(const Builder *b, Value *image, const Interpolation *how);

#endif
