//! Propagates taint through instructions that ran as shortcuts. `n` and `m` are the values that
//! those registers had before the instruction.

use super::secret_bits::{Shadowed, all, upward};
use super::{SiteKind, Taint};
use crate::cortex::instruction::Alu;
use crate::cortex::registers::{Condition, RegisterSet, Registers, ZERO};
use crate::cortex::shortcut::{Form, Shortcut};

impl Taint {
    /// `form` is a constant wherever this is inlined, so only one arm is left.
    #[inline(always)]
    pub(super) fn follow_shortcut(
        &mut self,
        form: Form,
        it: &Shortcut,
        [n, m]: [u32; 2],
        r: &Registers,
        ram: &[u8],
    ) {
        let [d, a] = [it.d, it.a].map(usize::from);
        let (in_n, in_m) = (self.registers[usize::from(it.n)], self.registers[usize::from(it.m)]);
        let (in_d, in_a) = (self.registers[d], self.registers[a]);
        match form {
            Form::General | Form::Nop | Form::MoveStack => {}
            Form::Branch => {
                if self.has_secret_flags() {
                    self.note_untaken_branch(it, r);
                }
            }

            Form::Eor => self.masked(it, Alu::Eor, false, n, m),
            Form::Orr => self.masked(it, Alu::Orr, false, n, m),
            Form::And => self.masked(it, Alu::And, false, n, m),
            Form::Bic => self.masked(it, Alu::Bic, false, n, m),
            Form::Orn => self.masked(it, Alu::Orn, false, n, m),
            Form::Add | Form::Sub | Form::Rsb => self.masked(it, Alu::Add, false, n, m),
            Form::Adc => self.masked(it, Alu::Adc, false, n, m),
            Form::Sbc => self.masked(it, Alu::Sbc, false, n, m),
            Form::Adds => self.masked(it, Alu::Add, true, n, m),
            Form::Subs => self.masked(it, Alu::Sub, true, n, m),
            Form::Adcs => self.masked(it, Alu::Adc, true, n, m),
            Form::Sbcs => self.masked(it, Alu::Sbc, true, n, m),
            Form::AddSigned if it.n == ZERO => self.registers[d] = it.signed_field(in_m),
            Form::AddSigned => self.registers[d] = upward(in_n | it.signed_field(in_m)),
            Form::Merge => self.registers[d] = in_n & !it.value | it.masked(in_m),
            Form::AddHalves | Form::SubHalves => {
                self.registers[d] = all(in_n | in_m);
                self.set_all(RegisterSet::GE, in_n | in_m);
            }

            Form::Multiply => self.registers[d] = upward(in_n | in_m | in_a),
            Form::MultiplyHalves | Form::MultiplyWordByHalf | Form::MultiplyDual => {
                self.registers[d] = all(in_n | in_m | in_a);
            }
            Form::MultiplyLong => [self.registers[d], self.registers[a]] = [all(in_n | in_m); 2],
            Form::MultiplyAddLong => {
                [self.registers[d], self.registers[a]] = [all(in_n | in_m | in_d | in_a); 2];
            }

            Form::LoadStack => self.registers[d] = self.ram.read::<4>(n.wrapping_add(it.value)),
            Form::StoreStack => self.ram.store::<4>(n.wrapping_add(it.value), in_d),
            Form::LoadWord => self.registers[d] = self.load::<4>(it, n, m, ram),
            Form::LoadHalf => self.registers[d] = self.load::<2>(it, n, m, ram),
            Form::LoadSignedHalf => self.registers[d] = self.load::<2>(it, n, m, ram) as i16 as u32,
            Form::LoadByte => self.registers[d] = self.load::<1>(it, n, m, ram),
            Form::StoreWord => self.store::<4>(it, n, m),
            Form::StoreHalf => self.store::<2>(it, n, m),
            Form::StoreByte => self.store::<1>(it, n, m),
            Form::LoadPair => {
                let address = self.checked(it.address, n.wrapping_add(it.value), in_n);
                self.load_words([it.d, it.a].into_iter(), address, in_n, ram);
            }
            Form::StorePair => {
                let address = self.checked(it.address, n.wrapping_add(it.value), in_n);
                self.store_words([it.d, it.a].into_iter(), address, in_n);
            }
            Form::LoadList => {
                let address = self.checked(it.address, it.list_start(n), in_n);
                self.load_words(RegisterSet(it.value.into()).iter(), address, in_n, ram);
            }
            Form::StoreList => {
                let address = self.checked(it.address, it.list_start(n), in_n);
                self.store_words(RegisterSet(it.value.into()).iter(), address, in_n);
            }
        }
    }

    #[inline(never)]
    fn note_untaken_branch(&mut self, it: &Shortcut, r: &Registers) {
        if self.any_secret(Condition(it.a).flags()) {
            self.report(SiteKind::Branch, it.address, 0);
            self.declassify_after_branch(Condition(it.a), r);
        }
    }

    #[inline(always)]
    fn masked(&mut self, it: &Shortcut, op: Alu, sets_flags: bool, n: u32, m: u32) {
        let x = Shadowed { value: n, secret: self.registers[usize::from(it.n)] };
        let y =
            Shadowed { value: it.masked(m), secret: it.masked(self.registers[usize::from(it.m)]) };
        let secret = self.alu(op, x, y, it.n == it.m && it.a == 32);
        self.registers[usize::from(it.d)] = secret;
        if sets_flags {
            self.set_arithmetic_flags(op, y, secret);
        }
    }

    /// The address of a load or a store, and its secret bits.
    #[inline(always)]
    fn place(&mut self, it: &Shortcut, n: u32, m: u32) -> (u32, u32) {
        let secret = self.registers[usize::from(it.n)] | self.registers[usize::from(it.m)];
        (self.checked(it.address, it.place(n, m), secret), secret)
    }

    #[inline(always)]
    fn load<const N: usize>(&mut self, it: &Shortcut, n: u32, m: u32, ram: &[u8]) -> u32 {
        let (address, secret) = self.place(it, n, m);
        self.ram.load::<N>(address, secret, ram)
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, it: &Shortcut, n: u32, m: u32) {
        let (address, secret) = self.place(it, n, m);
        self.ram.store::<N>(address, self.registers[usize::from(it.d)] | all(secret));
    }
}
