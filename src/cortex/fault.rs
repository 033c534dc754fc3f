//! Why a call did not return.

use std::fmt;

/// What an address was used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// A branch.
    Execute,
}

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An instruction that no modelled core has. A wide one has its first halfword on top.
    Undefined {
        /// The instruction's bits.
        encoding: u32,
    },
    /// An instruction that another of the modelled cores has, and this one lacks.
    NotOnThisCore {
        /// The instruction's bits.
        encoding: u32,
    },
    /// An address with no memory, a store to flash, or a branch out of flash.
    BadAddress {
        /// What the address was used for.
        access: Access,
        /// The address.
        address: u32,
    },
    /// An access that the core allows only at an aligned address.
    Unaligned {
        /// What the address was used for.
        access: Access,
        /// The address.
        address: u32,
    },
    /// A branch to an even address, which asks for the ARM instruction set.
    NotThumb {
        /// The branch's target.
        address: u32,
    },
    /// The stack pointer went below the call's stack.
    StackOverflow {
        /// The stack pointer.
        address: u32,
    },
    /// A change of the floating-point rounding mode, or another mode that is not modelled.
    FloatMode,
    /// `bkpt` or `udf`, which compilers emit for `__builtin_trap` and for a panic.
    Trap,
    /// The host answered `svc` with [`Reply::Stop`](super::Reply::Stop).
    Stopped {
        /// The number in the `svc` instruction.
        service: u8,
    },
    /// The call passed its limit on cycles, or reached a branch to itself.
    OutOfCycles,
}

/// A fault, and where it happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The address of the instruction at fault. For a bad branch, that of the branch.
    pub pc: u32,
    /// The link register, which in a leaf function is the return address, with its Thumb bit.
    pub lr: u32,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Access::Read => "read of",
            Access::Write => "write to",
            Access::Execute => "branch to",
        })
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined { encoding } => write!(f, "an unknown instruction ({encoding:#06x})"),
            Self::NotOnThisCore { encoding } => {
                write!(f, "an instruction that this core lacks ({encoding:#06x})")
            }
            Self::BadAddress { access, address } => {
                write!(f, "a {access} the bad address {address:#010x}")
            }
            Self::Unaligned { access, address } => {
                write!(f, "a {access} the unaligned address {address:#010x}")
            }
            Self::NotThumb { address } => {
                write!(f, "a branch to {address:#010x}, which is not marked as Thumb code")
            }
            Self::StackOverflow { address } => write!(f, "a stack overflow, to {address:#010x}"),
            Self::FloatMode => f.write_str("a floating-point mode other than the default"),
            Self::Trap => f.write_str("a trap (bkpt or udf)"),
            Self::Stopped { service } => write!(f, "a stop at svc {service}"),
            Self::OutOfCycles => f.write_str("no return within the limit on cycles"),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {:#010x}", self.kind, self.pc)
    }
}

impl std::error::Error for FaultKind {}
impl std::error::Error for Fault {}
