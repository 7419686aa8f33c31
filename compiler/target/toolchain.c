#include "target/toolchain.h"

#define ARM_COMPILER                                                                               \
    {                                                                                              \
        "arm-none-eabi-gcc", "gcc-arm-none-eabi and libnewlib-arm-none-eabi"                       \
    }

/* The Cortex-M55's board also runs the Cortex-M4's code, and has room for any model. The shifts are
 * those that harness/board.c expects. */
#define AN547                                                                                      \
    {"qemu-system-arm -M mps3-an547 -icount shift=7,align=off,sleep=off", "qemu-system-arm"},      \
        .ram = 0x60000000, .ram_bytes = 1 << 30

const Toolchain host_toolchain = {.compiler = {"cc", "gcc"}, .flags = ""};

const Toolchain cortex_m0_toolchain = {
    ARM_COMPILER,
    "--specs=rdimon.specs -DBOARD_MICROBIT",
    {"qemu-system-arm -M microbit -global nrf51-soc.sram-size=268435456 "
     "-icount shift=7,align=off,sleep=off",
     "qemu-system-arm"},
    .ram = 0x20000000,
    .ram_bytes = 1 << 28,
    .core = CORE_M0,
};

/* For the cores that have no model of their cycles. */
const Toolchain cortex_m_toolchain = {ARM_COMPILER, "--specs=rdimon.specs", AN547};

const Toolchain cortex_m4_toolchain = {ARM_COMPILER,
                                       "-mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=rdimon.specs",
                                       AN547, .fpu_flag = "-mfloat-abi=hard", .core = CORE_M4};

const Toolchain cortex_m55_toolchain = {ARM_COMPILER, "--specs=rdimon.specs", AN547,
                                        .core = CORE_M55};

#define RISCV_VIRT(emulator)                                                                       \
    {emulator " -M virt -bios none -m 1G -icount shift=0,align=off,sleep=off",                     \
     "qemu-system-misc"},                                                                          \
        .ram = 0x80000000, .ram_bytes = 1 << 29

const Toolchain rv32_toolchain = {
    {"riscv64-unknown-elf-gcc", "gcc-riscv64-unknown-elf and picolibc-riscv64-unknown-elf"},
    "--specs=picolibc.specs --oslib=semihost",
    RISCV_VIRT("qemu-system-riscv32"),
};

#define PICOLIBC "/usr/lib/picolibc/riscv64-unknown-elf"
#define CLANG_FOR_RISCV(bits) "--target=riscv" bits "-unknown-elf --sysroot=" PICOLIBC

/* Clang borrows GCC's libraries. The board has QEMU's longest vectors, so that it suits any -march.
 */
#define RISCV_WITH_VECTORS(bits, multilib)                                                         \
    {"clang-19 " CLANG_FOR_RISCV(bits),                                                            \
     "clang-19, gcc-riscv64-unknown-elf and picolibc-riscv64-unknown-elf"},                        \
        CLANG_FOR_RISCV(bits) " --gcc-toolchain=/usr -mcmodel=medany -nostdlib "                   \
                              "--ld-path=riscv64-unknown-elf-ld",                                  \
        RISCV_VIRT("qemu-system-riscv" bits " -cpu rv" bits ",v=true,vext_spec=v1.0,vlen=1024"),   \
        .libraries = "-L" PICOLIBC "/lib/" multilib                                                \
                     " -Wl,--start-group,-lm,-lc,-lsemihost,-lgcc,--end-group"

const Toolchain rv32v_toolchain = {RISCV_WITH_VECTORS("32", "rv32imafc/ilp32f")};
const Toolchain rv64v_toolchain = {RISCV_WITH_VECTORS("64", "rv64imafdc/lp64d")};

#define AARCH64_LINUX                                                                              \
    .compiler = {"aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"},      \
    .emulator = {"qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max", "qemu-user"},                  \
    .distorts_time = true

const Toolchain aarch64_toolchain = {AARCH64_LINUX, .flags = "-march=armv8.2-a+dotprod"};
const Toolchain aarch64_i8mm_toolchain = {AARCH64_LINUX, .flags = ""};

/* Without its baseline compiler, Node runs optimised code from the first call on. The stack lies
 * first in memory, so that an overflow traps. */
const Toolchain wasm32_toolchain = {
    {"clang-19 --target=wasm32-wasi", "clang-19, lld-19, libclang-rt-19-dev-wasm32 and wasi-libc"},
    "--target=wasm32-wasi -Wl,--stack-first,-z,stack-size=8388608",
    {"node --no-warnings --no-liftoff", "nodejs"},
    .launcher = "wasi.mjs",
};
