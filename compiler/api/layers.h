/* The layers of a compiled model and the buffers that they use, for `report` and `bench`. */
#ifndef TOSA2C_API_LAYERS_H
#define TOSA2C_API_LAYERS_H

#include "api/compile.h"
#include "loops/schedule_file.h"

typedef struct {
    tosa2c_layer *layers; /* indexed by their numbers, which start at 1 */
    int layer_count;
    const tosa2c_buffer *const *buffers;
    int buffer_count;
} LayerTable;

/* The model must have been compiled with a record. Code sizes and cycles are left 0. */
LayerTable describe_layers(Context *ctx, const CompiledModel *model);

/* The layer's share of what model_cycles() gave, which may be NULL. The cycles of a group all count
 * under its last layer. */
double layer_cycles(const ScheduleFile *record, const LayerEntry *layer, const double *cycles);

#endif
