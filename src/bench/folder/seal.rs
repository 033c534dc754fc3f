//! Joins a scheme's objects into one object, whose only global symbol is its table of functions.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bench::compiler::{Compiler, GccFlags, ObjectFile};
use crate::bench::symbols::Symbols;
use crate::bench::tools;

const RANDOMBYTES: [&str; 2] = ["randombytes", "PQCLEAN_randombytes"];

/// Schemes can then share names with each other and with the harness. Their calls of
/// `randombytes` go to runtime/random.c, even where they define one.
pub(super) fn seal(
    compiler: &Compiler,
    objects: &[ObjectFile],
    flags: &GccFlags,
    table: &str,
) -> Result<PathBuf> {
    let sealed = compiler.fresh("scheme.o")?;
    let Symbols { defined, has_lto, .. } = Symbols::of(objects)?;
    let wrapped = defined.iter().filter_map(|name| name.strip_prefix("__wrap_"));
    let wraps = wrapped.chain(RANDOMBYTES).map(|name| format!("--wrap={name}"));
    let apart = [".text", ".rodata", ".data", ".bss"].map(|name| format!("--unique={name}*"));
    let options = wraps.chain(apart).chain(["--start-group".into()]);
    // Link-time optimisation happens here, so it spans the scheme and not the shared hashes.
    let mut linker = if has_lto { compiler.gcc(flags) } else { compiler.tool("ld") };
    let prefix = if has_lto { "-Wl," } else { "" };
    linker.args(
        has_lto.then_some(["-flto", "-flinker-output=nolto-rel", "-nostdlib"]).iter().flatten(),
    );
    linker.args(["-r", "-o"]).arg(&sealed).args(options.map(|option| format!("{prefix}{option}")));
    linker.args(objects.iter().map(|object| &object.path)).arg(format!("{prefix}--end-group"));
    tools::run(&mut linker)
        .context("the files do not link. If two define one thing, `exclude` one in pqstat.toml")?;

    let mut objcopy = compiler.tool("objcopy");
    // Rust's objects carry LLVM's bitcode. Joined, it would stop an `ar` that has LLVM's plugin.
    objcopy.args(["--remove-section=.llvmbc", "--remove-section=.llvmcmd"]);
    for name in RANDOMBYTES {
        let prototypes = objects.iter().flat_map(|object| object.prototypes.lines());
        let call = format!(" {name} (");
        let mut parameters = prototypes.filter_map(|line| Some(line.split_once(&call)?.1));
        let is_wide = parameters.any(|list| list.contains("long long") || list.contains("int64_t"));
        let suffix = if is_wide { "_64" } else { "" };
        objcopy.arg(format!("--redefine-sym=__wrap_{name}=pqstat_{name}{suffix}"));
    }
    objcopy.args([table, "pqstat_arena"].map(|name| format!("--keep-global-symbol={name}")));
    tools::run(objcopy.arg(&sealed))?;
    Ok(sealed)
}
