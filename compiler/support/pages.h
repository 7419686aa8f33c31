/* Gives memory back to the system before its context ends. */
#ifndef TOSA2C_SUPPORT_PAGES_H
#define TOSA2C_SUPPORT_PAGES_H

#include <stddef.h>

/* Fewer bytes hold too few whole pages to be worth it. */
enum { MIN_RELEASED_BYTES = 32 << 10 };

/* For any part of a context's memory that nothing will read or write again. Its addresses stay
 * taken, so they still tell things apart. */
void release_pages(const void *start, size_t bytes);

#endif
