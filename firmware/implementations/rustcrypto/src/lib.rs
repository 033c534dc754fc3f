//! RustCrypto's ML-KEM and ML-DSA behind the NIST API of api.h. That API passes keys as bytes, so
//! each call's time includes decoding or encoding them.

#![no_std]
// The API's secret keys are in the expanded form, whose encoders are deprecated.
#![expect(deprecated)]

use core::ffi::c_int;
use core::slice;

use ml_dsa::{EncodedSignature, EncodedVerifyingKey, ExpandedSigningKey, ExpandedSigningKeyBytes};
use ml_dsa::{Signature, SigningKey, VerifyingKey};
use ml_kem::{Ciphertext, Decapsulate, DecapsulationKey, EncapsulationKey, SharedKey};
use ml_kem::{ExpandedDecapsulationKey, ExpandedKeyEncoding, Key, KeyExport};

const SUCCESS: c_int = 0;
const FAILURE: c_int = -1;

/// FIPS 204 puts these before the message: pure signing, and the context's length.
const EMPTY_CONTEXT: [u8; 2] = [0, 0];

// pqstat supplies both.
unsafe extern "C" {
    fn randombytes(output: *mut u8, length: usize) -> c_int;
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    // SAFETY: it writes `N` bytes.
    unsafe { randombytes(bytes.as_mut_ptr(), N) };
    bytes
}

/// Defines the three functions of one parameter set of ML-KEM.
macro_rules! kem {
    ($set:ty, $keypair:ident, $enc:ident, $dec:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $keypair(
            pk: &mut Key<EncapsulationKey<$set>>,
            sk: &mut ExpandedDecapsulationKey<$set>,
        ) -> c_int {
            let key = DecapsulationKey::<$set>::from_seed(random().into());
            *pk = key.encapsulation_key().to_bytes();
            *sk = key.to_expanded_bytes();
            SUCCESS
        }

        #[unsafe(no_mangle)]
        extern "C" fn $enc(
            ct: &mut Ciphertext<$set>,
            ss: &mut SharedKey,
            pk: &Key<EncapsulationKey<$set>>,
        ) -> c_int {
            let Ok(key) = &EncapsulationKey::<$set>::new(pk) else { return FAILURE };
            (*ct, *ss) = key.encapsulate_deterministic(&random().into());
            SUCCESS
        }

        #[unsafe(no_mangle)]
        extern "C" fn $dec(
            ss: &mut SharedKey,
            ct: &Ciphertext<$set>,
            sk: &ExpandedDecapsulationKey<$set>,
        ) -> c_int {
            let Ok(key) = &DecapsulationKey::<$set>::from_expanded(sk) else { return FAILURE };
            *ss = key.decapsulate(ct);
            SUCCESS
        }
    };
}

/// Defines the three functions of one parameter set of ML-DSA.
macro_rules! signature {
    ($set:ty, $keypair:ident, $signature:ident, $verify:ident) => {
        #[unsafe(no_mangle)]
        extern "C" fn $keypair(
            pk: &mut EncodedVerifyingKey<$set>,
            sk: &mut ExpandedSigningKeyBytes<$set>,
        ) -> c_int {
            let key = SigningKey::<$set>::from_seed(&random().into());
            let key = key.expanded_key();
            *pk = key.verifying_key().encode();
            *sk = key.to_expanded();
            SUCCESS
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $signature(
            sig: &mut EncodedSignature<$set>,
            siglen: &mut usize,
            m: *const u8,
            mlen: usize,
            sk: &ExpandedSigningKeyBytes<$set>,
        ) -> c_int {
            // SAFETY: the caller passes a message of that length.
            let message = unsafe { slice::from_raw_parts(m, mlen) };
            let key = ExpandedSigningKey::<$set>::from_expanded(sk);
            *sig = key.sign_internal(&[&EMPTY_CONTEXT, message], &random().into()).encode();
            *siglen = sig.len();
            SUCCESS
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $verify(
            sig: *const u8,
            siglen: usize,
            m: *const u8,
            mlen: usize,
            pk: &EncodedVerifyingKey<$set>,
        ) -> c_int {
            // SAFETY: the caller passes a signature and a message of those lengths.
            let (sig, message) =
                unsafe { (slice::from_raw_parts(sig, siglen), slice::from_raw_parts(m, mlen)) };
            let Ok(signature) = &Signature::<$set>::try_from(sig) else { return FAILURE };
            let key = VerifyingKey::<$set>::decode(pk);
            if key.verify_with_context(message, &[], signature) { SUCCESS } else { FAILURE }
        }
    };
}

kem!(ml_kem::MlKem512, ml_kem_512_keypair, ml_kem_512_enc, ml_kem_512_dec);
kem!(ml_kem::MlKem768, ml_kem_768_keypair, ml_kem_768_enc, ml_kem_768_dec);
kem!(ml_kem::MlKem1024, ml_kem_1024_keypair, ml_kem_1024_enc, ml_kem_1024_dec);
signature!(ml_dsa::MlDsa44, ml_dsa_44_keypair, ml_dsa_44_signature, ml_dsa_44_verify);
signature!(ml_dsa::MlDsa65, ml_dsa_65_keypair, ml_dsa_65_signature, ml_dsa_65_verify);
signature!(ml_dsa::MlDsa87, ml_dsa_87_keypair, ml_dsa_87_signature, ml_dsa_87_verify);
