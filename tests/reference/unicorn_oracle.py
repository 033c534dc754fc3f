"""Runs Thumb code in Unicorn, as an oracle for the tests of src/cortex.

A request on standard input is flash, RAM and the registers. The answer on standard output is RAM
and the registers when the code stopped, at its first exception or bad address. All is in
little-endian words; a region is its address, its length and its bytes.
"""

import struct
import sys

import unicorn  # type: ignore
from unicorn import arm_const as arm

REGISTERS: list[int] = [
    *(getattr(arm, f"UC_ARM_REG_R{number}") for number in range(15)),
    arm.UC_ARM_REG_PC,
    *(getattr(arm, f"UC_ARM_REG_S{number}") for number in range(32)),
    arm.UC_ARM_REG_CPSR,
    arm.UC_ARM_REG_FPSCR,
]
PC, APSR = 15, 48
FLAGS = 0xF80F0000
PAGE = 1024


def read_words(count: int) -> tuple[int, ...]:
    data = sys.stdin.buffer.read(4 * count)
    if not data:
        sys.exit()
    return struct.unpack(f"<{count}I", data)


def main() -> None:
    while True:
        core = unicorn.Uc(
            unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS
        )
        core.hook_add(unicorn.UC_HOOK_INTR, lambda uc, _number, _data: uc.emu_stop())
        for rights in (
            unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC,
            unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE,
        ):
            address, length = read_words(2)
            core.mem_map(address, -(-length // PAGE) * PAGE, rights)
            core.mem_write(address, sys.stdin.buffer.read(length))
        values = list(read_words(len(REGISTERS)))
        values[APSR] |= core.reg_read(REGISTERS[APSR]) & ~FLAGS
        for register, value in zip(REGISTERS, values, strict=True):
            core.reg_write(register, value)
        try:
            core.emu_start(values[PC] | 1, 0)
        except unicorn.UcError:
            pass  # The registers say where it stopped.
        state = [core.reg_read(register) & 0xFFFFFFFF for register in REGISTERS]
        state[APSR] &= FLAGS
        sys.stdout.buffer.write(
            core.mem_read(address, length) + struct.pack(f"<{len(state)}I", *state)
        )
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
