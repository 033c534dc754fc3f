//! Takes off a line what a terminal, a logger or a booting board put on it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::regex;
use crate::schemes::spelling::is_among;

static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07|[(][A-B]|[78c=>])"));

static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)^(
        # The Arduino IDE, PlatformIO, ts and most scripts: any date, a time, and a mark.
        ([0-9]{2,4}[-/.][0-9]{2}[-/.][0-9]{2,4}[T\ ] | [A-Z][a-z]{2}\ [\ 0-9][0-9]\ )?
            [0-9]{1,2}:[0-9]{2}:[0-9]{2} ([.:][0-9]+)? (,[0-9]{3})? (Z|[-+][0-9:]{4,5}|\ [AP]M)?
            (\ -?>\ * | (\ ?[-:|>])? [\ \t]+)
        | [0-9]{10}\.[0-9]+:?\ +                                # Seconds since 1970.
        | \[\ *[0-9]+\] \[[EWIDV]\] \[[^\]]*\]\ [^\ ]+\(\):\ *  # Arduino's logger on an ESP32.
        | \[[^\]]{0,48}\] :?\ *                                 # minicom, tio, Zephyr, [INFO].
        | [EWIDV]\ \([0-9:.]+\)\ [^:]{1,48}:\ *                 # ESP-IDF.
        | <(err|wrn|inf|dbg)>\ [^:]{1,48}:\ * | [EWID]:\ +      # Zephyr's loggers.
        | uart:~\$\ *                                           # Zephyr's shell.
        | (INFO|DEBUG) :?\ + | (CSV|DATA|RESULT) [:,>]\ *       # Marks for a script.
        )+",
    )
});

/// A control character, or what stands for a byte that is not text.
pub fn is_junk(character: char) -> bool {
    character.is_control() && character != '\t' || matches!(character, '\u{fffd}' | '\u{feff}')
}

/// Whether `text` is lines of plain ASCII.
pub fn is_printable(text: &str) -> bool {
    // No early exit, so that the loop is vectorised.
    let is_usual = |byte: u8| (b' '..=b'~').contains(&byte) | matches!(byte, b'\t' | b'\n' | b'\r');
    text.bytes().fold(true, |all, byte| all & is_usual(byte))
}

/// `line` without colour codes, or the bytes that a booting board sends before its first word.
pub fn printable(line: &str) -> Cow<'_, str> {
    if is_printable(line) {
        return Cow::Borrowed(line);
    }
    let line = ESCAPE.replace_all(line, "");
    let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']);
    let after_junk = line.rsplit(is_junk).next().unwrap_or(line);
    let trimmed = line.trim_start_matches(is_junk);
    let start = ["# ", "algorithm,"].iter().find_map(|start| after_junk.find(start));
    Cow::Owned(match start {
        Some(at) if after_junk.len() < line.len() => after_junk[at..].to_owned(),
        // Junk before a digit may have been a digit, so it stays and spoils the number.
        _ if trimmed.starts_with(|c: char| c.is_ascii_digit()) => line.to_owned(),
        _ => trimmed.to_owned(),
    })
}

/// `line` without the time, level and tag that a terminal or logger put first.
#[inline]
pub fn without_prefix(line: &str) -> &str {
    const WORDS: [&str; 6] = ["uart:", "INFO", "DEBUG", "CSV", "DATA", "RESULT"];
    let may_have_one = match line.as_bytes() {
        [b'[' | b'<', ..] | [_, b' ' | b':', ..] | [_, _, b':', ..] => true,
        [_, _, _, b' ', _, b'0'..=b'9', ..] | [b'0'..=b'9', _, _, _, b'-' | b'/', ..] => true,
        [b'0'..=b'9', _, b'/' | b'-' | b'.', _, _, b'/' | b'-' | b'.', ..] => true,
        [b'1', _, _, _, _, _, _, _, _, _, b'.', ..] => true,
        [b'u' | b'I' | b'D' | b'C' | b'R', ..] => WORDS.iter().any(|word| line.starts_with(word)),
        _ => false,
    };
    if may_have_one { PREFIX.find(line).map_or(line, |prefix| &line[prefix.end()..]) } else { line }
}

/// The word in brackets that `line` begins with, if it may be a label, as `[ref]` is and a time or
/// a log level is not.
pub fn leading_label(line: &str) -> Option<&str> {
    let (label, _) = line.strip_prefix('[')?.split_once(']')?;
    let is_time = label.contains(':') || label.trim_start().starts_with(char::is_numeric);
    let is_level = is_among(&label.trim().to_lowercase(), "i d inf info dbg debug log");
    (!is_time && !is_level).then_some(label)
}

/// `#DIV/0!` and `#N/A` in a first column are a spreadsheet's errors, not comments.
#[inline]
pub fn is_comment(text: &str) -> bool {
    let Some(rest) = text.trim_ascii_start().strip_prefix('#') else { return false };
    let first = rest.split([',', ';', '\t', '|']).next().unwrap_or_default();
    first != "N/A" && (first.contains(' ') || !first.ends_with(['!', '?']))
}

/// `line` as the firmware printed it. A label in brackets stays if it is the whole line.
pub fn cleaned(line: &str) -> String {
    let line = printable(line);
    let bare = without_prefix(&line).trim_matches(' ');
    if bare.is_empty() && leading_label(&line).is_some() { line.trim().into() } else { bare.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_come_off() {
        for prefix in [
            "14:02:07.000 -> ",
            "14:02:07.123 > ",
            "[2026-03-02 09:15:10.123] ",
            "2026-03-02T09:15:10.123+01:00 ",
            "2026-03-02 09:15:10,123 INFO ",
            "Mar  2 09:15:10 ",
            "03/02/2026 9:15:10 AM: ",
            "1772442910.123456 ",
            "CSV: ",
            "\x1b[0;32mI (310) bench: ",
            "[00:00:01.234,567] <inf> bench: ",
            "\x1b[1;32muart:~$ \x1b[m\x1b[8D\x1b[J[00000012] <inf> main: ",
            "[  1234][I][main.cpp:12] loop(): ",
            "09:15:10.001 -> I (310) bench: ",
            "\u{fffd}\0",
        ] {
            assert_eq!(cleaned(&format!("{prefix}ML-KEM,9935\x1b[0m")), "ML-KEM,9935", "{prefix}");
        }
    }

    #[test]
    fn data_stays() {
        for line in ["2026-03-02 09:15:10,9935", "09:15:10,9935", "\u{fffd}935", "1 9935"] {
            assert_eq!(cleaned(line), line);
        }
    }
}
