//! Names as words, whatever their case and punctuation.

use std::ops::Range;

/// A run of letters or of digits, in lower case, and where it stood.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub span: Range<usize>,
}

/// Splits at punctuation, at digits and inside `camelCase`. `µ` becomes `u`.
pub(crate) fn words(name: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut previous = ' ';
    for (at, character) in name.char_indices() {
        let letter = if matches!(character, 'µ' | 'μ') { 'u' } else { character };
        if letter.is_alphanumeric() {
            // One small letter is a prefix, as in `mS`, and not a word.
            let hump = previous.is_lowercase()
                && letter.is_uppercase()
                && words.last().is_some_and(|word| word.text.len() > 1);
            let end = at + character.len_utf8();
            let joins = previous.is_alphanumeric() && previous.is_numeric() == letter.is_numeric();
            match words.last_mut() {
                Some(word) if joins && !hump => {
                    word.text.extend(letter.to_lowercase());
                    word.span.end = end;
                }
                _ => words.push(Word { text: letter.to_lowercase().collect(), span: at..end }),
            }
        }
        previous = letter;
    }
    words
}

/// The letters and digits of `name`, in lower case.
pub(crate) fn normalised(name: &str) -> String {
    words(name).into_iter().map(|word| word.text).collect()
}

/// Whether any word of `name` is in `list`.
pub(crate) fn says(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| is_among(&word.text, list))
}

/// Whether `word` is in `list`, whose entries are separated by spaces.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    // The substring search is a fast first test, since most words are in no list.
    list.contains(word) && list.split_ascii_whitespace().any(|entry| entry == word)
}
