//! What the benchmarks of cryptographic libraries print. The figures are made up.

use super::flags;
use super::{assert_reads, from_bytes};
use pqstat::ingest::{InputUnit, ReadOptions};

fn in_cycles() -> ReadOptions {
    flags(|it| it.unit = Some(InputUnit::Cycles))
}

#[test]
fn liboqs_gives_a_mean_for_each_operation_of_each_scheme() {
    let text = "Configuration info\n==================\nCompiler:  gcc (13.2.0)\n\
        Started at 2026-03-02 09:15:10\n\
        Operation | Iterations | Total time (s) | Time (us): mean | pop. stdev | CPU cycles: mean | pop. stdev\n\
        --------- | ---------:| -------------:| --------------:| ---------:| ---------------:| ---------:\n\
        Kyber512  |           |               |                |           |                 |\n\
        keygen    |    400000 |         3.000 |          7.500 |     3.282 |           21000 |      9715\n\
        sntrup761 |           |               |                |           |                 |\n\
        keygen    |     12000 |         3.000 |        250.000 |     3.282 |          700000 |      9715\n\
        encaps    |     90000 |         3.000 |         3\n";
    let expected = "Kyber512 keygen = 7.5 us; sntrup761 keygen = 250 us; bad line 11";
    assert_reads(&ReadOptions::default(), &[(text, expected), (&text.replace('|', ","), expected)]);
    let cycles = "Kyber512 keygen = 21000 cycles; sntrup761 keygen = 700000 cycles; bad line 11";
    assert_reads(&in_cycles(), &[(text, cycles)]);
}

#[test]
fn openssl_gives_the_time_from_the_sharper_of_its_two_figures() {
    let tables = "version: 3.5.4\n\
        sign    verify    sign/s verify/s\n\
        rsa 2048 bits 0.500000s 0.000013s      2.0  80000.0\n\
        op      op/s\n\
        253 bits ecdh (X25519)   0.0000s  25000.0\n\
        keygen    encaps    decaps keygens/s  encaps/s  decaps/s\n\
        rsa2048 0.333333s 0.000020s 0.000400s       3.0   50000.0    2500.0\n\
        hqc128 infs infs infs 0.0 0.0 0.0\n\
        type             16 bytes     64 bytes\nAES-256-CBC      97499.14k   208488.58k\n";
    let forked = "Forked child 0\nForked child 1\nop op/s\n4096 bits ffdh 0.0050s 200.0\n";
    assert_reads(
        &ReadOptions::default(),
        &[
            (
                tables,
                "RSA-2048 sign = 500000 us; RSA-2048 verify = 12.5 us; ecdh (X25519) op = 40 us; \
                 RSA-2048 keygen [KEM] = 333333 us; RSA-2048 encaps [KEM] = 20 us; \
                 RSA-2048 decaps [KEM] = 400 us; bad line 8",
            ),
            (forked, "ffdh-4096 op = 10000 us"),
        ],
    );
}

#[test]
fn wolfssl_names_a_scheme_with_its_strength_or_its_curve() {
    let text = "SHA-256   9 MiB took 1.000 seconds,  8.691 MiB/s Cycles per byte = 1.29\n\
        ML-KEM 512    128  key gen  200000 ops took 1.000 sec, avg 0.005 ms, 200000.000 ops/sec, 1000000000 cycles  5000.5 Cycles/op\n\
        ECDSA [   SECP256R1]   256   sign   2 ops took 3.000 sec, avg 1500.000 ms, 0.667 ops/sec, 8000 cycles 4000.0 Cycles/op\n\
        ML-DSA    44     sign      5600 ops took 1.0\n";
    let expected = "ML-KEM-512 key gen = 5 us; ECDSA SECP256R1 256 sign = 1500000 us; bad line 4";
    assert_reads(&ReadOptions::default(), &[(text, expected)]);
    let cycles =
        "ML-KEM-512 key gen = 5000.5 cycles; ECDSA SECP256R1 256 sign = 4000 cycles; bad line 4";
    assert_reads(&in_cycles(), &[(text, cycles)]);
}

#[test]
fn outputs_that_name_no_scheme_are_not_joined() {
    let crystals = "keypair: \nmedian: 70 cycles/ticks\naverage: 75 cycles/ticks\n\n";
    let native =
        "   keypair cycles = 75\n\n  percentile  1  50  99\n   keypair percentiles:  70  75  90\n";
    for run in [crystals, native] {
        let titled = format!("./test/test_kyber512\n{run}./test/test_kyber768\n{run}");
        assert_reads(
            &ReadOptions::default(),
            &[
                (run, "keypair = 75 cycles"),
                (&run.repeat(2), "keypair = 75 cycles; keypair [2] = 75 cycles"),
                (&titled, "Kyber512 keypair = 75 cycles; Kyber768 keypair = 75 cycles"),
            ],
        );
        let joined = flags(|it| it.ignore = vec!["occurrence".into()]);
        assert_reads(&joined, &[(&run.repeat(2), "keypair = 75 75 cycles")]);
    }
    let median = flags(|it| it.time_column = Some("median".into()));
    assert_reads(&median, &[(crystals, "keypair = 70 cycles")]);
    let cut = format!("{crystals}sign:\nmedian: 170 cycles/ticks\n");
    assert_reads(
        &ReadOptions::default(),
        &[
            (&cut, "keypair = 75 cycles; bad line 5"),
            ("  sign cycles (avg) = 190\n", "sign = 190 cycles"),
        ],
    );
}

#[test]
fn the_results_of_two_tools_in_one_file_are_refused() {
    let text = "ntt:\naverage: 75 cycles/ticks\nop op/s\n4096 bits ffdh 0.0050s 200.0\n";
    assert_reads(&ReadOptions::default(), &[(text, "error: both openssl speed and test_speed")]);
}

#[test]
fn supercop_gives_each_call_and_not_their_median() {
    let lines = [
        "implementation crypto_sign/dilithium2/avx2 -",
        "try 3d8 ok 1 2 3 crypto_sign/dilithium2/avx2 gcc",
        "keypair_cycles - 8 9 8 7",
        "cycles 59 20 -2+0+30",
        "cycles 74 21 21 22",
        "implementation crypto_sign/dilithium2/avx2 -",
        "keypair_cycles - 6 6",
        "open_cycles 59",
    ];
    let text = String::from_iter(lines.map(|it| {
        format!("20250101 box amd64 20250302 crypto_sign dilithium2/timingleaks {it}\n")
    }));
    let expected = "Dilithium2 keypair = 9 8 7 6 cycles; Dilithium2 sign [bytes=59] = 18 20 50 cycles; \
        Dilithium2 sign [bytes=74] = 21 22 cycles; bad line 8";
    assert_reads(&ReadOptions::default(), &[(&text, expected)]);
    let capture = from_bytes("data", text.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(capture.series()[0].replicates(), 2);
    assert_eq!(capture.series()[0].labels().get("implementation"), Some("avx2"));
}

#[test]
fn pqm4s_table_gives_each_implementation_its_own_stack_and_code() {
    let text = "Speed Evaluation,,,\n\
        Scheme,Implementation,Sign [cycles] (mean),Sign [cycles] (min)\n\
        ml-dsa-44 (1000 executions),clean,7000,3000\nml-dsa-44 (1000 executions),m4f,4000,1800\n\
        Memory Evaluation,,,\nScheme,Implementation,Sign [bytes],\nml-dsa-44,m4f,440,\nml-dsa-44,clean,510,\n\
        Scheme,Implementation,Sign [%],\nml-dsa-44,m4f,65.1,\n\
        Scheme,Implementation,.text [bytes],.data [bytes]\nml-dsa-44,m4f,190,8\n";
    let expected = "ML-DSA-44 sign [clean] = 7000 cycles; ML-DSA-44 sign [m4f] = 4000 cycles";
    assert_reads(&ReadOptions::default(), &[(text, expected), (&text.replace(',', ";"), expected)]);
    let resaved = text.replace("Sign [cycles] (min)", "Verify\u{a0}[cycles] (mean)");
    assert_eq!(
        from_bytes("a", resaved.as_bytes(), &ReadOptions::default()).unwrap().series().len(),
        4
    );
    let capture = from_bytes("a", text.as_bytes(), &ReadOptions::default()).unwrap();
    let across = pqstat::TableOptions::across("implementation");
    let cells = pqstat::table(&capture, &across).unwrap().series;
    let sizes = cells.iter().map(|cell| (cell.stack_bytes, cell.flash_bytes));
    assert_eq!(Vec::from_iter(sizes), [(Some(510), None), (Some(440), Some(198))]);
    let shares = cells.iter().map(|cell| cell.hashing_pct.map(f64::round));
    assert_eq!(Vec::from_iter(shares), [None, Some(65.0)]);
}

#[test]
fn hyperfine_2_has_names_parameters_metrics_and_exit_codes() {
    let run = |seconds, code| {
        format!(
            r#"{{"time_wall_clock": {{"value": {seconds}}}, "time_user": {{"value": 1e-6}}, "exit_code": {code}}}"#
        )
    };
    let result = |n| {
        format!(
            r#"{{"command": "./a", "name": "sign", "parameters": {{"n": {{"value": "{n}"}}}}, "measurements": [{}, {}]}}"#,
            run("7e-6", 0),
            run("2e-6", n)
        )
    };
    let text = format!(r#"{{"schema_version": 2, "results": [{}, {}]}}"#, result(0), result(1));
    assert_reads(
        &ReadOptions::default(),
        &[(&text, "sign [n=0] = 7 2 us; sign [n=1] = 7 us; bad line 0")],
    );
    let user = flags(|it| it.time_column = Some("time_user".into()));
    assert_reads(&user, &[(&text, "sign [n=0] = 1 1 us; sign [n=1] = 1 us; bad line 0")]);
}

#[test]
fn go_may_report_any_unit_of_time() {
    let text = "BenchmarkA-2 9 7000 ns/op 900 cycles/op 0 B/op\nBenchmarkB-2 9 2.5 ms/op\n";
    assert_reads(&ReadOptions::default(), &[(text, "A-2 = 7 us; B-2 = 2500 us")]);
    assert_reads(&in_cycles(), &[(text, "A-2 = 900 cycles; B-2 = 2500 us")]);
}
