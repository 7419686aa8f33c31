#ifndef TOSA2C_SUPPORT_PRINTF_LIKE_H
#define TOSA2C_SUPPORT_PRINTF_LIKE_H

/* To GCC for Windows, plain `printf` means Microsoft's formats. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE(index, first_argument)                                                         \
    __attribute__((format(gnu_printf, index, first_argument)))
#else
#define PRINTF_LIKE(index, first_argument) __attribute__((format(printf, index, first_argument)))
#endif

#endif
