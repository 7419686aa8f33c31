#define _DEFAULT_SOURCE /* NOLINT: for madvise(), since posix_madvise() frees nothing */
#include "support/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/poison.h"

void release_pages(const void *start, size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t skipped = (page - (uintptr_t)start % page) % page;
    if (bytes < skipped + page)
        return;
    char *first = (char *)start + skipped;
    const size_t length = (bytes - skipped) / page * page;
    (void)madvise(first, length, MADV_DONTNEED); /* a failure only leaves the pages in use */
    ASAN_POISON_MEMORY_REGION(first, length);
}
