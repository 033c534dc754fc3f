//! `--path-labels`: labels from the end of each file's path.

use std::path::{Component, Path};

use crate::ingest::prelude::*;
use crate::model::{OPERATION, SCHEME};
use crate::schemes::identity;

/// A pattern such as `{board}/{impl}` or `{board}_*`.
pub(in crate::ingest) struct PathLabels {
    pattern: String,
    /// In lower case.
    pub names: Vec<String>,
    /// Each value as short, and as long, as it can be. They must agree.
    readings: [Regex; 2],
}

impl PathLabels {
    pub fn new(pattern: &str) -> Result<Self, ReadError> {
        let invalid = |why: &str| {
            let (shown, remedy) = (excerpt(pattern), "write it as in '{board}/{impl}'");
            ReadError::InvalidOption(format!("--path-labels {shown} {why}; {remedy}"))
        };
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        let literal = |text: &str| regex::escape(text).replace(r"\*", "[^/]*");
        let (mut pieces, mut names) = (pattern.split('{'), Vec::new());
        let mut expression = literal(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (name, rest) = piece.split_once('}').ok_or_else(|| invalid("has an open brace"))?;
            let name = plain_text(name).to_lowercase();
            if name.is_empty() || name.contains('/') || names.contains(&name) {
                return Err(invalid("needs a name of its own in each pair of braces"));
            }
            names.push(name);
            expression += &format!("([^/]+){}", literal(rest));
        }
        names.first().ok_or_else(|| invalid("names no label"))?;
        let reading = |flags| {
            Regex::new(&format!("(?{flags})^{expression}$")).map_err(|_| invalid("is too long"))
        };
        Ok(Self { pattern: pattern.into(), names, readings: [reading("Us")?, reading("s")?] })
    }

    /// How many folders above a file it reaches.
    pub fn depth(&self) -> usize {
        self.pattern.matches('/').count()
    }

    /// Whether a file's own name gives a label.
    pub fn takes_the_name(&self) -> bool {
        self.pattern.rsplit('/').next().is_some_and(|last| last.contains('{'))
    }

    /// Labels each draft, and gives the replicate and the point that the path names. A file that
    /// was left out still names its point. `along` is the label of a history.
    pub fn apply(&self, file: &mut FileDrafts, along: Option<&str>) -> Result<[Option<String>; 2]> {
        let values = match file.drafts.is_empty() {
            true => {
                file.source.record.left_out.as_ref().and_then(|_| self.values(file.name()).ok())
            }
            false => Some(self.values(file.name())?),
        };
        let [mut replicate, mut point] = [None, None];
        for (name, value) in self.names.iter().zip(values.into_iter().flatten()) {
            let is_point = is_any(along, name);
            match file.keeps_label(name) {
                false => continue,
                true if file.options.is_replicate(name) => replicate = Some(value),
                true => {
                    file.drafts.iter_mut().try_for_each(|it| label(it, name, &value, is_point))?;
                    point = point.or(is_point.then_some(value));
                }
            }
        }
        Ok([replicate, point])
    }

    fn values(&self, file: &str) -> Result<Vec<String>> {
        let (end, pattern) = (self.end_of(file), excerpt(&self.pattern));
        let values = self.readings.each_ref().map(|reading| {
            let found = reading.captures(&end)?;
            Some(Vec::from_iter(found.iter().skip(1).flatten().map(|v| plain_text(v.as_str()))))
        });
        let (end, mark) = (excerpt(&end), "part the labels by a mark that none of them holds");
        let change = "change the pattern, in which * stands for any text, or leave the file out";
        match values {
            [Some(short), Some(long)] if short == long => Ok(short),
            [Some(_), _] => {
                Err(Ambiguous(format!("{end} fits --path-labels {pattern} in two ways; {mark}")))
            }
            _ => Err(Malformed(format!("{end} does not fit --path-labels {pattern}; {change}"))),
        }
    }

    /// As many parts of the path as the pattern has, less the extension.
    fn end_of(&self, file: &str) -> String {
        let file = Path::new(gzip::without_suffix(file));
        let mut path = std::path::absolute(file).unwrap_or(file.into());
        // The `2` of `v1.2` is no extension.
        if file.extension().is_some_and(|it| it.to_string_lossy().starts_with(char::is_alphabetic))
        {
            path.set_extension("");
        }
        let mut parts = Vec::new();
        for component in path.components() {
            match component {
                Component::Normal(part) => parts.push(part.to_string_lossy()),
                Component::ParentDir => drop(parts.pop()),
                _ => {}
            }
        }
        parts[parts.len().saturating_sub(self.depth() + 1)..].join("/")
    }
}

/// Gives a draft the label or the point that its path has. Its rows must not have another.
fn label(Draft { key, series, .. }: &mut Draft, name: &str, value: &str, is_point: bool) -> Result {
    let other_point = || series.samples().filter_map(|it| it.point).find(|own| *own != value);
    match is_point.then(other_point).flatten().or(key.to_labels().get(name)) {
        Some(own) if identity(own) == identity(value) => {}
        Some(own) => {
            let clash = format!(
                "its path gives `{name}` as {}, and its rows as {}",
                excerpt(value),
                excerpt(own)
            );
            return Err(Ambiguous(format!(
                "{clash}; in --path-labels, call that part something else"
            )));
        }
        None if is_point => series.set_point(Some(value)),
        None if name == SCHEME => key.scheme = value.into(),
        None if name == OPERATION => key.operation = value.into(),
        None => key.label(name, value, Shown::WhereNeeded),
    }
    Ok(())
}
