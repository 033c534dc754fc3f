//! `pqstat profile`.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn profiled(flags: &[&str]) -> Value {
    let text = outcome(program().args(["profile", "--format=json"]).args(flags)).succeeded().text;
    serde_json::from_str(&text).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn named<'a>(all: &'a Value, name: &str) -> &'a Value {
    list(all).iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {all}"))
}

/// The figure that ends a `# HASHING` line.
fn percentage(line: &str) -> f64 {
    line.rsplit(' ').next().unwrap().trim_end_matches('%').parse().unwrap()
}

fn calls() -> Folder {
    Folder::at("calls", &[("kem.c", include_str!("calls.c")), ("spin.S", include_str!("calls.S"))])
        .with("api.h", &API.replace("CRYPTO_BYTES 32", "CRYPTO_BYTES 1"))
}

fn flag(folder: &Folder) -> String {
    format!("--impl={}", folder.path.display())
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn recursion_a_tail_call_an_indirect_call_and_an_inlined_loop_get_their_known_figures() {
    let folder = calls();
    for (board, level) in BOARDS.into_iter().flat_map(|board| [(board, "-O3"), (board, "-Os")]) {
        let result = profiled(&[&flag(&folder), board, level, "--count=3"]);
        let series = &result["series"][0];
        let figure = |name, key: &str| number(&named(&series["functions"], name)[key]);
        let names = ["recurse", "jumps_to_spin", "pointed_to", "spin", "branch_on", "inlined_loop"];
        assert_eq!(names.map(|name| figure(name, "calls")), [6.0, 1.0, 2.0, 3.0, 6.0, 0.0]);
        assert!(list(&series["functions"]).iter().all(|function| function["name"] != "turn"));
        assert_eq!(figure("recurse", "total"), figure("recurse", "self"));
        assert_eq!(figure("jumps_to_spin", "bytes"), 2.0);
        assert_eq!(figure("spin", "bytes"), 8.0);
        let below = |name| figure(name, "total") - figure(name, "self");
        assert_eq!(below("jumps_to_spin") + below("pointed_to"), figure("spin", "total"));
        assert!(figure("branch_on", "total") < 200.0, "{board} {level}");
        assert_eq!(named(&series["functions"], "inlined_loop")["inlined"], true);
        assert!(figure("inlined_loop", "self") > 3000.0);
        assert!(figure("crypto_kem_keypair", "self") < 200.0);
        if board == BOARDS[0] {
            // A turn takes 3 cycles and the last 2. `nop` takes 1, and `bx` and `b` 2.
            assert_eq!(figure("spin", "self"), 3.0 * 1200.0 + 3.0 * 2.0);
            assert_eq!(figure("jumps_to_spin", "total"), 2.0 + 3.0 * 1000.0 + 2.0);
        }
        let chain = &list(&series["deepest"])[2..];
        assert_eq!(chain.len(), 6);
        for frame in chain {
            assert!(
                frame["name"] == "recurse" && (400.0..=416.0).contains(&number(&frame["bytes"]))
            );
        }
        let hottest = &series["lines"][0];
        assert_eq!((&hottest["file"], &hottest["line"]), (&"kem.c".into(), &25.into()));
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn own_cycles_sum_to_the_calls_and_the_deepest_chain_to_its_stack_for_all_that_is_bundled() {
    for name in bundled() {
        for board in BOARDS {
            let flags = ["--impl", &name, board, "--count=1", "--seed=7"];
            let (log, result) = (emulated(&flags), profiled(&flags));
            let stacks = log.lines().filter(|line| line.starts_with("# STACK"));
            let stacks =
                stacks.map(|line| line.rsplit(' ').nth(1).unwrap().parse::<f64>().unwrap());
            let expected = column(&log, "cycles", "").into_iter().map(|it| it as f64).zip(stacks);
            let sum =
                |all: &Value, key: &str| list(all).iter().map(|it| number(&it[key])).sum::<f64>();
            let found = list(&result["series"]).iter().map(|series| {
                let sums = (sum(&series["functions"], "self"), sum(&series["deepest"], "bytes"));
                assert_eq!(sums, (number(&series["cycles"]), number(&series["stack_bytes"])));
                sums
            });
            assert_eq!(Vec::from_iter(found), Vec::from_iter(expected), "{name} {board}");
            let shares = log.lines().filter(|line| line.starts_with("# HASHING"));
            let shares = Vec::from_iter(shares.map(percentage));
            assert_eq!(shares.len(), list(&result["series"]).len());
            for (logged, series) in shares.iter().zip(list(&result["series"])) {
                let exact = number(&series["hashing_pct"]);
                assert!(
                    exact > 0.0 && (logged - exact).abs() < 0.3,
                    "{name} {board}: {logged} {exact}"
                );
            }
        }
    }
}

/// The toy's key generation is one hash. Its encapsulation has none.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn hashing_is_all_that_a_hash_does_whoever_supplied_it() {
    let own = "void sha3_256(char *out, const char *in, int size) {\n\
               for (volatile int i = 0; i < 9999; i++) out[i % 32] = in[i % 32]; }";
    for folder in [Folder::toy(), Folder::toy().with("fips202.c", own)] {
        let result = profiled(&[&flag(&folder)]);
        let series = &result["series"];
        let share = number(&named(&series[0]["functions"], "sha3_256")["total"])
            / number(&series[0]["cycles"]);
        assert!(share > 0.9 && (number(&series[0]["hashing_pct"]) - 100.0 * share).abs() < 1e-9);
        assert_eq!(series[1]["hashing_pct"], 0.0);
        let log = folder.log(&[]);
        let logged = |step| percentage(note(&log, &format!("HASHING Toy-KEM {step}")).unwrap());
        assert!(
            (logged("keygen") - 100.0 * share).abs() < 0.06 && logged("encaps") == 0.0,
            "{log}"
        );
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn code_size_counts_the_hashes_apart_whoever_supplied_them() {
    let own = "static const char table[4000] = {1, 2, 3};\n\
               void sha3_256(char *out, const char *in, int size) {\n\
               for (int i = 0; i < 32; i++) out[i] = in[i] ^ table[15 * (in[i] & 255)]; }";
    let sizes = |folder: Folder| {
        let log = folder.log(&[]);
        let words = note(&log, "FLASH Toy-KEM").unwrap().split(' ');
        Vec::from_iter(words.filter_map(|word| word.parse::<u32>().ok()))
    };
    let (supplied, brought) = (sizes(Folder::toy()), sizes(Folder::toy().with("fips202.c", own)));
    assert_eq!(brought[0], supplied[0]);
    assert!(brought[1] - brought[0] > 4000, "the table and the function: {brought:?}");
    let unnamed = sizes(Folder::toy().with("other.c", own));
    assert_eq!(unnamed, [brought[1]; 2]);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn debug_information_changes_no_code() {
    let log = |flags| calls().with("pqstat.toml", flags).log(&["--board=m4"]);
    let [with, without] = ["", "flags = ['-g0']"].map(log);
    assert_eq!(column(&with, "cycles", ""), column(&without, "cycles", ""));
    assert_eq!(note(&with, "FLASH Toy-KEM"), note(&without, "FLASH Toy-KEM"));
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn against_another_build_the_function_that_changed_most_comes_first() {
    let base = calls();
    let new = calls().with("kem.c", &include_str!("calls.c").replace("spin(100)", "spin(50)"));
    let against = format!("--against={}", base.path.display());
    let result = profiled(&[&flag(&new), &against, "--select=*keygen"]);
    let changes = &result["series"][0]["against"];
    let first = &changes["functions"][0];
    assert_eq!((&first["name"], number(&first["diff"])), (&"spin".into(), -300.0));
    assert_eq!(number(&first["base"]["per_call"]) - number(&first["new"]["per_call"]), 100.0);
    assert_eq!(
        (number(&changes["functions"][1]["diff"]), &changes["same_outputs"]),
        (0.0, &true.into())
    );

    let toy = Folder::toy();
    outcome(program().args(["profile", &flag(&toy), &against])).says(0, "different outputs");
    outcome(program().args(["profile", "--impl=pqclean", "--count=1", "--select=*512*", &against]))
        .says(2, "no series in common");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn every_format_says_that_it_is_emulated_and_the_default_fits_a_screen() {
    let folder = calls();
    let run = |flags: &[&str]| {
        outcome(folder.command("profile", flags).current_dir(&folder.path)).succeeded().text
    };
    for format in ["table", "markdown", "csv", "json", "latex", "folded"] {
        assert!(run(&["--format", format]).contains("emulated"), "{format}");
    }
    let folded = run(&["--format=folded", "--select=*keygen"]);
    assert!(folded.contains(";crypto_kem_keypair;jumps_to_spin;spin 6004\n"), "{folded}");
    assert!(run(&["--details", "--plot=flame.svg"]).contains("kem.c:25"));
    assert!(fs::read_to_string(folder.path.join("flame.svg")).unwrap().contains("inlined_loop"));
    for select in ["--select=*", "--select=*44*"] {
        let flags = ["profile", "--impl=pqclean", "--count=1", select];
        let text = outcome(program().args(flags)).succeeded().text;
        assert!(
            text.lines().count() <= 50 && text.lines().all(|it| it.chars().count() <= 100),
            "{text}"
        );
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn code_that_fails_gets_no_profile() {
    let outcome = outcome(&mut Folder::toy_with("__builtin_trap();").command("profile", &[]));
    assert_eq!(outcome.says(1, "crypto_kem_dec (kem.c:20)").text, "");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn link_time_optimisation_inlines_across_files() {
    let folder = Folder::toy_with("void help(void); help();")
        .with("help.c", "volatile int helped; void help(void) { helped++; }");
    let usual = folder.log(&[]);
    let folder = folder.with("pqstat.toml", "flags = ['-flto']");
    assert_eq!(outputs(&folder.log(&[])), outputs(&usual));
    let result = profiled(&[&flag(&folder), "--select=*decaps"]);
    let help = named(&result["series"][0]["functions"], "help");
    assert_eq!((&help["inlined"], number(&help["calls"])), (&true.into(), 0.0));
}

/// Another gcc gives other figures, so there the commands need only succeed.
#[test]
#[cfg(unix)]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc")]
fn the_walk_through_prints_what_it_shows() {
    let scratch = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(format!("{ROOT}/firmware"), scratch.path().join("firmware"))
        .unwrap();
    let page = include_str!("../../docs/profiling.md");
    let is_the_pages_gcc = note(&Folder::toy().log(&[]), "build").unwrap().contains("12.2.1");
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let steps = Vec::from_iter(blocks.flat_map(|block| block.split("\n$ pqstat ").skip(1)));
    assert_eq!(steps.len(), 6);
    for step in steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let words = line.split(' ').map(|word| word.trim_matches('\''));
        let printed = outcome(program().current_dir(&scratch).args(words)).succeeded().text;
        assert!(!is_the_pages_gcc || printed.trim_end() == shown.trim_end(), "{line}:\n{printed}");
    }
}
