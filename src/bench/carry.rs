//! Copies true iteration counts from a log that has them to a log of the same signatures.

use anyhow::{Context, Result, ensure};

use super::log_text::note;

/// The index of `iterations` in a row.
const ITERATIONS: usize = 5;

/// Equal signatures took equally many attempts. The exits are not carried, because
/// implementations may test them in another order.
pub(crate) fn carry(from: &str, log: &str) -> Result<String> {
    let (mut carried, mut rows) = (String::new(), 0);
    let counted = Vec::from_iter(from.lines().filter_map(signing_row));
    for line in log.lines() {
        let Some(mut cells) = signing_row(line) else {
            carried += &format!("{line}\n");
            continue;
        };
        let series = format!("{} sign {}", cells[0], cells[2]);
        let (series, run) = (series.trim_end(), cells[4]);
        let [theirs, ours] = [from, log].map(|log| note(log, &format!("OUTPUT {series}")));
        ensure!(
            ours.is_some() && ours == theirs,
            "the `# OUTPUT {series}` lines do not show the same signatures: capture both whole, \
             with one --seed, one count of signatures and one length of message"
        );
        let twin = counted.iter().find(|row| row[..3] == cells[..3] && row[4] == run);
        cells[ITERATIONS] = twin
            .map(|row| row[ITERATIONS])
            .filter(|count| count.parse::<u32>().is_ok())
            .with_context(|| format!("--from has no count for run {run} of {series}"))?;
        carried += &(cells.join(",") + "\n");
        rows += 1;
    }
    ensure!(rows > 0, "the log has no signatures");
    let source = note(from, "implementation").unwrap_or("pqclean");
    Ok(carried.replacen("\n# seed:", &format!("\n# iterations_from: {source}\n# seed:"), 1))
}

fn signing_row(line: &str) -> Option<Vec<&str>> {
    let cells = Vec::from_iter(line.split(','));
    (!line.starts_with('#') && cells.len() > ITERATIONS && cells[1] == "sign").then_some(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log(counts: [&str; 2], output: &str) -> String {
        let [first, second] = counts;
        format!(
            "# pqstat-firmware 1\n# seed: 1\n\
             ML-DSA,sign,44,90,1,{first}\nML-DSA,sign,44,70,2,{second}\n\
             # OUTPUT ML-DSA sign 44: {output}\n"
        )
    }

    #[test]
    fn counts_go_only_to_the_same_signatures() {
        let (from, bare) = (log(["3,1,1", "1,0,0"], "ab"), log([",,"; 2], "ab"));
        let carried = carry(&from, &bare).unwrap();
        assert_eq!(carried.replace("# iterations_from: pqclean\n", ""), log(["3,,", "1,,"], "ab"));
        let refusal = |from: &str, log: &str| carry(from, log).unwrap_err().to_string();
        assert!(refusal(&from, &log([",,"; 2], "cd")).contains("one --seed"));
        assert!(refusal(&bare, &bare).contains("no count for run 1"));
    }
}
