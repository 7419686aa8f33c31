#ifndef TOSA2C_SUPPORT_CLOCK_H
#define TOSA2C_SUPPORT_CLOCK_H

#include <time.h>

/* Since some fixed moment. */
static inline double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
