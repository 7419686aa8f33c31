/* Advises where to cut a model that has a size which depends on its data. */
#ifndef TOSA2C_PASSES_ONNX_CUT_ADVICE_H
#define TOSA2C_PASSES_ONNX_CUT_ADVICE_H

#include "ir/op.h"

/* The list for --stop-at that leaves `refused` to the user's code, and gives that code every tensor
 * it needs beside the model's inputs. It may be empty. `refused` lies in the model's graph, at any
 * depth. */
const char *advised_cut(Context *ctx, const Op *refused);

#endif
