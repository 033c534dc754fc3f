//! Any KEM or signature with the NIST API. A signature covers a random message, in no context.

use core::fmt;
use core::ops::Range;

use plan::{MESSAGE_BYTES, OutputDigest, Step};

use super::buffers::Buffers;
use super::buffers::Part::{Input, Output, Private, Public, Sent};
use super::{Kind, Subject, disagreement};
use crate::console::say;
use crate::measure::Call;
use crate::random;

#[unsafe(export_name = "pqstat_kem")]
static KEM: Kind = Kind {
    checked: "shared secrets",
    with_subject: |api, action| action(&mut Kem(Buffers::new(api.expect("linked")))),
};

#[unsafe(export_name = "pqstat_signature")]
static SIGNATURE: Kind = Kind {
    checked: "signatures",
    with_subject: |api, action| action(&mut Signature(Buffers::new(api.expect("linked")))),
};

struct Kem(Buffers);

impl Subject for Kem {
    fn print_sizes(&self) -> fmt::Result {
        let [pk, sk, ct, ss] = [Public, Private, Sent, Input].map(|part| self.0.get(part).len());
        say!("# PK={pk} SK={sk} CT={ct} SS={ss} bytes")
    }

    fn prepare(&mut self, step: Step) {
        if step == Step::Send {
            self.0.get_mut(Input).fill(0);
            self.0.get_mut(Output).fill(0xFF);
        }
    }

    fn call(&mut self, step: Step) -> Option<Call> {
        Some(self.0.call(step))
    }

    fn fault(&self, step: Step) -> Option<&'static str> {
        self.0.overrun().or(disagreement(step, self.0.get(Input), self.0.get(Output)))
    }

    fn scramble(&mut self, mask: u8) {
        // Hidden from the compiler, which could skip the work where the mask is zero.
        let mask = core::hint::black_box(mask);
        for bytes in self.0.get_mut(Sent).chunks_mut(64) {
            let mut noise = [0; 64];
            random::with(|stream| stream.fill_input(&mut noise));
            bytes.iter_mut().zip(noise).for_each(|(byte, noise)| *byte ^= noise & mask);
        }
    }

    fn digest_outputs(&self, step: Step, digest: &mut OutputDigest) {
        let parts: &[_] = match step {
            Step::Keygen => &[Public, Private],
            Step::Send => &[Sent, Input],
            Step::Receive => &[Output],
        };
        parts.iter().for_each(|&part| digest.update(self.0.get(part)));
    }
}

struct Signature(Buffers);

impl Signature {
    /// Whether the message travels inside the signature, as with `crypto_sign`.
    fn is_attached(&self) -> bool {
        !self.0.get(Output).is_empty()
    }

    fn sent(&self) -> &[u8] {
        &self.0.get(Sent)[..self.0.sent_length as usize]
    }

    /// Empty where the message is not there in the clear.
    fn attached_message(&self) -> Range<usize> {
        let message = self.0.get(Input);
        let start = self.sent().windows(MESSAGE_BYTES).rposition(|bytes| bytes == message);
        start.filter(|_| self.is_attached()).map_or(0..0, |start| start..start + MESSAGE_BYTES)
    }
}

impl Subject for Signature {
    fn print_sizes(&self) -> fmt::Result {
        let [pk, sk, sent] = [Public, Private, Sent].map(|part| self.0.get(part).len());
        let signature = sent - if self.is_attached() { MESSAGE_BYTES } else { 0 };
        say!("# PK={pk} SK={sk} SIG={signature} bytes")
    }

    fn prepare(&mut self, step: Step) {
        if step == Step::Send {
            random::with(|stream| stream.fill_input(self.0.get_mut(Input)));
            (self.0.sent_length, self.0.output_length) = (0, 0);
        }
    }

    fn call(&mut self, step: Step) -> Option<Call> {
        Some(self.0.call(step))
    }

    fn fault(&self, step: Step) -> Option<&'static str> {
        let lengths = 1..=self.0.get(Sent).len() as u64;
        if step == Step::Send && !lengths.contains(&self.0.sent_length) {
            return Some("gave a length of 0, or of more than CRYPTO_BYTES");
        }
        let opened = self.0.get(Output).get(..self.0.output_length as usize).unwrap_or_default();
        let changed = disagreement(step, self.0.get(Input), opened).filter(|_| self.is_attached());
        self.0.overrun().or(changed)
    }

    fn damage(&mut self) -> bool {
        let (part, at) =
            if self.is_attached() { (Sent, self.attached_message().start) } else { (Input, 0) };
        self.0.get_mut(part)[at] ^= 1;
        true
    }

    fn digest_outputs(&self, step: Step, digest: &mut OutputDigest) {
        let message = self.attached_message();
        let parts = match step {
            Step::Keygen => [self.0.get(Public), self.0.get(Private)],
            _ => [&self.sent()[..message.start], &self.sent()[message.end..]],
        };
        parts.iter().for_each(|part| digest.update(part));
    }
}
