#include "support/host.h"

#include <locale.h>
#include <unistd.h>

int processor_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

void *enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void leave_c_locale(void *earlier)
{
    if (earlier)
        freelocale(uselocale(earlier));
}
