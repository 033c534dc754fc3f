//! What the tool needs of the Pico 2, and its emulator.

mod gaps;

use rp2350_emu::{Config, Emulator};

use self::gaps::Gaps;
use crate::board::Facts;
use crate::emulator::{Chip, Core};
use crate::image::FLASH_START;

pub const FACTS: Facts = Facts {
    name: "pico2",
    core: "Cortex-M33",
    rust_target: "thumbv8m.main-none-eabihf",
    c_flags: &["-mcpu=cortex-m33", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv5-sp-d16"],
    sources: &[],
    flash_bytes: 4096 * 1024,
    boot_bytes: 0,
    // The eight striped banks.
    ram_bytes: 512 * 1024,
    clock_hz: 150_000_000,
    // Arm, in the secure state.
    uf2_family: 0xE48B_FF59,
    drive: "RP2350",
    // Cargo.toml pins this version. docs/firmware.md gives the figures.
    origin: "emulated (rp2350-emu 0.2.6); times are approximate, and read high against a board",
    emulate: |flash| Box::new(Rp2350::power_up(flash)),
};

const TIMER_DIVIDER: u32 = 0x4010_801C;
const UART_DATA: u32 = 0x4007_0000;
const UART_FLAGS: u32 = UART_DATA + 0x18;
const NOTHING_RECEIVED: u32 = 1 << 4;
const UART_CONTROL: u32 = UART_DATA + 0x30;
const ENABLED: u32 = 1;
const LOOP_BACK: u32 = 1 << 7;

/// How far the peripherals may lag behind the harness: a fraction of a microsecond.
const LAG_CYCLES: u64 = 32;
/// The code under test needs them only to report a fault.
const LAG_IN_A_CALL: u64 = 4096;

struct Rp2350 {
    chip: Emulator,
    gaps: Gaps,
    printed: Vec<u8>,
}

impl Rp2350 {
    /// The emulator has no boot ROM, so it starts at the vector table.
    fn power_up(flash: &[u8]) -> Self {
        let mut chip = Emulator::new(Config::default());
        chip.load_flash(flash);
        chip.reset();
        chip.core_mut(1).halt();
        let [stack, reset] = [0, 4].map(|offset| chip.mmio_read32(FLASH_START + offset));
        let core = chip.core_mut(0);
        (core.regs.msp, core.regs.r[13], core.ppb.vtor) = (stack, stack, FLASH_START);
        core.regs.set_pc(reset & !1);
        Self { chip, gaps: Gaps::new(flash), printed: Vec::new() }
    }

    /// The core is ahead, so a step of the whole chip moves only the peripherals.
    fn catch_up(&mut self, now: u64) {
        // The emulator drives the timer from the core's clock, where the chip uses the crystal.
        let per_microsecond = (FACTS.clock_hz / 1_000_000) as u32;
        if self.chip.mmio_read32(TIMER_DIVIDER) != per_microsecond {
            self.chip.mmio_write32(TIMER_DIVIDER, per_microsecond);
        }
        self.chip.step_quantum = (now - self.chip.cycles()) as u32;
        self.chip.step().expect("one thread");
        self.listen();
    }

    /// The emulator keeps no record of what the UART sent. So it is looped back, and read before
    /// the harness can.
    fn listen(&mut self) {
        let control = self.chip.mmio_read32(UART_CONTROL);
        if control & ENABLED != 0 {
            self.chip.mmio_write32(UART_CONTROL, control | LOOP_BACK);
            while self.chip.mmio_read32(UART_FLAGS) & NOTHING_RECEIVED == 0 {
                self.printed.push(self.chip.mmio_read32(UART_DATA) as u8);
            }
        }
    }
}

impl Chip for Rp2350 {
    #[inline]
    fn step(&mut self) -> Core {
        self.gaps.fill(&mut self.chip);
        let Emulator { cores, bus, clock, .. } = &mut self.chip;
        let core = &mut cores.expect_arm_mut()[0];
        core.ppb.update_latest_cycles(core.cycles());
        core.step(bus);
        if !bus.pending_cache_invalidations.is_empty() {
            core.invalidate_decode_cache_entries(&bus.pending_cache_invalidations);
            bus.pending_cache_invalidations.clear();
        }
        let state = Core { pc: core.regs.pc(), sp: core.regs.sp(), cycles: core.cycles() };
        let lag = if core.regs.active_sp_is_psp() { LAG_IN_A_CALL } else { LAG_CYCLES };
        if state.cycles - clock.cycles >= lag {
            self.catch_up(state.cycles);
        }
        state
    }

    fn printed(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.printed)
    }
}
