//! The C for `firmware/image/contents.h`'s table, which tells the harness what to run.

use crate::bench::compiled::api_symbol;
use crate::bench::compiler::c_literal;
use crate::bench::suite::scheme::{Counts, Leak, Scheme};

/// How an image starts its run.
#[derive(Clone, Copy)]
pub(crate) struct Startup {
    /// `None` takes one from the board's ring oscillator.
    pub seed: Option<u64>,
    pub leak: Option<Leak>,
    /// Whether to print on the UART from power-up, with USB off.
    pub starts_at_once: bool,
}

/// Each scheme comes with its index in the executable.
pub(super) fn source(notes: &str, schemes: &[(usize, Scheme)], startup: Startup) -> String {
    let (mut declarations, mut rows) = (String::new(), String::new());
    for &(index, Scheme { name, algorithm, level, notes, kind, counts, .. }) in schemes {
        let (api, kind) = (api_symbol(index), kind as u32);
        let texts = [name, algorithm, level, notes].map(c_literal).join(", ");
        let Counts { runs: [keygens, sends, receives], keys } = counts;
        declarations += &format!("extern const struct pqstat_api {api};\n");
        rows +=
            &format!("{{{texts}, {kind}, {{{keygens}, {sends}, {receives}}}, {keys}, &{api}}},\n");
    }
    format!(
        "#include \"contents.h\"\n{declarations}\
         static const struct pqstat_scheme schemes[] = {{\n{rows}}};\n\
         const struct pqstat_contents pqstat_contents = {{{}u, {}, {}, {}, {}, {}, schemes}};\n",
        startup.seed.unwrap_or(0),
        c_literal(notes),
        startup.seed.is_some(),
        startup.starts_at_once,
        startup.leak.map_or(0, |leak| leak as u8 + 1),
        schemes.len()
    )
}
