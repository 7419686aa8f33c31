/* One stretch of RAM, which the command line gives as board_ram and board_ram_bytes, holds the whole
 * program: code, weights, data, the heap, and at its top the stack. */
ENTRY(board_reset)

SECTIONS
{
    .vectors 0 : { KEEP(*(.vectors)) }

    .text board_ram : { *(.text.reset) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }

    /* QEMU is slow to write to a page that holds code. */
    .data ALIGN(4096) : { *(.data .data.* .sdata .sdata.*) . = ALIGN(16); }
    /* Thread data, such as errno, starts right here even if .tdata is empty and left out. */
    .tdata : ALIGN(16) { board_thread_data = .; *(.tdata .tdata.*) }
    .tbss : { *(.tbss .tbss.*) }
    .bss ADDR(.tbss) + SIZEOF(.tbss) + 16 & ~15 : { *(.sbss .sbss.* .bss .bss.* COMMON) }

    /* newlib's name for the heap, then picolibc's. */
    end = ALIGN(16);
    __heap_start = end;
    __heap_end = board_stack_top - 64K;
    board_stack_top = board_ram + board_ram_bytes;
    ASSERT(end < __heap_end, "the model does not fit the emulated board")
}
