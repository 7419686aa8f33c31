/* The specification wants a graph's nodes in order, but tools that rewrite models append theirs. */
#ifndef TOSA2C_IMPORT_ONNX_ORDER_H
#define TOSA2C_IMPORT_ONNX_ORDER_H

#include "ir/op.h"

/* Moves each op before its users. A cycle is a fatal error. */
void put_in_order(Context *ctx, Block *block);

#endif
