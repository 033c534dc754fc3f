//! Values with their secret bits.

/// A value, and which of its bits are secret.
#[derive(Clone, Copy)]
pub struct Shadowed {
    pub value: u32,
    pub secret: u32,
}

/// Every bit, if any is set.
#[inline(always)]
pub fn all(secret: u32) -> u32 {
    u32::from(secret != 0).wrapping_neg()
}

/// The lowest bit that is set and all above it, which is where a carry can go.
#[inline(always)]
pub fn upward(secret: u32) -> u32 {
    secret | secret.wrapping_neg()
}

/// The secret bits of `x & y`. A secret bit that meets a public zero gives a public zero.
#[inline(always)]
pub fn and(x: Shadowed, y: Shadowed) -> u32 {
    x.secret & (y.secret | y.value) | y.secret & x.value
}

#[inline(always)]
pub fn not(x: Shadowed) -> Shadowed {
    Shadowed { value: !x.value, ..x }
}
