//! Calling a function.

use std::ops::Range;

use super::cache::FlashCache;
use super::execute::Processor;
use super::registers::{LR, Registers, SP};
use super::run::RETURN;
use super::{CallObserver, Fault, Firmware, Host, Memory};

/// A function to call.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// The function's address, with or without its Thumb bit.
    pub function: u32,
    /// Its arguments. The first four go in r0 to r3, and the rest on the stack.
    pub arguments: &'a [u32],
    /// The RAM that the stack may use. It grows down from the end.
    pub stack: Range<u32>,
    /// The cycles after which the call is given up.
    pub max_cycles: u64,
}

/// What a call gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// r0.
    pub result: u32,
    /// Cycles from the function's first instruction to its return, both included.
    pub cycles: u64,
    /// How far the stack pointer went below its value at the function's first instruction.
    pub stack_bytes: u32,
}

/// A core with its memory.
///
/// Only RAM and the flash cache persist from call to call. A clone copies both, so calls on clones
/// of one machine give the same cycles on any thread.
#[derive(Clone)]
pub struct Machine<'p> {
    /// Flash and RAM.
    pub memory: Memory<'p>,
    cache: Option<FlashCache>,
}

impl<'p> Machine<'p> {
    /// A machine with zeroed RAM at the addresses `ram`, and an empty flash cache. RAM starts at a
    /// multiple of 4.
    pub fn new(program: &'p Firmware, ram: Range<u32>) -> Self {
        Self {
            memory: Memory { program, ram_base: ram.start, ram: vec![0; ram.len()] },
            cache: program.flash.core.timing().flash_cache.map(FlashCache::new),
        }
    }

    /// Runs a function until it returns.
    pub fn call(&mut self, call: &Call, host: &mut dyn Host) -> Result<Outcome, Fault> {
        self.call_observed(call, host, &mut ())
    }

    /// The same as [`call`](Self::call), with the same cycles, while `observer` watches.
    pub fn call_observed(
        &mut self,
        call: &Call,
        host: &mut dyn Host,
        observer: &mut impl CallObserver,
    ) -> Result<Outcome, Fault> {
        let start = call.function & !1;
        let (in_registers, on_stack) = call.arguments.split_at(call.arguments.len().min(4));
        let stacked: Vec<u8> = on_stack.iter().flat_map(|word| word.to_le_bytes()).collect();
        // The procedure call standard keeps the stack pointer at a multiple of 8.
        let sp = call.stack.end.wrapping_sub(stacked.len() as u32) & !7;
        self.memory.write(sp, &stacked).map_err(|kind| Fault { kind, pc: start, lr: 0 })?;

        let mut registers = Registers::new();
        for (register, &argument) in (0..).zip(in_registers) {
            registers[register] = argument;
        }
        (registers[SP], registers[LR]) = (sp, RETURN | 1);
        let mut processor = Processor {
            registers,
            timing: self.memory.program.flash.core.timing(),
            memory: &mut self.memory,
            cache: self.cache.as_mut(),
            host,
            stalls: 0,
            lowest_sp: sp,
            stack_limit: call.stack.start,
        };
        let cycles = processor.run(start, call.max_cycles, observer)?;
        Ok(Outcome {
            result: processor.registers[0],
            cycles,
            stack_bytes: sp - processor.lowest_sp,
        })
    }
}
