/* What a function notes about its inputs and outputs for the header, such as their scales. */
#ifndef TOSA2C_PASSES_FRONTEND_PORTS_H
#define TOSA2C_PASSES_FRONTEND_PORTS_H

#include "ir/op.h"

/* `name` is "arg_attrs" or "res_attrs". A port without a scale has NULL in `quants`. */
void describe_ports(Context *ctx, Op *func, const char *name, int count,
                    const Quant *const *quants);

/* An attribute of that name that the argument has already stays. */
void add_argument_attr(Context *ctx, Op *func, int index, NamedAttr attr);

#endif
