/* What the harness takes from POSIX and Windows lacks. <windows.h> itself would bring in macros
 * that clash with a model's names. */
#include <malloc.h>
#include <time.h>

__declspec(dllimport) int __stdcall QueryPerformanceCounter(long long *count);
__declspec(dllimport) int __stdcall QueryPerformanceFrequency(long long *rate);

static inline int harness_clock(struct timespec *time)
{
    long long count = 0;
    long long rate = 1;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    time->tv_sec = (time_t)(count / rate);
    time->tv_nsec = (long)(count % rate * 1000000000 / rate);
    return 0;
}

#define clock_gettime(clock, time) harness_clock(time)
#define posix_memalign(memory, alignment, bytes)                                                   \
    (!(*(memory) = _aligned_malloc((bytes) ? (bytes) : 1, alignment)))
#define free _aligned_free
