/* tosa2c runtime: gives back the settings that tosa2c_strict_begin.h changed, for a file that
 * includes the model's C. */
#undef TOSA_STRICT_FLOATS

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma float_control(pop)
#pragma clang diagnostic pop
#elif defined(__GNUC__)
#undef TOSA_STRICT
#define TOSA_STRICT unused
#pragma GCC pop_options
#elif defined(_MSC_VER)
#pragma float_control(pop)
#else
#pragma STDC FENV_ACCESS DEFAULT
#endif
