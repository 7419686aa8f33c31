/* What systems tell differently of the machine and the thread. */
#ifndef TOSA2C_SUPPORT_HOST_H
#define TOSA2C_SUPPORT_HOST_H

int processor_count(void); /* at least 1 */

/* Until leave_c_locale() is given the result, this thread reads and prints numbers as C does. */
void *enter_c_locale(void);
void leave_c_locale(void *earlier);

#endif
