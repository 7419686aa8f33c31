#define _DEFAULT_SOURCE /* NOLINT: for syscall() */
#include "support/host.h"

#include <locale.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

const char unaligned_stack_flag[] = "";

int processor_count(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (int)count : 1;
}

int64_t host_cache_bytes(int level)
{
#ifdef _SC_LEVEL1_DCACHE_SIZE
    static const int names[] = {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE,
                                _SC_LEVEL3_CACHE_SIZE};
    const long bytes = sysconf(names[level - 1]);
    return bytes > 0 ? bytes : 0;
#else
    (void)level;
    return 0;
#endif
}

bool host_offers_amx(void)
{
#if defined(SYS_arch_prctl) && defined(__x86_64__)
    enum { ARCH_GET_XCOMP_SUPP = 0x1021, XFEATURE_XTILEDATA = 18 };
    uint64_t states = 0;
    return syscall(SYS_arch_prctl, ARCH_GET_XCOMP_SUPP, &states) == 0 &&
           (states >> XFEATURE_XTILEDATA & 1);
#else
    return false;
#endif
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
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
