/* The scales and zero points of a function's inputs and outputs, which the header repeats. */
#ifndef TOSA2C_PASSES_FRONTEND_PORTS_H
#define TOSA2C_PASSES_FRONTEND_PORTS_H

#include "ir/op.h"

/* `name` is "arg_attrs" or "res_attrs". A port without a scale has NULL in `quants`. */
void describe_ports(Context *ctx, Op *func, const char *name, int count,
                    const Quant *const *quants);

#endif
