/* Gives memory back to the system before its context ends. */
#ifndef TOSA2C_SUPPORT_PAGES_H
#define TOSA2C_SUPPORT_PAGES_H

#include <stddef.h>

/* A smaller range holds too few whole pages to be worth releasing. */
enum { MIN_RELEASED_BYTES = 32 << 10 };

/* Takes any part of a context's memory that nothing will read or write again. The addresses are
 * not reused, so pointers into it can still serve as keys. */
void release_pages(const void *start, size_t bytes);

#endif
