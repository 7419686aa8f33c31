/* Linked with --wrap=model_run, this calls a model of one input and one output in a floating-point
 * state that is as far from the default as the processor allows, and fails if the state changes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

/* No flag is set in these. The first rounds up; the second, for other threads, down. */
#if defined(__x86_64__)
static const uint64_t odd_states[] = {0xC040, 0xA040}; /* flush both ways; trap on everything */
#define get_state() __builtin_ia32_stmxcsr()
#define set_state(state) __builtin_ia32_ldmxcsr((unsigned)(state))
#elif defined(__aarch64__)
static const uint64_t odd_states[] = {0x7400000, 0x7800000}; /* flush; default NaN; other f16 */
#define get_state() (__builtin_aarch64_get_fpcr() | (uint64_t)__builtin_aarch64_get_fpsr() << 32)
#define set_state(state)                                                                           \
    (__builtin_aarch64_set_fpcr((unsigned)(state)), __builtin_aarch64_set_fpsr(0))
#elif defined(__arm__)
static const uint64_t odd_states[] = {0x7440000}; /* the same, and Helium's usual LTPSIZE */
#define get_state() __builtin_arm_get_fpscr()
#define set_state(state) __builtin_arm_set_fpscr((unsigned)(state))
#else
static const uint64_t odd_states[] = {0x60};
static uint64_t get_state(void)
{
    unsigned long state;
    __asm__ volatile("frcsr %0" : "=r"(state));
    return state;
}
#define set_state(state) __asm__ volatile("fscsr %0" : : "r"((unsigned long)(state)))
#endif

int __real_model_run(void *workspace, const void *input, void *output);

static void expect_state(uint64_t found, uint64_t wanted, const char *whose)
{
    if (found != wanted) {
        fprintf(stderr, "%s: the state is %lx, not %lx\n", whose, (long)found, (long)wanted);
        exit(EXIT_FAILURE);
    }
}

int __wrap_model_run(void *workspace, const void *input, void *output)
{
    const uint64_t usual = get_state();
    set_state(odd_states[0]);
    const uint64_t odd = get_state();
    int status = __real_model_run(workspace, input, output);
    expect_state(get_state(), odd, "the caller's");
#ifdef _OPENMP
#pragma omp parallel
    if (omp_get_thread_num()) {
        expect_state(get_state() & odd, odd, "a new worker's rounding and flushing");
        set_state(odd_states[1]);
    }
    status |= __real_model_run(workspace, input, output);
#pragma omp parallel
    expect_state(get_state(), odd_states[omp_get_thread_num() > 0], "a worker's");
#endif
    set_state(usual);
    return status;
}
