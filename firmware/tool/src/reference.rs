//! Replays a log's seed and plan with RustCrypto's ML-KEM and ML-DSA, and compares the outputs.

// The firmware's private keys are in the expanded form, whose encoders are deprecated.
#![expect(deprecated)]

use anyhow::{Context, Result, ensure};
use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport};
use plan::{Generator, MESSAGE_BYTES, OUTPUT_CRC, Plan, RngCore, Scheme, Series, Step};

/// Runs one step and returns what the firmware digests for it.
type Replay = Box<dyn FnMut(Step, &mut Generator) -> Vec<u8>>;

fn draw<const N: usize>(generator: &mut Generator) -> [u8; N] {
    let mut bytes = [0; N];
    generator.fill_bytes(&mut bytes);
    bytes
}

// A macro, because ml-kem keeps the trait that a generic function would need private.
macro_rules! replay_mlkem {
    ($key:ty) => {{
        let (mut key, mut sent) = (None, None);
        Box::new(move |step, generator| {
            if step == Step::Keygen {
                key = Some(<$key>::from_seed(draw::<64>(generator).into()));
            }
            let private = key.as_ref().expect("every plan starts with a key");
            let public = private.encapsulation_key();
            match step {
                Step::Keygen => [&public.to_bytes()[..], &private.to_expanded_bytes()].concat(),
                Step::Send => {
                    let (ciphertext, secret) =
                        public.encapsulate_deterministic(&draw::<32>(generator).into());
                    [&sent.insert(ciphertext)[..], &secret].concat()
                }
                Step::Receive => private.decapsulate(sent.as_ref().expect("sent first")).to_vec(),
            }
        })
    }};
}

fn replay_mldsa<P: ml_dsa::MlDsaParams + 'static>(is_hedged: bool) -> Replay {
    /// FIPS 204 puts these before the message: pure signing, and the context's length.
    const EMPTY_CONTEXT: [u8; 2] = [0, 0];
    let (mut key, mut signature) = (None, Vec::new());
    Box::new(move |step, generator| {
        if step == Step::Keygen {
            key = Some(ml_dsa::ExpandedSigningKey::<P>::from_seed(&draw::<32>(generator).into()));
        }
        let private = key.as_ref().expect("every plan starts with a key");
        match step {
            Step::Keygen => {
                [&private.verifying_key().encode()[..], &private.to_expanded()].concat()
            }
            Step::Send => {
                let message = draw::<MESSAGE_BYTES>(generator);
                let hedge = draw::<32>(generator).map(|byte| byte * u8::from(is_hedged)).into();
                signature =
                    private.sign_internal(&[&EMPTY_CONTEXT, &message], &hedge).encode().to_vec();
                signature.clone()
            }
            Step::Receive => signature.clone(),
        }
    })
}

fn replay(scheme: Scheme, is_hedged: bool) -> Option<Replay> {
    Some(match scheme {
        Scheme::MlKem512 => replay_mlkem!(ml_kem::DecapsulationKey512),
        Scheme::MlKem768 => replay_mlkem!(ml_kem::DecapsulationKey768),
        Scheme::MlKem1024 => replay_mlkem!(ml_kem::DecapsulationKey1024),
        Scheme::MlDsa44 => replay_mldsa::<ml_dsa::MlDsa44>(is_hedged),
        Scheme::MlDsa65 => replay_mldsa::<ml_dsa::MlDsa65>(is_hedged),
        Scheme::MlDsa87 => replay_mldsa::<ml_dsa::MlDsa87>(is_hedged),
        Scheme::Ecdh | Scheme::Ecdsa | Scheme::Rsa => return None,
    })
}

/// The value of the line `# key: value`.
pub fn note<'a>(log: &'a str, key: &str) -> Option<&'a str> {
    let prefix = format!("# {key}: ");
    log.lines().find_map(|line| line.strip_prefix(&prefix)).map(str::trim)
}

/// Each ML-KEM and ML-DSA series in the log, and whether its outputs equal RustCrypto's.
pub fn cross_check(log: &str) -> Result<Vec<(Series, bool)>> {
    check(log, true)
}

/// The same for FIPS 204's deterministic variant, which signs with zeros for its randomness.
pub fn cross_check_deterministic(log: &str) -> Result<Vec<(Series, bool)>> {
    check(log, false)
}

fn check(log: &str, is_hedged: bool) -> Result<Vec<(Series, bool)>> {
    let seed = note(log, "seed").and_then(|seed| seed.parse().ok());
    let seed = seed.context("no `# seed:` line: give a whole log of this firmware")?;
    ensure!(note(log, "classes").is_none(), "a log made with --leak has no outputs to check");
    let mut plan = Plan::EMPTY;
    for series in Series::all() {
        if let Some(count) = note(log, &format!("PLAN {series}")) {
            let count = count.parse().with_context(|| format!("bad count for {series}"))?;
            plan.set_count(series, count);
        }
    }
    let mut verdicts = Vec::new();
    for scheme in plan.schemes() {
        let Some(mut replay) = replay(scheme, is_hedged) else { continue };
        let mut generator = scheme.generator(seed);
        let mut digests = [(); 3].map(|()| OUTPUT_CRC.digest());
        for round in plan::rounds(&plan, scheme) {
            for &step in round.steps {
                let outputs = replay(step, &mut generator);
                if round.timed.is_some_and(|(series, _)| series.step == step) {
                    digests[step as usize].update(&outputs);
                }
            }
        }
        for series in plan.series().filter(|series| series.scheme == scheme) {
            let printed = note(log, &format!("OUTPUT {series}"))
                .with_context(|| format!("no `# OUTPUT {series}` line: the log is incomplete"))?;
            let expected = digests[series.step as usize].clone().finalize();
            verdicts.push((series, printed == format!("{expected:016x}")));
        }
    }
    ensure!(!verdicts.is_empty(), "the log has no ML-KEM or ML-DSA series to check");
    Ok(verdicts)
}
