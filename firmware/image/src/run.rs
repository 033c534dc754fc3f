//! Runs the image's schemes on this board, and prints the log.

use core::convert::Infallible;
use core::fmt::{self, Write};
use core::{ptr, slice};

use crate::board::Board;
use crate::console::Host;
use crate::contents::CONTENTS;
use crate::suite::log::{self, BANNER, END_MARKER, Section, Shape};
use crate::suite::round::{self, Measurement, Target};
use crate::suite::scheme::{Buffer, Conditions, Scheme};
use crate::suite::stream::Generator;
use crate::{measure, random};

impl Target for &Board {
    /// A fault on a board ends in the panic handler.
    type Fault = Infallible;

    fn read(&self, Buffer { address, bytes }: Buffer) -> &[u8] {
        // SAFETY: static memory from a scheme's table, and no C runs while `self` is borrowed.
        unsafe { slice::from_raw_parts(address as *const u8, bytes as usize) }
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        // SAFETY: as in `read`.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) };
    }

    fn call(&mut self, function: u32, generator: Generator) -> Result<Measurement, Infallible> {
        random::set(generator);
        // SAFETY: a function from a scheme's table.
        Ok(unsafe { measure::call(self, function as _) })
    }
}

/// An error means that the host has gone.
pub fn all_schemes(board: &Board) -> fmt::Result {
    let (seed, source) = match CONTENTS.seed() {
        Some(seed) => (seed, "fixed"),
        None => (board.oscillator_seed(), "ring oscillator"),
    };
    let conditions = Conditions { seed, leak: CONTENTS.leak() };
    writeln!(Host, "{BANNER}")?;
    writeln!(Host, "# clock_configured_hz: {}", board.configured_hz)?;
    if board.measured_hz != 0 {
        writeln!(Host, "# clock_measured_hz: {}", board.measured_hz)?;
    }
    match board.id {
        Some(id) => writeln!(Host, "# board_id: {id:016X}")?,
        None => writeln!(Host, "# board_id: unknown")?,
    }
    log::write_head(&mut Host, CONTENTS.notes.as_str(), conditions, source, CONTENTS.schemes())?;
    let shape = Shape::of(conditions, CONTENTS.schemes());
    CONTENTS.schemes().try_for_each(|scheme| one_scheme(board, &scheme, conditions, shape))?;
    writeln!(Host, "{END_MARKER}")
}

fn one_scheme(
    mut board: &Board,
    scheme: &Scheme,
    conditions: Conditions,
    shape: Shape,
) -> fmt::Result {
    let mut section = Section::begin(&mut Host, scheme, shape)?;
    for round in (0..scheme.counts.rounds()).map(|number| scheme.counts.round(number)) {
        let on_output = &mut |step, bytes: &[u8]| section.add_output(step, bytes);
        match round::run(&mut board, scheme, conditions, round, on_output) {
            Ok(measured) => section.write_rows(&mut Host, round, &measured)?,
            Err(failure) => return section.fail(&mut Host, &failure),
        }
    }
    section.finish(&mut Host)
}
