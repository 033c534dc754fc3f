//! Emulated cycles a CPU second: pqstat's model beside rp2040-emu, on the same code. Linux only.
//! docs/cycles.md has the command.
//!
//! rp2040-emu is timed in this process, over all the cycles of the image. pqstat is timed as a
//! whole process, less a run of one round, and only the cycles of its rows count.

use std::fs;

use chip_test::chip::Chip;
use chip_test::image::{Image, emulated_log};
use chip_test::pico::Rp2040;

const REPEATS: usize = 5;
const MODEL_CYCLES: f64 = 1e9;

/// The user and system time of this process and of its finished children.
fn cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(4);
    ticks.map(|count| count.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

/// The cycles that `work` gives, and the CPU seconds that it takes.
fn timed(work: impl FnOnce() -> f64) -> (f64, f64) {
    let start = cpu_seconds();
    (work(), cpu_seconds() - start)
}

fn median(mut measure: impl FnMut() -> f64) -> f64 {
    let mut values: [f64; REPEATS] = std::array::from_fn(|_| measure());
    values.sort_by(f64::total_cmp);
    values[REPEATS / 2]
}

fn model_rate(flags: &[&str]) -> f64 {
    let cycles = |rounds: u32| {
        let log = emulated_log(&[flags, &[&format!("--count={rounds}")]].concat());
        let rows = log.lines().filter(|line| !line.starts_with('#')).skip(1);
        rows.map(|row| row.rsplit(',').next().unwrap().parse::<f64>().unwrap()).sum::<f64>()
    };
    // This also fills the cache of compiled code.
    let rounds = (MODEL_CYCLES / cycles(1)) as u32;
    median(|| {
        let (one, many) = (timed(|| cycles(1)), timed(|| cycles(rounds)));
        (many.0 - one.0) / (many.1 - one.1)
    })
}

fn chip_rate(flags: &[&str]) -> f64 {
    let image = Image::starting_at_once(&[flags, &["--count=5"]].concat());
    median(|| {
        let mut chip = Rp2040::power_up(&image.flash);
        let (cycles, seconds) = timed(|| {
            chip.log();
            chip.step().cycles as f64
        });
        cycles / seconds
    })
}

fn main() {
    println!("millions of cycles a CPU second");
    println!("series        rp2040-emu  pico  ratio  pico2    m4");
    for scheme in ["ML-KEM-768", "ML-DSA-44"] {
        let select = format!("--select={scheme}*");
        let chip = chip_rate(&["--board=pico", &select]) / 1e6;
        let [pico, pico2, m4] = ["--board=pico", "--board=pico2", "--board=m4"]
            .map(|board| model_rate(&[board, &select]) / 1e6);
        println!(
            "{scheme:<13} {chip:>10.0} {pico:>5.0} {:>6.1} {pico2:>6.0} {m4:>5.0}",
            pico / chip
        );
    }
}
