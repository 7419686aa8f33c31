#include "support/pages.h"

#include <stdint.h>

#include "support/windows/win32.h"

void release_pages(const void *start, size_t bytes)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    const size_t page = system.dwPageSize;
    const size_t skipped = (page - (uintptr_t)start % page) % page;
    if (bytes >= skipped + page) /* a failure only leaves the pages in use */
        VirtualAlloc((char *)start + skipped, (bytes - skipped) / page * page, MEM_RESET,
                     PAGE_READWRITE);
}
