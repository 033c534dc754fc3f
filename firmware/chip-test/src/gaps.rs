//! Instructions that rp2350-emu lacks, or takes for others.
//!
//! Those that gcc, the harness and pqm4's assembly use are carried out here, in one cycle. The rest are made to
//! fault, so that none gives a wrong result in silence.

use rp2350_emu::Emulator;
use rp2350_emu::core::CoreBus;

use crate::chip::FLASH_START;

const NOP: [u8; 4] = [0xAF, 0xF3, 0x00, 0x80];
const UNDEFINED: [u8; 4] = [0x00, 0xDE, 0x00, 0xDE];

type StandIn = fn(&mut Emulator, Instruction);

/// A mask and the bits under it, as the Armv8-M Architecture Reference Manual encodes them.
const GAPS: [(u32, u32, Option<StandIn>); 8] = [
    (0xFFE0_0ED0, 0xEC40_0A10, Some(move_pair)),
    (0xFE00_0F00, 0xEC00_0B00, Some(load_or_store_doubles)),
    (0xFFE0_0FC0, 0xE8C0_0F80, Some(acquire_or_release)),
    (0xFFF0_8010, 0xEAC0_0000, Some(pack_halves)),
    // SSAT16 and USAT16.
    (0xFF70_F0F0, 0xF320_0000, None),
    // Saturating sums and differences of bytes, then halving ones.
    (0xFFB0_F0B0, 0xFA80_F010, None),
    (0xFFB0_F0B0, 0xFA80_F020, None),
    // LDAEX, STLEX and their kin.
    (0xFFE0_0FC0, 0xE8C0_0FC0, None),
];

#[derive(Clone, Copy)]
struct Instruction(u32);

impl Instruction {
    fn field(self, lowest: u32, bits: u32) -> usize {
        (self.0 >> lowest & ((1 << bits) - 1)) as usize
    }

    fn has(self, bit: u32) -> bool {
        self.field(bit, 1) == 1
    }
}

pub struct Gaps {
    /// What the emulator runs, in which each gap that was reached is replaced.
    flash: Vec<u8>,
    /// For each halfword, the gap that would start there.
    found: Vec<Option<(u8, Instruction)>>,
}

impl Gaps {
    pub fn new(flash: &[u8]) -> Self {
        let gap = |bytes: &[u8]| {
            let bits = u32::from_be_bytes([bytes[1], bytes[0], bytes[3], bytes[2]]);
            let index = GAPS.iter().position(|&(mask, wanted, _)| bits & mask == wanted)?;
            Some((index as u8, Instruction(bits)))
        };
        Self { flash: flash.into(), found: flash.windows(4).step_by(2).map(gap).collect() }
    }

    /// Deals with the next instruction, if it is a gap. The core must then step over it.
    #[inline]
    pub fn fill(&mut self, chip: &mut Emulator) {
        let core = chip.core(0);
        let at = core.regs.pc().wrapping_sub(FLASH_START) as usize;
        let Some(&Some((index, instruction))) = self.found.get(at / 2) else { return };
        let runs = core.it_state() & 0xF == 0 || core.regs.condition_passed(core.it_state() >> 4);
        if !runs {
            return;
        }
        let (.., stand_in) = GAPS[usize::from(index)];
        let replacement = if stand_in.is_some() { NOP } else { UNDEFINED };
        if self.flash[at..at + 4] != replacement {
            self.flash[at..at + 4].copy_from_slice(&replacement);
            chip.load_flash(&self.flash);
        }
        if let Some(stand_in) = stand_in {
            stand_in(chip, instruction);
        }
    }
}

/// LDA and STL, of a byte, a halfword or a word.
fn acquire_or_release(chip: &mut Emulator, it: Instruction) {
    let registers = chip.core(0).regs.r;
    let (address, data) = (registers[it.field(16, 4)], it.field(12, 4));
    let addresses = address..address + (1 << it.field(4, 2));
    if it.has(20) {
        let bytes = addresses.rev().map(|at| CoreBus::read8(&mut chip.bus, at, 0));
        chip.core_mut(0).regs.r[data] = bytes.fold(0, |word, byte| word << 8 | u32::from(byte));
    } else {
        for (at, byte) in addresses.zip(registers[data].to_le_bytes()) {
            CoreBus::write8(&mut chip.bus, at, byte, 0);
        }
    }
}

/// PKHBT and PKHTB.
fn pack_halves(chip: &mut Emulator, it: Instruction) {
    let registers = &mut chip.core_mut(0).regs.r;
    let (kept, shifted) = (registers[it.field(16, 4)], registers[it.field(0, 4)]);
    let shift = it.field(12, 3) << 2 | it.field(6, 2);
    let (top, bottom) = match (it.has(5), shift) {
        (false, _) => (shifted << shift, kept),
        (true, 0) => (kept, (shifted as i32 >> 31) as u32),
        (true, _) => (kept, (shifted as i32 >> shift) as u32),
    };
    registers[it.field(8, 4)] = top & 0xFFFF_0000 | bottom & 0xFFFF;
}

/// VMOV between two core registers and the FPU.
fn move_pair(chip: &mut Emulator, it: Instruction) {
    let regs = &mut chip.core_mut(0).regs;
    let first = 2 * it.field(0, 4) + it.field(5, 1);
    for (fpu, core) in (first..32).zip([it.field(12, 4), it.field(16, 4)]) {
        if it.has(20) {
            regs.r[core] = regs.s[fpu].to_bits();
        } else {
            regs.s[fpu] = f32::from_bits(regs.r[core]);
        }
    }
}

/// VLDR and VSTR of one double register, and VLDM and VSTM of several.
fn load_or_store_doubles(chip: &mut Emulator, it: Instruction) {
    let [moves_first, adds, writes_back, loads] = [24, 23, 21, 20].map(|bit| it.has(bit));
    let regs = &mut chip.core_mut(0).regs;
    let (base_register, offset) = (it.field(16, 4), 4 * it.field(0, 8) as u32);
    let base = if base_register == 15 { (regs.pc() + 4) & !3 } else { regs.r[base_register] };
    let moved = if adds { base.wrapping_add(offset) } else { base.wrapping_sub(offset) };
    if writes_back {
        regs.r[base_register] = moved;
    }
    let start = if moves_first { moved } else { base };
    let bytes = if moves_first && !writes_back { 8 } else { offset };
    for (fpu, offset) in (2 * it.field(12, 4)..32).zip((0..bytes).step_by(4)) {
        let address = start.wrapping_add(offset);
        if loads {
            chip.core_mut(0).regs.s[fpu] = f32::from_bits(chip.mmio_read32(address));
        } else {
            chip.mmio_write32(address, chip.core(0).regs.s[fpu].to_bits());
        }
    }
}
