//! Mbed TLS's ECDH, ECDSA and RSA. Their keys live on the C side.

use core::ffi::c_int;
use core::fmt;

use plan::{MESSAGE_BYTES, Step};

use super::{Action, Kind, Subject, disagreement};
use crate::console::say;
use crate::measure::Call;
use crate::random;

const RSA_PLAINTEXT_BYTES: usize = 128;

unsafe extern "C" {
    safe fn baseline_p256_open() -> c_int;
    safe fn baseline_p256_close();

    fn baseline_ecdh_agree(secrets: &mut [[u8; 32]; 2]) -> c_int;

    fn baseline_ecdsa_keygen() -> c_int;
    fn baseline_ecdsa_sign(hash: &[u8; 32]) -> c_int;
    fn baseline_ecdsa_verify(hash: &[u8; 32]) -> c_int;

    safe fn baseline_rsa_forget();
    fn baseline_rsa_keygen() -> c_int;
    fn baseline_rsa_encrypt(plaintext: &[u8; RSA_PLAINTEXT_BYTES]) -> c_int;
    fn baseline_rsa_decrypt(plaintext: &mut [u8; RSA_PLAINTEXT_BYTES]) -> c_int;
}

#[unsafe(export_name = "pqstat_ecdh")]
static ECDH: Kind = Kind {
    checked: "shared secrets",
    with_subject: |_, action| with_curve(&mut Ecdh::default(), action),
};

#[unsafe(export_name = "pqstat_ecdsa")]
static ECDSA: Kind = Kind {
    checked: "signatures",
    with_subject: |_, action| with_curve(&mut Ecdsa::default(), action),
};

#[unsafe(export_name = "pqstat_rsa")]
static RSA: Kind = Kind {
    checked: "plaintexts",
    with_subject: |_, action| action(&mut Rsa { sent: [0; _], received: [0; _] }),
};

fn with_curve(subject: &mut dyn Subject, action: Action) -> fmt::Result {
    assert!(baseline_p256_open() == 0, "cannot load P-256");
    let result = action(subject);
    baseline_p256_close();
    result
}

/// The whole agreement is its one step.
#[derive(Default)]
struct Ecdh {
    secrets: [[u8; 32]; 2],
}

impl Subject for Ecdh {
    /// Each side sends an uncompressed point.
    fn print_sizes(&self) -> fmt::Result {
        say!("# PK=65 SK=32 CT=65 SS=32 bytes")
    }

    fn prepare(&mut self, step: Step) {
        if step == Step::Send {
            self.secrets = [[0; _], [0xFF; _]];
        }
    }

    fn call(&mut self, step: Step) -> Option<Call> {
        // SAFETY: as declared above.
        (step == Step::Send)
            .then(|| unsafe { Call::new(baseline_ecdh_agree as _, &mut self.secrets) })
    }

    fn fault(&self, step: Step) -> Option<&'static str> {
        (step == Step::Send && self.secrets[0] != self.secrets[1]).then_some("gave two secrets")
    }
}

#[derive(Default)]
struct Ecdsa {
    hash: [u8; MESSAGE_BYTES],
}

impl Subject for Ecdsa {
    /// The signature is DER, and this is its longest.
    fn print_sizes(&self) -> fmt::Result {
        say!("# PK=65 SK=32 SIG=72 bytes")
    }

    fn prepare(&mut self, step: Step) {
        if step == Step::Send {
            random::with(|stream| stream.fill_input(&mut self.hash));
        }
    }

    fn call(&mut self, step: Step) -> Option<Call> {
        let function = match step {
            Step::Keygen => baseline_ecdsa_keygen as _,
            Step::Send => baseline_ecdsa_sign as _,
            Step::Receive => baseline_ecdsa_verify as _,
        };
        // SAFETY: as declared above.
        Some(unsafe { Call::new(function, &mut self.hash) })
    }

    fn damage(&mut self) -> bool {
        self.hash[0] ^= 1;
        true
    }
}

struct Rsa {
    sent: [u8; RSA_PLAINTEXT_BYTES],
    received: [u8; RSA_PLAINTEXT_BYTES],
}

impl Subject for Rsa {
    /// The modulus and the private exponent.
    fn print_sizes(&self) -> fmt::Result {
        say!("# PK=256 SK=256 CT=256 SS={RSA_PLAINTEXT_BYTES} bytes")
    }

    fn prepare(&mut self, step: Step) {
        match step {
            Step::Keygen => baseline_rsa_forget(),
            Step::Send => random::with(|stream| stream.fill_input(&mut self.sent)),
            Step::Receive => self.received = [0; _],
        }
    }

    fn call(&mut self, step: Step) -> Option<Call> {
        let (function, plaintext) = match step {
            Step::Keygen => (baseline_rsa_keygen as _, &mut self.sent),
            Step::Send => (baseline_rsa_encrypt as _, &mut self.sent),
            Step::Receive => (baseline_rsa_decrypt as _, &mut self.received),
        };
        // SAFETY: as declared above.
        Some(unsafe { Call::new(function, plaintext) })
    }

    fn fault(&self, step: Step) -> Option<&'static str> {
        disagreement(step, &self.sent, &self.received)
    }
}

impl Drop for Rsa {
    fn drop(&mut self) {
        baseline_rsa_forget();
    }
}
