//! The lines of text among a file's samples. Which are titles is settled once all are known.

use foldhash::HashMap;

use crate::ingest::record::TextRole;

/// Bounds the memory that a chatty log takes. Later texts are all taken for chatter.
pub const MOST_TEXTS: usize = 100_000;
/// Longer text is no title.
const LONGEST_BYTES: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct TextLine {
    pub line: u64,
    /// Of the next sample.
    pub position: u32,
    /// Its index among the texts. Text 0 is empty, and stands for any that is not kept.
    pub text: u32,
    pub role: TextRole,
    pub is_above_header: bool,
}

#[derive(Clone, Default)]
pub struct TextLines {
    pub lines: Vec<TextLine>,
    indices: HashMap<String, u32>,
}

impl TextLines {
    pub fn push(&mut self, line: u64, position: u32, text: &str, role: TextRole) {
        let (text, new) = (text.trim(), self.indices.len() as u32 + 1);
        let text = match self.indices.get(text) {
            _ if !text.contains(char::is_alphanumeric) => return,
            Some(&index) => index,
            None if text.len() > LONGEST_BYTES || self.is_full() => 0,
            None => *self.indices.entry(text.into()).or_insert(new),
        };
        self.lines.push(TextLine { line, position, text, role, is_above_header: false });
    }

    /// Says that a header stands above the sample at `position`.
    pub fn header(&mut self, position: u32) {
        let above = self.lines.iter_mut().rev();
        let unmarked = above.take_while(|line| line.position == position && !line.is_above_header);
        unmarked.for_each(|line| line.is_above_header = true);
    }

    pub fn is_full(&self) -> bool {
        self.indices.len() == MOST_TEXTS
    }

    /// By index.
    pub fn texts(&self) -> Vec<&str> {
        let mut texts = vec![""; self.indices.len() + 1];
        self.indices.iter().for_each(|(text, &index)| texts[index as usize] = text);
        texts
    }
}
