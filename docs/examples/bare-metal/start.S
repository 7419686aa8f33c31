/* The vector table and start-up code of a Cortex-M, and the call that reaches the debugger. */
    .syntax unified
    .thumb

    .section .vectors, "a"
    .word stack_top, reset, fault, fault

    .text
    .global reset, semihost

    .thumb_func
reset:
#ifdef __ARM_FP
    ldr r0, =0xE000ED88         /* CPACR: the FPU is off until CP10 and CP11 get full access */
    ldr r1, =0xF << 20
    str r1, [r0]
    dsb
    isb
#endif
    ldr r0, =data_start
    ldr r1, =data_in_flash
    ldr r2, =data_end
    subs r2, r2, r0
    bl memcpy
    ldr r0, =bss_start
    movs r1, #0
    ldr r2, =bss_end
    subs r2, r2, r0
    bl memset
    bl main
    ldr r1, =0x20026            /* ADP_Stopped_ApplicationExit */
    cbz r0, stop

    .thumb_func
fault:
    ldr r1, =0x20023            /* ADP_Stopped_RunTimeErrorUnknown */
stop:
    movs r0, #0x18              /* SYS_EXIT */

    .thumb_func
semihost:
    bkpt 0xab
    bx lr
