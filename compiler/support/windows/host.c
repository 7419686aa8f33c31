#include "support/host.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "support/windows/win32.h"

const char unaligned_stack_flag[] = "-Wa,-muse-unaligned-vector-move";

int processor_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

int64_t host_cache_bytes(int level)
{
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION parts[512];
    DWORD size = sizeof parts;
    if (!GetLogicalProcessorInformation(parts, &size))
        return 0;
    for (size_t i = 0; i < size / sizeof *parts; i++)
        if (parts[i].Relationship == RelationCache && parts[i].Cache.Level == level &&
            parts[i].Cache.Type != CacheInstruction)
            return parts[i].Cache.Size;
    return 0;
}

bool host_offers_amx(void)
{
    return false;
}

double seconds_now(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

typedef struct {
    int scope;
    char name[];
} EarlierLocale;

/* The old msvcrt.dll has only one locale for all threads. */
void *enter_c_locale(void)
{
    const char *name = setlocale(LC_ALL, NULL);
    const size_t size = strlen(name) + 1;
    EarlierLocale *earlier = strcmp(name, "C") != 0 ? malloc(sizeof *earlier + size) : NULL;
    if (earlier) {
        memcpy(earlier->name, name, size);
        earlier->scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
        setlocale(LC_ALL, "C");
    }
    return earlier;
}

void leave_c_locale(void *earlier)
{
    const EarlierLocale *locale = earlier;
    if (locale) {
        setlocale(LC_ALL, locale->name);
        _configthreadlocale(locale->scope);
    }
    free(earlier);
}
