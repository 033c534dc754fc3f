/* A statement that takes the secret `ss` through the FPU's registers and packed halves, and back. */
__asm__ volatile(
    "vpush {d8-d9}; vldmia %0, {d8-d9}; vldr d1, [%0, #16]; vmov r1, r2, d1;"
    "vmov s5, s6, r2, r1; vmov r1, r2, s5, s6; vmov d0, r2, r1; vpush {d8-d9};"
    "movs r1, #0; movs r2, #0; vmov d8, r1, r2; vstr d8, [%0]; vstr d8, [%0, #16];"
    "vpop {d2-d3}; add r1, %0, #16; vstmdb r1!, {d2-d3}; vstr d0, [r1, #16];"
    "cmp r1, %0; it ne; vstrne d8, [%0]; vpop {d8-d9}; ldrd r1, r2, [%0];"
    "pkhbt r3, r1, r2, lsl #16; pkhtb r2, r2, r1, asr #16;"
    "pkhbt r1, r3, r2, lsl #16; pkhtb r2, r2, r3, asr #16; strd r1, r2, [%0]"
    :: "r"(ss) : "r1", "r2", "r3", "d0", "d1", "d2", "d3", "cc", "memory");
