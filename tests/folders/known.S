/* A KEM whose cost can be counted by hand: each step takes FRAME bytes and runs TURNS turns. */
.syntax unified
.thumb
.text

.macro step name, secret
.global \name
.thumb_func
\name:
    movs r3, #7
    strb r3, [\secret]
    ldr r3, 2f
    mov r2, sp
    subs r3, r2, r3
    mov sp, r3
    str r3, [sp]
    ldr r0, 3f
1:  subs r0, #1
    bne 1b
    mov sp, r2
    bx lr
.balign 4
2:  .word FRAME
3:  .word TURNS
.endm

step crypto_kem_keypair, r1
step crypto_kem_enc, r1
step crypto_kem_dec, r0
