@ r1:r0 = r1:r0 * r3:r2, modulo 2^64.
@ The Cortex-M0+ keeps only the low 32 bits of a product, so r0 * r2 is built from 16-bit halves.
@ ML-DSA spends much of its time here. Like the Pico SDK, we replace the compiler's slower routine.

.syntax unified
.section .text.__aeabi_lmul, "ax", %progbits
.global __aeabi_lmul
.type __aeabi_lmul, %function
.thumb_func
__aeabi_lmul:
    muls r1, r2, r1
    muls r3, r0, r3
    adds r1, r3             @ the high words' share of the result
    mov r12, r1

    lsrs r1, r0, #16        @ a1
    uxth r3, r2             @ b0
    muls r3, r1, r3         @ a1 * b0
    push {r4}
    lsrs r4, r2, #16        @ b1
    muls r1, r4, r1         @ a1 * b1
    uxth r0, r0             @ a0
    muls r4, r0, r4         @ a0 * b1
    uxth r2, r2
    muls r0, r2, r0         @ a0 * b0

    lsls r2, r3, #16
    lsrs r3, r3, #16
    adds r0, r2
    adcs r1, r3
    lsls r2, r4, #16
    lsrs r4, r4, #16
    adds r0, r2
    adcs r1, r4

    add r1, r12
    pop {r4}
    bx lr
.size __aeabi_lmul, . - __aeabi_lmul
