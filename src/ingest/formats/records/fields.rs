//! What one line of a log of records holds.

use crate::ingest::meaning::{LINE_TAG, without_counter};
use crate::ingest::number::is_integer;

/// Each name, with its value.
pub type Fields = Vec<(String, String)>;

/// Stands for an object or an array inside an array.
pub const NESTED: &str = "...";

/// What a line holds.
pub enum Content {
    Record(Fields),
    Damage(String),
    Text,
}

impl Content {
    pub fn fields(&self) -> Option<&Fields> {
        if let Self::Record(fields) = self { Some(fields) } else { None }
    }

    /// The memory that its fields take.
    pub fn bytes(&self) -> usize {
        self.fields().into_iter().flatten().map(|(name, value)| name.len() + value.len()).sum()
    }

    /// Adds to a record the words that stand before it on its line.
    pub fn tagged(mut self, lead: &str) -> Self {
        let Self::Record(fields) = &mut self else { return self };
        // A count or a time of day would make a series of each row.
        let lead = without_counter(lead);
        let words = lead.split([' ', ',', ';', '|', '\t', ':']).filter(|word| {
            word.contains(char::is_alphanumeric) && !word.strip_prefix('#').is_some_and(is_integer)
        });
        let words = Vec::from_iter(words.skip_while(|word| !word.contains(char::is_alphabetic)));
        match fields.first_mut() {
            _ if words.is_empty() => {}
            Some((name, tag)) if name == LINE_TAG => *tag = format!("{} {tag}", words.join(" ")),
            _ => fields.insert(0, (LINE_TAG.into(), words.join(" "))),
        }
        self
    }
}

pub fn names(fields: &Fields) -> impl Iterator<Item = &String> + Clone {
    fields.iter().map(|(name, _)| name)
}

/// Empty where the record has no such field.
pub fn value<'a>(fields: &'a Fields, name: &str) -> &'a str {
    fields.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
}

/// Whether a field's value is an array of objects or of arrays.
pub fn is_nested(value: &str) -> bool {
    value.strip_prefix('[').is_some_and(|items| items.starts_with(NESTED))
}
