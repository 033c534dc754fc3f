//! Works out from a header which form of the NIST API it has, and compiles the adapter for it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::bench::compiler::{Compiler, GccFlags, ObjectFile};
use crate::bench::suite::scheme::Kind;
use crate::bench::symbols::Symbols;
use crate::bench::tools;

/// The three functions, and the macros that tell runtime/nist_api.c how to call them.
type ApiForm = ([&'static str; 3], &'static [&'static str]);

const KEM: [ApiForm; 1] = [(["crypto_kem_keypair", "crypto_kem_enc", "crypto_kem_dec"], &["KEM"])];

/// A detached signature is preferred, because it copies no message.
const SIGNATURE: [ApiForm; 6] = {
    const KEYPAIR: &str = "crypto_sign_keypair";
    let detached = [KEYPAIR, "crypto_sign_signature", "crypto_sign_verify"];
    let attached = [KEYPAIR, "crypto_sign", "crypto_sign_open"];
    [
        (
            [KEYPAIR, "crypto_sign_signature_ctx", "crypto_sign_verify_ctx"],
            &["DETACHED", "CONTEXT"],
        ),
        (detached, &["DETACHED"]),
        (detached, &["DETACHED", "CONTEXT"]),
        ([KEYPAIR, "crypto_sign_ctx", "crypto_sign_open_ctx"], &["ATTACHED", "CONTEXT"]),
        (attached, &["ATTACHED"]),
        (attached, &["ATTACHED", "CONTEXT"]),
    ]
};

/// Without these, gcc would accept a call of the wrong form.
const EXACT_CALLS: [&str; 3] = [
    "-Werror=implicit-function-declaration",
    "-Werror=incompatible-pointer-types",
    "-Werror=int-conversion",
];

pub(super) struct NistApi {
    pub kind: Kind,
    /// What `CRYPTO_ALGNAME` says.
    pub name: Option<String>,
    /// The forms whose functions the header names.
    forms: Vec<&'static ApiForm>,
    function_prefix: String,
    size_prefix: String,
    /// With the header included.
    flags: GccFlags,
}

impl NistApi {
    pub fn read(
        compiler: &Compiler,
        header: &Path,
        namespace: Option<&str>,
        flags: &GccFlags,
    ) -> Result<Self> {
        let flags = flags.clone().with(["-include", "stddef.h", "-include", "stdint.h"]);
        let flags = flags.with([Path::new("-include"), header]);
        let preprocess = |text: &str| {
            let file = compiler.write("probe.c", text)?;
            let output = tools::run(compiler.gcc(&flags).args(["-w", "-E", "-P", "-dD"]).arg(file));
            let core = compiler.processor();
            anyhow::Ok(
                output.with_context(|| format!("it does not compile for the {core}"))?.text(),
            )
        };
        let text = preprocess("")?;
        let words =
            BTreeSet::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
        let prefix = |name: &str| prefix_of(name, &words, namespace);
        let (kind, function_prefix) =
            match (prefix("crypto_kem_keypair")?, prefix("crypto_sign_keypair")?) {
                (Some(prefix), _) => (Kind::Kem, prefix),
                (None, Some(prefix)) => (Kind::Signature, prefix),
                (None, None) => bail!(
                    "it declares neither crypto_kem_keypair nor crypto_sign_keypair. Set `header` \
                     in pqstat.toml to one that does, or #define the NIST names in it"
                ),
            };
        let size_prefix = prefix("CRYPTO_PUBLICKEYBYTES")?
            .context("it does not define CRYPTO_PUBLICKEYBYTES and the other sizes")?;
        let expanded = preprocess(&format!("pqstat_name {size_prefix}CRYPTO_ALGNAME"))?;
        let literals = expanded.rsplit("pqstat_name").next().unwrap_or_default().split('"');
        let name = Some(String::from_iter(literals.skip(1).step_by(2))).filter(|it| !it.is_empty());
        let all = if kind == Kind::Kem { &KEM[..] } else { &SIGNATURE };
        let is_named = |function: &&str| words.contains(&*format!("{function_prefix}{function}"));
        let forms =
            Vec::from_iter(all.iter().filter(|(functions, _)| functions.iter().all(is_named)));
        // With none, gcc's errors will say what is missing.
        let forms = if forms.is_empty() { all.iter().collect() } else { forms };
        Ok(Self { kind, name, forms, function_prefix, size_prefix, flags })
    }

    /// The first form that the header accepts and whose functions are among `defined`.
    pub fn adapter(
        &self,
        compiler: &Compiler,
        symbol: &str,
        message_bytes: u32,
        defined: &Symbols,
    ) -> Result<ObjectFile> {
        let is_served = |adapter: &ObjectFile| {
            let mut needed = Symbols::of([adapter])?.needed;
            // runtime/runtime.c has this one.
            needed.remove("SIGNING_COUNTS");
            anyhow::Ok(needed.is_subset(&defined.defined))
        };
        let (mut errors, mut declared) = (Vec::new(), None);
        for form in &self.forms {
            for length in ["size_t", "unsigned long long", "unsigned long"] {
                let flags = self
                    .flags_for(form, length, symbol)
                    .with([format!("-DPQSTAT_MESSAGE_BYTES={message_bytes}")]);
                match compiler.compile(&compiler.firmware.join("runtime/nist_api.c"), &flags) {
                    Ok(object) if is_served(&object)? => return Ok(object),
                    Ok(object) => declared = declared.or(Some(object)),
                    Err(error) => errors.push(error.root_cause().to_string()),
                }
            }
        }
        // The linker will name what is missing.
        declared.with_context(|| {
            let nearest = errors.iter().min_by_key(|error| error.matches("error:").count());
            format!(
                "it fits no form of the NIST API. The nearest gives:{}",
                nearest.unwrap_or(&String::new())
            )
        })
    }

    fn flags_for(&self, (functions, switches): &ApiForm, length: &str, symbol: &str) -> GccFlags {
        let steps = ["KEYGEN", "SEND", "RECEIVE"].iter().zip(functions);
        let macros = steps
            .map(|(step, function)| format!("CALL_{step}={}{function}", self.function_prefix))
            .chain(switches.iter().map(|switch| switch.to_string()))
            .chain([
                format!("SYMBOL={symbol}"),
                format!("SIZES={}", self.size_prefix),
                format!("LENGTH={length}"),
            ]);
        let mut flags = self.flags.clone();
        // That flag would silence the errors too.
        flags.list.retain(|flag| flag != "-w");
        flags.with(EXACT_CALLS).with(macros.map(|text| format!("-DPQSTAT_{text}")))
    }
}

/// What stands before `name` in the header. Where a macro gives it a namespace, that is nothing.
fn prefix_of(
    name: &str,
    words: &BTreeSet<&str>,
    namespace: Option<&str>,
) -> Result<Option<String>> {
    let found = Vec::from_iter(words.iter().filter_map(|word| word.strip_suffix(name)));
    let wanted = [namespace, Some("")].into_iter().flatten().find(|prefix| found.contains(prefix));
    match (wanted, &found[..]) {
        (Some(prefix), _) => Ok(Some(prefix.into())),
        (None, []) => Ok(None),
        (None, [only]) if namespace.is_none() => Ok(Some(only.to_string())),
        _ => bail!(
            "set `namespace` in pqstat.toml to the prefix of one {name}: {}",
            found.join(", ")
        ),
    }
}
