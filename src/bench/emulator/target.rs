//! The model as a target of the suite: it makes calls, and records the memory that they touch.

use std::cell::Cell;
use std::ops::Range;

use anyhow::{Result, anyhow};

use super::faults::Crash;
use super::hashing::HashingTimer;
use crate::bench::board::RAM_START;
use crate::bench::executable::Executable;
use crate::bench::suite::round::{Measurement, Target};
use crate::bench::suite::scheme::Buffer;
use crate::bench::suite::stream::{Generator, Rng};
use crate::cortex::{
    Branch, Call, CallObserver, FaultKind, Firmware, Host, Machine, Memory, NoHost, Reply, Taint,
};

/// The services of runtime/emulated.s.
const REFILL: u8 = 0;
const FAIL: u8 = 1;

/// The random bytes in runtime/random.c's pool. A word before them counts those that were used.
const POOL_BYTES: usize = 1024;

const IN_RAM: &str = "the linker put the buffers and the static data in RAM";

/// What all rounds of an executable share.
pub(crate) struct Emulator<'e> {
    pub executable: &'e Executable,
    pub timeout_seconds: u64,
    /// The static data at power-up.
    pub initial_statics: Vec<u8>,
    program: Firmware,
    flash_bytes: usize,
    pool: u32,
    /// The cycles of a function that only returns.
    pub empty_call: u64,
}

impl<'e> Emulator<'e> {
    pub fn new(executable: &'e Executable, timeout_seconds: u64) -> Result<Self> {
        let (board, elf) = (executable.board(), &executable.elf);
        let flash = elf.contents(board.flash_start, RAM_START);
        let mut initial_statics = elf.contents(executable.statics.start, u32::MAX);
        initial_statics.resize(executable.statics.len(), 0);
        let mut emulator = Self {
            executable,
            timeout_seconds,
            initial_statics,
            flash_bytes: flash.len(),
            program: Firmware::new(board.core, board.flash_start, flash),
            pool: elf.address_of("pqstat_pool")?,
            empty_call: 0,
        };
        let (mut machine, call) =
            (emulator.machine(), emulator.call(elf.address_of("pqstat_return")?));
        // The first call fills the flash cache.
        let second =
            machine.call(&call, &mut NoHost).and_then(|_| machine.call(&call, &mut NoHost));
        emulator.empty_call = second.map_err(|fault| anyhow!("an empty call gave {fault}"))?.cycles;
        Ok(emulator)
    }

    pub fn machine(&self) -> Machine<'_> {
        Machine::new(&self.program, self.executable.stack.start..self.executable.statics.end)
    }

    /// An observer of this executable, to which nothing is secret yet.
    pub fn taint(&self) -> Taint {
        let Executable { stack, statics, .. } = self.executable;
        let runtime =
            Vec::from_iter(self.executable.runtime_code().into_iter().map(|(_, code)| code));
        Taint::new(&self.program, stack.start..statics.end, &runtime)
    }

    /// The addresses that `randombytes` copies from.
    pub fn random_bytes(&self) -> Range<u32> {
        self.pool + 4..self.pool + 4 + POOL_BYTES as u32
    }

    fn call(&self, function: u32) -> Call<'static> {
        let max_cycles = self.timeout_seconds.saturating_mul(self.executable.board().clock_hz);
        Call { function, arguments: &[], stack: self.executable.stack.clone(), max_cycles }
    }

    /// Calls a function whose `randombytes` draws from `random`, while `observer` watches.
    pub fn measure(
        &self,
        machine: &mut Machine,
        function: u32,
        random: Generator,
        observer: &mut impl CallObserver,
    ) -> Result<Measurement, Crash> {
        let mut services = Services { pool: self.pool, random, reason: None };
        services.refill(&mut machine.memory).expect(IN_RAM);
        let outcome = machine.call_observed(&self.call(function), &mut services, observer);
        let outcome = outcome.map_err(|fault| {
            services.reason.map_or_else(|| Crash::at(fault, &machine.memory), Crash::Stated)
        })?;
        let cycles = outcome.cycles.saturating_sub(self.empty_call);
        Ok(Measurement {
            status: outcome.result.cast_signed(),
            time_us: cycles.div_ceil(self.executable.board().clock_hz / 1_000_000),
            cycles,
            stack_bytes: outcome.stack_bytes,
            hashing_cycles: None,
        })
    }

    /// `machine`, with these bytes for its static data. Branches are recorded only if asked for.
    pub fn target<'a>(
        &'a self,
        mut machine: Machine<'a>,
        statics: &[u8],
        records_branches: bool,
    ) -> ModelTarget<'a> {
        let statics_start = self.executable.statics.start;
        machine.memory.write(statics_start, statics).expect(IN_RAM);
        let footprint = MemoryUse {
            statics_start,
            flash_start: self.executable.board().flash_start,
            uses: vec![Cell::new(0); statics.len()],
            branch_targets: vec![false; if records_branches { self.flash_bytes / 2 } else { 0 }],
        };
        let hashing = HashingTimer::new(self.executable, 0);
        ModelTarget {
            emulator: self,
            machine,
            watcher: CallWatcher { footprint, hashing, latest_sp: 0 },
        }
    }
}

/// The static data that a round's calls read and wrote, and the code that they reached.
pub(super) struct MemoryUse {
    statics_start: u32,
    flash_start: u32,
    /// For each byte of static data, the bits `READ_FIRST` and `WRITTEN`.
    uses: Vec<Cell<u8>>,
    /// For each halfword of flash, whether a branch went there.
    pub branch_targets: Vec<bool>,
}

const READ_FIRST: u8 = 1;
const WRITTEN: u8 = 2;

impl MemoryUse {
    /// The stack and flash lie below the static data, so most accesses end at one comparison.
    #[inline(always)]
    fn mark(&self, address: u32, bytes: u32, is_write: bool) {
        if let Some(offset) = address.checked_sub(self.statics_start) {
            self.mark_statics(offset as usize, bytes as usize, is_write);
        }
    }

    #[inline(never)]
    fn mark_statics(&self, offset: usize, bytes: usize, is_write: bool) {
        for used in self.uses.get(offset..offset + bytes).unwrap_or_default() {
            match used.get() {
                before if is_write => used.set(before | WRITTEN),
                0 => used.set(READ_FIRST),
                _ => {}
            }
        }
    }

    /// Whether the calls would have read the same, had the static data been `actual`.
    pub fn reads_the_same(&self, assumed: &[u8], actual: &[u8]) -> bool {
        let mut bytes = self.uses.iter().zip(assumed.iter().zip(actual));
        bytes.all(|(used, (assumed, actual))| used.get() & READ_FIRST == 0 || assumed == actual)
    }

    pub fn copy_writes(&self, from: &[u8], to: &mut [u8]) {
        for (used, (from, to)) in self.uses.iter().zip(from.iter().zip(to)) {
            if used.get() & WRITTEN != 0 {
                *to = *from;
            }
        }
    }
}

/// All that is observed of the calls of a round.
pub(super) struct CallWatcher<'a> {
    pub footprint: MemoryUse,
    hashing: HashingTimer<'a>,
    /// The stack pointer at the latest branch, which after a call is its return.
    latest_sp: u32,
}

impl CallObserver for CallWatcher<'_> {
    #[inline(always)]
    fn loaded(&mut self, address: u32, bytes: u32) {
        self.footprint.mark(address, bytes, false);
    }

    #[inline(always)]
    fn stored(&mut self, address: u32, bytes: u32) {
        self.footprint.mark(address, bytes, true);
    }

    #[inline(always)]
    fn branched(&mut self, branch: Branch) {
        self.latest_sp = branch.sp;
        self.hashing.branched(branch);
        let halfword = branch.to.wrapping_sub(self.footprint.flash_start) as usize / 2;
        if let Some(is_target) = self.footprint.branch_targets.get_mut(halfword) {
            *is_target = true;
        }
    }
}

pub(crate) struct ModelTarget<'a> {
    pub emulator: &'a Emulator<'a>,
    pub machine: Machine<'a>,
    pub(super) watcher: CallWatcher<'a>,
}

impl ModelTarget<'_> {
    pub fn statics(&self) -> &[u8] {
        let range = &self.emulator.executable.statics;
        self.machine.memory.read(range.start, range.len()).expect(IN_RAM)
    }
}

impl Target for ModelTarget<'_> {
    type Fault = Crash;

    fn read(&self, Buffer { address, bytes }: Buffer) -> &[u8] {
        self.watcher.footprint.mark(address, bytes, false);
        self.machine.memory.read(address, bytes as usize).expect(IN_RAM)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.watcher.footprint.mark(address, bytes.len() as u32, true);
        self.machine.memory.write(address, bytes).expect(IN_RAM);
    }

    fn call(&mut self, function: u32, random: Generator) -> Result<Measurement, Crash> {
        let Self { emulator, machine, watcher } = self;
        watcher.footprint.mark(emulator.pool, 4 + POOL_BYTES as u32, true);
        watcher.hashing = HashingTimer::new(emulator.executable, function);
        let measurement = emulator.measure(machine, function, random, watcher)?;
        if watcher.latest_sp != emulator.executable.stack.end {
            return Err(Crash::Stated("the code did not restore the stack pointer".into()));
        }
        Ok(Measurement { hashing_cycles: Some(watcher.hashing.cycles), ..measurement })
    }
}

struct Services {
    pool: u32,
    random: Generator,
    /// The message that the code passed to `pqstat_fail`.
    reason: Option<String>,
}

impl Services {
    fn refill(&mut self, memory: &mut Memory) -> Result<(), FaultKind> {
        let mut pool = [0; 4 + POOL_BYTES];
        self.random.fill_bytes(&mut pool[4..]);
        memory.write(self.pool, &pool)
    }
}

impl Host for Services {
    fn serve(
        &mut self,
        service: u8,
        [first, ..]: [u32; 4],
        memory: &mut Memory,
    ) -> Result<Reply, FaultKind> {
        if service == REFILL {
            return self.refill(memory).map(|()| Reply::Resume { result: 0, cycles: 0 });
        }
        if service == FAIL {
            let bytes = (first..).map_while(|address| Some(memory.read(address, 1).ok()?[0]));
            self.reason = Some(bytes.take_while(|&byte| byte != 0).map(char::from).collect());
        }
        Ok(Reply::Stop)
    }
}
