//! Folders that the firmware has never seen, given to the program as a user would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use plan::{OUTPUT_CRC, Step, Stream};
use pqstat_firmware::reference::note;
use tempfile::TempDir;

const BOARDS: [&str; 2] = ["pico", "pico2"];
const API: &str = include_str!("../../examples/toy-kem/api.h");
const KEM: &str = include_str!("../../examples/toy-kem/kem.c");

struct Folder {
    path: PathBuf,
    scratch: TempDir,
}

struct Outcome {
    code: i32,
    log: String,
    messages: String,
}

impl Folder {
    fn at(name: &str, files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let path = scratch.path().join(name);
        for (file, text) in files {
            fs::create_dir_all(path.join(file).parent().unwrap()).unwrap();
            fs::write(path.join(file), text).unwrap();
        }
        Self { path, scratch }
    }

    /// The toy, whose decapsulation starts with `code` from its third call on.
    fn with_fault(code: &str) -> Self {
        let start = "    sha3_256(ss,";
        let kem = KEM.replace(start, &format!("static int n; if (++n > 2) {{ {code} }}{start}"));
        let includes = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
        Self::at("toy", &[("api.h", API), ("kem.c", &format!("{includes}{kem}"))])
    }

    fn run(&self, command: &str, flags: &[&str]) -> Outcome {
        let out = self.scratch.path().join("out");
        let mut program = Command::new(env!("CARGO_BIN_EXE_pqstat-firmware"));
        program.args([command, "--force", "--count=2", "--impl"]).arg(&self.path);
        let output = program.arg("--out").arg(&out).args(flags).output().unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            log: String::from_utf8_lossy(&fs::read(out).unwrap_or_default()).into(),
            messages: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    fn log(&self, flags: &[&str]) -> String {
        let Outcome { code, log, messages } = self.run("emulate", flags);
        assert_eq!(code, 0, "{messages}");
        log
    }
}

fn column(log: &str, name: &str) -> Vec<u64> {
    let mut rows = log.lines().filter(|line| !line.starts_with('#'));
    let index = rows.next().unwrap().split(',').position(|cell| cell == name).unwrap();
    rows.map(|row| row.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

fn bytes(log: &str, key: &str) -> u64 {
    note(log, key).unwrap().split(' ').next().unwrap().parse().unwrap()
}

fn outputs(log: &str) -> Vec<&str> {
    log.lines().filter(|line| line.starts_with("# OUTPUT")).collect()
}

/// A turn is a subtraction and a taken branch: 4 cycles in rp2040-emu's source, and 2 in
/// rp2350-emu's. Ten million turns wrap the Pico's counter.
#[test]
fn known_cycles_stack_and_flash_are_measured_on_both_boards() {
    for (board, turn, mhz) in [("pico", 4, 125), ("pico2", 2, 150)] {
        let [short, long] = [(1000, 4096), (10_000_000, 100_000)].map(|(turns, frame)| {
            let manifest = format!("flags = ['-DTURNS={turns}', '-DFRAME={frame}']");
            let api = API.replace("CRYPTO_BYTES 32", "CRYPTO_BYTES 1");
            let files =
                [("api.h", &*api), ("kem.S", include_str!("known.S")), ("pqstat.toml", &manifest)];
            let log = Folder::at("known", &files).log(&["--board", board, "--count=*caps=1"]);
            let cycles = column(&log, "cycles");
            assert_eq!(cycles.len(), 4);
            for (&cycles, time_us) in cycles.iter().zip(column(&log, "time_us")) {
                assert!((turn * turns..turn * turns + 40).contains(&cycles), "{log}");
                assert!((cycles / mhz..=cycles / mhz + 2).contains(&time_us), "{log}");
            }
            for operation in ["keygen", "encaps", "decaps"] {
                let stack = bytes(&log, &format!("STACK Toy-KEM {operation}"));
                assert!((frame..=frame + 8).contains(&stack), "{log}");
            }
            assert!((72..=108).contains(&bytes(&log, "FLASH Toy-KEM")), "{log}");
            assert_eq!(bytes(&log, "clock_measured_hz"), mhz * 1_000_000);
            cycles[0] - turn * turns
        });
        assert_eq!(short, long, "the count is exact, whatever its length");
    }
}

#[test]
fn one_seed_gives_one_log_which_says_what_was_timed() {
    let name = "my \"FAILED\" $kem, #1\n\\";
    let [first, second] = [(); 2].map(|()| Folder::at(name, &[("api.h", API), ("kem.c", KEM)]));
    let [pico, pico2] = BOARDS.map(|board| {
        let log = first.log(&["--board", board]);
        assert_eq!(log, second.log(&["--board", board]));
        assert_eq!(note(&log, "implementation"), Some("my \"FAILED\" $kem, #1 \\"));
        assert_eq!(note(&log, "board"), Some(board));
        assert_eq!(note(&log, "origin").unwrap().contains("approximate"), board == "pico2");
        assert!(log.contains("# CORRECTNESS: Toy-KEM shared secrets OK"));
        log
    });
    assert_eq!(outputs(&pico), outputs(&pico2));
    assert_ne!(outputs(&pico), outputs(&first.log(&["--seed=2"])));

    fs::write(first.path.join("api.h"), format!("{API}\n")).unwrap();
    assert_eq!(note(&pico, "sources_sha256"), note(&pico2, "sources_sha256"));
    assert_ne!(note(&pico, "sources_sha256"), note(&first.log(&[]), "sources_sha256"));
}

/// One toy signature in each form of the API. Its tag is the message, the key and a random byte.
fn signature(prefix: &str, suffix: &str, length: &str, context: &str, is_attached: bool) -> Folder {
    let sizes = ["PUBLICKEYBYTES", "SECRETKEYBYTES", "BYTES"];
    let sizes = String::from_iter(sizes.map(|size| format!("#define {prefix}CRYPTO_{size} 32\n")));
    let [sign, verify] = if is_attached { ["", "_open"] } else { ["_signature", "_verify"] };
    let (b, rest) = ("unsigned char", format!("{length} n, {context} const unsigned char *key)"));
    let first = if is_attached {
        format!("{b} *m, {length} *mn, const {b} *s")
    } else {
        format!("const {b} *s, {length} sn, const {b} *m")
    };
    let heads = [
        format!("int {prefix}crypto_sign_keypair({b} *pk, {b} *sk)"),
        format!("int {prefix}crypto_sign{sign}{suffix}({b} *s, {length} *sn, const {b} *m, {rest}"),
        format!("int {prefix}crypto_sign{verify}{suffix}({first}, {rest}"),
    ];
    let [attach, detach] = match is_attached {
        true => ["memcpy(s + 32, m, n); *sn += n;", "*mn = n - 32; memcpy(m, s + 32, *mn);"],
        false => ["", ""],
    };
    let [keypair, sign, verify] = &heads;
    let code = format!(
        "#include <string.h>\n#include \"api.h\"\n\
         void randombytes({b} *out, {length} size);\n\
         {keypair} {{ randombytes(sk, 32); memcpy(pk, sk, 32); return 0; }}\n\
         {sign} {{ for (int i = 0; i < 32; i++) s[i] = m[i] ^ key[i];\n\
             randombytes(s + 31, 1); *sn = 32; {attach} return 0; }}\n\
         {verify} {{ {detach}\n\
             for (int i = 0; i < 31; i++) if (s[i] != (m[i] ^ key[i])) return -1;\n\
             return 0; }}\n"
    );
    let api = format!("#include <stddef.h>\n{sizes}{};\n", heads.join(";\n"));
    Folder::at(
        "crypto_sign/toy-1/ref",
        &[
            ("api.h", &api),
            ("sign.c", &code),
            ("randombytes.c", "#include <sys/random.h>"),
            ("test.c", "int main(void) { return 0; }"),
        ],
    )
}

#[test]
fn every_form_of_the_api_gets_the_same_keys_messages_and_randomness() {
    let context = "const unsigned char *context, size_t context_size,";
    let logs = [
        signature("", "", "size_t", "", false),
        signature("PQCLEAN_TOY_CLEAN_", "_ctx", "size_t", context, false),
        signature("mine_", "", "size_t", context, false),
        signature("", "", "unsigned long long", "", true),
        signature("", "_ctx", "size_t", context, true),
        signature("", "", "size_t", context, true),
    ]
    .map(|folder| folder.log(&[]));
    assert_eq!(outputs(&logs[0]).len(), 3);
    for log in &logs {
        assert!(log.contains("# PK=32 SK=32 SIG=32 bytes") && log.contains("toy-1 signatures OK"));
        assert_eq!(outputs(log), outputs(&logs[0]));
    }
}

/// Each context is copied, and none is released, as in pqm4.
#[test]
fn the_supplied_sha3_equals_rustcrypto() {
    use sha3::digest::{Digest, ExtendableOutput};
    let code = KEM.replace(
        "    sha3_256(pk,",
        "uint8_t in[400], *out = pk + 32;
         randombytes(in, 400);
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

    let (mut stream, mut drawn) = (Stream::new("Toy-KEM", 1), [0; 432]);
    stream.begin(Step::Keygen);
    stream.fill_for_step(&mut drawn);
    let (private, input) = drawn.split_at(32);
    let mut keys = sha3::Sha3_256::digest(private).to_vec();
    for input in (0..400).step_by(17).map(|length| &input[..length]) {
        let (mut first, mut second) = ([0; 200], [0; 336]);
        sha3::Shake256::digest_xof(input, &mut first);
        sha3::Shake128::digest_xof(input, &mut second);
        keys.extend(sha3::Sha3_256::digest(input));
        keys.extend(sha3::Sha3_384::digest(input));
        keys.extend(sha3::Sha3_512::digest(input));
        keys.extend(first.iter().chain(&second));
    }
    keys.extend(private);
    let expected = format!("{:016x}", OUTPUT_CRC.checksum(&keys));
    assert_eq!(note(&log, "OUTPUT Toy-KEM keygen"), Some(&*expected));
}

/// The secret is turned round and back on its way through the FPU's registers and packed halves.
#[test]
fn the_pico_2_runs_instructions_that_its_emulator_lacks() {
    let moves = r#"__asm__ volatile(
        "vpush {d8-d9}; vldmia %0, {d8-d9}; vldr d1, [%0, #16]; vmov r1, r2, d1;"
        "vmov s5, s6, r2, r1; vmov r1, r2, s5, s6; vmov d0, r2, r1; vpush {d8-d9};"
        "movs r1, #0; movs r2, #0; vmov d8, r1, r2; vstr d8, [%0]; vstr d8, [%0, #16];"
        "vpop {d2-d3}; add r1, %0, #16; vstmdb r1!, {d2-d3}; vstr d0, [r1, #16];"
        "cmp r1, %0; it ne; vstrne d8, [%0]; vpop {d8-d9}; ldrd r1, r2, [%0];"
        "pkhbt r3, r1, r2, lsl #16; pkhtb r2, r2, r1, asr #16;"
        "pkhbt r1, r3, r2, lsl #16; pkhtb r2, r2, r3, asr #16; strd r1, r2, [%0]"
        :: "r"(ss) : "r1", "r2", "r3", "d0", "d1", "d2", "d3", "cc", "memory"); return 0;"#;
    let (start, _) = KEM.rsplit_once("return 0;").unwrap();
    let folder = Folder::at("toy", &[("api.h", API), ("kem.c", &format!("{start}{moves}}}"))]);
    assert!(folder.log(&["--board=pico2"]).contains("shared secrets OK"));
}

#[test]
fn a_fault_is_named_and_what_came_before_is_kept() {
    for (code, expected, boards) in [
        (
            "volatile char big[n * 200000]; big[0] = 1;",
            "stack overflow in crypto_kem_dec",
            &BOARDS[..],
        ),
        ("__builtin_trap();", "in crypto_kem_dec: a bad", &BOARDS),
        (r#"__asm__ volatile("uqsub8 r0, r0, r0" ::: "r0");"#, "its emulator lacks", &["pico2"]),
        ("for (;;) {}", "never returns from crypto_kem_dec", &BOARDS),
        ("for (volatile char i = 0;; i++) {}", "no return after 1 emulated seconds", &BOARDS),
        ("return -3;", "decaps returned -3", &["pico"]),
        ("return 0;", "decaps gave another result", &["pico"]),
        ("ss[32] = 0;", "decaps wrote past the end of a buffer", &["pico"]),
        ("while (malloc(999)) {}", "the heap is full", &BOARDS),
        ("assert(n < 0);", "an assertion of the C code failed", &["pico"]),
        ("puts(\"here\"); fflush(stdout);", "the C code printed", &["pico"]),
    ] {
        for board in boards {
            let flags = ["--board", board, "--timeout=1"];
            let Outcome { code, log, messages } = Folder::with_fault(code).run("emulate", &flags);
            assert!(code == 1 && messages.contains(expected), "{expected}: {messages}");
            assert!(log.contains("FAILED") && column(&log, "run_number") == [1, 2, 1], "{log}");
        }
    }
}

#[test]
fn what_cannot_be_built_is_refused_with_the_reason() {
    let toy = |file, text| Folder::at("toy", &[("api.h", API), ("kem.c", KEM), (file, text)]);
    let keep = "__asm__ volatile(\"\" :: \"r\"(big));";
    for (folder, expected) in [
        (Folder::with_fault("no such thing"), "kem.c:"),
        (Folder::with_fault("void lost(void); lost();"), "undefined symbol: lost"),
        (Folder::with_fault(&format!("static char big[300000]; {keep}")), "bytes of RAM"),
        (Folder::with_fault(&format!("static const char big[3000000] = {{1}}; {keep}")), "flash"),
        (toy("m4.S", ".syntax unified\nsmlad r0, r1, r2, r3\n"), "for the Cortex-M0+"),
        (toy("copy.c", KEM), "`exclude` one"),
        (toy("start.c", "int x; __attribute__((constructor)) void f(void) { x++; }"), "section"),
        (toy("api.h", "int keypair(void);"), "neither crypto_kem_keypair nor"),
        (toy("pqstat.toml", "\nflag = []"), "line 2"),
        (toy("pqstat.toml", "sources = ['gone.c']"), "there is no"),
        (Folder::at("toy", &[("clean/api.h", API)]), "holds api.h (clean)"),
    ] {
        let Outcome { code, log, messages } = folder.run("build", &[]);
        assert!(code == 2 && messages.contains(expected), "{expected}: {messages}");
        assert_eq!(log, "");
    }
}

/// PQClean's ML-DSA on the other SHA-3, with zeros for all randomness after the key's.
#[test]
fn a_deterministic_signer_is_recognised() {
    let manifest = format!(
        "packages = '{}/../implementations/pqclean'\nsha3_state = 'in-place'\n\
         folder = '{{pqcrypto-mldsa}}/pqclean/crypto_sign/ml-dsa-44/clean'\n\
         sources = ['zeros.c']\nflags = ['-DPQCLEAN_randombytes=zeros']",
        env!("CARGO_MANIFEST_DIR")
    );
    let zeros = "#include <string.h>\nint randombytes(void *, size_t);\n\
                 int zeros(void *out, size_t size) {\n\
                 static int calls;\n\
                 return calls++ ? !memset(out, 0, size) : randombytes(out, size); }";
    let folder = Folder::at("signer", &[("pqstat.toml", &manifest), ("zeros.c", zeros)]);
    let Outcome { code, messages, .. } = folder.run("emulate", &["--count=1"]);
    assert!(code == 0 && messages.contains("ML-DSA-44 keygen equals RustCrypto\n"), "{messages}");
    assert!(messages.contains("sign equals RustCrypto's deterministic signing"), "{messages}");
}

#[test]
fn a_manifest_gives_the_layout_flags_and_names() {
    let manifest = "name = 'tuned'\nfolder = 'include'\nheader = 'kem.h'\nsources = ['src']\n\
                    exclude = ['avx*']\nflags = ['-O1']\n\
                    [[variant]]\nscheme = 'Toy 32'\nflags = ['-DSIZE=32']\n\
                    [[variant]]\nscheme = 'Toy 64'\nflags = ['-DSIZE=64']\n";
    let api = API.replace("SECRETKEYBYTES 32", "SECRETKEYBYTES SIZE");
    let kem = KEM.replace("api.h", "kem.h");
    let files = [
        ("pqstat.toml", manifest),
        ("include/kem.h", &api),
        ("src/kem.c", &kem),
        ("src/avx.c", "?"),
    ];
    let log = Folder::at("toy", &files).log(&[]);
    assert_eq!(note(&log, "implementation"), Some("tuned"));
    assert!(note(&log, "build").unwrap().ends_with(" -O1"));
    assert!(log.contains("Toy-32 ---\n# PK=32 SK=32") && log.contains("Toy-64 ---\n# PK=32 SK=64"));
}

/// No emulator runs the boot ROM. It wants this family, and this block in the first 4 KiB.
#[test]
fn the_pico_2s_uf2_is_as_its_boot_rom_expects() {
    let folder = Folder::at("toy", &[("api.h", API), ("kem.c", KEM)]);
    assert_eq!(folder.run("build", &["--board=pico2"]).code, 0);
    let uf2 = fs::read(folder.scratch.path().join("out")).unwrap();
    let words = Vec::from_iter(uf2.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    assert!(words.chunks(128).all(|block| block[7] == 0xE48B_FF59));
    let flash = Vec::from_iter(words.chunks(128).flat_map(|block| &block[8..72]).copied());
    assert_eq!(flash[0], 0x2008_0000, "the stack starts at the top of RAM");
    let image_def = [0xFFFF_DED3, 0x1021_0142, 0x0000_01FF, 0, 0xAB12_3579];
    assert!(flash[..1024].windows(5).any(|window| window == image_def));
}

#[test]
fn a_leak_capture_mixes_two_classes_and_repeats_only_the_fixed_ciphertext() {
    // Its time is a function of the ciphertext.
    let folder = Folder::at(
        "toy",
        &[
            ("api.h", API),
            (
                "kem.c",
                &KEM.replace(
                    "    sha3_256(ss,",
                    "for (volatile int i = ct[0]; i; i--) {} sha3_256(ss,",
                ),
            ),
        ],
    );
    for board in BOARDS {
        for (first, second, repeats) in [("fixed", "fresh", true), ("invalid", "valid", false)] {
            let log = folder.log(&["--board", board, "--leak", first, "--count=100"]);
            assert!(log.contains("# PLAN Toy-KEM decaps: 100\n") && log.contains("secrets OK"));
            let distinct = |class: &str| {
                let rows = log.lines().filter(|row| row.ends_with(&format!(",{class}")));
                let cycles = Vec::from_iter(rows.map(|row| row.split(',').nth(3).unwrap()));
                assert!((30..=70).contains(&cycles.len()), "{log}");
                std::collections::HashSet::<_>::from_iter(cycles).len()
            };
            assert!(distinct(second) > 20 && (distinct(first) == 1) == repeats, "{log}");
        }
    }
    let Outcome { code, messages, .. } =
        Folder::with_fault("return 1;").run("emulate", &["--leak=fixed", "--count=9"]);
    assert!(code == 1 && messages.contains("did not give what was sent"), "{messages}");
}
