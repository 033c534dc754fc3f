//! Replays a log's seed and plan with RustCrypto's ML-KEM and ML-DSA, and compares the outputs.

// A log's private keys are in the expanded form, whose encoders are deprecated.
#![expect(deprecated)]

use anyhow::{Context, Result, bail, ensure};
use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport};

use super::compiled::MESSAGE_BYTES;
use super::log_text::note;
use super::names;
use super::suite::scheme::{Counts, Kind, Step};
use super::suite::stream::{self, CRC_64, Generator, Purpose, Rng, SCHEDULE, SeedableRng};
use crate::parallel;

/// Fills bytes with what a step draws for a purpose.
type RandomSource<'a> = &'a mut dyn FnMut(Purpose, &mut [u8]);

/// Runs one step, and returns what the log's `OUTPUT` line sums up of it.
type Replay = Box<dyn FnMut(Step, RandomSource) -> Vec<u8>>;

#[derive(Clone, Copy)]
struct Signing {
    message_bytes: u32,
    /// FIPS 204's deterministic variant signs with zeros in place of random bytes.
    is_hedged: bool,
}

type StartReplay = fn(Signing) -> Replay;

/// The order is that of the streams of schedule 1.
const CHECKED: [(&str, Kind, StartReplay); 6] = [
    ("ML-KEM-512", Kind::Kem, |_| replay_mlkem!(ml_kem::DecapsulationKey512)),
    ("ML-KEM-768", Kind::Kem, |_| replay_mlkem!(ml_kem::DecapsulationKey768)),
    ("ML-KEM-1024", Kind::Kem, |_| replay_mlkem!(ml_kem::DecapsulationKey1024)),
    ("ML-DSA-44", Kind::Signature, replay_mldsa::<ml_dsa::MlDsa44>),
    ("ML-DSA-65", Kind::Signature, replay_mldsa::<ml_dsa::MlDsa65>),
    ("ML-DSA-87", Kind::Signature, replay_mldsa::<ml_dsa::MlDsa87>),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Agreement {
    Equal,
    EqualIfDeterministic,
    Different,
}

/// One series of a log, set against RustCrypto.
#[derive(Debug)]
pub(crate) struct CrossChecked {
    pub series: String,
    pub agreement: Agreement,
}

impl std::fmt::Display for CrossChecked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let words = match self.agreement {
            Agreement::Equal => "equals RustCrypto",
            Agreement::EqualIfDeterministic => {
                "equals RustCrypto's deterministic signing, which does not pair with hedged"
            }
            Agreement::Different => "DIFFERS from RustCrypto",
        };
        write!(f, "{} {words}", self.series)
    }
}

/// Each ML-KEM and ML-DSA series of the log.
pub(crate) fn check(log: &str) -> Result<Vec<CrossChecked>> {
    let seed = note(log, "seed").and_then(|seed| seed.parse().ok());
    let seed = seed.context("no `# seed:` line: give a whole log of `emulate` or of an image")?;
    ensure!(note(log, "classes").is_none(), "a log made with --leak has no outputs to check");
    let each = parallel::map(0..CHECKED.len(), |index| check_scheme(log, seed, index));
    let all = Vec::from_iter(each.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    ensure!(!all.is_empty(), "the log has no ML-KEM or ML-DSA series to check");
    Ok(all)
}

fn check_scheme(log: &str, seed: u64, index: usize) -> Result<Vec<CrossChecked>> {
    let (name, kind, start_replay) = CHECKED[index];
    let (algorithm, level) = names::columns(name);
    let series = |step: Step| format!("{algorithm} {} {level}", kind.operations()[step as usize]);
    let number = |key: &str| {
        let parse = |text: &str| text.trim_end_matches(" bytes").parse::<u32>();
        note(log, key).map(parse).transpose().with_context(|| format!("`# {key}` is no number"))
    };
    let mut counts = Counts { runs: [0; 3], keys: 0 };
    let mut printed = Vec::new();
    for step in Step::ALL {
        let Some(runs @ 1..) = number(&format!("PLAN {}", series(step)))? else { continue };
        counts.runs[step as usize] = runs;
        let key = format!("OUTPUT {}", series(step));
        let missing = || format!("no `# {key}` line: the log is incomplete");
        printed.push((step, note(log, &key).with_context(missing)?));
    }
    if printed.is_empty() {
        return Ok(Vec::new());
    }
    // These two bound the work that a damaged number could ask for.
    ensure!(
        counts.rounds() as usize <= log.lines().count(),
        "the plan of {name} has more runs than the log has rows"
    );
    let message_bytes = number(&format!("MESSAGE {name}"))?.unwrap_or(MESSAGE_BYTES);
    ensure!(message_bytes <= 1 << 20, "no board holds a message of {message_bytes} bytes");
    counts.keys = number(&format!("KEYS {name}"))?.unwrap_or(counts.rounds());
    let schedule = number("schedule")?;
    let expected = |is_hedged| {
        let replay = start_replay(Signing { message_bytes, is_hedged });
        let sums = match schedule {
            None => replay_schedule_1(replay, seed, index, counts.runs),
            Some(SCHEDULE) => replay_rounds(replay, seed, name, counts),
            Some(other) => bail!("the log has schedule {other}: check it with a newer pqstat"),
        };
        Ok(sums.map(|sum| format!("{sum:016x}")))
    };
    let hedged = expected(true)?;
    let all_equal = printed.iter().all(|&(step, sum)| sum == hedged[step as usize]);
    let deterministic = if all_equal { hedged.clone() } else { expected(false)? };
    let judge = |(step, sum): (Step, &str)| CrossChecked {
        series: format!("{name} {}", kind.operations()[step as usize]),
        agreement: if sum == hedged[step as usize] {
            Agreement::Equal
        } else if sum == deterministic[step as usize] {
            Agreement::EqualIfDeterministic
        } else {
            Agreement::Different
        },
    };
    Ok(printed.into_iter().map(judge).collect())
}

fn replay_rounds(mut replay: Replay, seed: u64, name: &str, counts: Counts) -> [u64; 3] {
    let mut sums = Step::ALL.map(|_| CRC_64.digest());
    for round in (0..counts.rounds()).map(|number| counts.round(number)) {
        for &step in round.steps {
            let number = if step == Step::Keygen { round.key } else { round.number };
            let output = replay(step, &mut |purpose, bytes| {
                stream::generator(seed, name, purpose, number).fill_bytes(bytes);
            });
            if round.runs[step as usize].is_some() {
                sums[step as usize].update(&output);
            }
        }
    }
    sums.map(|sum| sum.finalize())
}

/// Stored logs with no `schedule` line ran one series after another, on the last key made. Each
/// scheme drew from one generator, which had jumped as often as the scheme's index.
fn replay_schedule_1(mut replay: Replay, seed: u64, index: usize, runs: [u32; 3]) -> [u64; 3] {
    let mut generator = Generator::seed_from_u64(seed);
    (0..index).for_each(|_| generator.jump());
    let mut call = |step| replay(step, &mut |_, bytes| generator.fill_bytes(bytes));
    let mut sums = Step::ALL.map(|_| CRC_64.digest());
    let [keygens, sends, receives] = runs;
    if keygens == 0 {
        call(Step::Keygen);
    } else {
        (0..keygens).for_each(|_| sums[0].update(&call(Step::Keygen)));
        // The last key was tried out.
        call(Step::Send);
    }
    (0..sends).for_each(|_| sums[1].update(&call(Step::Send)));
    for _ in 0..receives {
        call(Step::Send);
        sums[2].update(&call(Step::Receive));
    }
    sums.map(|sum| sum.finalize())
}

fn draw<const N: usize>(random: RandomSource, purpose: Purpose) -> [u8; N] {
    let mut bytes = [0; N];
    random(purpose, &mut bytes);
    bytes
}

// A macro, because ml-kem keeps the trait that a generic function would need private.
macro_rules! replay_mlkem {
    ($key:ty) => {{
        let (mut key, mut sent) = (None, None);
        Box::new(move |step, random| {
            if step == Step::Keygen {
                key = Some(<$key>::from_seed(draw::<64>(random, Purpose::Keygen).into()));
            }
            let private = key.as_ref().expect("every schedule starts with a key");
            let public = private.encapsulation_key();
            match step {
                Step::Keygen => [&public.to_bytes()[..], &private.to_expanded_bytes()].concat(),
                Step::Send => {
                    let coins = draw::<32>(random, Purpose::Send).into();
                    let (ciphertext, secret) = public.encapsulate_deterministic(&coins);
                    [&sent.insert(ciphertext)[..], &secret].concat()
                }
                Step::Receive => private.decapsulate(sent.as_ref().expect("sent first")).to_vec(),
            }
        })
    }};
}
use replay_mlkem;

fn replay_mldsa<P: ml_dsa::MlDsaParams + 'static>(signing: Signing) -> Replay {
    /// FIPS 204 puts these before the message: pure signing, and the context's length.
    const EMPTY_CONTEXT: [u8; 2] = [0, 0];
    let (mut key, mut signature) = (None, Vec::new());
    Box::new(move |step, random| {
        if step == Step::Keygen {
            let seed = draw::<32>(random, Purpose::Keygen).into();
            key = Some(ml_dsa::ExpandedSigningKey::<P>::from_seed(&seed));
        }
        let private = key.as_ref().expect("every schedule starts with a key");
        match step {
            Step::Keygen => {
                [&private.verifying_key().encode()[..], &private.to_expanded()].concat()
            }
            Step::Send => {
                let mut message = vec![0; signing.message_bytes as usize];
                random(Purpose::Message, &mut message);
                let hedge = draw::<32>(random, Purpose::Send);
                let hedge = if signing.is_hedged { hedge } else { [0; 32] }.into();
                signature =
                    private.sign_internal(&[&EMPTY_CONTEXT, &message], &hedge).encode().to_vec();
                signature.clone()
            }
            Step::Receive => signature.clone(),
        }
    })
}
