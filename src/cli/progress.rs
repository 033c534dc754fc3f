//! A progress indicator on a terminal, during long work.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const TICK: Duration = Duration::from_millis(300);

/// Runs `work`, which may name its steps through the function it is given. Nothing is shown for
/// quick work, under `--quiet`, or where standard error is no terminal.
pub(super) fn during<T>(
    task: &str,
    quiet: bool,
    work: impl FnOnce(&(dyn Fn(&str) + Sync)) -> T,
) -> T {
    let step = std::sync::Mutex::new(task.to_string());
    let (done, running) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let step = &step;
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            let spinner = if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() }
                .with_style(style);
            while running.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(
                    step.lock().map(|step| crate::render::printable(&step)).unwrap_or_default(),
                );
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let _stops_the_spinner = done;
        work(&|name| {
            if let Ok(mut step) = step.lock() {
                name.clone_into(&mut step);
            }
        })
    })
}
