//! Blocks of instructions, which are decoded and given their cycle costs once.

use std::sync::OnceLock;

use super::decode::Decoder;
use super::effects::Effects;
use super::flash::FlashMemory;
use super::instruction::{Instruction, Operation};
use super::registers::RegisterSet;
use super::shortcut::{self, Shortcut};
use super::timing::{Cost, Pipeline};

/// A block is cut after this many instructions, so that little is decoded that never runs.
const LONGEST: usize = 256;

/// The instructions from a branch's target up to the next unconditional branch. A conditional
/// branch that is taken leaves the block early.
pub struct CodeBlock {
    pub steps: Vec<Step>,
    /// One for each step.
    pub shortcuts: Vec<Shortcut>,
    /// The cycles of all the steps, if no branch is taken.
    pub cycles: u32,
    end: (Decoder, Pipeline),
    rest: OnceLock<Box<CodeBlock>>,
}

/// An instruction in a block.
pub struct Step {
    pub instruction: Instruction,
    pub effects: Effects,
    pub cost: Cost,
    /// The cycles that the block's total assumes for it: a branch as not taken, and anything else
    /// as executed.
    pub counted: u8,
    /// The counted cycles of the steps before it.
    pub elapsed: u32,
}

impl CodeBlock {
    pub fn at(flash: &FlashMemory, address: u32) -> Self {
        Self::decode(flash, (Decoder::at(address), Pipeline::default()))
    }

    /// The next block, for one that was cut at its maximum length.
    pub fn rest(&self, flash: &FlashMemory) -> &CodeBlock {
        self.rest.get_or_init(|| Box::new(Self::decode(flash, self.end)))
    }

    fn decode(flash: &FlashMemory, (mut decoder, mut pipeline): (Decoder, Pipeline)) -> Self {
        let (mut steps, mut cycles) = (Vec::new(), 0);
        while steps.len() < LONGEST {
            let instruction = decoder.next(flash);
            let cost = pipeline.issue(flash.core.timing(), instruction);
            let counted = if instruction.is_branch() { cost.skipped } else { cost.executed };
            let effects = Effects::of(&instruction.operation);
            steps.push(Step { instruction, effects, cost, counted, elapsed: cycles });
            cycles += u32::from(counted);
            if leaves(&instruction) && !instruction.is_conditional() {
                break;
            }
        }
        let shortcuts = shortcuts(flash, &steps);
        Self { steps, shortcuts, cycles, end: (decoder, pipeline), rest: OnceLock::new() }
    }
}

fn leaves(instruction: &Instruction) -> bool {
    instruction.is_branch() || matches!(instruction.operation, Operation::Fault(_))
}

/// Chooses each step's shortcut. It works backwards, to know which flags are live: those that may
/// be read before they are written again. Most flags are not live, and need not be computed.
fn shortcuts(flash: &FlashMemory, steps: &[Step]) -> Vec<Shortcut> {
    let mut live = RegisterSet::NZCV;
    let mut shortcuts = Vec::with_capacity(steps.len());
    for step in steps.iter().rev() {
        let Step { instruction, effects, .. } = step;
        shortcuts.push(Shortcut::of(flash, step, effects.results.intersects(live)));
        live = match instruction.is_branch() || instruction.is_conditional() {
            true => RegisterSet::NZCV,
            false => ((live - effects.results) | effects.operands) & RegisterSet::NZCV,
        };
    }
    shortcuts.reverse();
    shortcut::link(&mut shortcuts);
    shortcuts
}
