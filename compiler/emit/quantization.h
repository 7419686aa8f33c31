/* The scales and zero points of a model's inputs and outputs. */
#ifndef TOSA2C_EMIT_QUANTIZATION_H
#define TOSA2C_EMIT_QUANTIZATION_H

#include "emit/interface.h"

typedef struct {
    const char *port; /* "in0", "out1", or the model's own name for one */
    double scale;
    int64_t zero_point;
} PortQuant;

typedef VEC(PortQuant) PortQuants;

/* Reads "in0=0.5847,83,out0=0.0039,-128". A fault in it is fatal. */
PortQuants parse_port_quants(Context *ctx, const char *text);

/* What --quant says, else what the model does. The scale is 0 if the header gives none. */
const PortQuant *port_quants(const EntryPoint *entry);

/* Macros, and functions that quantise and dequantise, for each port whose scale is known from the
 * options or from its type. */
void print_quantization(Text *out, const EntryPoint *entry);

/* Whether that prints anything for some entry point, which then needs tosa2c_quantize.h. */
bool has_quantized_ports(const Interface *interface);

#endif
