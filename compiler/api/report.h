/* What the report knows of each layer, for other commands. */
#ifndef TOSA2C_API_REPORT_H
#define TOSA2C_API_REPORT_H

#include "api/compile.h"
#include "loops/schedule_file.h"

/* By number, from 1, and without code sizes. The model was compiled with a record. */
const tosa2c_layer *describe_layers(Context *ctx, const CompiledModel *model);

/* Of what model_cycles() gave, which may be NULL. Layers that run row by row with the next hand it
 * theirs. */
double layer_cycles(const ScheduleFile *record, const LayerEntry *layer, const double *cycles);

#endif
