/* What board.c offers a harness that runs on an emulated microcontroller. */
#ifndef HARNESS_BOARD_H
#define HARNESS_BOARD_H

#include <stddef.h>
#include <stdint.h>

/* The instructions executed so far, with about ten for each call. Two calls must be less than a
 * billion apart. */
uint64_t board_instructions(void);

int posix_memalign(void **memory, size_t alignment, size_t bytes);

#endif
