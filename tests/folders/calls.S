/* The assembly of calls.c. It states no sizes, and has a global label in its loop. */
.syntax unified
.thumb
.text

.global jumps_to_spin, spin, turn
.thumb_func
jumps_to_spin:
    b.n spin

.thumb_func
spin:
    nop
turn:
    subs r0, #1
    bne.n turn
    bx lr
