//! A folder inside a checkout of our own, in pqm4's layout.

use std::fs;

use crate::support::*;

/// Its signing compiles only with every header and definition of the checkout, and calls its hash.
fn checkout() -> Folder {
    let [api, (_, code)] = signature(("", "", "size_t", ""), true);
    let needs = "#include \"hal.h\"\n#include \"hash.h\"\n\
                 #if !PQM4 || !MUPQ || !FROM_CONFIG || !FROM_PLATFORM || !FROM_HAL\n#error\n#endif\n";
    let code = code.replace("*sn = 32;", "*sn = 32; if (hash() != 7 || n != 41) return 1;");
    let permutation = ".syntax unified\n.thumb\n.global permute\n.thumb_func\n\
                       permute: movw r0, #7\nbx lr\n";
    let list = "SYMCRYPTO_SRC = \\\n\tmupq/common/hash.c \\\n\tcommon/permute.S\n\nOTHER = x.c\n";
    [
        ("mk/crypto.mk", list),
        ("mk/crypto_sign_toy-1_m4f.mk", "CFLAGS += -DFROM_PLATFORM"),
        ("common/permute.S", permutation),
        ("common/hal.h", "#define FROM_HAL 1"),
        ("common/hal-board.c", "not for us"),
        ("mupq/common/hash.h", "int hash(void);"),
        ("mupq/common/hash.c", "int permute(void);\nint hash(void) { return permute(); }"),
        ("mupq/crypto_sign/speed.c", "#define MLEN 41\n"),
    ]
    .into_iter()
    .fold(Folder::at("pqm4/crypto_sign/toy-1/m4f", &[(api.0, &api.1)]), |folder, (file, text)| {
        folder.with(&format!("../../../{file}"), text)
    })
    .with("sign.c", &format!("{needs}{code}"))
    .with("config.mk", "elf/crypto_sign_toy-1_m4f_%.elf: CPPFLAGS += -DFROM_CONFIG")
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn it_runs_unchanged_with_the_checkouts_hashes_headers_definitions_and_message() {
    let folder = checkout();
    for board in &BOARDS[1..] {
        let log = folder.emulate(&[board]).says(0, "built as pqm4 builds it").text;
        assert!(log.contains("toy-1 signatures OK") && log.contains("SIG=32 bytes"), "{log}");
        assert_eq!(bytes(&log, "MESSAGE toy-1"), 41);
        assert_eq!(note(&log, "implementation"), Some("m4f"));
    }
    folder.emulate(&["--board=m4", "--message-bytes=40"]).says(1, "sign returned 1");
    assert_eq!(folder.emulate(&[]).says(2, "--board m4").messages.lines().count(), 1);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_change_to_the_checkouts_hashes_changes_the_hash_of_the_sources() {
    let sha256 =
        |folder: &Folder| note(&folder.log(&["--board=m4"]), "sources_sha256").unwrap().to_owned();
    let folder = checkout();
    let before = sha256(&folder);
    assert_ne!(
        before,
        sha256(&folder.with("../../../mupq/common/hash.c", "int hash(void) { return 7; }"))
    );
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn missing_submodules_are_named() {
    let folder = checkout();
    fs::remove_dir_all(folder.path.join("../../../mupq")).unwrap();
    folder.emulate(&["--board=m4"]).says(2, "git submodule update --init");
}
