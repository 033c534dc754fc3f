//! Every bundled implementation in the model and in Unicorn, which must leave the same in RAM.

use super::target::Emulator;
use crate::bench::Optimisation;
use crate::bench::board::{self, RAM_START};
use crate::bench::executable::{Executable, Recipe};
use crate::bench::folder::Implementation;
use crate::bench::log_text::LogNotes;
use crate::bench::suite::round::{self, Measurement, Target};
use crate::bench::suite::scheme::{Buffer, Conditions, Counts};
use crate::bench::suite::stream::{Generator, Rng};
use crate::cortex::tests::unicorn::{State, Unicorn};

const BUNDLED: [&str; 5] =
    ["pqclean", "mlkem-native", "mldsa-native", "mldsa-native-lowram", "falcon-512"];
/// An address with no memory, so that Unicorn stops when a call returns to it.
const RETURN: u32 = 0x100;
const SP: usize = 13;
const LR: usize = 14;
const PC: usize = 15;

struct UnicornTarget<'a> {
    unicorn: &'a mut Unicorn,
    executable: &'a Executable,
    ram: Vec<u8>,
}

impl Target for UnicornTarget<'_> {
    type Fault = State;

    fn read(&self, buffer: Buffer) -> &[u8] {
        &self.ram[(buffer.address - RAM_START) as usize..][..buffer.bytes as usize]
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.ram[(address - RAM_START) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn call(&mut self, function: u32, mut random: Generator) -> Result<Measurement, State> {
        let (elf, flash_start) = (&self.executable.elf, self.executable.board().flash_start);
        let flash = elf.contents(flash_start, RAM_START);
        let after_refill = elf.address_of("pqstat_refill").map_or(0, |address| address + 2);
        let mut state: State = [0; 50];
        (state[SP], state[LR], state[PC]) = (self.executable.stack.end, RETURN | 1, function & !1);
        loop {
            let mut pool = [0; 4 + 1024];
            random.fill_bytes(&mut pool[4..]);
            self.write(elf.address_of("pqstat_pool").unwrap(), &pool);
            self.unicorn.run((flash_start, &flash), (RAM_START, &mut self.ram), &mut state);
            match state[PC] {
                RETURN => return Ok(Measurement { status: state[0] as i32, ..Default::default() }),
                pc if pc == after_refill => {}
                _ => return Err(state),
            }
        }
    }
}

#[test]
#[ignore = "needs python3-unicorn"]
fn every_bundled_implementation_gives_what_unicorn_gives() {
    let mut unicorn = Unicorn::start();
    let (conditions, counts) =
        (Conditions { seed: 1, leak: None }, Counts { runs: [1; 3], keys: 1 });
    for name in BUNDLED.into_iter().chain(cfg!(rust_targets).then_some("rustcrypto")) {
        for board in [&board::PICO, &board::PICO2, &board::M4] {
            let implementation = &Implementation::bundled(name).unwrap();
            let optimisation = Optimisation::Speed;
            let recipe = Recipe {
                implementation,
                board,
                optimisation,
                message_bytes: None,
                with_baselines: false,
            };
            let executable = &Executable::build(recipe).unwrap();
            let (notes, emulator) =
                (LogNotes::of(executable).unwrap(), Emulator::new(executable, 600).unwrap());
            for (_, scheme) in notes.schemes(executable, &vec![counts; executable.apis.len()]) {
                let statics = &executable.statics;
                let mut ours =
                    emulator.target(emulator.machine(), &emulator.initial_statics, false);
                let ram = vec![0; (statics.end - RAM_START) as usize];
                let mut theirs = UnicornTarget { unicorn: &mut unicorn, executable, ram };
                theirs.write(statics.start, &emulator.initial_statics);
                round::run(&mut ours, &scheme, conditions, counts.round(0), &mut |_, _| {})
                    .unwrap();
                round::run(&mut theirs, &scheme, conditions, counts.round(0), &mut |_, _| {})
                    .unwrap();
                // The keys, the ciphertext or signature and the heap are all in the static data.
                let all = Buffer { address: statics.start, bytes: statics.len() as u32 };
                assert!(
                    ours.statics() == theirs.read(all),
                    "{} of {name} on {}",
                    scheme.name,
                    board.name
                );
            }
        }
    }
}
