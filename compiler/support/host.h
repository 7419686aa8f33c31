/* The processors, the clock and the locale, which each operating system offers in its own way. */
#ifndef TOSA2C_SUPPORT_HOST_H
#define TOSA2C_SUPPORT_HOST_H

#include <stdbool.h>
#include <stdint.h>

int processor_count(void); /* at least 1 */

/* The size of the data cache at this level, from 1 to 3, or 0 if it is unknown. */
int64_t host_cache_bytes(int level);

/* Whether the processor has AMX, and a program may ask the system for it as the runtime does. */
bool host_offers_amx(void);

/* GCC for Windows does not align the stack for AVX. This flag has its assembler use moves that do
 * not mind. It is empty on other systems. */
extern const char unaligned_stack_flag[];

double seconds_now(void); /* since some fixed moment */

/* Until leave_c_locale() is given the result, this thread reads and prints numbers as C does. */
void *enter_c_locale(void);
void leave_c_locale(void *earlier);

#endif
