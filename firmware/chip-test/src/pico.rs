//! The Pico, in rp2040-emu.

use rp2040_emu::bus::ppb::Ppb;
use rp2040_emu::core::{CoreBus, Nvic};
use rp2040_emu::{Bus, Config, Emulator};

use crate::chip::{Chip, Core};

const BOOT2_BYTES: u32 = 0x100;
const PERIPHERALS: u32 = 0x4000_0000;
const SYSTICK_VALUE: u32 = 0xE000_E018;

pub struct Rp2040 {
    pub chip: Emulator,
    /// The cycle that the peripherals have reached.
    told: u64,
}

impl Rp2040 {
    /// The emulator has no boot ROM, so it starts at the vector table.
    pub fn power_up(flash: &[u8]) -> Self {
        let mut chip = Emulator::new(Config::default());
        chip.load_flash(flash);
        chip.reset();
        chip.direct_boot_from_flash(BOOT2_BYTES);
        Self { chip, told: 0 }
    }
}

impl Chip for Rp2040 {
    #[inline]
    fn step(&mut self) -> Core {
        let Emulator { cores: [core, _], bus, .. } = &mut self.chip;
        core.step(&mut ExactBus { now: core.cycles(), told: &mut self.told, bus });
        if !bus.pending_cache_invalidations.is_empty() {
            core.invalidate_decode_cache_entries(&bus.pending_cache_invalidations);
            bus.pending_cache_invalidations.clear();
        }
        Core { sp: core.regs.sp(), cycles: core.cycles() }
    }

    fn printed(&mut self) -> Vec<u8> {
        self.chip.drain_uart0_tx_log()
    }
}

/// rp2040-emu moves its clocks in steps of 64 cycles, and is slow with smaller ones. This bus
/// brings them up to date only when they are read, and then to the cycle.
struct ExactBus<'a> {
    bus: &'a mut Bus,
    now: u64,
    told: &'a mut u64,
}

impl CoreBus for ExactBus<'_> {
    #[inline]
    fn read32(&mut self, address: u32) -> u32 {
        if address == SYSTICK_VALUE {
            // The harness lets it run freely over its 24 bits.
            return !self.now as u32 & 0x00FF_FFFF;
        }
        if address >= PERIPHERALS {
            let passed = self.now - std::mem::replace(self.told, self.now);
            self.bus.advance_lazy_scheduled(passed);
            self.bus.tick_peripherals(passed.try_into().unwrap_or(u32::MAX));
        }
        self.bus.read32(address)
    }

    pass_on! {
        fn read8(address: u32) -> u8;
        fn read16(address: u32) -> u16;
        fn write8(address: u32, value: u8);
        fn write16(address: u32, value: u16);
        fn write32(address: u32, value: u32);
        fn set_active_pc(pc: u32);
        fn clear_bus_fault();
        fn ppb_mut(core: usize) -> &mut Ppb;
        fn nvic_mut(core: usize) -> &mut Nvic;
        fn consume_event_flag(core: usize) -> bool;
        fn set_wfe_waiting(core: usize, waits: bool);
        fn signal_sev();
    }

    pass_on! {
        const fn bus_fault() -> bool;
        const fn bus_fault_addr() -> u32;
        const fn ppb(core: usize) -> &Ppb;
        const fn nvic(core: usize) -> &Nvic;
        const fn active_core() -> usize;
        const fn event_flag(core: usize) -> bool;
    }
}
