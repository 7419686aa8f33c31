/* The weights that are not in a weight file, as C arrays. */
#ifndef TOSA2C_EMIT_WEIGHT_SOURCE_H
#define TOSA2C_EMIT_WEIGHT_SOURCE_H

#include "emit/weights.h"
#include "support/stream.h"

/* The weights from `first` up to `end`, which share one C file. */
typedef struct {
    const Weights *weights;
    int first, end;
} WeightSource;

void print_weight_header(Text *out, const Weights *weights);

/* The end of the file that starts with the weight `first`. */
int weight_source_end(const Weights *weights, int first);

Producer print_weight_source; /* of a WeightSource */

#endif
