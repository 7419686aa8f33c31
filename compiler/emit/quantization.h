/* The scales and zero points of a model's inputs and outputs. */
#ifndef TOSA2C_EMIT_QUANTIZATION_H
#define TOSA2C_EMIT_QUANTIZATION_H

#include "emit/weights.h"
#include "loops/port_quant.h"

/* What --quant says, else what the model does. The scale is 0 if the header gives none. */
const PortQuant *port_quants(const EntryPoint *entry);

/* Macros, and functions that quantise and dequantise, for each port whose scale is known from the
 * options or from its type. */
void print_quantization(Text *out, const EntryPoint *entry);

/* With updatable weights, functions that read the weight file take the place of those macros. */
void declare_quantization(Text *out, const EntryPoint *entry);
void define_quantization(Text *out, const EntryPoint *entry, Weights *weights);

/* Whether any port has a scale. The model's header then needs tosa2c_quantize.h. */
bool has_quantized_ports(const Interface *interface);

#endif
