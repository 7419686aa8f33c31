/* The program with which `tosa2c bench --layers` measures one core:  peak RATES BYTES...
 *
 * RATES receives doubles: the lanes a second of each of HARNESS_STEPS, with every operand in a
 * register, then a matrix unit's products a second if there is one, and then for each of BYTES the
 * bytes a second that move within so much memory. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200112L
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include "harness-windows.h"
#endif

/* Written for each target: its runtime, and everything here whose name starts with "HARNESS". */
#include "harness-peak.h"

#ifdef TOSA_LANES
enum { LANES = TOSA_LANES, CHAINS = (HARNESS_REGISTERS + TOSA_PARTS - 1) / TOSA_PARTS };
#define VECTOR(name) tosa_v##name
typedef tosa_vf32 Floats;
typedef tosa_vi32 Ints;
#else
enum { LANES = 1, CHAINS = HARNESS_REGISTERS };
#define VECTOR(name) tosa_##name
typedef float Floats;
typedef int32_t Ints;
#endif

#if TOSA_GNU
#define EACH_CHAIN _Pragma("GCC unroll 32") for (int chain = 0; chain < CHAINS; chain++)
#else
#define EACH_CHAIN for (int chain = 0; chain < CHAINS; chain++)
#endif

enum { STEPS = 4000, LEAST_TRIALS = 3, BYTES_FOR_TRIAL = 1 << 22, STREAMS = 4, PAGE = 4096 };
static const double seconds_for_rate = 0.01;

/* Zeros, which the C compiler cannot know. Results go back there, so that it must compute them. */
static void *volatile seeds;

/* Each step feeds its sum back as a factor, or products would be hoisted or merged. */
#define DEFINE_LOOP(name, Type, step)                                                              \
    static void name(void)                                                                         \
    {                                                                                              \
        Type *const ends = (Type *)seeds;                                                          \
        const Type x = ends[CHAINS];                                                               \
        Type sums[CHAINS];                                                                         \
        EACH_CHAIN sums[chain] = ends[chain];                                                      \
        for (int i = 0; i < STEPS; i++) {                                                          \
            EACH_CHAIN sums[chain] = step;                                                         \
        }                                                                                          \
        EACH_CHAIN ends[chain] = sums[chain];                                                      \
        ends[CHAINS] = x;                                                                          \
    }
#define MULTIPLY_ADD(type) VECTOR(mac_##type)(x, sums[chain], sums[chain])
#define DOT(name) tosa_vdot_##name(sums[chain], sums[chain], x)
#define ADD VECTOR(add_i32)(sums[chain], sums[(chain + 1) % CHAINS])
HARNESS_STEPS(DEFINE_LOOP)

#ifdef TOSA_MATRIX_ROW
enum { SIDE = 16, SIDE_BYTES = 64, TILE_BYTES = SIDE * SIDE_BYTES };

/* Its operands can only come from memory. */
static void multiply_matrices(void)
{
    const uint8_t *const a = (const uint8_t *)seeds;
    const int8_t *const b = (const int8_t *)seeds;
    tosa_matrix matrix;
    tosa_matrix_start(&matrix, 2, SIDE, 2, SIDE);
    for (int i = 0; i < STEPS; i++)
        tosa_matrix_add(&matrix, a, a + TILE_BYTES, SIDE_BYTES, b, b + TILE_BYTES, SIDE_BYTES);
    *(int32_t *)seeds = *tosa_matrix_end(&matrix);
}
#endif

static size_t footprint;

static size_t sweeps(void)
{
    return 1 + BYTES_FOR_TRIAL / footprint;
}

static void read_memory(void)
{
    for (size_t sweep = sweeps(); sweep > 0; sweep--) {
        Ints *const memory = (Ints *)seeds;
        const size_t count = footprint / sizeof *memory;
        Ints sums[STREAMS] = {memory[0], memory[1], memory[2], memory[3]};
        for (size_t i = STREAMS; i < count; i += STREAMS) {
            TOSA_UNROLL for (size_t k = 0; k < STREAMS; k++) sums[k] =
                VECTOR(add_i32)(sums[k], memory[i + k]);
        }
        TOSA_UNROLL for (size_t k = 0; k < STREAMS; k++) memory[k] = sums[k];
    }
}

static void copy_memory(void)
{
    for (size_t sweep = sweeps(); sweep > 0; sweep--) {
        char *const memory = (char *)seeds;
        memcpy(memory, memory + footprint / 2, footprint / 2);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double best_rate(void (*loop)(void), double work)
{
    const double begun = now();
    double best = 0;
    for (int trial = 0; trial < LEAST_TRIALS || best <= 0 || now() - begun < seconds_for_rate;
         trial++) {
        const double start = now();
        loop();
        const double seconds = now() - start;
        best = seconds > 0 && work / seconds > best ? work / seconds : best;
    }
    return best;
}

static void require(int condition, const char *action)
{
    if (!condition) {
        perror(action);
        exit(EXIT_FAILURE);
    }
}

/* Pages that were never written would all be the system's one page of zeros. */
static void *set_up_memory(size_t bytes)
{
    void *memory = NULL;
    footprint = (bytes + PAGE - 1) / PAGE * PAGE;
    require(posix_memalign(&memory, PAGE, footprint) == 0, "posix_memalign");
    seeds = memory;
    memset(seeds, 0, footprint);
    return memory;
}

static void write_rate(FILE *file, double rate)
{
    require(fwrite(&rate, sizeof rate, 1, file) == 1, "fwrite");
}

int main(int count, char **arguments)
{
    FILE *file = count > 1 ? fopen(arguments[1], "wb") : NULL;
    require(file != NULL, "fopen");
    void *memory = set_up_memory((CHAINS + 1) * sizeof(Ints));
#define MEASURE_LOOP(name, Type, step)                                                             \
    write_rate(file, best_rate(name, (double)STEPS *CHAINS *LANES));
    HARNESS_STEPS(MEASURE_LOOP)
#ifdef TOSA_MATRIX_ROW
    write_rate(file, best_rate(multiply_matrices, 4.0 * STEPS * SIDE * TILE_BYTES));
#endif
    free(memory);
    for (int i = 2; i < count; i++) {
        memory = set_up_memory((size_t)strtoull(arguments[i], NULL, 10));
        const double bytes = (double)footprint * (double)sweeps();
        const double reading = best_rate(read_memory, bytes);
        const double copying = best_rate(copy_memory, bytes);
        write_rate(file, reading > copying ? reading : copying);
        free(memory);
    }
    require(fclose(file) == 0, "fclose");
    return 0;
}
