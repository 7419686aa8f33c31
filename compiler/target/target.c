/* Every target, with its instructions and its costs. */
#include "target/target.h"

#include <math.h>

enum { KIB = 1024, MIB = 1024 * KIB };

#define INSTRUCTIONS(...) ((const Instruction *const[]){__VA_ARGS__, NULL})

/* One sum in each lane. */
#define IN_LANES(text, depth, a_elem, b_elem, sum_elem)                                            \
    .name = (text), .m = 1, .k = (depth), .a = ELEM_##a_elem, .b = ELEM_##b_elem,                  \
    .sum = ELEM_##sum_elem, .pairs_lanes = true, .issues = 1

static const Instruction pmaddwd = {IN_LANES("i16_i16x2", 2, I16, I16, I32), .adds_apart = true};
static const Instruction pmaddwd_of_bytes = {IN_LANES("i16_i8x2", 2, I16, I8, I32),
                                             .adds_apart = true};
static const Instruction vpdpbusd = {IN_LANES("u8_i8x4", 4, U8, I8, I32)};
static const Instruction vpdpwssd = {IN_LANES("i16_i16x2", 2, I16, I16, I32)};
/* One instruction with VNNI, and else two of pairs, for which each operand is cut in two. */
static const Instruction portable_dot = {IN_LANES("u8_i8x4", 4, U8, I8, I32), .parts = 2};
static const Instruction sdot = {IN_LANES("i8_i8x4", 4, I8, I8, I32)};
static const Instruction smmla = {"i8_i8x8", .m = 2,  .n = 2,   .k = 8,
                                  ELEM_I8,   ELEM_I8, ELEM_I32, .issues = 1};

/* One sum, in a scalar register. */
#define IN_SCALAR(text, depth, a_elem, b_elem)                                                     \
    .name = (text), .m = 1, .n = 1, .k = (depth), .a = ELEM_##a_elem, .b = ELEM_##b_elem,          \
    .sum = ELEM_I32

#define TWO_SMLAD .issues = 2, .parts = 2
static const Instruction smlad = {IN_SCALAR("i8_i8x4", 4, I8, I8), TWO_SMLAD};
static const Instruction smlad_overlaid = {IN_SCALAR("i8_i16x2", 4, I8, I8), .issues = 2,
                                           .parts = 1, .overlays_weights = true,
                                           .stand_in = "i8_i8x4"};
static const Instruction smlad_of_i16 = {IN_SCALAR("i16_i8x4", 4, I16, I8), TWO_SMLAD};
static const Instruction smlad_of_i4 = {IN_SCALAR("i8_u8x2", 4, I8, I4), TWO_SMLAD,
                                        .nibble_run = 2};

#define VMLADAVA .issues = 1, .scalar_sums = 8
static const Instruction vmladava = {IN_SCALAR("i8_i8x16", 16, I8, I8), VMLADAVA};
static const Instruction vmladava_half = {IN_SCALAR("i8_i8x8", 8, I8, I8), VMLADAVA};
static const Instruction vmladava_of_i16 = {IN_SCALAR("i16_i8x8", 8, I16, I8), VMLADAVA};
static const Instruction vmladava_of_halves = {IN_SCALAR("i16_i16x8", 8, I16, I16), VMLADAVA};
static const Instruction vmladava_of_i4 = {IN_SCALAR("i8_u8x8", 16, I8, I4), VMLADAVA,
                                           .nibble_run = 1};

/* Each widens a byte of `b`, and multiplies it by a scalar. */
static const Instruction two_vwmacc = {
    "i8_i8x2",   .m = 1,    .k = 2, ELEM_I8, ELEM_I8, ELEM_I32, .scalar_sums = 6 * 16,
    .issues = 2, .parts = 2};

/* Two vector instructions a cycle. The second cache is six times as fast as memory, and the
 * third three times. */
#define OUT_OF_ORDER                                                                               \
    .op = 0.5, .add_latency = 2, .far_load = 2.5, .loop = 0.5, .overlaps = true, .integer_mac = 2, \
    .tile_copy = 0.03, .threads = 1800

#define MEMORY(second_cache, bytes_per_cycle)                                                      \
    .caches = {{32 * KIB, 0},                                                                      \
               {second_cache, 6 * (bytes_per_cycle)},                                              \
               {16 * MIB, 3 * (bytes_per_cycle)}},                                                 \
    .memory_bytes_per_cycle = (bytes_per_cycle)

/* People build `generic` for small parts too, so it gives up speed for small weights. */
static const Costs generic_costs = {OUT_OF_ORDER,  MEMORY(512 * KIB, 8), .mac_latency = 5,
                                    .load = 0.125, .f16_decode = 8,      .weight_byte = 0.75};
static const Costs sse2_costs = {OUT_OF_ORDER, MEMORY(512 * KIB, 4), .mac_latency = 5,
                                 .load = 0.125, .f16_decode = 8};
static const Costs avx2_costs = {OUT_OF_ORDER, MEMORY(512 * KIB, 4), .mac_latency = 5,
                                 .load = 0.125, .f16_decode = 2};
static const Costs avx512_costs = {OUT_OF_ORDER,     MEMORY(MIB, 8),
                                   .mac_latency = 4, .load = 0.125,
                                   .f16_decode = 2,  .matrix = {.dot = 16, .load = 4, .edge = 40}};
static const Costs neon_costs = {OUT_OF_ORDER, MEMORY(256 * KIB, 2), .mac_latency = 4, .load = 0.25,
                                 .f16_decode = 8};

/* One instruction at a time, no cache, and weights in flash that keep their width. */
#define IN_ORDER_WITH_FLASH                                                                        \
    .op = 1, .load = 1, .loop = 6, .integer_mac = 2, .f16_decode = 8, .threads = 3600,             \
    .memory_bytes_per_cycle = 16, .weight_byte = INFINITY
static const Costs microcontroller_costs = {IN_ORDER_WITH_FLASH, .longest_trip = 340};
static const Costs cortex_m4_costs = {IN_ORDER_WITH_FLASH, .longest_trip = 420,
                                      .load_order = LOADS_TOGETHER};
static const Costs cortex_m55_costs = {IN_ORDER_WITH_FLASH, .longest_trip = 340,
                                       .load_order = LOADS_ALTERNATE, .load_reach = 127};

/* A longer trip would be a whole reduction, whose weights Clang loads early and spills. */
#define IN_ORDER_VECTORS                                                                           \
    .op = 1, .load = 1, .loop = 6, .longest_trip = 120, .integer_mac = 2, .f16_decode = 8,         \
    .threads = 3600
static const Costs rv32v_costs = {IN_ORDER_VECTORS, .memory_bytes_per_cycle = 16,
                                  .weight_byte = INFINITY};
static const Costs rv64v_costs = {IN_ORDER_VECTORS, MEMORY(512 * KIB, 2)};

/* A module is downloaded, so its bytes have a price. */
static const Costs wasm32_costs = {OUT_OF_ORDER, MEMORY(512 * KIB, 4), .mac_latency = 4,
                                   .load = 0.25, .f16_decode = 8,      .weight_byte = 0.75};

#define APPLICATION_CORE(more)                                                                     \
    .capabilities = LOOKS_UP_WORDS | HAS_FAST_FLOATS | HAS_THREADS | HAS_AMPLE_MEMORY |            \
                    HAS_BYTE_LANES | (more),                                                       \
    .least_alignment = 16, .largest_buffer = INT64_C(1) << 40

#define WITH_INTRINSICS(more)                                                                      \
    APPLICATION_CORE(STORES_SATURATE | SHUFFLES_LANES | FUSES_MAC | (more)), .store_width = 4

static const Target generic = {
    .name = "generic",
    .header = "tosa2c_generic.h",
    .cflags = "",
    APPLICATION_CORE(STORES_SATURATE | RUNS_IN_PARTS),
    .lanes = 16,
    .registers = 16,
    .store_width = 1,
    .instructions = INSTRUCTIONS(&portable_dot, &vpdpwssd),
    .costs = &generic_costs,
};

static const Target sse2 = {
    .name = "x86-64-sse2",
    .header = "tosa2c_sse2.h",
    .cflags = "",
    APPLICATION_CORE(STORES_SATURATE | SHUFFLES_LANES),
    .lanes = 4,
    .registers = 12, /* an instruction overwrites an operand, so the rest hold copies */
    .store_width = 4,
    .instructions = INSTRUCTIONS(&pmaddwd, &pmaddwd_of_bytes),
    .costs = &sse2_costs,
};

static const Target avx2 = {
    .name = "x86-64-avx2",
    .header = "tosa2c_avx2.h",
    .cflags = "-mavx2 -mfma",
    WITH_INTRINSICS(SHUFFLES_QUADS),
    .lanes = 8,
    .registers = 16,
    .instructions = INSTRUCTIONS(&pmaddwd, &pmaddwd_of_bytes),
    .costs = &avx2_costs,
};

static const Target avx_vnni = {
    .name = "x86-64-avx-vnni",
    .header = "tosa2c_avx_vnni.h",
    .cflags = "-mavx2 -mfma -mavxvnni",
    WITH_INTRINSICS(SHUFFLES_QUADS),
    .lanes = 8,
    .registers = 16,
    .instructions = INSTRUCTIONS(&vpdpbusd, &vpdpwssd),
    .costs = &avx2_costs,
};

#define AVX512_FLAGS "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma"
#define AVX512                                                                                     \
    WITH_INTRINSICS(SHUFFLES_QUADS | SCALES_FLOATS | PERMUTES_LANES),                              \
        .lanes = 16, .registers = 32, .instructions = INSTRUCTIONS(&vpdpbusd, &vpdpwssd),          \
        .costs = &avx512_costs

static const Target avx512 = {
    .name = "x86-64-avx512-vnni",
    .header = "tosa2c_avx512.h",
    .cflags = AVX512_FLAGS,
    AVX512,
};

static const Target amx = {
    .name = "x86-64-amx",
    .header = "tosa2c_amx.h",
    .cflags = AVX512_FLAGS,
    AVX512,
    .matrix_dot = &vpdpbusd,
    .base = &avx512,
};

static const Target x86_64 = {
    .name = "x86-64",
    .header = "tosa2c_x86_tiers.h",
    .cflags = "",
    AVX512,
    .tiers = {{&amx, "amx", true},
              {&avx512, "avx512", true},
              {&avx2, "avx2", true},
              {&sse2, "sse2", false}},
};

#if defined(__aarch64__)
#define UNLESS_ON_AARCH64(toolchain) NULL
#else
#define UNLESS_ON_AARCH64(toolchain) (toolchain)
#endif

static const Target aarch64 = {
    .name = "aarch64",
    .header = "tosa2c_neon.h",
    .cflags = "",
    .toolchain = UNLESS_ON_AARCH64(&aarch64_toolchain),
    WITH_INTRINSICS(0),
    .lanes = 4,
    .registers = 32,
    .instructions = INSTRUCTIONS(&sdot),
    .costs = &neon_costs,
};

static const Target aarch64_i8mm = {
    .name = "aarch64-i8mm",
    .header = "tosa2c_i8mm.h",
    .cflags = "-march=armv8.2-a+dotprod+i8mm",
    .toolchain = UNLESS_ON_AARCH64(&aarch64_i8mm_toolchain),
    WITH_INTRINSICS(0),
    .lanes = 4,
    .registers = 32,
    .instructions = INSTRUCTIONS(&smmla, &sdot),
    .costs = &neon_costs,
};

#define MICROCONTROLLER(its_costs)                                                                 \
    .store_width = 1, .least_alignment = 8, .largest_buffer = INT32_MAX, .costs = &(its_costs)

static const Instruction *const no_instructions[] = {NULL};

static const Target scalar = {
    .name = "scalar",
    .header = "tosa2c_scalar.h",
    .cflags = "",
    MICROCONTROLLER(microcontroller_costs),
    .lanes = 1,
    .registers = 12,
    .instructions = no_instructions,
};

static const Target cortex_m0 = {
    .name = "cortex-m0",
    .header = "tosa2c_scalar.h",
    .cflags = "-mcpu=cortex-m0 -mthumb",
    .toolchain = &cortex_m0_toolchain,
    MICROCONTROLLER(microcontroller_costs),
    .lanes = 1,
    .registers = 8,
    .instructions = no_instructions,
};

static const Target cortex_m4 = {
    .name = "cortex-m4",
    .header = "tosa2c_dsp.h",
    .cflags = "-mcpu=cortex-m4 -mthumb",
    .toolchain = &cortex_m4_toolchain,
    MICROCONTROLLER(cortex_m4_costs),
    .capabilities = MACS_HIGH,
    .lanes = 1,
    .registers = 12,
    .instructions = INSTRUCTIONS(&smlad_overlaid, &smlad, &smlad_of_i16, &smlad_of_i4),
};

static const Target cortex_m55 = {
    .name = "cortex-m55",
    .header = "tosa2c_helium.h",
    .cflags = "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
    .toolchain = &cortex_m55_toolchain,
    MICROCONTROLLER(cortex_m55_costs),
    .capabilities = STORES_SATURATE | SHIFTS_SATURATE,
    .lanes = 4,
    .registers = 8,
    .instructions = INSTRUCTIONS(&vmladava, &vmladava_half, &vmladava_of_i16, &vmladava_of_halves,
                                 &vmladava_of_i4),
};

static const Target rv32 = {
    .name = "rv32",
    .header = "tosa2c_scalar.h",
    .cflags = "-march=rv32imac -mabi=ilp32",
    .toolchain = &rv32_toolchain,
    MICROCONTROLLER(microcontroller_costs),
    .lanes = 1,
    .registers = 24,
    .instructions = no_instructions,
};

/* A vector is a group of four registers. Of the eight groups, a tile needs only one spare. */
#define RISCV_VECTORS                                                                              \
    .header = "tosa2c_rvv.h", .lanes = 16, .registers = 9, .store_width = 1,                       \
    .instructions = INSTRUCTIONS(&two_vwmacc)

static const Target rv32v = {
    .name = "rv32v",
    .cflags = "-march=rv32imafc_zve32f_zvl128b -mabi=ilp32f",
    .toolchain = &rv32v_toolchain,
    RISCV_VECTORS,
    .capabilities = STORES_SATURATE,
    .least_alignment = 8,
    .largest_buffer = INT32_MAX,
    .costs = &rv32v_costs,
};

static const Target rv64v = {
    .name = "rv64v",
    .cflags = "-march=rv64gcv -mabi=lp64d",
    .toolchain = &rv64v_toolchain,
    RISCV_VECTORS,
    .capabilities = STORES_SATURATE | FUSES_MAC | HAS_FAST_FLOATS | HAS_THREADS | HAS_AMPLE_MEMORY,
    .least_alignment = 16,
    .largest_buffer = INT64_C(1) << 40,
    .costs = &rv64v_costs,
};

static const Target wasm32 = {
    .name = "wasm32",
    .header = "tosa2c_wasm.h",
    .cflags = "-msimd128",
    .toolchain = &wasm32_toolchain,
    .capabilities =
        STORES_SATURATE | SHUFFLES_LANES | HAS_FAST_FLOATS | HAS_AMPLE_MEMORY | HAS_BYTE_LANES,
    .lanes = 4,
    .registers = 13, /* V8 spills a larger tile on x86-64 */
    .store_width = 4,
    .least_alignment = 16,
    .largest_buffer = INT32_MAX,
    .instructions = INSTRUCTIONS(&pmaddwd, &pmaddwd_of_bytes),
    .costs = &wasm32_costs,
};

const Target *const all_targets[] = {&generic,   &x86_64,    &sse2,       &avx2,         &avx_vnni,
                                     &avx512,    &amx,       &aarch64,    &aarch64_i8mm, &scalar,
                                     &cortex_m0, &cortex_m4, &cortex_m55, &rv32,         &rv32v,
                                     &rv64v,     &wasm32,    NULL};
