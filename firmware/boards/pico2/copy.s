@ The harness's memcpy, which moves one byte at a time.
@ The HAL copies packets into USB RAM with it. That is Device memory, where a Cortex-M33 faults on
@ an unaligned access, and a faster memcpy makes such accesses. The code under test has newlib's.

.section .text.pqstat_memcpy, "ax", %progbits
.global memcpy, __aeabi_memcpy
.type memcpy, %function
.type __aeabi_memcpy, %function
.thumb_func
memcpy:
.thumb_func
__aeabi_memcpy:
    cbz r2, 2f
1:  subs r2, #1
    ldrb r3, [r1, r2]
    strb r3, [r0, r2]
    bne 1b
2:  bx lr
