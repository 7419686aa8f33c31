/* Counts what a layer must do whatever its loops are, for `bench` to hold its time against. */
#ifndef TOSA2C_PASSES_SCHEDULE_WORK_H
#define TOSA2C_PASSES_SCHEDULE_WORK_H

#include "loops/layers.h"
#include "loops/schedule.h"

/* Adds one of the layer's nests, which come in the order in which they run. `nest` describes `op`,
 * and is to run in `loops`. */
void count_work(Work *work, const Op *op, const Generic *nest, const Schedule *loops,
                const CodegenOptions *options);

#endif
