use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const BOARDS: [&str; 3] = ["--board=pico", "--board=pico2", "--board=m4"];
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const API: &str = include_str!("../../firmware/examples/toy-kem/api.h");
pub const KEM: &str = include_str!("../../firmware/examples/toy-kem/kem.c");

pub struct Outcome {
    pub code: i32,
    /// The file of `--out`, or else standard output.
    pub text: String,
    pub messages: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.messages);
        self
    }

    #[track_caller]
    pub fn says(self, code: i32, expected: &str) -> Self {
        let Self { messages, .. } = &self;
        assert!(self.code == code && messages.contains(expected), "{expected}: {messages}");
        self
    }
}

/// The bundled implementations. Those in Rust are left out unless their targets are installed.
pub fn bundled() -> Vec<String> {
    let folders = fs::read_dir(format!("{ROOT}/firmware/implementations")).unwrap();
    let folders = folders.map(|entry| entry.unwrap().path());
    let usable = folders.filter(|it| cfg!(rust_targets) || !it.join("src/lib.rs").exists());
    usable.map(|folder| folder.file_name().unwrap().to_str().unwrap().into()).collect()
}

pub fn program() -> Command {
    Command::new(env!("CARGO_BIN_EXE_pqstat"))
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [text, messages] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { code: output.status.code().unwrap(), text, messages }
}

/// Runs a command that takes `--out`, in an empty folder.
pub fn written(command: &mut Command) -> Outcome {
    let scratch = TempDir::new().unwrap();
    let outcome = outcome(command.current_dir(&scratch).args(["--out", "out"]));
    let text = fs::read(scratch.path().join("out")).unwrap_or_default();
    Outcome { text: String::from_utf8_lossy(&text).into(), ..outcome }
}

#[track_caller]
pub fn emulated(flags: &[&str]) -> String {
    written(program().arg("emulate").args(flags)).succeeded().text
}

/// Runs a command on files with these texts.
pub fn on_logs(command: &[&str], logs: &[&str]) -> Outcome {
    let scratch = TempDir::new().unwrap();
    let mut program = program();
    program.args(command);
    for (number, log) in logs.iter().enumerate() {
        let path = scratch.path().join(format!("{number}.csv"));
        fs::write(&path, log).unwrap();
        program.arg(path);
    }
    outcome(&mut program)
}

pub struct Folder {
    pub path: PathBuf,
    _scratch: TempDir,
}

impl Folder {
    /// A file's name may lead out of the folder, as far as `name` is deep.
    pub fn at(name: &str, files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = Self { path: scratch.path().join(name), _scratch: scratch };
        files.iter().fold(folder, |folder, (file, text)| folder.with(file, text))
    }

    pub fn toy() -> Self {
        Self::at("toy", &[("api.h", API), ("kem.c", KEM)])
    }

    /// The toy, whose decapsulation starts with `code`, on line 20.
    pub fn toy_with(code: &str) -> Self {
        let start = "    sha3_256(ss,";
        let includes = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#line 1\n";
        let kem = KEM.replace(start, &format!("{code}{start}"));
        Self::toy().with("kem.c", &format!("{includes}{kem}"))
    }

    pub fn with(self, file: &str, text: &str) -> Self {
        fs::create_dir_all(&self.path).unwrap();
        fs::create_dir_all(self.path.join(file).parent().unwrap()).unwrap();
        fs::write(self.path.join(file), text).unwrap();
        self
    }

    pub fn command(&self, name: &str, flags: &[&str]) -> Command {
        let mut program = program();
        program.args([name, "--count=2", "--impl"]).arg(&self.path).args(flags);
        program
    }

    pub fn emulate(&self, flags: &[&str]) -> Outcome {
        written(&mut self.command("emulate", flags))
    }

    #[track_caller]
    pub fn log(&self, flags: &[&str]) -> String {
        self.emulate(flags).succeeded().text
    }
}

pub fn note<'a>(log: &'a str, key: &str) -> Option<&'a str> {
    let prefix = format!("# {key}: ");
    log.lines().find_map(|line| line.strip_prefix(&prefix))
}

/// The number that a note starts with.
pub fn bytes(log: &str, key: &str) -> u64 {
    note(log, key).unwrap().split(' ').next().unwrap().parse().unwrap()
}

/// A column's cells, in the rows that hold `containing`.
pub fn cells<'a>(log: &'a str, name: &str, containing: &str) -> Vec<&'a str> {
    let mut rows = log.lines().filter(|line| !line.starts_with('#'));
    let index = rows.next().unwrap().split(',').position(|cell| cell == name).unwrap();
    let rows = rows.filter(|row| row.contains(containing));
    rows.map(|row| row.split(',').nth(index).unwrap()).collect()
}

pub fn column(log: &str, name: &str, containing: &str) -> Vec<u64> {
    cells(log, name, containing).iter().map(|cell| cell.parse().unwrap()).collect()
}

pub fn outputs(log: &str) -> Vec<&str> {
    log.lines().filter(|line| line.starts_with("# OUTPUT")).collect()
}

/// A toy signature in one form of the API. Its tag is the message, the key and a random byte.
pub fn signature(form: (&str, &str, &str, &str), is_attached: bool) -> [(&'static str, String); 2] {
    let (prefix, suffix, length, context) = form;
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
    [("api.h", format!("#include <stddef.h>\n{sizes}{};\n", heads.join(";\n"))), ("sign.c", code)]
}
