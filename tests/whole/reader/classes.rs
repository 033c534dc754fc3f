//! Classes of input, in a column or side by side.

use super::changed;
use super::flags;
use super::{assert_reads, from_bytes};
use pqstat::ingest::{InputUnit, ReadOptions};

fn by(label: &str) -> ReadOptions {
    flags(|it| it.classes = Some(label.into()))
}

/// The value of `label` and the positions, for each series.
fn classes(text: &str, options: &ReadOptions, label: &str) -> Vec<(String, Vec<u32>)> {
    let capture = from_bytes("run.csv", text.as_bytes(), options).unwrap();
    let all = capture.series().iter();
    all.map(|series| (series.labels().get(label).unwrap().into(), super::positions(series)))
        .collect()
}

#[test]
fn the_named_column_is_a_label_whatever_it_holds() {
    for (column, label, [a, b]) in [
        ("class", "class", ["0", "1"]),
        ("Secret Bit", "secret_bit", ["0", "1"]),
        ("name", "name", ["fixed", "random"]),
        ("class", "class", ["sign_fixed", "sign_random"]),
        ("run", "run", ["0", "1"]),
        ("operation", "operation", ["good", "bad"]),
    ] {
        let text = format!("{column},time_us\n{a},7\n{b},9\n{b},8\n{a},6\n");
        let expected = [(a.into(), vec![0, 3]), (b.into(), vec![1, 2])];
        assert_eq!(classes(&text, &by(label), label), expected, "{text}");
    }
}

#[test]
fn a_table_without_it_has_a_column_a_class() {
    let probes = "\"wrong version (2, 2) in the secret of a client\",zero byte at pos=1 len=2\n\
                  2.5e-04,3.5e-04\n2.6e-04,3.4e-04\n";
    assert_eq!(
        classes(probes, &by("probe"), "probe"),
        [
            ("wrong version (2, 2) in the secret of a client".into(), vec![0, 2]),
            ("zero byte at pos=1 len=2".into(), vec![1, 3])
        ]
    );
    let both = "run [fixed_us] = 7 6 5 us; run [random_us] = 9 8 9 us";
    assert_reads(
        &by("class"),
        &[
            ("fixed_us,random_us\n7,9\n6,8\n5,9\n", both),
            ("Round 1\n\nrun;fixed_us;random_us;seed\n1;7;9;44\n2;6;8;3\n3;5;9;8\n", both),
            ("n,X,Y,heap_bytes\n1,7,9,4\n2,6,8,4\n3,5,9,4\n", "run [X] = 7 6 5; run [Y] = 9 8 9"),
            (",bad signature,valid\n0,7,9\n", "run [bad signature] = 7; run [valid] = 9"),
            ("op,a_ms,b_ms\nsign,7,9\n", "sign [a_ms] = 7000 us; sign [b_ms] = 9000 us"),
            ("before_us,after_us\n9,7\n", "run [before_us] = 9 us; run [after_us] = 7 us"),
            ("keygen_us,encaps_us\n7,9\n", "keygen = 7 us; encaps = 9 us"),
            ("time_us,hash_us,op\n7,3,sign\n", "sign = 7 us"),
            ("sign_us,sign_cycles,seed\n7,875,3\n", "sign = 7 us"),
            ("mean,min,max\n7,6,9\n", "error: aggregates only"),
        ],
    );
    let seconds = changed(by("class"), |it| it.unit = Some(InputUnit::Seconds));
    assert_reads(&seconds, &[("a,b\n7e-6,9e-6\n", "run [a] = 7 us; run [b] = 9 us")]);
}

#[test]
fn the_table_of_rtlf_needs_no_flag() {
    let expected = [("X".into(), vec![0, 2]), ("Y".into(), vec![1])];
    for text in [
        "V1,V2\nX,7\nY,9\nX,8\n",
        "V2;V1;\n7;X;\n9;Y;\n8;X;\n",
        "\"\",\"V1\",\"V2\"\n\"1\",\"X\",7\n\"2\",\"Y\",9\n\"3\",\"X\",8\n",
    ] {
        assert_reads(&ReadOptions::default(), &[(text, "run [X] = 7 8; run [Y] = 9")]);
        assert_eq!(classes(text, &ReadOptions::default(), "class"), expected);
        assert_eq!(classes(text, &by("input"), "input"), expected);
    }
    let times = "V1,V2\n7,9\n5,8\n6,9\n";
    assert_reads(&ReadOptions::default(), &[(times, "error: --time-column")]);
    assert_reads(&by("class"), &[(times, "run [V1] = 7 5 6; run [V2] = 9 8 9")]);
}

#[test]
fn interleaved_classes_keep_their_positions_across_blocks() {
    let class = |row: u32| ["X", "Y"][row.count_ones() as usize % 2];
    let rows = (0..400_000).map(|row| format!("{},{}\n", class(row), 60_000 + row % 997));
    let text = format!("V1,V2\n{}", String::from_iter(rows));
    let found = classes(&text, &ReadOptions::default(), "class");
    assert_eq!(found.len(), 2);
    for (name, positions) in found {
        assert!(positions.into_iter().eq((0..400_000).filter(|&row| class(row) == name)));
    }
}
