/* Turns the harness's record of each layer's output into .npy files. */
#ifndef TOSA2C_EXECUTE_LAYER_DUMP_H
#define TOSA2C_EXECUTE_LAYER_DUMP_H

#include "ir/op.h"

/* Writes layerN.npy for each layer of the planned module that ran. */
void write_layer_dump(Context *ctx, const Op *module, const char *record_path,
                      const char *directory);

#endif
