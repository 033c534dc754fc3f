@ pqstat_call(function, stack, outcome) runs the function on a stack of its own,
@ between two readings of the cycle counter. It trusts the function to keep no register.

.section .text.pqstat_call, "ax", %progbits
.global pqstat_call
.type pqstat_call, %function
.thumb_func
pqstat_call:
    mov r3, r2
    push {{r3-r7, lr}}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    push {{r4-r7}}
    ldr r4, ={counter}
    mov r5, r0
    msr psp, r1
    movs r2, #2
    msr control, r2
    isb
    ldr r4, [r4]
    str r4, [r3, #4]
    blx r5
    ldr r1, ={counter}
    ldr r1, [r1]
    mov r2, sp
    movs r3, #0
    msr control, r3
    isb
    pop {{r4-r7}}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    ldr r3, [sp]
    str r0, [r3]
    str r1, [r3, #8]
    str r2, [r3, #12]
    pop {{r3-r7, pc}}
.ltorg
.size pqstat_call, . - pqstat_call

@ The shortest function, which shows what the lines above cost.
.global pqstat_return
.type pqstat_return, %function
.thumb_func
pqstat_return:
    bx lr
.size pqstat_return, . - pqstat_return
