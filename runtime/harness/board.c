/* Starts a harness on one of QEMU's boards: the micro:bit (Armv6-M), the MPS3 AN547 (later
 * Cortex-M), or RISC-V's virt. The C library reaches this machine's files through semihosting. */
#include "harness-board.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { SYS_WRITE0 = 0x04, SYS_GET_CMDLINE = 0x15, MAX_ARGUMENTS = 16, COMMAND_LINE_BYTES = 16384 };

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern char board_stack_top[];
int main(int argc, char **argv);
void board_reset(void);
void board_start(void);
void board_fault(void);

#if defined(__riscv)

/* Under -icount shift=0, minstret advances by one for each instruction. */
enum { TICKS_IN_1000_INSTRUCTIONS = 1000 };

__asm__(".pushsection .text.reset, \"ax\"\n"
        ".option push\n.option arch, +zicsr\n"
        ".globl board_reset\nboard_reset:\n"
        "la sp, board_stack_top\nla tp, board_thread_data\n"
#ifdef __riscv_flen
        "li t0, 0x2000\ncsrs mstatus, t0\n" /* switches the FPU on */
#endif
#ifdef __riscv_vector
        "li t0, 0x200\ncsrs mstatus, t0\n" /* and the vector unit */
#endif
        "la t0, 1f\ncsrw mtvec, t0\nj board_start\n"
        ".balign 4\n1: j board_fault\n"
        ".option pop\n.popsection");

static void board_semihost(uintptr_t operation, const void *parameter)
{
    register uintptr_t a0 __asm__("a0") = operation;
    register const void *a1 __asm__("a1") = parameter;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
}

static uint32_t read_ticks(void)
{
    uint32_t ticks;
    __asm__ volatile(".option push\n.option arch, +zicsr\ncsrr %0, minstret\n.option pop"
                     : "=r"(ticks));
    return ticks;
}

#else

void initialise_monitor_handles(void);

/* Every other fault escalates to the hard fault, which is the fourth entry. */
__attribute__((section(".vectors"), used)) static const struct {
    const char *stack;
    void (*handlers[3])(void);
} vectors = {board_stack_top, {board_reset, board_fault, board_fault}};

static void board_semihost(uintptr_t operation, const void *parameter)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = parameter;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

/* Under -icount shift=7 an instruction takes 128 ns of the timers' time. */
#ifdef BOARD_MICROBIT

#if __ARM_ARCH != 6 || defined(__ARM_FP)
#error "the board of --target=cortex-m0 runs only Armv6-M; for a later core, choose its --target"
#endif

/* The nRF51's TIMER0, at 16 MHz. */
enum { TICKS_IN_1000_INSTRUCTIONS = 2048 };
enum { TIMER = 0x40008000, START = 0, CAPTURE = 0x40, BITMODE = 0x508, PRESCALER = 0x510 };
enum { CAPTURED = 0x540, BITMODE_32 = 3 };

static void start_devices(void)
{
    REGISTER(TIMER + BITMODE) = BITMODE_32;
    REGISTER(TIMER + PRESCALER) = 0;
    REGISTER(TIMER + START) = 1;
}

static uint32_t read_ticks(void)
{
    REGISTER(TIMER + CAPTURE) = 1;
    return REGISTER(TIMER + CAPTURED);
}

#else

/* The FPGA's counter, at 20 MHz. */
enum { TICKS_IN_1000_INSTRUCTIONS = 2560 };

static void start_devices(void)
{
    const uintptr_t coprocessor_access = 0xE000ED88;
    REGISTER(coprocessor_access) = 0xFU << 20;
    __asm__ volatile("dsb\nisb" ::: "memory");
}

static uint32_t read_ticks(void)
{
    return REGISTER(0x49302018);
}

#endif

void board_reset(void)
{
    start_devices();
    initialise_monitor_handles();
    board_start();
}

/* exit() names this, and GCC's start files would define it. */
void _fini(void)
{
}

/* newlib has no more than the name. */
int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = memalign(alignment, bytes);
    return *memory == NULL;
}

#endif

/* The clock stands still during the division, whose length varies. */
uint64_t board_instructions(void)
{
    static uint64_t instructions;
    static uint32_t resumed;
    const uint64_t ticks = read_ticks() - resumed;
    instructions += (ticks * 1000 + TICKS_IN_1000_INSTRUCTIONS / 2) / TICKS_IN_1000_INSTRUCTIONS;
    resumed = read_ticks();
    return instructions;
}

int board_is_traced;

/* Calls nothing, since only what is named for the board or the harness is left out of a trace. */
void board_note(uint32_t note)
{
    static char text[] = "\n" BOARD_NOTE_LEAD "00000000\n";
    for (int digit = 0; digit < 8; digit++, note >>= 4)
        text[sizeof text - 3 - digit] = "0123456789abcdef"[note & 15];
    board_semihost(SYS_WRITE0, text);
}

void board_fault(void)
{
    board_semihost(SYS_WRITE0, "the processor took a fault\n");
    _Exit(EXIT_FAILURE);
}

/* QEMU has loaded every section in place, and its memory starts as zeros. The command line has a
 * line for each argument. */
void board_start(void)
{
    static char line[COMMAND_LINE_BYTES];
    static char *arguments[MAX_ARGUMENTS + 1];
    uintptr_t request[] = {(uintptr_t)line, sizeof line};
    board_semihost(SYS_GET_CMDLINE, request);
    int count = 0;
    for (char *word = strtok(line, "\n"); word && count < MAX_ARGUMENTS; word = strtok(NULL, "\n"))
        arguments[count++] = word;
    board_is_traced = strcmp(arguments[0], BOARD_TRACED_NAME) == 0;
    exit(main(count, arguments));
}
