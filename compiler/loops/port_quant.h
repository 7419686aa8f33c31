/* The scales and zero points that --quant gives. */
#ifndef TOSA2C_LOOPS_PORT_QUANT_H
#define TOSA2C_LOOPS_PORT_QUANT_H

#include "support/containers.h"

typedef struct {
    const char *port; /* "in0", "out1", or the model's own name for one */
    double scale;
    int64_t zero_point;
} PortQuant;

typedef VEC(PortQuant) PortQuants;

/* Reads "in0=0.5847,83,out0=0.0039,-128". A fault in it is fatal. */
PortQuants parse_port_quants(Context *ctx, const char *text);

#endif
