//! What each form does.

use super::{Bus, Shortcut};
use crate::cortex::Access;
use crate::cortex::instruction::{Alu, Function, Lanes, LongProduct, Overflow, Product};
use crate::cortex::registers::{Condition, RegisterSet, Registers, SP};

/// Told of each load and store: its address and its bytes.
pub trait Report: FnOnce(Access, u32, u32) {}

impl<F: FnOnce(Access, u32, u32)> Report for F {}

/// A form, as a type.
pub trait Perform {
    const FORM: Form;

    /// Runs the instruction, or declines: changes nothing and gives `None`.
    fn perform(it: &Shortcut, r: &mut Registers, bus: &mut Bus, report: impl Report) -> Option<()>;
}

/// Defines `Form`, a type for each form, and a macro that passes all their names to another.
macro_rules! forms {
    ($dollar:tt |$it:ident, $r:ident, $bus:ident, $report:ident|
        $($(#[$doc:meta])* $form:ident => $body:expr,)*
    ) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Form {
            $($(#[$doc])* $form,)*
        }

        $(pub struct $form;

        impl Perform for $form {
            const FORM: Form = Form::$form;

            #[inline(always)]
            #[allow(unused_variables, clippy::unit_arg)]
            fn perform($it: &Shortcut, $r: &mut Registers, $bus: &mut Bus, $report: impl Report) -> Option<()> {
                Some($body)
            }
        })*

        macro_rules! for_all_forms {
            ($dollar callback:ident $dollar($dollar given:tt)*) => {
                $dollar callback!($dollar($dollar given)* all: [$($form)*]);
            };
        }
        pub(super) use for_all_forms;
    };
}

forms! { $ |it, r, bus, report|
    /// The instruction has no shortcut.
    General => None?,
    Nop => (),
    /// `b`, with its condition in `a`. It declines if it is taken.
    Branch => (!r.passes(Condition(it.a))).then_some(())?,

    /// With `n` as `ZERO`, this is a move.
    Eor => alu(it, r, Alu::Eor, false),
    Orr => alu(it, r, Alu::Orr, false),
    And => alu(it, r, Alu::And, false),
    Bic => alu(it, r, Alu::Bic, false),
    Orn => alu(it, r, Alu::Orn, false),
    Add => alu(it, r, Alu::Add, false),
    Sub => alu(it, r, Alu::Sub, false),
    Rsb => alu(it, r, Alu::Rsb, false),
    Adc => alu(it, r, Alu::Adc, false),
    Sbc => alu(it, r, Alu::Sbc, false),
    Adds => alu(it, r, Alu::Add, true),
    Subs => alu(it, r, Alu::Sub, true),
    Adcs => alu(it, r, Alu::Adc, true),
    Sbcs => alu(it, r, Alu::Sbc, true),
    AddSigned => r[it.d] = r[it.n].wrapping_add(it.signed_field(r[it.m])),
    /// The bits of `n` outside the mask, and the operand inside it.
    Merge => r[it.d] = r[it.n] & !it.value | it.masked(r[it.m]),
    AddHalves => halves(it, r, Lanes::Add16),
    SubHalves => halves(it, r, Lanes::Sub16),

    /// The two lowest bits of `value` are a multiplication's options.
    Multiply => multiply(it, r, Product::Add),
    MultiplyHalves => multiply(it, r, Product::Halves { n_top: it.value & 2 != 0, m_top: it.value & 1 != 0 }),
    MultiplyWordByHalf => multiply(it, r, Product::WordByHalf { m_top: it.value != 0 }),
    MultiplyDual => multiply(it, r, Product::Dual { subtract: it.value & 2 != 0, exchange: it.value & 1 != 0 }),
    /// `d` is the low word, and `a` the high one.
    MultiplyLong => long_multiply(it, r, LongProduct::Plain { signed: it.value != 0 }),
    MultiplyAddLong => long_multiply(it, r, LongProduct::Accumulate { signed: it.value != 0 }),

    LoadStack => r[it.d] = u32::from_le_bytes(*bus.ram(r[SP].wrapping_add(it.value))?),
    StoreStack => *bus.ram(r[SP].wrapping_add(it.value))? = r[it.d].to_le_bytes(),
    LoadWord => r[it.d] = u32::from_le_bytes(load(it, r, bus, report)?),
    LoadHalf => r[it.d] = u16::from_le_bytes(load(it, r, bus, report)?).into(),
    LoadSignedHalf => r[it.d] = i16::from_le_bytes(load(it, r, bus, report)?) as u32,
    LoadByte => r[it.d] = u8::from_le_bytes(load(it, r, bus, report)?).into(),
    StoreWord => store(it, r, bus, report, r[it.d].to_le_bytes())?,
    StoreHalf => store(it, r, bus, report, (r[it.d] as u16).to_le_bytes())?,
    StoreByte => store(it, r, bus, report, [r[it.d] as u8])?,
    /// `ldrd` and `strd`, with the second register in `a`.
    LoadPair => load_pair(it, r, bus, report)?,
    StorePair => store_pair(it, r, bus, report)?,
    /// `ldm`, `stm`, `pop` and `push`, of the `a` registers in the mask `value`.
    LoadList => load_list(it, r, bus, report)?,
    StoreList => store_list(it, r, bus, report)?,
    /// Adds `value` to the stack pointer. It declines to go deeper than the call has been.
    MoveStack => r[SP] = Some(r[SP].wrapping_add(it.value)).filter(|&sp| sp >= bus.lowest_sp)?,
}

#[inline(always)]
fn alu(it: &Shortcut, r: &mut Registers, op: Alu, sets_flags: bool) {
    r[it.d] = r.alu(op, sets_flags, r[it.n], (it.masked(r[it.m]), false));
}

#[inline(always)]
fn halves(it: &Shortcut, r: &mut Registers, lanes: Lanes) {
    let function = Function::Parallel { lanes, signed: it.value != 0, overflow: Overflow::Wrap };
    r[it.d] = r.compute(function, r[it.n], r[it.m]);
}

#[inline(always)]
fn multiply(it: &Shortcut, r: &mut Registers, product: Product) {
    r[it.d] = r.multiply(product, r[it.n], r[it.m], r[it.a]);
}

#[inline(always)]
fn long_multiply(it: &Shortcut, r: &mut Registers, product: LongProduct) {
    r.long_multiply(product, [it.d, it.a], r[it.n], r[it.m]);
}

#[inline(always)]
fn step_base(it: &Shortcut, r: &mut Registers) {
    r[it.n] = r[it.n].wrapping_add_signed(it.step.into());
}

#[inline(always)]
fn load<const N: usize>(
    it: &Shortcut,
    r: &mut Registers,
    bus: &mut Bus,
    report: impl Report,
) -> Option<[u8; N]> {
    let address = it.place(r[it.n], r[it.m]);
    let bytes = bus.read(address)?;
    step_base(it, r);
    report(Access::Read, address, N as u32);
    Some(bytes)
}

#[inline(always)]
fn store<const N: usize>(
    it: &Shortcut,
    r: &mut Registers,
    bus: &mut Bus,
    report: impl Report,
    bytes: [u8; N],
) -> Option<()> {
    let address = it.place(r[it.n], r[it.m]);
    *bus.ram(address)? = bytes;
    step_base(it, r);
    report(Access::Write, address, N as u32);
    Some(())
}

#[inline(always)]
fn load_pair(it: &Shortcut, r: &mut Registers, bus: &mut Bus, report: impl Report) -> Option<()> {
    let address = r[it.n].wrapping_add(it.value);
    let [first, second] = *bus.words(address, 2)?.first_chunk()?;
    step_base(it, r);
    (r[it.d], r[it.a]) = (u32::from_le_bytes(first), u32::from_le_bytes(second));
    report(Access::Read, address, 8);
    Some(())
}

#[inline(always)]
fn store_pair(it: &Shortcut, r: &mut Registers, bus: &mut Bus, report: impl Report) -> Option<()> {
    let address = r[it.n].wrapping_add(it.value);
    *bus.words(address, 2)?.first_chunk_mut()? = [r[it.d].to_le_bytes(), r[it.a].to_le_bytes()];
    step_base(it, r);
    report(Access::Write, address, 8);
    Some(())
}

#[inline(always)]
fn load_list(it: &Shortcut, r: &mut Registers, bus: &mut Bus, report: impl Report) -> Option<()> {
    let address = it.list_start(r[it.n]);
    let words = bus.words(address, it.a)?;
    step_base(it, r);
    for (word, t) in words.iter().zip(RegisterSet(it.value.into()).iter()) {
        r[t] = u32::from_le_bytes(*word);
    }
    report(Access::Read, address, 4 * u32::from(it.a));
    Some(())
}

#[inline(always)]
fn store_list(it: &Shortcut, r: &mut Registers, bus: &mut Bus, report: impl Report) -> Option<()> {
    let address = it.list_start(r[it.n]);
    if it.n == SP && address < bus.lowest_sp {
        return None;
    }
    for (word, t) in bus.words(address, it.a)?.iter_mut().zip(RegisterSet(it.value.into()).iter()) {
        *word = r[t].to_le_bytes();
    }
    step_base(it, r);
    report(Access::Write, address, 4 * u32::from(it.a));
    Some(())
}
