/* The most that one core does of each kind of work, in a second or, on a board, in an instruction.
 */
#ifndef TOSA2C_EXECUTE_PEAKS_H
#define TOSA2C_EXECUTE_PEAKS_H

#include "execute/execute.h"

typedef enum { PEAK_OF_PRODUCTS, PEAK_OF_OPERATIONS, PEAK_OF_BYTES } PeakKind;

typedef struct {
    PeakKind kind;
    const char *name; /* an instruction as Work names it, or a level of memory */
    double rate;
    double capacity; /* of that level, in bytes */
} Peak;

/* Levels of memory come last, the nearest first. */
typedef VEC(Peak) Peaks;

/* Measures the peaks with the C compiler, flags and runtime that built the runner's kernels for
 * `target`. Levels of memory are measured up to the one that holds `most_bytes`. A board's peaks
 * follow from the target's instructions. There are none under an emulator whose times say
 * nothing of a processor. */
Peaks find_peaks(const Runner *runner, const Target *target, double most_bytes);

#endif
