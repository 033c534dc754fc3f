//! The Pico 2, in rp2350-emu.

use std::sync::Arc;

use rp2350_emu::core::CoreBus;
use rp2350_emu::threaded::CoreAtomics;
use rp2350_emu::{Bus, Config, Emulator};

use crate::chip::{Chip, Core, FLASH_START};
use crate::gaps::Gaps;
use crate::usb::{self, Controller};

const CLOCK_MHZ: u32 = 150;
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

pub struct Rp2350 {
    pub usb: Controller,
    chip: Emulator,
    gaps: Gaps,
    printed: Vec<u8>,
}

impl Rp2350 {
    /// The emulator has no boot ROM, so it starts at the vector table.
    pub fn power_up(flash: &[u8]) -> Self {
        let mut chip = Emulator::new(Config::default());
        chip.load_flash(flash);
        chip.reset();
        chip.core_mut(1).halt();
        let [stack, reset] = [0, 4].map(|offset| chip.mmio_read32(FLASH_START + offset));
        let core = chip.core_mut(0);
        (core.regs.msp, core.regs.r[13], core.ppb.vtor) = (stack, stack, FLASH_START);
        core.regs.set_pc(reset & !1);
        Self { usb: Controller::default(), chip, gaps: Gaps::new(flash), printed: Vec::new() }
    }

    pub fn pc(&self) -> u32 {
        self.chip.core(0).regs.pc()
    }

    /// The core is ahead, so a step of the whole chip moves only the peripherals.
    fn catch_up(&mut self, now: u64) {
        // The emulator drives the timer from the core's clock, where the chip uses the crystal.
        if self.chip.mmio_read32(TIMER_DIVIDER) != CLOCK_MHZ {
            self.chip.mmio_write32(TIMER_DIVIDER, CLOCK_MHZ);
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
        core.step(&mut WithUsb { bus, usb: &mut self.usb });
        if !bus.pending_cache_invalidations.is_empty() {
            core.invalidate_decode_cache_entries(&bus.pending_cache_invalidations);
            bus.pending_cache_invalidations.clear();
        }
        let state = Core { sp: core.regs.sp(), cycles: core.cycles() };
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

/// The emulator's bus, with a USB controller that works.
struct WithUsb<'a> {
    bus: &'a mut Bus,
    usb: &'a mut Controller,
}

macro_rules! route {
    ($($read:ident, $write:ident: $type:ty;)*) => {$(
        #[inline]
        fn $read(&mut self, address: u32, core: u8) -> $type {
            if usb::ADDRESSES.contains(&address) {
                return self.usb.read(address, size_of::<$type>()) as $type;
            }
            CoreBus::$read(self.bus, address, core)
        }

        #[inline]
        fn $write(&mut self, address: u32, value: $type, core: u8) {
            if usb::ADDRESSES.contains(&address) {
                return self.usb.write(address, size_of::<$type>(), value.into());
            }
            CoreBus::$write(self.bus, address, value, core)
        }
    )*};
}

impl CoreBus for WithUsb<'_> {
    route! {
        read8, write8: u8;
        read16, write16: u16;
        read32, write32: u32;
    }

    pass_on! {
        fn set_active_pc(pc: u32, core: u8);
        fn clear_bus_fault(core: u8);
        fn set_burst_mode(is_on: bool);
        fn add_extra_wait_states(states: u32);
        fn take_extra_wait_states() -> u32;
        fn reset_extra_wait_states();
        fn set_last_fetch_addr(address: u32);
        fn emit_mmio_trace(direction: char, size: u32, address: u32, value: u32, core: u8);
        fn gpio_write_out(pins: u32);
        fn gpio_set_out(pins: u32);
        fn gpio_clear_out(pins: u32);
        fn gpio_xor_out(pins: u32);
        fn gpio_write_oe(pins: u32);
        fn gpio_set_oe(pins: u32);
        fn gpio_clear_oe(pins: u32);
        fn gpio_xor_oe(pins: u32);
    }

    pass_on! {
        const fn bus_fault(core: u8) -> bool;
        const fn bus_fault_addr(core: u8) -> u32;
        const fn atomics() -> &Arc<CoreAtomics>;
        const fn gpio_read_out() -> u32;
        const fn gpio_read_oe() -> u32;
        const fn gpio_read_in() -> u32;
        const fn extra_wait_states() -> u32;
        const fn last_fetch_addr() -> u32;
        const fn mmio_trace_enabled() -> bool;
    }
}
