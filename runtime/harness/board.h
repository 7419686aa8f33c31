/* What board.c offers a harness that runs on an emulated microcontroller. */
#ifndef HARNESS_BOARD_H
#define HARNESS_BOARD_H

#include <stddef.h>
#include <stdint.h>

/* The instructions executed so far, with about ten for each call. Two calls must be less than a
 * billion apart. */
uint64_t board_instructions(void);

/* A program of this name runs under QEMU's trace, and writes notes into it: the lead, then in
 * hexadecimal one of these, or the number of a layer that ends. */
#define BOARD_TRACED_NAME "traced"
#define BOARD_NOTE_LEAD "harness note "
enum { NOTE_CALL_STARTS = 0x7FFFFFF0, NOTE_CALL_ENDS, NOTE_LAYER_STARTS };

extern int board_is_traced;
void board_note(uint32_t note);

#ifdef HARNESS_ON_BOARD
int posix_memalign(void **memory, size_t alignment, size_t bytes);
#endif

#endif
