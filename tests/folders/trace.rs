//! `pqstat trace`.

use serde_json::Value;

use crate::support::{API, BOARDS, Folder, KEM, Outcome, ROOT, outcome, program};

const LEAKY_API: &str = include_str!("../../firmware/examples/toy-leaks/api.h");
const LEAKY: &str = include_str!("../../firmware/examples/toy-leaks/kem.c");

fn leaky(manifest: &str) -> Folder {
    Folder::at("toy", &[("api.h", LEAKY_API), ("kem.c", LEAKY), ("pqstat.toml", manifest)])
}

fn trace(folder: &Folder, flags: &[&str]) -> Outcome {
    outcome(program().args(["trace", "--impl"]).arg(&folder.path).args(flags))
}

fn json(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.text).unwrap_or_else(|_| panic!("{}", outcome.messages))
}

/// The series of all six builds.
fn every_build(folder: &Folder, select: &str) -> Vec<Value> {
    let flags = [&BOARDS[..], &["-O3", "-Os", "--format=json", "--select", select]].concat();
    json(&trace(folder, &flags).succeeded())["series"].as_array().unwrap().clone()
}

fn line_of(comment: &str) -> u64 {
    LEAKY.lines().position(|line| line.ends_with(&format!("/* {comment} */"))).unwrap() as u64 + 1
}

fn sites(series: &Value) -> &[Value] {
    series["sites"].as_array().unwrap()
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn each_mistake_is_found_at_its_line_in_every_build() {
    let expected = [
        (line_of("branch"), "branch", true),
        (line_of("never taken"), "branch", false),
        (line_of("index"), "address", true),
        (line_of("division"), "division", true),
        (line_of("comparison"), "branch", true),
    ];
    let all = every_build(&leaky(""), "*");
    assert_eq!(all.len(), 18);
    for series in all {
        if series["name"] != "Toy-KEM decaps" {
            assert!(series["verdict"] == "none_found" && sites(&series).is_empty(), "{series}");
            continue;
        }
        let found = sites(&series).iter().map(|site| {
            assert!(site["file"] == "kem.c" && site["function"] == "mistakes", "{site}");
            assert_eq!(site["callers"][0]["function"], "crypto_kem_dec");
            (site["line"].as_u64().unwrap(), site["kind"].as_str().unwrap(), site["varies"] == true)
        });
        assert_eq!(Vec::from_iter(found), expected, "{series}");
        assert_eq!(
            (&series["verdict"], &sites(&series)[4]["routine"]),
            (&"leak".into(), &"memcmp".into())
        );
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_same_code_on_the_ciphertext_or_the_public_key_is_no_mistake() {
    for input in ["ct", "pk"] {
        let all = every_build(&leaky(&format!("flags = ['-DINPUT={input}']")), "*decaps");
        assert_eq!(all.len(), 6);
        assert!(
            all.iter().all(|series| series["verdict"] == "none_found" && sites(series).is_empty())
        );
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_gate_fails_on_a_leak_and_cannot_judge_a_site_that_never_varied() {
    let gated = |manifest: &str| trace(&leaky(manifest), &["--fail-on=leak", "--format=json"]);
    gated("").says(1, &format!("a secret branch in mistakes (kem.c:{})", line_of("branch")));

    let (first, rest) =
        (line_of("branch"), format!("{}-{}", line_of("index"), line_of("comparison")));
    let by_line =
        format!("public = ['kem.c:{first}', {{ at = 'kem.c:{rest}', reason = 'a test' }}]");
    let result = json(&gated(&by_line).says(3, "was not seen to vary"));
    let decaps = &result["series"][2];
    assert_eq!(
        (&decaps["verdict"], &sites(decaps)[2]["reason"]),
        (&"inconclusive".into(), &"a test".into())
    );
    let allowed = Vec::from_iter(sites(decaps).iter().map(|site| site["allowed"] == true));
    assert_eq!(allowed, [true, false, true, true, true]);

    // A caller's name allows nothing in the functions that it calls.
    gated("public = ['crypto_kem_dec']").says(1, "'crypto_kem_dec' in `public` matches no site");
    let result =
        json(&gated("public = ['mistakes', 'typo']").says(0, "'typo' in `public` matches no site"));
    assert_eq!(
        (&result["gate"]["outcome"], &result["unused_allowances"][0]),
        (&"pass".into(), &"typo".into())
    );
    gated("public = [12]").says(2, "\"file.c:12\"");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn a_comparison_of_the_ciphertext_with_one_made_again_from_the_secret_is_found() {
    // It always equals the ciphertext, so it would be missed if public values were cleared here.
    let again = "{ uint8_t again[32]; sha3_256(again, sk, 32);
        for (int i = 0; i < 32; i++) again[i] = (again[i] ^ ct[i]) ^ ((volatile uint8_t *)again)[i];
        static volatile int n = 32, same; same = __builtin_memcmp(again, ct, n); (void)same; }";
    trace(&Folder::toy_with(again), &["--board=m4", "--fail-on=leak"])
        .says(3, "decaps on m4 -O3: a secret branch");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn code_with_no_secret_to_follow_does_not_pass_and_a_fixed_key_is_still_secret() {
    let with = |from: &str, to: &str| {
        assert!(KEM.contains(from));
        Folder::at("toy", &[("api.h", API), ("kem.c", &KEM.replace(from, to))])
    };
    let unseeded = with("randombytes(ss, CRYPTO_BYTES);", "__builtin_memset(ss, 7, CRYPTO_BYTES);");
    trace(&unseeded, &["--fail-on=leak"])
        .says(3, "encaps on pico -O3: its secret does not come from randombytes");

    let fixed =
        LEAKY.replace("randombytes(sk, 32);", "sha3_256(sk, (const uint8_t *)\"seed\", 4);");
    let result = json(&trace(&leaky("").with("kem.c", &fixed), &["--format=json"]).succeeded());
    assert_eq!(result["series"][0]["verdict"], "inconclusive");
    assert_eq!(sites(&result["series"][2]).len(), 5);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn bundled_ml_kem_needs_no_allowance_and_ml_dsa_passes_by_its_list() {
    let run = |name: &str, select: &str| {
        let flags =
            ["--board=m4", "--count=2", "--fail-on=leak", "--format=json", "--select", select];
        json(&outcome(program().args(["trace", "--impl", name]).args(flags)).succeeded())
    };
    for name in ["mlkem-native", "pqclean"] {
        let result = run(name, "ML-KEM-768*");
        assert!((0..3).all(|step| sites(&result["series"][step]).is_empty()), "{result}");
    }
    for name in ["mldsa-native", "mldsa-native-lowram", "pqclean"] {
        let result = run(name, "ML-DSA-44*");
        assert_eq!(result["unused_allowances"], Value::Array(Vec::new()), "{name}");
        assert!(sites(&result["series"][1]).iter().all(|site| site["reason"].is_string()));
    }
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_usual_checks_of_a_known_scheme_are_told_from_the_rest() {
    let code = "void randombytes(unsigned char *, unsigned);
        static volatile int sink;
        __attribute__((noinline)) static void work(void) { sink++; }
        static void poly_chknorm(const unsigned char *sk) { if (sk[0] & 1) work(); }
        static void other(const unsigned char *sk) { if (sk[1] & 1) work(); }
        int crypto_sign_keypair(unsigned char *pk, unsigned char *sk) {
            randombytes(sk, 32); poly_chknorm(sk); other(sk); return pk[0]; }
        int crypto_sign_signature(unsigned char *s, unsigned *n, const unsigned char *m, unsigned mn,
            const unsigned char *sk) { *s = *m; *n = 1; return 0; }
        int crypto_sign_verify(const unsigned char *s, unsigned n, const unsigned char *m, unsigned mn,
            const unsigned char *pk) { return *s != *m; }";
    let [(_, api), _] = crate::support::signature(("", "", "unsigned", ""), false);
    let folder = Folder::at(
        "toy",
        &[("api.h", &api), ("sign.c", code), ("pqstat.toml", "scheme = 'Dilithium2'")],
    );
    let text = trace(&folder, &[]).succeeded().text;
    let (rest, usual) = text.split_once("usual rejection checks").expect(&text);
    assert!(rest.contains("sign.c:5") && !rest.contains("sign.c:4"), "{text}");
    assert!(usual.contains("sign.c:4") && usual.contains("[\"poly_chknorm\"]"), "{text}");
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_docs_show_what_the_example_prints() {
    let docs = include_str!("../../docs/trace.md");
    let command = docs.lines().find_map(|line| line.strip_prefix("pqstat ")).unwrap();
    let text = outcome(program().current_dir(ROOT).args(command.split(' '))).succeeded().text;
    assert!(docs.contains(&format!("```text\n{text}```")), "{text}");
}
