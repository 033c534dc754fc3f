//! Multiplication and division.

use crate::cortex::instruction::{LongProduct, Product};
use crate::cortex::registers::{Register, Registers};

#[inline(always)]
fn signed(value: u32) -> i64 {
    (value as i32).into()
}

#[inline(always)]
fn half(value: u32, top: bool) -> i64 {
    (if top { (value >> 16) as i16 } else { value as i16 }).into()
}

/// The product of the bottom halves, plus or minus that of the top halves.
#[inline(always)]
fn dual(n: u32, m: u32, subtract: bool, exchange: bool) -> i64 {
    let (bottom, top) = (half(n, false) * half(m, exchange), half(n, true) * half(m, !exchange));
    if subtract { bottom - top } else { bottom + top }
}

/// An operand's absolute value, on which a division's time depends.
pub fn magnitude(value: u32, is_signed: bool) -> u32 {
    if is_signed { (value as i32).unsigned_abs() } else { value }
}

/// The quotient, rounded toward zero. Division by zero gives 0, since its trap is off by default.
pub fn divide(is_signed: bool, n: u32, m: u32) -> u32 {
    match is_signed {
        true => signed(n).checked_div(signed(m)).unwrap_or(0) as u32,
        false => n.checked_div(m).unwrap_or(0),
    }
}

impl Registers {
    #[inline(always)]
    pub fn multiply(&mut self, product: Product, n: u32, m: u32, a: u32) -> u32 {
        match product {
            Product::Add => a.wrapping_add(n.wrapping_mul(m)),
            Product::SettingFlags => {
                let result = n.wrapping_mul(m);
                self.set_negative_and_zero(result);
                result
            }
            Product::Subtract => a.wrapping_sub(n.wrapping_mul(m)),
            Product::Halves { n_top, m_top } => self.accumulate(half(n, n_top) * half(m, m_top), a),
            Product::WordByHalf { m_top } => self.accumulate((signed(n) * half(m, m_top)) >> 16, a),
            Product::Dual { subtract, exchange } => {
                self.accumulate(dual(n, m, subtract, exchange), a)
            }
            Product::TopWord { subtract, round } => {
                let product = signed(n) * signed(m);
                let start = signed(a) << 32 | i64::from(round) << 31;
                (start.wrapping_add(if subtract { -product } else { product }) >> 32) as u32
            }
            Product::AbsoluteDifferences => {
                let pairs = n.to_le_bytes().into_iter().zip(m.to_le_bytes());
                pairs.fold(a, |sum, (x, y)| sum.wrapping_add(x.abs_diff(y).into()))
            }
        }
    }

    /// Adds, and sets the Q flag if the sum does not fit.
    #[inline(always)]
    fn accumulate(&mut self, product: i64, a: u32) -> u32 {
        let sum = product + signed(a);
        self.saturated |= sum != signed(sum as u32);
        sum as u32
    }

    #[inline(always)]
    pub fn long_multiply(
        &mut self,
        product: LongProduct,
        [low, high]: [Register; 2],
        n: u32,
        m: u32,
    ) {
        let whole = |is_signed| match is_signed {
            true => (signed(n) * signed(m)) as u64,
            false => u64::from(n) * u64::from(m),
        };
        let (old_low, old_high) = (u64::from(self[low]), u64::from(self[high]));
        let old = old_high << 32 | old_low;
        let result = match product {
            LongProduct::Plain { signed } => whole(signed),
            LongProduct::Accumulate { signed } => old.wrapping_add(whole(signed)),
            LongProduct::AddBoth => whole(false) + old_low + old_high,
            LongProduct::Halves { n_top, m_top } => {
                old.wrapping_add_signed(half(n, n_top) * half(m, m_top))
            }
            LongProduct::Dual { subtract, exchange } => {
                old.wrapping_add_signed(dual(n, m, subtract, exchange))
            }
        };
        (self[low], self[high]) = (result as u32, (result >> 32) as u32);
    }
}
