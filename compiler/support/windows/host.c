#include "support/host.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "support/windows/win32.h"

int processor_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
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
