#include "target/target.h"

#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { KIB = 1024 };

/* Without an integer instruction, products of bytes are summed in f32 while that is exact. */
static const MacRow portable_rows[] = {
    {.a = ELEM_F32, .b = ELEM_F32, .sum = ELEM_F32, .depth = 1, .per_lane = true},
    {.a = ELEM_F32, .b = ELEM_I8, .sum = ELEM_F32, .depth = 1, .per_lane = true},
    {.a = ELEM_I32, .b = ELEM_I32, .sum = ELEM_I32, .depth = 1, .per_lane = true},
    {.a = ELEM_I32, .b = ELEM_I8, .sum = ELEM_I32, .depth = 1, .per_lane = true},
    {0},
};

static const MacRow avx2_rows[] = {
    {.a = ELEM_I16,
     .b = ELEM_I16,
     .sum = ELEM_I32,
     .depth = 2,
     .per_lane = true,
     .adds_apart = true},
    {.a = ELEM_I16,
     .b = ELEM_I8,
     .sum = ELEM_I32,
     .depth = 2,
     .per_lane = true,
     .adds_apart = true},
    {0},
};

static const MacRow vnni_rows[] = {
    {.a = ELEM_U8, .b = ELEM_I8, .sum = ELEM_I32, .depth = 4, .per_lane = true},
    {.a = ELEM_I16, .b = ELEM_I16, .sum = ELEM_I32, .depth = 2, .per_lane = true},
    {0},
};

static const MacRow neon_rows[] = {
    {.a = ELEM_I8, .b = ELEM_I8, .sum = ELEM_I32, .depth = 4, .per_lane = true},
    {0},
};

static const MacRow no_rows[] = {{0}};

static const MacRow dsp_rows[] = {
    {.a = ELEM_I8, .b = ELEM_I8, .sum = ELEM_I32, .depth = 4, .parts = 2},
    {.a = ELEM_I16, .b = ELEM_I8, .sum = ELEM_I32, .depth = 4, .parts = 2},
    {.a = ELEM_I8, .b = ELEM_U8, .sum = ELEM_I32, .depth = 4, .parts = 2, .nibble_run = 2},
    {0},
};

static const MacRow helium_rows[] = {
    {.a = ELEM_I8, .b = ELEM_I8, .sum = ELEM_I32, .depth = 16, .scalar_sums = 8},
    {.a = ELEM_I8, .b = ELEM_I8, .sum = ELEM_I32, .depth = 8, .scalar_sums = 8},
    {.a = ELEM_I16, .b = ELEM_I8, .sum = ELEM_I32, .depth = 8, .scalar_sums = 8},
    {.a = ELEM_I8, .b = ELEM_U8, .sum = ELEM_I32, .depth = 16, .scalar_sums = 8, .nibble_run = 1},
    {0},
};

static const Target generic = {
    .name = "generic",
    .layer = "tosa2c_generic.h",
    .cflags = "",
    .lanes = 16,
    .registers = 9,
    .part_registers = 16,
    .store_width = 1,
    .macs_in_flight = 10,
    .load_percent = 25,
    .l1_bytes = 32 * KIB,
    .l2_bytes = 512 * KIB,
    .rows = portable_rows,
};

#define AVX2_VECTORS                                                                               \
    .lanes = 8, .registers = 16, .store_width = 4, .stores_saturate = true, .fuses_mac = true,     \
    .macs_in_flight = 10, .load_percent = 25, .l1_bytes = 32 * KIB, .l2_bytes = 512 * KIB

static const Target avx2 = {
    .name = "x86-64-avx2",
    .layer = "tosa2c_avx2.h",
    .cflags = "-mavx2 -mfma",
    .rows = avx2_rows,
    AVX2_VECTORS,
};

static const Target avx_vnni = {
    .name = "x86-64-avx-vnni",
    .layer = "tosa2c_avx_vnni.h",
    .cflags = "-mavx2 -mfma -mavxvnni",
    .rows = vnni_rows,
    AVX2_VECTORS,
};

static const Target avx512 = {
    .name = "x86-64-avx512-vnni",
    .layer = "tosa2c_avx512.h",
    .cflags = "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma",
    .lanes = 16,
    .registers = 32,
    .store_width = 4,
    .stores_saturate = true,
    .fuses_mac = true,
    .macs_in_flight = 8,
    .load_percent = 25,
    .l1_bytes = 32 * KIB,
    .l2_bytes = 1024 * KIB,
    .rows = vnni_rows,
};

static const Target aarch64 = {
    .name = "aarch64",
    .layer = "tosa2c_neon.h",
    .cflags = "",
    .lanes = 4,
    .registers = 32,
    .store_width = 4,
    .stores_saturate = true,
    .fuses_mac = true,
    .macs_in_flight = 8,
    .load_percent = 50,
    .l1_bytes = 32 * KIB,
    .l2_bytes = 256 * KIB,
    .rows = neon_rows,
};

/* One instruction at a time, and no cache: every copy is kept as small as it can be. */
#define MICROCONTROLLER                                                                            \
    .store_width = 1, .macs_in_flight = 1, .load_percent = 100, .unrolled_cost = 340,              \
    .is_microcontroller = true

static const Target scalar = {
    .name = "scalar",
    .layer = "tosa2c_scalar.h",
    .cflags = "",
    .lanes = 1,
    .registers = 12,
    .rows = no_rows,
    MICROCONTROLLER,
};

static const Target cortex_m0 = {
    .name = "cortex-m0",
    .layer = "tosa2c_scalar.h",
    .cflags = "-mcpu=cortex-m0 -mthumb",
    .lanes = 1,
    .registers = 8,
    .rows = no_rows,
    MICROCONTROLLER,
};

static const Target cortex_m4 = {
    .name = "cortex-m4",
    .alias = {"cortex-m7", "cortex-m33"},
    .layer = "tosa2c_dsp.h",
    .cflags = "-mcpu=cortex-m4 -mthumb",
    .lanes = 1,
    .registers = 12,
    .rows = dsp_rows,
    MICROCONTROLLER,
};

static const Target cortex_m55 = {
    .name = "cortex-m55",
    .layer = "tosa2c_helium.h",
    .cflags = "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
    .lanes = 4,
    .registers = 8,
    .stores_saturate = true,
    .rows = helium_rows,
    MICROCONTROLLER,
};

static const Target rv32 = {
    .name = "rv32",
    .layer = "tosa2c_scalar.h",
    .cflags = "-march=rv32imac -mabi=ilp32",
    .lanes = 1,
    .registers = 24,
    .rows = no_rows,
    MICROCONTROLLER,
};

const Target *const targets[] = {&generic,   &avx2,      &avx_vnni,   &avx512, &aarch64, &scalar,
                                 &cortex_m0, &cortex_m4, &cortex_m55, &rv32,   NULL};

#if defined(__x86_64__)
/* Not every supported compiler's __builtin_cpu_supports() knows it. */
static bool has_avx_vnni(void)
{
    unsigned eax = 0;
    unsigned ignored[3];
    return __get_cpuid_count(7, 1, &eax, &ignored[0], &ignored[1], &ignored[2]) &&
           (eax & bit_AVXVNNI);
}
#endif

static const Target *native_target(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return &avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return has_avx_vnni() ? &avx_vnni : &avx2;
#elif defined(__aarch64__)
    return &aarch64;
#endif
    return &generic;
}

static bool has_name(const Target *target, const char *name)
{
    for (size_t i = 0; i < sizeof target->alias / sizeof target->alias[0]; i++)
        if (target->alias[i] && strcmp(target->alias[i], name) == 0)
            return true;
    return strcmp(target->name, name) == 0;
}

const Target *target_named(const char *name)
{
    if (strcmp(name, "native") == 0)
        return native_target();
    for (const Target *const *target = targets; *target; target++)
        if (has_name(*target, name))
            return *target;
    return NULL;
}
