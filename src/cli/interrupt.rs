//! Ctrl-C as a flag, for work that must stop at a safe point.

use std::sync::atomic::{AtomicBool, Ordering};

/// From now on a signal sets the flag, and does not end the program. Call it once.
pub(super) fn defer() -> anyhow::Result<&'static AtomicBool> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::SeqCst))?;
    Ok(&INTERRUPTED)
}
