//! Runs one round: prepares each call's input, makes the call, and checks its result.

use core::ops::Range;

use super::schedule::Round;
use super::scheme::{Api, Buffer, Conditions, Kind, Leak, Scheme, Step};
use super::stream::{self, Generator, Purpose, Rng};

/// Lies after each buffer, to show a write past its end.
const GUARD: [u8; 16] = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C834_u128.to_le_bytes();

/// The round number whose randomness makes the fixed ciphertext of a test for leaks.
const FIXED_ROUND: u32 = u32::MAX;

/// A board, or the model of one.
pub trait Target {
    /// Why a call did not return.
    type Fault;

    fn read(&self, buffer: Buffer) -> &[u8];

    fn write(&mut self, address: u32, bytes: &[u8]);

    /// Calls a function of no arguments, whose `randombytes` draws from `random`.
    fn call(&mut self, function: u32, random: Generator) -> Result<Measurement, Self::Fault>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Measurement {
    /// What the function returned: 0 for success.
    pub status: i32,
    pub time_us: u64,
    pub cycles: u64,
    pub stack_bytes: u32,
    /// Those of `cycles` that hashes took. Only the model can count them.
    pub hashing_cycles: Option<u64>,
}

/// What a round that passed its checks has measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurements {
    pub steps: [Measurement; 3],
    /// Iterations, then rejections at each exit. All are 0 where the code does not count them.
    pub signing_counts: [u32; 5],
    /// In a test for leaks, the index of the ciphertext's class in [`Leak::classes`].
    pub class: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Failure<Fault> {
    /// A step returned this status. That ends the scheme.
    Status(Step, i32),
    /// A step reported success, but did this. That ends the scheme.
    Wrong(Step, &'static str),
    /// A call did not return. That ends the run.
    Fault(Fault),
}

/// `on_output` is given the keys, ciphertexts, secrets and signatures of the timed calls.
pub fn run<T: Target>(
    target: &mut T,
    scheme: &Scheme,
    conditions: Conditions,
    round: Round,
    on_output: &mut dyn FnMut(Step, &[u8]),
) -> Result<Measurements, Failure<T::Fault>> {
    let random = |purpose, number| stream::generator(conditions.seed, scheme.name, purpose, number);
    let mut session = Session { target, api: &scheme.api, kind: scheme.kind };
    let mut noise = random(Purpose::Class, round.number);
    let mut measured = Measurements { class: noise.next_u32() as usize % 2, ..Default::default() };
    // Both classes are prepared by the same code, so that a board's cache does not tell them apart.
    let [is_fixed, is_invalid] =
        Leak::ALL.map(|test| (conditions.leak == Some(test)) & (measured.class == 0));
    // Key generation leaves other code in a flash cache than any later call meets. So in a test for
    // leaks the steps after it run twice, and the second time counts.
    let repeated = match round.steps {
        [Step::Keygen, after @ ..] if conditions.leak.is_some() => after,
        _ => &[],
    };
    for &step in round.steps.iter().chain(repeated) {
        let randomness = match step {
            Step::Keygen => {
                session.clear_buffers();
                session.succeed(step, scheme.api.setup, random(Purpose::Setup, round.key))?;
                random(Purpose::Keygen, round.key)
            }
            Step::Send => {
                session.prepare_to_send(random(Purpose::Message, round.number));
                random(Purpose::Send, if is_fixed { FIXED_ROUND } else { round.number })
            }
            Step::Receive => {
                if conditions.leak.is_some() {
                    session.scramble_sent(&mut noise, if is_invalid { 0xFF } else { 0 });
                }
                random(Purpose::Receive, round.number)
            }
        };
        measured.steps[step as usize] = if step == Step::Receive && is_invalid {
            session.reject(randomness, "opened random bytes")?
        } else {
            let measurement = session.succeed(step, scheme.api.steps[step as usize], randomness)?;
            session.check(step).map_err(|wrong| Failure::Wrong(step, wrong))?;
            measurement
        };
        if step == Step::Send {
            measured.signing_counts = session.signing_counts()?;
        }
        if round.runs[step as usize].is_some() && conditions.leak.is_none() {
            session.outputs(step).into_iter().for_each(|bytes| on_output(step, bytes));
        }
    }
    if round.is_last && scheme.kind == Kind::Signature {
        session.change_message();
        session.reject(random(Purpose::Receive, round.number), "accepted a changed message")?;
    }
    Ok(measured)
}

/// A scheme's buffers on a target.
struct Session<'a, T> {
    target: &'a mut T,
    api: &'a Api,
    kind: Kind,
}

impl<T: Target> Session<'_, T> {
    fn call(&mut self, function: u32, random: Generator) -> Result<Measurement, Failure<T::Fault>> {
        if function == 0 {
            return Ok(Measurement::default());
        }
        self.target.call(function, random).map_err(Failure::Fault)
    }

    fn succeed(
        &mut self,
        step: Step,
        function: u32,
        random: Generator,
    ) -> Result<Measurement, Failure<T::Fault>> {
        let measurement = self.call(function, random)?;
        match measurement.status {
            0 => Ok(measurement),
            status => Err(Failure::Status(step, status)),
        }
    }

    /// Receives something that was damaged. A KEM may refuse it, or give another secret.
    fn reject(
        &mut self,
        random: Generator,
        otherwise: &'static str,
    ) -> Result<Measurement, Failure<T::Fault>> {
        let measurement = self.call(self.api.steps[Step::Receive as usize], random)?;
        self.check_guards().map_err(|wrong| Failure::Wrong(Step::Receive, wrong))?;
        if measurement.status == 0 && (self.kind == Kind::Signature || self.has_arrived()) {
            return Err(Failure::Wrong(Step::Receive, otherwise));
        }
        Ok(measurement)
    }

    /// Overwrites a buffer piece by piece. `fill` is given the part that each piece will overwrite.
    fn fill(&mut self, buffer: Buffer, mut fill: impl FnMut(&T, Buffer, &mut [u8])) {
        let mut room = [0; 256];
        for offset in (0..buffer.bytes).step_by(room.len()) {
            let bytes = (buffer.bytes - offset).min(room.len() as u32);
            let (part, piece) =
                (Buffer { address: buffer.address + offset, bytes }, &mut room[..bytes as usize]);
            fill(self.target, part, piece);
            self.target.write(part.address, piece);
        }
    }

    fn set(&mut self, buffer: Buffer, byte: u8) {
        self.fill(buffer, |_, _, piece| piece.fill(byte));
    }

    fn guarded(&self) -> [Buffer; 5] {
        let api = self.api;
        [api.public, api.private, api.sent, api.input, api.output]
    }

    fn clear_buffers(&mut self) {
        for buffer in self.guarded() {
            self.set(buffer, 0);
            self.target.write(buffer.address + buffer.bytes, &GUARD);
        }
    }

    fn prepare_to_send(&mut self, mut message: Generator) {
        match self.kind {
            Kind::Kem | Kind::Agreement => self.set(self.api.input, 0),
            Kind::Signature | Kind::Encryption => {
                self.fill(self.api.input, |_, _, piece| message.fill_bytes(piece));
            }
        }
        self.set(self.api.sent, 0);
        self.set(self.api.output, 0xFF);
        self.set(self.api.lengths, 0);
        self.set(self.api.signing_counts, 0);
    }

    /// Flips random bits of the ciphertext, where `mask` has ones.
    fn scramble_sent(&mut self, noise: &mut Generator, mask: u8) {
        // Hidden from the compiler, which could skip the work where the mask is zero.
        let mask = core::hint::black_box(mask);
        self.fill(self.api.sent, |target, part, piece| {
            noise.fill_bytes(piece);
            piece.iter_mut().zip(target.read(part)).for_each(|(new, old)| *new = old ^ *new & mask);
        });
    }

    fn change_message(&mut self) {
        let address = if self.api.output.bytes == 0 {
            self.api.input.address
        } else {
            self.api.sent.address + self.attached_message().start as u32
        };
        let byte = self.target.read(Buffer { address, bytes: 1 })[0];
        self.target.write(address, &[byte ^ 1]);
    }

    fn check(&self, step: Step) -> Result<(), &'static str> {
        self.check_guards()?;
        let lengths = 1..=u64::from(self.api.sent.bytes);
        match step {
            Step::Send if self.kind == Kind::Signature && !lengths.contains(&self.lengths()[0]) => {
                Err("gave a length of 0, or of more than CRYPTO_BYTES")
            }
            Step::Receive if !self.has_arrived() => Err("gave another result than was sent"),
            _ => Ok(()),
        }
    }

    fn check_guards(&self) -> Result<(), &'static str> {
        let is_whole = |Buffer { address, bytes }| {
            self.target.read(Buffer { address: address + bytes, bytes: GUARD.len() as u32 })
                == GUARD
        };
        if self.guarded().into_iter().all(is_whole) {
            Ok(())
        } else {
            Err("wrote past the end of a buffer: check the sizes in its header")
        }
    }

    /// Whether the receiver has what the sender had. A detached signature carries nothing.
    fn has_arrived(&self) -> bool {
        let (input, output) = (self.target.read(self.api.input), self.target.read(self.api.output));
        match self.kind {
            Kind::Signature if output.is_empty() => true,
            Kind::Signature => self.lengths()[1] == input.len() as u64 && output.starts_with(input),
            _ => input == output,
        }
    }

    fn lengths(&self) -> [u64; 2] {
        let (words, _) = self.target.read(self.api.lengths).as_chunks();
        core::array::from_fn(|index| u64::from_le_bytes(words[index]))
    }

    fn signing_counts(&self) -> Result<[u32; 5], Failure<T::Fault>> {
        let (words, _) = self.target.read(self.api.signing_counts).as_chunks();
        let counts: [u32; 5] = core::array::from_fn(|index| u32::from_le_bytes(words[index]));
        // A compiler that merges or inlines the loop's tests would upset what counts them.
        let rejections: u64 = counts[1..].iter().copied().map(u64::from).sum();
        if u64::from(counts[0].saturating_sub(1)) == rejections {
            Ok(counts)
        } else {
            Err(Failure::Wrong(Step::Send, "gave signing counts that do not add up"))
        }
    }

    fn signed(&self) -> &[u8] {
        let bytes = self.lengths()[0].min(self.api.sent.bytes.into()) as u32;
        self.target.read(Buffer { bytes, ..self.api.sent })
    }

    /// Where the message lies in what `crypto_sign` made. Empty if it is not there in the clear.
    fn attached_message(&self) -> Range<usize> {
        if self.api.output.bytes == 0 {
            return 0..0;
        }
        let message = self.target.read(self.api.input);
        let start = self.signed().windows(message.len()).rposition(|bytes| bytes == message);
        start.map_or(0..0, |start| start..start + message.len())
    }

    /// A signature is given without its message, so that every form of the API gives the same.
    fn outputs(&self, step: Step) -> [&[u8]; 2] {
        let read = |buffer| self.target.read(buffer);
        match (step, self.kind) {
            (Step::Keygen, _) => [read(self.api.public), read(self.api.private)],
            (_, Kind::Signature) => {
                let message = self.attached_message();
                [&self.signed()[..message.start], &self.signed()[message.end..]]
            }
            (Step::Send, _) => [read(self.api.sent), read(self.api.input)],
            (Step::Receive, _) => [read(self.api.output), &[]],
        }
    }
}
