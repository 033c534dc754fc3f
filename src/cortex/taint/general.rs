//! Propagates taint through any instruction that has no shortcut, just before it is executed.

use super::propagate::{C, N, Z};
use super::secret_bits::{Shadowed, all};
use super::{SiteKind, Taint};
use crate::cortex::block::Step;
use crate::cortex::execute::{magnitude, shift};
use crate::cortex::instruction::{Address, Alu, Function, Operand, Operation, Size, Transfer};
use crate::cortex::registers::{PC, Register, RegisterSet, Registers};

impl Taint {
    #[inline(never)]
    pub(super) fn follow(&mut self, step: &Step, r: &Registers, ram: &[u8]) {
        let Step { instruction, effects, cost, .. } = step;
        let is_executed = r.passes(instruction.condition);
        let is_secret_choice = self.any_secret(instruction.condition.flags());
        if is_secret_choice {
            let is_division = matches!(instruction.operation, Operation::Divide { .. });
            let reaches_memory = effects.address.count() > 0;
            if instruction.is_branch()
                || reaches_memory
                || is_division
                || cost.executed != cost.skipped
            {
                self.report(SiteKind::Branch, instruction.address, is_executed.into());
            }
        }
        if is_secret_choice && instruction.is_branch() {
            self.declassify_after_branch(instruction.condition, r);
        }
        if is_executed {
            self.follow_data(step, r, ram);
        }
        // A conditional move is data flow, from the flags to whatever it may write.
        if is_secret_choice && !instruction.is_branch() {
            self.set_all(effects.writes(), u32::MAX);
        }
    }

    fn follow_data(&mut self, step: &Step, r: &Registers, ram: &[u8]) {
        let (pc, effects) = (step.instruction.address, &step.effects);
        let in_address = all(self.any_secret(effects.address).into());
        let mut checked = |address: Address| self.checked(pc, r.resolve(address).0, in_address);
        match step.instruction.operation {
            Operation::Load { size, signed, t, address, .. } => {
                let address = checked(address);
                self.registers[usize::from(t)] = match (size, signed) {
                    (Size::Byte, false) => self.ram.load::<1>(address, in_address, ram),
                    (Size::Byte, true) => self.ram.load::<1>(address, in_address, ram) as i8 as u32,
                    (Size::Half, false) => self.ram.load::<2>(address, in_address, ram),
                    (Size::Half, true) => {
                        self.ram.load::<2>(address, in_address, ram) as i16 as u32
                    }
                    (Size::Word, _) => self.ram.load::<4>(address, in_address, ram),
                };
            }
            Operation::Store { size, kind, t, address, .. } => {
                let (address, secret) = (checked(address), self.secret(t) | in_address);
                match size {
                    _ if matches!(kind, Transfer::Exclusive { .. }) && !r.exclusive => {}
                    Size::Byte => self.ram.store::<1>(address, secret),
                    Size::Half => self.ram.store::<2>(address, secret),
                    Size::Word => self.ram.store::<4>(address, secret),
                }
                self.set_all(effects.results, 0);
            }
            Operation::LoadPair { t, address } => {
                let address = checked(address);
                self.load_words(t.into_iter(), address, in_address, ram);
            }
            Operation::StorePair { t, address } => {
                let address = checked(address);
                self.store_words(t.into_iter(), address, in_address);
            }
            Operation::LoadMultiple(list) => {
                let address = self.checked(pc, r.resolve_list(list).0, in_address);
                self.load_words(list.registers.iter(), address, in_address, ram);
            }
            Operation::StoreMultiple(list) => {
                let address = self.checked(pc, r.resolve_list(list).0, in_address);
                self.store_words(list.registers.iter(), address, in_address);
            }

            Operation::Alu { op, sets_flags, d, n, operand } => {
                self.registers[usize::from(d)] = self.follow_alu(op, sets_flags, n, operand, r);
            }
            Operation::Compute { function, d, n, m } if moves_bits(function) => {
                self.registers[usize::from(d)] =
                    Registers::new().compute(function, self.secret(n), self.secret(m));
            }
            Operation::Move { d, m } => self.registers[usize::from(d)] = self.secret(m),
            Operation::MovePair { d, m } => {
                [self.registers[usize::from(d[0])], self.registers[usize::from(d[1])]] =
                    m.map(|m| self.secret(m));
            }
            Operation::TableBranch { address, .. } => {
                let address = r.resolve(address).0;
                if in_address | self.ram.read::<2>(address) != 0 {
                    self.report(SiteKind::Branch, pc, address);
                }
            }
            Operation::HostCall(_) => self.set_all(effects.results, 0),
            operation => {
                let is_secret = self.any_secret(effects.reads());
                if let Some((kind, outcome)) = self.decision(operation, r).filter(|_| is_secret) {
                    self.report(kind, pc, outcome);
                }
                match operation {
                    Operation::CompareBranch { n, .. } if is_secret && r[n] == 0 => {
                        self.declassify_equal(Shadowed { value: 0, secret: self.secret(n) }, r);
                    }
                    _ if effects.results.intersects(RegisterSet::Z) => self.compared.secret = 0,
                    _ => {}
                }
                self.set_all(
                    effects.results,
                    all((is_secret && !step.instruction.is_branch()).into()),
                );
            }
        }
        if step.instruction.loads_pc() && in_address == 0 && self.secret(PC) != 0 {
            self.report(SiteKind::Branch, pc, loaded_target(step, r, ram, self.ram.base));
        }
    }

    /// For an operation whose operands decide its time or its target: the kind of site, and the
    /// outcome this time.
    fn decision(&self, operation: Operation, r: &Registers) -> Option<(SiteKind, u32)> {
        Some(match operation {
            Operation::Divide { signed, n, m, .. } => {
                let [n, m] = [n, m].map(|register| magnitude(r[register], signed));
                (SiteKind::Division, (self.timing.division)(n, m))
            }
            Operation::CompareBranch { n, .. } => (SiteKind::Branch, (r[n] == 0).into()),
            Operation::BranchRegister { m, .. } => (SiteKind::Branch, r[m]),
            _ => return None,
        })
    }

    fn follow_alu(
        &mut self,
        op: Alu,
        sets_flags: bool,
        n: Register,
        operand: Operand,
        r: &Registers,
    ) -> u32 {
        // A shadow is shifted as its value is.
        let in_carry = self.registers[C] != 0;
        let (in_operand, shifted_out) = match operand {
            Operand::Immediate(_) => (0, in_carry),
            Operand::Rotated(_) => (0, false),
            Operand::Shifted { m, shift: kind, amount } => {
                shift(self.secret(m), kind, amount, in_carry)
            }
            Operand::ShiftedByRegister { amount, .. } if self.secret(amount) as u8 != 0 => {
                (u32::MAX, true)
            }
            Operand::ShiftedByRegister { m, shift: kind, amount } => {
                shift(self.secret(m), kind, r[amount] as u8, in_carry)
            }
        };
        let x = Shadowed { value: r[n], secret: self.secret(n) };
        let y = Shadowed { value: r.operand(operand).0, secret: in_operand };
        let secret = self.alu(op, x, y, operand == Operand::register(n));
        if sets_flags && op.is_arithmetic() {
            self.set_arithmetic_flags(op, y, secret);
        } else if sets_flags {
            (self.registers[N], self.registers[Z]) = (secret >> 31, secret);
            self.registers[C] = shifted_out.into();
            self.compared = Shadowed { value: 0, secret };
        }
        secret
    }

    fn secret(&self, register: Register) -> u32 {
        self.registers[usize::from(register)]
    }

    /// Returns `address`, after reporting it if it has `secret` bits.
    #[inline(always)]
    pub(super) fn checked(&mut self, pc: u32, address: u32, secret: u32) -> u32 {
        if secret != 0 {
            self.report(SiteKind::Address, pc, address);
        }
        address
    }

    #[inline(always)]
    pub(super) fn load_words(
        &mut self,
        registers: impl Iterator<Item = Register>,
        mut address: u32,
        in_address: u32,
        ram: &[u8],
    ) {
        for t in registers {
            self.registers[usize::from(t)] = self.ram.load::<4>(address, in_address, ram);
            address = address.wrapping_add(4);
        }
    }

    #[inline(always)]
    pub(super) fn store_words(
        &mut self,
        registers: impl Iterator<Item = Register>,
        mut address: u32,
        in_address: u32,
    ) {
        for t in registers {
            self.ram.store::<4>(address, self.secret(t) | all(in_address));
            address = address.wrapping_add(4);
        }
    }
}

/// Whether each bit of the result is a copy of one bit of an operand, so that the function can be
/// applied to the shadows.
fn moves_bits(function: Function) -> bool {
    matches!(
        function,
        Function::Extract { .. }
            | Function::Insert { .. }
            | Function::Pack { .. }
            | Function::ReverseBytes
            | Function::ReverseInHalves
            | Function::ReverseSignedHalf
            | Function::ReverseBits
    )
}

/// The word of RAM that an instruction is about to load into pc.
fn loaded_target(step: &Step, r: &Registers, ram: &[u8], ram_base: u32) -> u32 {
    let address = match step.instruction.operation {
        Operation::Load { address, .. } => r.resolve(address).0,
        Operation::LoadMultiple(list) => {
            r.resolve_list(list).0.wrapping_add(4 * list.registers.count() - 4)
        }
        _ => return 0,
    };
    let word = ram.get(address.wrapping_sub(ram_base) as usize..).and_then(<[u8]>::first_chunk);
    word.copied().map_or(0, u32::from_le_bytes)
}
