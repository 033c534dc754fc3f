//! Seeded random instructions, against Unicorn.

use std::collections::HashSet;
use std::mem::discriminant;

use super::unicorn::{State, Unicorn};
use super::{FLASH, from_halfwords};
use crate::cortex::decode::Decoder;
use crate::cortex::effects::Effects;
use crate::cortex::execute::Processor;
use crate::cortex::flash::starts_wide;
use crate::cortex::instruction::{Instruction, Operation, Special, Transfer};
use crate::cortex::registers::{PC, Registers, SP, ZERO};
use crate::cortex::{Access, CallObserver, Core, FaultKind, Firmware, Machine, NoHost};

const FLASH_BYTES: usize = 1024;
const START: u32 = FLASH + 512;
pub const RAM: u32 = 0x2000_0000;
pub const RAM_BYTES: u32 = 4096;
const BKPT: u16 = 0xbe00;

/// Groups of encodings, as (mask of fixed bits, their values). Uniformly random bits would seldom
/// hit the small groups.
const GROUPS: [(u32, u32); 34] = [
    (0xffff_0000, 0x0000_0000), // any narrow instruction
    (0xffff_c000, 0x0000_0000), // shifts, sums and moves
    (0xffff_f800, 0x0000_4000), // data processing
    (0xffff_f000, 0x0000_b000), // miscellaneous
    (0xfe40_0000, 0xe800_0000), // several registers
    (0xfe40_00c0, 0xe840_0000), // pairs
    (0xffe0_0fc0, 0xe840_0f00), // ldrex
    (0xffe0_0f0f, 0xe8c0_0f0f), // acquire and release
    (0xffe0_0f00, 0xe8c0_0f00), // exclusive stores
    (0xfff0_ffe0, 0xe8d0_f000), // tables
    (0xfe00_8000, 0xea00_0000), // shifted register
    (0xfff0_8010, 0xeac0_0000), // packing
    (0xfa00_8000, 0xf000_0000), // modified immediate
    (0xfa10_8000, 0xf200_0000), // plain immediate
    (0xff10_8020, 0xf300_0000), // bit fields and saturation
    (0xff70_f0f0, 0xf320_0000), // saturation of halves
    (0xf800_8000, 0xf000_8000), // branches
    (0xfe80_0000, 0xf800_0000), // single transfers
    (0xfe80_0fc0, 0xf800_0000), // those with a register offset
    (0xfe80_0e00, 0xf880_0000), // those with a long offset
    (0xff80_f0f0, 0xfa00_f000), // shifts by a register
    (0xff80_f0c0, 0xfa00_f080), // extension
    (0xff80_f080, 0xfa80_f000), // parallel arithmetic
    (0xffcf_f0cf, 0xfa83_f083), // reversal, counting and selection
    (0xfff0_f0c0, 0xfa80_f080), // saturating sums
    (0xff80_00c0, 0xfb00_0000), // multiplication
    (0xff80_f0c0, 0xfb00_f000), // the same with no accumulator
    (0xff80_0000, 0xfb80_0000), // long multiplication
    (0xffd0_f0f0, 0xfb90_f0f0), // division
    (0xfe00_0ee0, 0xec00_0a00), // floating-point transfers
    (0xff00_0e7f, 0xee00_0a10), // moves between the register files
    (0xef00_0f10, 0xee00_0a00), // floating-point arithmetic
    (0xefb0_0f10, 0xeeb0_0a00), // conversions and the rest
    (0xffff_ff00, 0x0000_bf00), // it
];

/// Numbers at the edges of integer and floating-point arithmetic.
const EDGES: [u32; 22] = [
    0,
    1,
    31,
    32,
    33,
    0x7fff,
    0x8000,
    0x7fff_8000,
    0x8000_8000,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    0x7f80_0000,
    0xff80_0000,
    0x7f80_0001,
    0x7fc0_0000,
    0x3f00_0000,
    0xc020_0000,
    0x4f00_0000,
    0x477f_f000,
    0x3300_0000,
    0x0080_0000,
];

/// Steele, Lea and Flood's SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.word() as usize % bound
    }

    fn value(&mut self) -> u32 {
        match self.below(4) {
            0 => EDGES[self.below(EDGES.len())],
            1 => self.word() >> self.below(32),
            // A floating-point number of moderate size.
            2 => self.word() & 0x87ff_ffff ^ [0x3800_0000, 0x4000_0000][self.below(2)],
            _ => self.word(),
        }
    }
}

pub fn program(core: Core, code: &[u16]) -> Firmware {
    let mut halfwords = vec![BKPT; FLASH_BYTES / 2];
    halfwords[(START - FLASH) as usize / 2..][..code.len()].copy_from_slice(code);
    from_halfwords(core, &halfwords)
}

/// Whether the architecture fixes what the instruction does, here and in Unicorn's bare core.
fn is_comparable(instruction: &Instruction, in_it_block: bool, encoding: u32) -> bool {
    match instruction.operation {
        Operation::Fault(_) | Operation::HostCall(_) => false,
        // Unicorn halts at the hints that wait.
        Operation::Nop => encoding == 0xbf00,
        Operation::IfThen(state) => !in_it_block && state < 0xe0,
        Operation::Barrier { .. }
        | Operation::ReadSpecial { .. }
        | Operation::WriteSpecial { .. } => false,
        // These must not be in an IT block: branches but the last, FPv5's additions, `movs` and `cps`.
        _ if in_it_block
            && (instruction.is_branch() || encoding >> 24 == 0xfe || encoding < 0x40) =>
        {
            false
        }
        _ if encoding >> 8 == 0xb6 => false,
        // A wide list of one register is UNPREDICTABLE.
        Operation::LoadMultiple(list) | Operation::StoreMultiple(list)
            if encoding >> 25 == 0b111_0100 =>
        {
            list.registers.count() > 1
        }
        // So is most arithmetic on the stack pointer.
        operation => {
            let effects = Effects::of(&operation);
            let uses_sp =
                (effects.operands | effects.late_operands | effects.writes()).contains(SP);
            let is_list =
                matches!(operation, Operation::LoadMultiple(_) | Operation::StoreMultiple(_));
            !uses_sp || is_list || encoding >> 8 == 0xb0 || encoding >> 11 == 0b10101
        }
    }
}

fn is_exclusive(instruction: &Instruction) -> bool {
    matches!(instruction.operation, Operation::Load { kind, .. } | Operation::Store { kind, .. }
        if matches!(kind, Transfer::Exclusive { .. }))
}

/// Up to six instructions that the core has.
pub fn instructions(core: Core, random: &mut Random) -> (Vec<u16>, Vec<Instruction>) {
    let (mut code, mut decoded, mut conditional) = (Vec::new(), Vec::new(), 0);
    let count = 1 + random.below(6);
    while decoded.len() < count || conditional > 0 {
        let (fixed, value) = GROUPS[random.below(GROUPS.len())];
        let encoding = random.word() & !fixed | value;
        let halfwords = [(encoding >> 16) as u16, encoding as u16];
        let halfwords = &halfwords[usize::from(encoding <= 0xffff)..];
        let alone = from_halfwords(core, halfwords);
        let instruction = Decoder::at(FLASH).next(&alone.flash);
        if starts_wide(halfwords[0]) == (halfwords.len() == 2)
            && is_comparable(&instruction, conditional > 0, encoding)
        {
            conditional = match instruction.operation {
                Operation::IfThen(state) => 4 - state.trailing_zeros(),
                _ => conditional.saturating_sub(1),
            };
            code.extend(halfwords);
            decoded.push(instruction);
        }
    }
    (code, decoded)
}

/// Random registers. Those that are used as addresses point into RAM.
pub fn state(instructions: &[Instruction], random: &mut Random) -> State {
    let mut state: State = std::array::from_fn(|_| random.value());
    state[usize::from(SP)] = RAM + RAM_BYTES / 2;
    for instruction in instructions.iter().rev() {
        let (base, index, may_be_odd) = match instruction.operation {
            Operation::Load { address, kind, .. } | Operation::Store { address, kind, .. } => {
                (address.base, address.index, kind == Transfer::Plain)
            }
            Operation::TableBranch { address, .. }
            | Operation::LoadPair { address, .. }
            | Operation::StorePair { address, .. } => (address.base, address.index, false),
            Operation::LoadMultiple(list) | Operation::StoreMultiple(list) => {
                (list.base, ZERO, false)
            }
            _ => continue,
        };
        if base < SP || base == SP + 1 {
            let odd = if may_be_odd && random.below(4) == 0 { random.word() % 4 } else { 0 };
            state[usize::from(base)] = RAM + 1024 + random.word() % 256 * 4 + odd;
        }
        if index != ZERO && index != SP {
            state[usize::from(index)] = random.word() % 32 * 4;
        }
    }
    state[usize::from(PC)] = START;
    state[48] = random.word() & 0xf80f_0000;
    // The core resets FPSCR at its first floating-point instruction.
    state[49] = 0;
    state
}

/// Runs up to a `bkpt` or a branch out of flash. Any other end gives `None`.
pub fn run(
    program: &Firmware,
    ram: &mut Vec<u8>,
    state: &State,
    observer: &mut impl CallObserver,
) -> Option<State> {
    let mut machine = Machine::new(program, RAM..RAM);
    machine.memory.ram = std::mem::take(ram);
    let mut registers = Registers::new();
    for register in 0..48 {
        registers[register] = state[usize::from(register)];
    }
    let status = Special::Status { nzcvq: true, ge: true };
    registers.write_special(status, state[48]).unwrap();
    let mut processor = Processor {
        registers,
        memory: &mut machine.memory,
        cache: None,
        host: &mut NoHost,
        timing: program.flash.core.timing(),
        stalls: 0,
        lowest_sp: 0,
        stack_limit: 0,
    };
    let fault = processor.run(START, 1000, observer).err()?;
    processor.registers[PC] = match fault.kind {
        FaultKind::Trap => fault.pc,
        FaultKind::BadAddress { access: Access::Execute, address } => address,
        _ => return None,
    };
    let mut after: State = std::array::from_fn(|register| processor.registers[register as u8]);
    (after[48], after[49]) = (processor.registers.read_special(status), processor.registers.fpscr);
    *ram = machine.memory.ram;
    Some(after)
}

#[test]
#[ignore = "needs python3-unicorn"]
fn random_instructions_give_what_unicorn_gives() {
    let mut unicorn = Unicorn::start();
    let mut operations = HashSet::new();
    for (seed, core, cases) in
        [(1, Core::M0Plus, 2000), (2, Core::M4, 3000), (3, Core::M33, 10_000)]
    {
        let mut random = Random(seed);
        let mut compared = 0;
        while compared < cases {
            let (code, decoded) = instructions(core, &mut random);
            // Unicorn's monitor compares the addresses of a load and its store. These cores' do not.
            if decoded.iter().filter(|instruction| is_exclusive(instruction)).count() > 1 {
                continue;
            }
            let (program, before) = (program(core, &code), state(&decoded, &mut random));
            let mut ram: Vec<u8> =
                (0..RAM_BYTES / 4).flat_map(|_| random.word().to_le_bytes()).collect();
            let (mut their_ram, mut theirs) = (ram.clone(), before);
            let Some(ours) = run(&program, &mut ram, &before, &mut ()) else { continue };
            unicorn.run((FLASH, &program.flash.bytes), (RAM, &mut their_ram), &mut theirs);
            // The cumulative exception flags are not modelled.
            theirs[49] &= 0xf000_0000;
            assert_eq!(ours, theirs, "{core:?}: {code:04x?}, {decoded:x?}, from {before:x?}");
            assert!(ram == their_ram, "{core:?}: {code:04x?}, {decoded:x?}, from {before:x?}");
            operations
                .extend(decoded.iter().map(|instruction| discriminant(&instruction.operation)));
            compared += 1;
        }
    }
    assert!(operations.len() >= 21);
}
