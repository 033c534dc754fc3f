//! Makes the calls that `emulate` makes, and decides before each what is secret.

use std::ops::Range;

use anyhow::Result;

use crate::bench::emulator::{Crash, Emulator, ModelTarget};
use crate::bench::profile::CodeFailure;
use crate::bench::suite::round::{self, Measurement, Target};
use crate::bench::suite::schedule::Round;
use crate::bench::suite::scheme::{Buffer, Conditions, Kind, Scheme, Step};
use crate::bench::suite::stream::{self, Generator, Purpose, Rng};
use crate::cortex::{PublicValues, Sites, Taint};

const NO_RANDOMNESS: &str = "its secret does not come from randombytes, or is all published";
const NO_PRIVATE_KEY: &str = "all of its secret key is in the public key";

pub(super) struct SchemeTrace {
    pub steps: [StepTrace; 3],
    /// The addresses of the runtime's routines that were called.
    pub routines: Vec<u32>,
}

#[derive(Default)]
pub(super) struct StepTrace {
    pub sites: Sites,
    pub no_secret: Option<&'static str>,
}

/// Whether a step has a secret.
pub(super) fn is_traced(kind: Kind, step: Step) -> bool {
    kind == Kind::Kem || step != Step::Receive
}

pub(super) fn run_scheme(emulator: &Emulator, scheme: &Scheme, seed: u64) -> Result<SchemeTrace> {
    let mut target = TracingTarget {
        model: emulator.target(emulator.machine(), &emulator.initial_statics, false),
        taint: emulator.taint(),
        scheme,
        seed,
        round: scheme.counts.round(0),
        steps: Default::default(),
    };
    for round in (0..scheme.counts.rounds()).map(|number| scheme.counts.round(number)) {
        target.round = round;
        round::run(&mut target, scheme, Conditions { seed, leak: None }, round, &mut |_, _| {})
            .map_err(|failure| CodeFailure::of(failure, scheme, emulator))?;
    }
    Ok(SchemeTrace { routines: target.taint.routines().collect(), steps: target.steps })
}

fn addresses(buffer: Buffer) -> Range<u32> {
    buffer.address..buffer.address + buffer.bytes
}

/// Makes a call in which all that `randombytes` gives is secret.
fn watch(
    model: &mut ModelTarget,
    taint: &mut Taint,
    function: u32,
    random: Generator,
    public: PublicValues,
    sites: &mut Sites,
) -> Result<Measurement, Crash> {
    let ModelTarget { emulator, machine, .. } = model;
    taint.mark(emulator.executable.stack.clone(), false);
    taint.mark(emulator.random_bytes(), true);
    taint.watch(sites, public, |taint| emulator.measure(machine, function, random, taint))
}

struct TracingTarget<'a> {
    model: ModelTarget<'a>,
    taint: Taint,
    scheme: &'a Scheme<'a>,
    seed: u64,
    round: Round,
    steps: [StepTrace; 3],
}

impl TracingTarget<'_> {
    fn watch(
        &mut self,
        step: Step,
        random: Generator,
        public: PublicValues,
    ) -> Result<Measurement, Crash> {
        let (function, sites) =
            (self.scheme.api.steps[step as usize], &mut self.steps[step as usize].sites);
        watch(&mut self.model, &mut self.taint, function, random, public, sites)
    }

    /// Makes a call twice: once to learn what it publishes, and then with those values as public.
    /// So a seed that is drawn in secret and then published, as a matrix's is, raises no alarm.
    fn watch_publishing(
        &mut self,
        step: Step,
        random: Generator,
        published: &[Buffer],
    ) -> Result<Measurement, Crash> {
        let before = self.model.machine.clone();
        self.model.call(self.scheme.api.steps[step as usize], random.clone())?;
        let public =
            PublicValues::new(&Vec::from_iter(published.iter().map(|&it| self.model.read(it))));
        self.model.machine = before;
        self.watch(step, random, public)
    }

    fn expect_secret(&mut self, step: Step, buffer: Buffer, otherwise: &'static str) {
        if !self.taint.has_secret(addresses(buffer)) {
            self.steps[step as usize].no_secret = Some(otherwise);
        }
    }

    /// The secret key keeps the taint that it was made with, so a hash of the public key in it is
    /// public. Where taint may have been lost, all of it that is not in the public key is secret.
    fn make_key(&mut self, random: Generator) -> Result<Measurement, Crash> {
        let (public, private) = (self.scheme.api.public, self.scheme.api.private);
        let measurement = self.watch_publishing(Step::Keygen, random, &[public])?;
        let public_key = PublicValues::new(&[self.model.read(public)]);
        self.taint.declassify(addresses(private), &public_key, &self.model.machine.memory);
        self.expect_secret(Step::Keygen, private, NO_RANDOMNESS);
        let keygen = &self.steps[Step::Keygen as usize];
        // Taint does not follow what a branch on a secret chooses.
        if keygen.no_secret.is_some() || keygen.sites.iter().next().is_some() {
            self.taint.mark(addresses(private), true);
            self.taint.declassify(addresses(private), &public_key, &self.model.machine.memory);
        }
        self.taint.mark(addresses(public), false);
        Ok(measurement)
    }

    fn send(&mut self, random: Generator) -> Result<Measurement, Crash> {
        let api = self.scheme.api;
        let measurement = self.watch_publishing(Step::Send, random, &[api.public, api.sent])?;
        match self.scheme.kind {
            Kind::Signature => self.expect_secret(Step::Send, api.private, NO_PRIVATE_KEY),
            _ => self.expect_secret(Step::Send, api.input, NO_RANDOMNESS),
        }
        self.taint.mark(addresses(api.sent), false);
        self.taint.mark(addresses(api.lengths), false);
        Ok(measurement)
    }

    /// Decapsulates random bytes, the ciphertext with one bit flipped, and the ciphertext itself.
    ///
    /// No value becomes public here. A ciphertext that is made again from a secret equals the public
    /// one, and comparing the two is just where a leak would be.
    fn decapsulate(&mut self, random: Generator) -> Result<Measurement, Crash> {
        let api = self.scheme.api;
        self.expect_secret(Step::Receive, api.private, NO_PRIVATE_KEY);
        let mut noise =
            stream::generator(self.seed, self.scheme.name, Purpose::Class, self.round.number);
        let mut invalid = [self.model.read(api.sent).to_vec(), self.model.read(api.sent).to_vec()];
        noise.fill_bytes(&mut invalid[0]);
        let bit = noise.next_u32() as usize % (8 * invalid[1].len()).max(1);
        if let Some(byte) = invalid[1].get_mut(bit / 8) {
            *byte ^= 1 << (bit % 8);
        }
        let function = api.steps[Step::Receive as usize];
        for ciphertext in invalid {
            let Self { model, taint, steps: [.., StepTrace { sites, .. }], .. } = self;
            let before = model.machine.clone();
            model.write(api.sent.address, &ciphertext);
            taint.aside(|taint| {
                watch(model, taint, function, random.clone(), PublicValues::default(), sites)
            })?;
            model.machine = before;
        }
        self.watch(Step::Receive, random, PublicValues::default())
    }
}

impl Target for TracingTarget<'_> {
    type Fault = Crash;

    fn read(&self, buffer: Buffer) -> &[u8] {
        self.model.read(buffer)
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.taint.mark(address..address + bytes.len() as u32, false);
        self.model.write(address, bytes);
    }

    fn call(&mut self, function: u32, random: Generator) -> Result<Measurement, Crash> {
        let step =
            Step::ALL.into_iter().find(|&step| self.scheme.api.steps[step as usize] == function);
        match step {
            // Key generation gives the key its taint, so it is watched even if it is not selected.
            Some(Step::Keygen) => self.make_key(random),
            Some(Step::Send) if self.round.runs[Step::Send as usize].is_some() => self.send(random),
            Some(Step::Receive) if self.round.runs[Step::Receive as usize].is_some() => {
                self.decapsulate(random)
            }
            _ => self.model.call(function, random),
        }
    }
}
