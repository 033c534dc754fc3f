//! What each operation does.

mod alu;
mod compute;
mod float;
mod multiply;
mod transfer;

pub use self::alu::shift;
pub use self::multiply::magnitude;
use super::cache::FlashCache;
use super::instruction::{Instruction, Operation, Special, Transfer};
use super::registers::{Condition, LR, PC, Registers, SP};
use super::timing::Timing;
use super::{CallObserver, FaultKind, Host, Memory, Reply};

/// FPSCR's bits for the rounding mode, flush-to-zero, default NaN and the other half precision.
const FLOAT_MODE: u32 = 0x07c0_0000;
/// FPSCR's condition flags and cumulative exception flags.
const FLOAT_FLAGS: u32 = 0xf000_009f;

/// All that a call in progress can change.
pub struct Processor<'a, 'p> {
    pub registers: Registers,
    pub memory: &'a mut Memory<'p>,
    pub cache: Option<&'a mut FlashCache>,
    pub host: &'a mut dyn Host,
    pub timing: &'static Timing,
    /// The cycles so far that could not be costed at decode time: division, unaligned data, flash
    /// misses and the host's services.
    pub stalls: u64,
    pub lowest_sp: u32,
    pub stack_limit: u32,
}

/// How control continues after an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// Its condition failed.
    Skipped,
    Jump(u32),
}

impl Processor<'_, '_> {
    #[inline(always)]
    pub fn execute(
        &mut self,
        instruction: &Instruction,
        observer: &mut impl CallObserver,
    ) -> Result<Flow, FaultKind> {
        let r = &mut self.registers;
        if instruction.condition != Condition::ALWAYS && !r.passes(instruction.condition) {
            return Ok(Flow::Skipped);
        }
        match instruction.operation {
            Operation::Alu { op, sets_flags, d, n, operand } => {
                r[d] = r.alu(op, sets_flags, r[n], r.operand(operand));
            }
            Operation::Compute { function, d, n, m } => r[d] = r.compute(function, r[n], r[m]),
            Operation::Multiply { product, d, n, m, a } => {
                r[d] = r.multiply(product, r[n], r[m], r[a])
            }
            Operation::LongMultiply { product, low, high, n, m } => {
                r.long_multiply(product, [low, high], r[n], r[m]);
            }
            Operation::Divide { signed, d, n, m } => {
                self.stalls += u64::from((self.timing.division)(
                    magnitude(r[n], signed),
                    magnitude(r[m], signed),
                ));
                r[d] = multiply::divide(signed, r[n], r[m]);
            }

            Operation::Load { size, signed, kind, t, address } => {
                self.load(size, signed, kind, t, address, observer)?
            }
            Operation::Store { size, kind, t, address } => {
                self.store(size, kind, t, address, observer)?
            }
            Operation::LoadPair { t, address } => {
                self.load_words(
                    t.into_iter(),
                    address.base,
                    self.registers.resolve(address),
                    observer,
                )?;
            }
            Operation::StorePair { t, address } => {
                self.store_words(
                    t.into_iter(),
                    address.base,
                    self.registers.resolve(address),
                    observer,
                )?;
            }
            Operation::LoadMultiple(list) => {
                self.load_words(
                    list.registers.iter(),
                    list.base,
                    self.registers.resolve_list(list),
                    observer,
                )?;
            }
            Operation::StoreMultiple(list) => {
                self.store_words(
                    list.registers.iter(),
                    list.base,
                    self.registers.resolve_list(list),
                    observer,
                )?;
            }

            Operation::Branch { target, link } => return Ok(self.jump(instruction, target, link)),
            Operation::CompareBranch { n, if_zero, target } => {
                return Ok(if (r[n] == 0) == if_zero { Flow::Jump(target) } else { Flow::Skipped });
            }
            Operation::BranchRegister { m, offset, link, exchange } => {
                let target = thumb(r[m].wrapping_add(offset) | u32::from(!exchange))?;
                return Ok(self.jump(instruction, target, link));
            }
            Operation::TableBranch { size, address } => {
                let entry =
                    self.read(self.registers.resolve(address).0, size, Transfer::Plain, observer)?;
                return Ok(Flow::Jump(instruction.next().wrapping_add(2 * entry)));
            }

            Operation::Float { op, d, n, m } => r[d] = r.float(op, r[d], r[n], r[m]),
            Operation::Move { d, m } => r[d] = r[m],
            Operation::MovePair { d, m } => (r[d[0]], r[d[1]]) = (r[m[0]], r[m[1]]),

            Operation::ReadSpecial { d, special } => r[d] = r.read_special(special),
            Operation::WriteSpecial { special, n } => r.write_special(special, r[n])?,
            Operation::CopyFloatFlags => r.set_nzcv(r.fpscr),
            Operation::ClearExclusive => r.exclusive = false,
            Operation::IfThen(_) | Operation::Barrier { .. } | Operation::Nop => {}
            Operation::HostCall(service) => self.call_host(service)?,
            Operation::Fault(kind) => return Err(kind),
        }
        // The stack pointer's lowest two bits are always 0.
        self.registers[SP] &= !3;
        self.move_stack(self.registers[SP])?;
        match instruction.loads_pc() {
            true => Ok(Flow::Jump(thumb(self.registers[PC])?)),
            false => Ok(Flow::Next),
        }
    }

    #[inline(always)]
    fn jump(&mut self, instruction: &Instruction, target: u32, link: bool) -> Flow {
        if link {
            self.registers[LR] = instruction.next() | 1;
        }
        Flow::Jump(target)
    }

    #[inline(always)]
    fn move_stack(&mut self, sp: u32) -> Result<(), FaultKind> {
        if sp < self.lowest_sp {
            if sp < self.stack_limit {
                return Err(FaultKind::StackOverflow { address: sp });
            }
            self.lowest_sp = sp;
        }
        Ok(())
    }

    fn call_host(&mut self, service: u8) -> Result<(), FaultKind> {
        let arguments = [0, 1, 2, 3].map(|register| self.registers[register]);
        match self.host.serve(service, arguments, self.memory)? {
            Reply::Resume { result, cycles } => {
                self.registers[0] = result;
                self.stalls += u64::from(cycles);
                Ok(())
            }
            Reply::Stop => Err(FaultKind::Stopped { service }),
        }
    }
}

/// A branch's target without its Thumb bit, which it must have.
#[inline(always)]
fn thumb(address: u32) -> Result<u32, FaultKind> {
    if address & 1 == 1 { Ok(address - 1) } else { Err(FaultKind::NotThumb { address }) }
}

impl Registers {
    pub fn read_special(&self, special: Special) -> u32 {
        match special {
            Special::Status { nzcvq, ge } => {
                let top = self.nzcv() << 28 | u32::from(self.saturated) << 27;
                u32::from(nzcvq) * top + u32::from(ge) * (u32::from(self.greater_or_equal) << 16)
            }
            Special::FloatStatus => self.fpscr,
            Special::Plain { register, mask } => self[register] & mask,
        }
    }

    pub fn write_special(&mut self, special: Special, value: u32) -> Result<(), FaultKind> {
        match special {
            Special::Status { nzcvq, ge } => {
                if nzcvq {
                    self.set_nzcv(value);
                    self.saturated = value >> 27 & 1 == 1;
                }
                if ge {
                    self.greater_or_equal = (value >> 16 & 0xf) as u8;
                }
            }
            Special::FloatStatus if value & FLOAT_MODE != 0 => return Err(FaultKind::FloatMode),
            Special::FloatStatus => self.fpscr = value & FLOAT_FLAGS,
            Special::Plain { register, mask } => self[register] = value & mask,
        }
        Ok(())
    }
}
