//! The paper's classical baselines, from Mbed TLS. They do not have the NIST API.

use std::path::PathBuf;

use anyhow::Result;
use plan::Scheme;

use crate::compiler::{Compiler, Flags, STRICT};
use crate::contents::{Contents, Entry, Kind};
use crate::{in_firmware, packages, sizes};

/// Each part's own file, then its files from Mbed TLS.
const PARTS: [(&str, Option<&str>, &[&str]); 5] = [
    ("ECDH-P256", Some("ecdh.c"), &["ecdh"]),
    ("ECDSA-P256", Some("ecdsa.c"), &["ecdsa", "asn1parse", "asn1write"]),
    ("RSA-2048", Some("rsa.c"), &["rsa", "rsa_internal"]),
    ("curves", Some("p256.c"), &["ecp", "ecp_curves"]),
    ("bignum", None, &["bignum", "constant_time", "platform_util"]),
];

pub fn add(compiler: &Compiler, contents: &mut Contents) -> Result<()> {
    let folder = in_firmware("baselines");
    let mbedtls = packages::find(&folder, "mbedtls-sys-auto")?;
    let flags =
        Flags::default().with(STRICT).with(["-DMBEDTLS_CONFIG_FILE=\"baselines_config.h\""]);
    let flags = flags.including(&folder).including(&mbedtls.join("vendor/include"));
    for (part, own, library) in PARTS {
        let library = library.iter().map(|name| mbedtls.join(&format!("vendor/library/{name}.c")));
        let sources: Vec<PathBuf> =
            own.map(|own| folder.join(own)).into_iter().chain(library).collect();
        let objects = compiler.compile_all(&sources, &flags)?;
        contents.archives.push(compiler.archive(part, objects.iter().map(|it| &it.path))?);
    }
    for (scheme, kind) in
        [(Scheme::Ecdh, Kind::Ecdh), (Scheme::Ecdsa, Kind::Ecdsa), (Scheme::Rsa, Kind::Rsa)]
    {
        let shared = sizes::shared_parts(scheme).to_vec();
        contents.schemes.push(Entry { name: scheme.to_string(), kind, shared, flags: Vec::new() });
    }
    contents.packages.push(mbedtls);
    Ok(())
}
