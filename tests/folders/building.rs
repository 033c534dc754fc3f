//! From a folder, and perhaps a manifest, to the code that is timed.

use std::fs;
use std::process::Command;

use crate::support::*;

/// Assembly that only a macro brings into use.
const FAST: &str = ".syntax unified\n.thumb\n.global fast\n.thumb_func\nfast: bx lr\n";
const CALLS_FAST: &str = "\n#ifdef USE_ASM\nvoid fast(void); fast();\n#endif\n";

#[test]
fn a_missing_compiler_is_named_with_the_way_to_get_it() {
    let cache = tempfile::tempdir().unwrap();
    let mut command = program();
    command.arg("emulate").env("PATH", "").env("XDG_CACHE_HOME", cache.path());
    written(&mut command).says(2, "apt-get install gcc-arm-none-eabi");
}

#[test]
fn what_cannot_be_written_is_refused_before_any_work() {
    let folder = Folder::toy().with("run.csv", "kept");
    let run = |flags: &[&str]| outcome(program().current_dir(&folder.path).args(flags));
    run(&["emulate", "--out=run.csv"]).says(2, "--force");
    run(&["emulate", "--out=new.csv", "--elf=run.csv"]).says(2, "--force");
    run(&["emulate", "--out=."]).says(2, "is a folder");
    run(&["emulate", "--out=no/such.csv"]).says(2, "cannot write");
    run(&["build", "--out=a.hex"]).says(2, ".uf2, .elf or .bin");
    run(&["build", "--out=a.uf2", "--board=m4"]).says(2, "pqstat emulate");
    assert_eq!(fs::read_to_string(folder.path.join("run.csv")).unwrap(), "kept");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn what_cannot_be_built_is_refused_with_the_reason() {
    let toy = |file, text| Folder::toy().with(file, text);
    let keep = "__asm__ volatile(\"\" :: \"r\"(big));";
    for (folder, expected) in [
        (Folder::toy_with("no such thing"), "kem.c:20"),
        (Folder::toy_with("void lost(void); lost();"), "undefined reference to `lost'"),
        (Folder::toy_with(&format!("static char big[300000]; {keep}")), "bytes of RAM"),
        (Folder::toy_with(&format!("static const char big[3000000] = {{1}}; {keep}")), "flash"),
        (toy("copy.c", KEM), "`exclude` one"),
        (toy("start.c", "int x; __attribute__((constructor)) void f(void) { x++; }"), "section"),
        (toy("api.h", "int keypair(void);"), "neither crypto_kem_keypair nor"),
        (toy("pqstat.toml", "\nflag = []"), "line 2"),
        (toy("pqstat.toml", "sources = ['gone.c']"), "there is no"),
        (toy("pqstat.toml", "sources = ['x.a']").with("x.a", "text"), "x.a gives no ELF object"),
        (toy("config.mk", "# Ours.\nifdef X\nCFLAGS += -DX\nendif\n"), "config.mk, line 2"),
        (Folder::at("toy", &[("clean/api.h", API)]), "holds api.h (clean)"),
    ] {
        for command in ["emulate", "build"] {
            assert_eq!(written(&mut folder.command(command, &[])).says(2, expected).text, "");
        }
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn m4_code_on_the_pico_gets_one_line_that_names_the_flag() {
    let folder = Folder::toy().with("m4.S", ".syntax unified\nsmlad r0, r1, r2, r3\n");
    let messages = folder.emulate(&[]).says(2, "--board m4").messages;
    assert!(messages.lines().count() == 1 && messages.contains("Cortex-M0+"), "{messages}");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_manifest_gives_the_layout_flags_and_names() {
    let manifest = "name = 'tuned'\nfolder = 'include'\nheader = 'kem.h'\nsources = ['src']\n\
                    exclude = ['avx*']\nflags = ['-O1']\n\
                    [[variant]]\nscheme = 'Toy 32'\nflags = ['-DSIZE=32']\n\
                    [[variant]]\nscheme = 'Toy 64'\nflags = ['-DSIZE=64']\n";
    let folder = Folder::at("toy", &[("pqstat.toml", manifest), ("src/avx.c", "?")])
        .with("include/kem.h", &API.replace("SECRETKEYBYTES 32", "SECRETKEYBYTES SIZE"))
        .with("src/kem.c", &KEM.replace("api.h", "kem.h"));
    let log = folder.log(&[]);
    assert_eq!(note(&log, "implementation"), Some("tuned"));
    assert!(note(&log, "build").unwrap().ends_with(" -O1"));
    assert!(log.contains("Toy-32 ---\n# PK=32 SK=32") && log.contains("Toy-64 ---\n# PK=32 SK=64"));

    // The same file serves from outside the folder, which is left as it was.
    let outside = folder.path.with_file_name("mine.toml");
    fs::rename(folder.path.join("pqstat.toml"), &outside).unwrap();
    assert_eq!(folder.log(&["--manifest", outside.to_str().unwrap()]), log);
    assert_eq!(fs::read_dir(&folder.path).unwrap().count(), 2);
    folder.emulate(&["--manifest=gone.toml"]).says(2, "gone.toml");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_manifest_from_outside_may_name_files_beside_it() {
    let folder = Folder::toy_with("void fast(void); fast();")
        .with("../fast.S", FAST)
        .with("../mine.toml", "sources = ['fast.S']");
    let log =
        folder.log(&["--manifest", folder.path.with_file_name("mine.toml").to_str().unwrap()]);
    assert!(log.contains("shared secrets OK"));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_change_is_never_hidden_by_the_cache() {
    let cycles = |folder: &Folder| column(&folder.log(&[]), "cycles", "decaps")[0];
    let folder =
        Folder::toy_with("\n#include \"turns.h\"\nfor (volatile int i = TURNS; i; i--) {}")
            .with("pqstat.toml", "include = ['more']")
            .with("more/turns.h", "#define TURNS 1000");
    let first = cycles(&folder);
    assert_eq!(cycles(&folder), first);
    let folder = folder.with("more/turns.h", "#define TURNS 2000");
    let edited = cycles(&folder);
    // This one is found first, though no file that was read before has changed.
    let shadowed = cycles(&folder.with("turns.h", "#define TURNS 3000"));
    assert!(first + 1000 < edited && edited + 1000 < shadowed);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn assembly_that_never_runs_is_named_in_the_messages_and_in_the_log() {
    let behind_a_test = "void fast(void); if (!ct) fast();";
    for folder in [
        Folder::toy_with(CALLS_FAST).with("fast.S", FAST),
        Folder::toy_with(behind_a_test).with("fast.S", FAST),
        Folder::toy_with(CALLS_FAST).with("fast.S", &format!("#ifdef USE_ASM\n{FAST}#endif\n")),
    ] {
        let log = folder.emulate(&[]).says(0, "never runs").says(0, "fast.S").text;
        assert!(note(&log, "caution").unwrap().contains("fast.S"));
    }
    let table = ".text\n.global table\ntable: .word 1\n";
    let in_use = Folder::toy_with(CALLS_FAST).with("fast.S", FAST).with("table.S", table);
    let log = in_use.with("config.mk", "elf/toy_%.elf: CPPFLAGS += -DUSE_ASM\r\n").log(&[]);
    assert_eq!((note(&log, "caution"), note(&log, "FLAGS Toy-KEM")), (None, Some("-DUSE_ASM")));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_build_file_that_is_not_read_is_named_until_a_manifest_gives_flags() {
    let folder = Folder::toy_with(CALLS_FAST).with("Makefile", "CFLAGS = -O2 -DOTHER\n");
    assert_eq!(
        note(&folder.emulate(&[]).says(0, "note: Makefile is not read").text, "caution"),
        None
    );
    let folder = folder.with("Makefile", "CFLAGS = -O2 -DUSE_ASM\n");
    let log = folder.emulate(&[]).says(0, "warning: Makefile is not read").text;
    assert!(note(&log, "caution").unwrap().contains("USE_ASM"));
    let outcome = folder.with("pqstat.toml", "flags = ['-UUSE_ASM']").emulate(&[]).succeeded();
    assert!(!outcome.messages.contains("Makefile"));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_test_program_need_not_compile_unless_the_scheme_needs_it() {
    let program = "#include <sys/random.h>\nint main(void) { return 0; }\n";
    Folder::toy().with("test.c", program).emulate(&[]).says(0, "test.c has a main function");
    let needed =
        "#include <sys/random.h>\nvoid help(void) {}\n#ifdef TEST\nint main(void) {}\n#endif\n";
    let folder = Folder::toy_with("void help(void); help();").with("help.c", needed);
    folder.emulate(&[]).says(2, "sys/random.h");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn an_object_or_an_archive_in_the_sources_is_linked() {
    let folder = Folder::toy_with("void fast(void); fast();").with("built/fast.S", FAST);
    for tool in ["gcc -mcpu=cortex-m0plus -c fast.S", "ar rcs libfast.a fast.o"] {
        let words = Vec::from_iter(tool.split(' '));
        let mut command = Command::new(format!("arm-none-eabi-{}", words[0]));
        outcome(command.args(&words[1..]).current_dir(folder.path.join("built"))).succeeded();
    }
    ["fast.o", "libfast.a"].into_iter().fold(folder, |folder, file| {
        let folder = folder.with("pqstat.toml", &format!("sources = ['built/{file}']"));
        assert!(folder.log(&[]).contains("shared secrets OK"));
        folder
    });
}

/// The toy copies a context and never releases one, which only contexts that hold their state allow.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn a_header_of_sha3_from_an_included_folder_gets_the_code_that_fits_it() {
    let usual = Folder::toy().log(&[]);
    let header = include_str!("../../firmware/supplied/in-place/fips202.h");
    let leaks = "shake256incctx state; for (int i = 0; i < 999; i++) shake256_inc_init(&state);";
    let folder = Folder::toy_with(leaks)
        .with("pqstat.toml", "include = ['common']\nsha3_state = 'heap'")
        .with("common/fips202.h", header);
    assert_eq!(outputs(&folder.log(&[])), outputs(&usual));

    let beside = "#include \"fips202.h\"\nvoid shake256_inc_init(shake256incctx *state) {}\n\
                  void sha3_256(uint8_t *out, const uint8_t *in, size_t size) {\n\
                  for (int i = 0; i < 32; i++) out[i] = in[i]; }";
    let outcome = folder.with("common/fips202.c", beside).emulate(&[]).says(0, "beside its header");
    assert_ne!(outputs(&outcome.text), outputs(&usual));
}

/// Each context is copied, and none is released, as in pqm4.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_supplied_sha3_equals_rustcrypto() {
    use sha3::Digest;
    use shake::digest::ExtendableOutput;
    let code = KEM.replace(
        "    sha3_256(pk,",
        "uint8_t in[400], *out = pk + 32;
         for (int i = 0; i < 400; i++) sk[i % 32] = i % 32, in[i] = i * i / 7;
         for (int n = 0; n < 400; n += 17, out += 32 + 48 + 64 + 200 + 336) {
             shake256incctx begun, copy;
             shake128ctx whole;
             sha3_384incctx sha3;
             sha3_256(out, in, n);
             sha3_384_inc_init(&sha3);
             sha3_384_inc_absorb(&sha3, in, n);
             sha3_384_inc_finalize(out + 32, &sha3);
             sha3_512(out + 80, in, n);
             shake256_inc_init(&begun);
             shake256_inc_absorb(&begun, in, n / 3);
             copy = begun;
             shake256_inc_absorb(&begun, in, 1);
             shake256_inc_absorb(&copy, in + n / 3, n - n / 3);
             shake256_inc_finalize(&copy);
             shake256_inc_squeeze(out + 144, n / 2, &copy);
             shake256_inc_squeeze(out + 144 + n / 2, 200 - n / 2, &copy);
             shake128_absorb(&whole, in, n);
             shake128_squeezeblocks(out + 344, 1, &whole);
             shake128_squeezeblocks(out + 512, 1, &whole);
         }
         sha3_256(pk,",
    );
    let api = API.replace("PUBLICKEYBYTES 32", "PUBLICKEYBYTES (32 + 24 * 680)");
    let log = Folder::at("toy", &[("api.h", &api), ("kem.c", &code)]).log(&["--count=1"]);

    let (private, input) =
        (Vec::from_iter(0..32), Vec::from_iter((0..400).map(|i| (i * i / 7) as u8)));
    let mut keys = sha3::Sha3_256::digest(&private).to_vec();
    for input in (0..400).step_by(17).map(|length| &input[..length]) {
        let (mut first, mut second) = ([0; 200], [0; 336]);
        shake::Shake256::digest_xof(input, &mut first);
        shake::Shake128::digest_xof(input, &mut second);
        keys.extend(sha3::Sha3_256::digest(input));
        keys.extend(sha3::Sha3_384::digest(input));
        keys.extend(sha3::Sha3_512::digest(input));
        keys.extend(first.iter().chain(&second));
    }
    keys.extend(private);
    let expected = format!("{:016x}", crc::Crc::<u64>::new(&crc::CRC_64_XZ).checksum(&keys));
    assert_eq!(note(&log, "OUTPUT Toy-KEM keygen"), Some(&*expected));
}
