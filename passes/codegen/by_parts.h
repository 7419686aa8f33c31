/* Portable C does not know how many registers a vector takes: one with AVX-512, four with NEON. A
 * long sum therefore runs once for each such part, and its tile fits the registers of any build.
 *
 *     for k { acc0 += a[k] * b[k]; ... }   ->   parts { for k { acc0 += a[k] * b[k]; ... } } */
#ifndef TOSA2C_PASSES_CODEGEN_BY_PARTS_H
#define TOSA2C_PASSES_CODEGEN_BY_PARTS_H

#include "loops/kernel.h"
#include "loops/options.h"

/* Before scheduling: whether a tile with these lanes will be summed so. */
bool will_sum_by_parts(const Generic *g, int lane_axis, const CodegenOptions *options);

/* Wraps a tile's steps, the statements of `list` from `first` on, if they allow it. */
void sum_by_parts(const Generic *g, const Target *target, StmtList *list, int first);

#endif
