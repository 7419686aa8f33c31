/* A layer is a generic after fusion. Reports, hooks and schedule files know it by its number. */
#ifndef TOSA2C_LOOPS_LAYERS_H
#define TOSA2C_LOOPS_LAYERS_H

#include "loops/generic.h"

typedef struct {
    const char *instruction; /* a dot's name, or the type of a plain multiply-add */
    double count;
} Products;

/* What one run of a layer does, by its strategy and its plans. The counts are of elements, so the
 * lanes that a vector leaves empty are not among them. */
typedef struct {
    const Target *target; /* whose instructions these are */
    VEC(Products) products;
    double operations; /* all other arithmetic */
    double input_bytes, weight_bytes, output_bytes;
    bool is_under_control_flow; /* so a call may run it any number of times */
} Work;

/* Numbers the generics from 1, in the order in which they run. Until apply-strategy makes nests of
 * them, a pass that adds, erases or moves one ends with this. */
void number_layers(Context *ctx, Op *root);

/* "8x8x16x3x3xi8": the extents of the axes, and the result's type. */
const char *layer_shape(const Generic *g);

/* "1x8x8x3xi8 -> 1x8x8x16xi8": what it reads, but for constants, and what it writes. */
const char *layer_tensors(const Generic *g);

#endif
