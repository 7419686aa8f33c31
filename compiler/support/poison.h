/* Marks memory that AddressSanitizer should let nothing touch. Other builds ignore the marks. */
#ifndef TOSA2C_SUPPORT_POISON_H
#define TOSA2C_SUPPORT_POISON_H

#if defined __SANITIZE_ADDRESS__
#define HAS_ASAN
#elif defined __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ASAN
#endif
#endif

#ifdef HAS_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)0)
#endif

#endif
