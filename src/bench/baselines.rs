//! The paper's classical baselines, from Mbed TLS.

use anyhow::Result;

use super::compiled::{CompiledCode, CompiledScheme, SharedLibrary, api_symbol};
use super::compiler::{Compiler, GccFlags, STRICT};
use super::suite::scheme::Kind;
use super::{names, packages};

struct Baseline {
    name: &'static str,
    kind: Kind,
    /// Its file in `firmware/baselines`.
    own: &'static str,
    from_mbedtls: &'static [&'static str],
    shared: &'static [&'static str],
    sizes: &'static str,
}

const BASELINES: [Baseline; 3] = [
    Baseline {
        name: "ECDH-P256",
        kind: Kind::Agreement,
        own: "ecdh.c",
        from_mbedtls: &["ecdh"],
        shared: &["curves", "bignum"],
        // Each side sends an uncompressed point.
        sizes: "PK=65 SK=32 CT=65 SS=32",
    },
    Baseline {
        name: "ECDSA-P256",
        kind: Kind::Signature,
        own: "ecdsa.c",
        from_mbedtls: &["ecdsa", "asn1parse", "asn1write"],
        shared: &["curves", "bignum"],
        // The signature is DER, and this is its longest.
        sizes: "PK=65 SK=32 SIG=72",
    },
    Baseline {
        name: names::RSA,
        kind: Kind::Encryption,
        own: "rsa.c",
        from_mbedtls: &["rsa", "rsa_internal"],
        shared: &["bignum"],
        // The modulus and the private exponent.
        sizes: "PK=256 SK=256 CT=256 SS=128",
    },
];

/// Each library's name, its file in `firmware/baselines`, and its files from Mbed TLS.
const SHARED: [(&str, Option<&str>, &[&str]); 2] = [
    ("curves", Some("p256.c"), &["ecp", "ecp_curves"]),
    ("bignum", None, &["bignum", "constant_time", "platform_util"]),
];

pub(super) fn add(compiler: &Compiler, code: &mut CompiledCode) -> Result<()> {
    let folder = compiler.firmware.join("baselines");
    let mbedtls = packages::find(&folder, "mbedtls-sys-auto")?;
    let flags = GccFlags::default()
        .with(STRICT)
        .with(["-DMBEDTLS_CONFIG_FILE=\"baselines_config.h\""])
        .including(&folder)
        .including(&compiler.firmware.join("runtime"))
        .including(&mbedtls.join("vendor/include"));
    let archive = |own: Option<&str>, library: &[&str], flags: &GccFlags| {
        let library = library.iter().map(|name| mbedtls.join(&format!("vendor/library/{name}.c")));
        let sources = Vec::from_iter(own.map(|own| folder.join(own)).into_iter().chain(library));
        compiler.archive(compiler.compile_all(&sources, flags)?.iter().map(|object| &object.path))
    };
    for Baseline { name, kind, own, from_mbedtls, shared, sizes } in BASELINES {
        let symbol = format!("-DPQSTAT_SYMBOL={}", api_symbol(code.schemes.len()));
        code.schemes.push(CompiledScheme {
            name: name.into(),
            kind,
            public: Vec::new(),
            archive: archive(Some(own), from_mbedtls, &flags.clone().with([symbol]))?,
            shared: shared.into(),
            flags: Vec::new(),
            sizes: Some(sizes),
            assembly: Vec::new(),
        });
    }
    for (name, own, library) in SHARED {
        code.libraries.push(SharedLibrary { name, archive: archive(own, library, &flags)? });
    }
    code.packages.push(mbedtls);
    code.label += "+mbedtls";
    Ok(())
}
