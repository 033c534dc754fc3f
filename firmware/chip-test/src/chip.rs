//! Runs a chip, and collects what it prints on the UART.

pub const FLASH_START: u32 = 0x1000_0000;
pub const RAM_START: u32 = 0x2000_0000;
pub const END_MARKER: &str = "# === benchmarks complete ===\n";

const SLICE_CYCLES: u64 = 100_000;
/// Beyond any call that the tests make.
const MOST_SILENT_CYCLES: u64 = 5_000_000_000;

/// The state after an instruction.
#[derive(Clone, Copy, Default)]
pub struct Core {
    pub sp: u32,
    pub cycles: u64,
}

pub trait Chip {
    fn step(&mut self) -> Core;

    /// What the UART has sent since the last call.
    fn printed(&mut self) -> Vec<u8>;

    /// The log, to its end marker.
    fn log(&mut self) -> String {
        let (mut log, mut core, mut last_heard) = (String::new(), Core::default(), 0);
        while !log.ends_with(END_MARKER) {
            let end = core.cycles + SLICE_CYCLES;
            while core.cycles < end {
                core = self.step();
                // Neither emulator faults there, as a chip would.
                assert!(core.sp >= RAM_START, "the stack went below RAM after:\n{log}");
            }
            let printed = self.printed();
            if !printed.is_empty() {
                last_heard = core.cycles;
            }
            log += &String::from_utf8_lossy(&printed);
            assert!(core.cycles - last_heard < MOST_SILENT_CYCLES, "silence after:\n{log}");
        }
        log
    }
}
