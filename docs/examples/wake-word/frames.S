/* The recording, as a constant. */
    .section .rodata
    .global frames, frames_end
frames:
    .incbin "frames.bin"
frames_end:
