//! Runs the images of `pqstat build` in emulators of whole chips, which share no code with pqstat's
//! own core. Their cycle counts are their own, and not a board's.
//!
//! The environment variable `PQSTAT` names the program.

/// Methods of a `CoreBus` that wraps the emulator's own. `const` marks those that take `&self`.
macro_rules! pass_on {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        fn $name(&mut self, $($argument: $type),*) $(-> $result)? {
            CoreBus::$name(self.bus, $($argument),*)
        }
    )*};
    ($(const fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(&self, $($argument: $type),*) -> $result {
            CoreBus::$name(self.bus, $($argument),*)
        }
    )*};
}

pub mod chip;
mod gaps;
pub mod image;
pub mod pico;
pub mod pico2;
pub mod usb;
