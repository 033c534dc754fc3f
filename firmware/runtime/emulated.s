@ What the image's harness provides on a board. In the model, each asks the host.

.syntax unified
.text

.macro function name
.global \name
.type \name, %function
.thumb_func
\name:
.endm

function pqstat_refill
    svc #0
    bx lr

function pqstat_fail
    svc #1

@ The shortest function. Its cycles are taken off every call's, as on a board.
function pqstat_return
    bx lr
