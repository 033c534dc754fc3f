//! The interpreter's loop.

use super::block::{CodeBlock, Step};
use super::execute::{Flow, Processor};
use super::instruction::Operation;
use super::registers::{LR, SP};
use super::shortcut::{self, Bus, Form, Shortcut};
use super::timing::Cost;
use super::{Access, Branch, BranchKind, CallObserver, Fault, FaultKind};

/// The address to which a call returns. No core can have code there.
pub const RETURN: u32 = 0xffff_fffe;

impl Processor<'_, '_> {
    /// Runs from the address `start` until a branch to [`RETURN`], and gives the cycles.
    pub fn run(
        &mut self,
        start: u32,
        max_cycles: u64,
        observer: &mut impl CallObserver,
    ) -> Result<u64, Fault> {
        let program = self.memory.program;
        let (mut from, mut to, mut cycles) = (start, start, 0);
        while to != RETURN {
            if cycles + self.stalls > max_cycles {
                return Err(self.fault(FaultKind::OutOfCycles, from));
            }
            let Some(mut block) = program.block(to) else {
                let kind = FaultKind::BadAddress { access: Access::Execute, address: to };
                return Err(self.fault(kind, from));
            };
            if let Some(cache) = &mut self.cache {
                cache.jump(to);
            }
            (from, to) = loop {
                match self.run_block(block, &mut cycles, observer)? {
                    Some(branch) => break branch,
                    None => block = block.rest(&program.flash),
                }
            };
        }
        Ok(cycles + self.stalls)
    }

    /// Runs up to a taken branch, and gives its address and its target.
    #[inline(always)]
    fn run_block(
        &mut self,
        block: &CodeBlock,
        cycles: &mut u64,
        observer: &mut impl CallObserver,
    ) -> Result<Option<(u32, u32)>, Fault> {
        let mut next = 0;
        // For the steps that ran without a shortcut: their actual cycles, and the cycles that the
        // block's total assumed for them.
        let (mut actual, mut counted) = (0, 0);
        loop {
            let index = self.run_shortcuts(block, next, observer);
            let Some(step) = block.steps.get(index) else {
                *cycles += u64::from(block.cycles - counted + actual);
                return Ok(None);
            };
            let (flow, cost) = self.run_step(step, &block.shortcuts[index], observer)?;
            actual += cost;
            if let Flow::Jump(to) = flow {
                *cycles += u64::from(step.elapsed - counted + actual);
                observer.branched(branch(step, to, self.registers[SP], *cycles + self.stalls));
                return Ok(Some((step.instruction.address, to)));
            }
            counted += u32::from(step.counted);
            next = index + 1;
        }
    }

    /// Runs a step that has no shortcut, or whose shortcut declined. It returns the cycles from the
    /// core's table.
    #[inline(always)]
    fn run_step(
        &mut self,
        step: &Step,
        shortcut: &Shortcut,
        observer: &mut impl CallObserver,
    ) -> Result<(Flow, u32), Fault> {
        let (instruction, stalls) = (&step.instruction, self.stalls);
        if let Some(cache) = &mut self.cache {
            self.stalls += cache.fetch(instruction.next());
        }
        observer.will_execute(step, &self.registers, self.memory);
        let flow = match shortcut.form {
            Form::Branch => Flow::Jump(shortcut.value),
            _ => self
                .execute(instruction, observer)
                .map_err(|kind| self.fault(kind, instruction.address))?,
        };
        let Cost { executed, skipped, unaligned_target } = step.cost;
        let cost = u32::from(match flow {
            Flow::Skipped => skipped,
            Flow::Jump(to)
                if unaligned_target != 0 && self.memory.program.flash.is_unaligned_wide(to) =>
            {
                executed + unaligned_target
            }
            _ => executed,
        });
        let stalled = self.stalls.wrapping_sub(stalls) as u32;
        observer.retired(instruction.address, cost.wrapping_add(stalled), self.registers[SP]);
        Ok((flow, cost))
    }

    /// Runs shortcuts from the step `first` on, and returns the index of the first step that they
    /// could not run.
    #[inline(always)]
    fn run_shortcuts(
        &mut self,
        block: &CodeBlock,
        first: usize,
        observer: &mut impl CallObserver,
    ) -> usize {
        let program = self.memory.program;
        let mut bus = Bus {
            ram_base: self.memory.ram_base,
            ram: &mut self.memory.ram,
            lowest_sp: self.lowest_sp,
            flash_base: program.flash.base,
            flash: if self.cache.is_some() { &[] } else { &program.flash.bytes },
        };
        let rest = block.shortcuts[first..].iter();
        block.shortcuts.len() - shortcut::run(&mut self.registers, &mut bus, observer, rest)
    }

    #[cold]
    pub fn fault(&self, kind: FaultKind, pc: u32) -> Fault {
        Fault { kind, pc, lr: self.registers[LR] }
    }
}

#[inline(always)]
fn branch(step: &Step, to: u32, sp: u32, elapsed: u64) -> Branch {
    let kind = match step.instruction.operation {
        Operation::Branch { link: true, .. } | Operation::BranchRegister { link: true, .. } => {
            BranchKind::Call
        }
        Operation::Branch { .. }
        | Operation::CompareBranch { .. }
        | Operation::TableBranch { .. } => BranchKind::Jump,
        _ => BranchKind::Indirect,
    };
    Branch { kind, from: step.instruction.address, next: step.instruction.next(), to, sp, elapsed }
}
