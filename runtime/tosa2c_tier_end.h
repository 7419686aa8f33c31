/* tosa2c runtime: gives back the settings that tosa2c_tier_begin.h changed. */
#if defined(__clang__)
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
