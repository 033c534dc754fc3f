//! The 32-bit encodings of multiplication and division.

use super::bits::Bits;
use crate::cortex::instruction::{LongProduct, Operation, Product};
use crate::cortex::registers::{PC, ZERO};

pub fn short(bits: Bits) -> Option<Operation> {
    let (bit5, bit4, a) = (bits.bit(5), bits.bit(4), bits.register_or(12, ZERO));
    let product = match (bits.field(22, 20), bits.field(7, 4)) {
        (0, 0) => Product::Add,
        (0, 1) if a != ZERO => Product::Subtract,
        (1, 0..=3) => Product::Halves { n_top: bit5, m_top: bit4 },
        (2, 0 | 1) => Product::Dual { subtract: false, exchange: bit4 },
        (3, 0 | 1) => Product::WordByHalf { m_top: bit4 },
        (4, 0 | 1) => Product::Dual { subtract: true, exchange: bit4 },
        (5, 0 | 1) => Product::TopWord { subtract: false, round: bit4 },
        (6, 0 | 1) if a != ZERO => Product::TopWord { subtract: true, round: bit4 },
        (7, 0) => Product::AbsoluteDifferences,
        _ => return None,
    };
    let (d, n, m) = (bits.register(8), bits.register(16), bits.register(0));
    Some(Operation::Multiply { product, d, n, m, a })
}

pub fn long_or_divide(bits: Bits) -> Option<Operation> {
    let [n, low, high, m] = [16, 12, 8, 0].map(|at| bits.register(at));
    let signed = !bits.bit(21);
    let product = match (bits.field(22, 20), bits.field(7, 4)) {
        (1 | 3, 15) if low == PC => return Some(Operation::Divide { signed, d: high, n, m }),
        _ if low == high => return None,
        (0 | 2, 0) => LongProduct::Plain { signed },
        (4 | 6, 0) => LongProduct::Accumulate { signed },
        (4, 8..=11) => LongProduct::Halves { n_top: bits.bit(5), m_top: bits.bit(4) },
        (4 | 5, 12 | 13) => LongProduct::Dual { subtract: bits.bit(20), exchange: bits.bit(4) },
        (6, 6) => LongProduct::AddBoth,
        _ => return None,
    };
    Some(Operation::LongMultiply { product, low, high, n, m })
}
