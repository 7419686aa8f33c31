/* Prints one core's multiply-accumulates a second, in f32 and in int8, with every operand in a
 * register. Build with -O2 -march=native. The int8 figure is 0 where no instruction is known. */
#include <stdio.h>
#include <time.h>

#if defined __AVX512F__
enum { VECTOR_BYTES = 64 };
#elif defined __AVX__
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif
enum { LANES = VECTOR_BYTES / 4, CHAINS = 12, STEPS = 10000, TRIALS = 2000 };

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int Ints __attribute__((vector_size(VECTOR_BYTES)));

/* The widest instruction that sums 8-bit products exactly, and how many it sums in a lane. */
#if defined __AVX512VNNI__
enum { PRODUCTS = 4 };
#define DOT(sum, x) __asm__ volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(x))
#elif defined __AVXVNNI__
enum { PRODUCTS = 4 };
#define DOT(sum, x) __asm__ volatile("%{vex%} vpdpbusd %1, %1, %0" : "+x"(sum) : "x"(x))
#elif defined __AVX2__
enum { PRODUCTS = 2 };
#define DOT(sum, x)                                                                                \
    do {                                                                                           \
        Ints pairs;                                                                                \
        __asm__ volatile("vpmaddwd %2, %2, %1; vpaddd %1, %0, %0"                                  \
                         : "+x"(sum), "=&x"(pairs)                                                 \
                         : "x"(x));                                                                \
    } while (0)
#elif defined __ARM_FEATURE_DOTPROD
enum { PRODUCTS = 4 };
#define DOT(sum, x) __asm__ volatile("sdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(x))
#else
enum { PRODUCTS = 0 };
#define DOT(sum, x) ((sum) += (x))
#endif

static volatile Floats float_source, float_sink;
static volatile Ints int_source, int_sink;

static void float_loop(void)
{
    Floats x = float_source, sums[CHAINS];
#pragma GCC unroll 16
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = float_source;
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 16
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = sums[chain] * x + x;
    }
#pragma GCC unroll 16
    for (int chain = 0; chain < CHAINS; chain++)
        float_sink = sums[chain];
}

static void int_loop(void)
{
    Ints x = int_source, sums[CHAINS] = {{0}};
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 16
        for (int chain = 0; chain < CHAINS; chain++)
            DOT(sums[chain], x);
    }
#pragma GCC unroll 16
    for (int chain = 0; chain < CHAINS; chain++)
        int_sink = sums[chain];
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double lanes_a_second(void (*loop)(void))
{
    double best = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = now();
        loop();
        double seconds = now() - start;
        best = seconds < best ? seconds : best;
    }
    return (double)STEPS * CHAINS * LANES / best;
}

int main(void)
{
    printf("%g %g\n", lanes_a_second(float_loop), lanes_a_second(int_loop) * PRODUCTS);
    return 0;
}
