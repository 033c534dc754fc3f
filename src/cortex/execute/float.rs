//! Single-precision arithmetic in the default mode: round to nearest, with subnormal numbers.
//!
//! IEEE 754 fixes every result that is a number, so the host computes it. Which NaN comes out is
//! ARM's choice, and is made here. FPSCR's cumulative exception flags are not kept.

use super::compute::{clamp, field};
use crate::cortex::instruction::{Fixed, Float, Rounding};
use crate::cortex::registers::Registers;

const SIGN: u32 = 1 << 31;
const QUIET: u32 = 1 << 22;
const INFINITY: u32 = 0x7f80_0000;
const DEFAULT_NAN: u32 = INFINITY | QUIET;

fn is_nan(bits: u32) -> bool {
    bits & !SIGN > INFINITY
}

fn is_quiet_nan(bits: u32) -> bool {
    bits & DEFAULT_NAN == DEFAULT_NAN
}

fn negate_if(negate: bool, bits: u32) -> u32 {
    bits ^ u32::from(negate) << 31
}

/// `function` of the operands, with the manual's FPProcessNaNs: the first signalling NaN is passed
/// on, or else the first quiet one.
fn apply<const N: usize>(operands: [u32; N], function: impl Fn([f32; N]) -> f32) -> u32 {
    let nans = operands.into_iter().filter(|&bits| is_nan(bits));
    if let Some(nan) = nans.min_by_key(|&bits| is_quiet_nan(bits)) {
        return nan | QUIET;
    }
    let result = function(operands.map(f32::from_bits));
    if result.is_nan() { DEFAULT_NAN } else { result.to_bits() }
}

fn fused_multiply_add(d: u32, n: u32, m: u32) -> u32 {
    let zero_by_infinity = matches!((n & !SIGN, m & !SIGN), (0, INFINITY) | (INFINITY, 0));
    if is_quiet_nan(d) && zero_by_infinity {
        return DEFAULT_NAN;
    }
    apply([d, n, m], |[d, n, m]| n.mul_add(m, d))
}

/// A number wins over a quiet NaN, and +0 is above −0.
fn extreme(maximum: bool, n: u32, m: u32) -> u32 {
    match (is_quiet_nan(n), is_quiet_nan(m)) {
        (true, false) if !is_nan(m) => m,
        (false, true) if !is_nan(n) => n,
        _ => apply([n, m], |[n, m]| if n.total_cmp(&m).is_gt() == maximum { n } else { m }),
    }
}

fn round(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::TiesAway => value.round(),
        Rounding::TiesEven => value.round_ties_even(),
        Rounding::Up => value.ceil(),
        Rounding::Down => value.floor(),
        Rounding::TowardZero => value.trunc(),
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// To IEEE 754's binary16, whose subnormal numbers have the exponent −14 and ten fraction bits.
fn to_half(bits: u32) -> u32 {
    let magnitude = if is_nan(bits) {
        0x7e00 | bits >> 13 & 0x1ff
    } else {
        let exponent = ((bits >> 23 & 0xff) as i32 - 127).clamp(-14, 16);
        let scaled = f64::from(f32::from_bits(bits & !SIGN)) * power_of_two(10 - exponent);
        (((exponent + 14) as u32) << 10).saturating_add(scaled.round_ties_even() as u32).min(0x7c00)
    };
    bits >> 16 & 0x8000 | magnitude
}

fn from_half(half: u32) -> u32 {
    let fraction = half & 0x3ff;
    let magnitude = match half >> 10 & 0x1f {
        0 => ((f64::from(fraction) * power_of_two(-24)) as f32).to_bits(),
        0x1f if fraction == 0 => INFINITY,
        0x1f => DEFAULT_NAN | fraction << 13,
        exponent => (exponent + 112) << 23 | fraction << 13,
    };
    (half & 0x8000) << 16 | magnitude
}

impl Registers {
    pub fn float(&mut self, op: Float, d: u32, n: u32, m: u32) -> u32 {
        let product = || apply([n, m], |[n, m]| n * m);
        match op {
            Float::Constant(bits) => bits,
            Float::Abs => m & !SIGN,
            Float::Negate => m ^ SIGN,
            Float::Add => apply([n, m], |[n, m]| n + m),
            Float::Subtract => apply([n, m], |[n, m]| n - m),
            Float::Multiply { negate } => negate_if(negate, product()),
            Float::MultiplyAdd { negate_d, negate_product, fused: true } => {
                fused_multiply_add(negate_if(negate_d, d), negate_if(negate_product, n), m)
            }
            Float::MultiplyAdd { negate_d, negate_product, fused: false } => {
                apply([negate_if(negate_d, d), negate_if(negate_product, product())], |[d, p]| {
                    d + p
                })
            }
            Float::Divide => apply([n, m], |[n, m]| n / m),
            Float::SquareRoot => apply([m], |[m]| m.sqrt()),
            Float::Compare => {
                let nzcv = match f32::from_bits(n).partial_cmp(&f32::from_bits(m)) {
                    Some(std::cmp::Ordering::Less) => 0b1000,
                    Some(std::cmp::Ordering::Equal) => 0b0110,
                    Some(std::cmp::Ordering::Greater) => 0b0010,
                    None => 0b0011,
                };
                self.fpscr = nzcv << 28 | self.fpscr & 0x0fff_ffff;
                0
            }
            Float::Select(condition) => [m, n][usize::from(self.passes(condition))],
            Float::Extreme { maximum } => extreme(maximum, n, m),
            Float::Round(rounding) => apply([m], |[m]| round(m.into(), rounding) as f32),
            Float::ToFixed(Fixed { signed, bits, fraction }, rounding) => {
                let scaled = f64::from(f32::from_bits(m)) * power_of_two(fraction.into());
                clamp(round(scaled, rounding) as i64, bits, signed) as u32
            }
            Float::FromFixed(Fixed { signed, bits, fraction }) => {
                let exact = field(m, 0, bits, signed) as f64 * power_of_two(-i32::from(fraction));
                (exact as f32).to_bits()
            }
            Float::ToHalf { top: true } => n & 0xffff | to_half(m) << 16,
            Float::ToHalf { top: false } => n & 0xffff_0000 | to_half(m),
            Float::FromHalf { top } => from_half(if top { m >> 16 } else { m & 0xffff }),
        }
    }
}
