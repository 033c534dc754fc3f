//! `--path-labels`: labels from the end of each file's path.

use std::path::{Component, Path};

use regex::Regex;

use crate::ingest::builder::drafts::Draft;
use crate::ingest::options::is_any;
use crate::ingest::source::gzip;
use crate::ingest::{FileDrafts, ReadError, Shown, excerpt};
use crate::model::{OPERATION, SCHEME, plain_text};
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
            ReadError::InvalidOption(format!(
                "--path-labels {} {why}; write it as in '{{board}}/{{impl}}'",
                excerpt(pattern)
            ))
        };
        let pattern = pattern.trim_start_matches("./").trim_matches('/');
        let literal = |text: &str| regex::escape(text).replace(r"\*", "[^/]*");
        let mut pieces = pattern.split('{');
        let (mut names, mut literals) = (Vec::new(), vec![pieces.next().unwrap_or_default()]);
        for piece in pieces {
            let (name, rest) = piece.split_once('}').ok_or_else(|| invalid("has an open brace"))?;
            let name = plain_text(name).to_lowercase();
            if name.is_empty() || name.contains('/') || names.contains(&name) {
                return Err(invalid("needs a name of its own in each pair of braces"));
            }
            names.push(name);
            literals.push(rest);
        }
        if names.is_empty() {
            return Err(invalid("names no label"));
        }
        let reading = |field: &str, lazily: &str| {
            let literals = Vec::from_iter(literals.iter().map(|text| literal(text)));
            Regex::new(&format!("(?{lazily}s)^{}$", literals.join(field)))
                .map_err(|_| invalid("is too long"))
        };
        let readings = [reading("([^/]+)", "U")?, reading("([^/]+)", "")?];
        Ok(Self { pattern: pattern.into(), names, readings })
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
    pub fn apply(
        &self,
        file: &mut FileDrafts,
        along: Option<&str>,
    ) -> Result<[Option<String>; 2], ReadError> {
        let values = match self.values(file.name()) {
            Ok(values) if !file.drafts.is_empty() || file.source.record.left_out.is_some() => {
                values
            }
            Err(error) if !file.drafts.is_empty() => return Err(error),
            _ => Vec::new(),
        };
        let [mut replicate, mut point] = [None, None];
        for (name, value) in self.names.iter().zip(values) {
            file.has_column(name);
            if file.options.ignores(name) {
                continue;
            } else if file.options.is_replicate(name) {
                replicate = Some(value);
                continue;
            }
            let is_point = is_any(along, name);
            for Draft { key, series, .. } in &mut file.drafts {
                let labels = key.to_labels();
                let points = || series.samples().filter_map(|sample| sample.point);
                let other_point = is_point.then(|| points().find(|own| *own != value)).flatten();
                match other_point.or(labels.get(name)) {
                    Some(own) if identity(own) == identity(&value) => {}
                    Some(own) => {
                        return Err(ReadError::ambiguous(
                            &file.source.file,
                            format!(
                                "its path gives `{name}` as {}, and its rows as {}; in --path-labels, \
                             call that part something else",
                                excerpt(&value),
                                excerpt(own)
                            ),
                        ));
                    }
                    None if is_point => series.set_point(Some(&value)),
                    None if name == SCHEME => key.scheme = value.clone(),
                    None if name == OPERATION => key.operation = value.clone(),
                    None => key.label(name, &value, Shown::WhereNeeded),
                }
            }
            point = point.or(is_point.then_some(value));
        }
        Ok([replicate, point])
    }

    fn values(&self, file: &str) -> Result<Vec<String>, ReadError> {
        let (end, pattern) = (self.end_of(file), excerpt(&self.pattern));
        let values = self.readings.each_ref().map(|reading| {
            let found = reading.captures(&end)?;
            Some(Vec::from_iter(found.iter().skip(1).flatten().map(|v| plain_text(v.as_str()))))
        });
        let end = excerpt(&end);
        match values {
            [Some(short), Some(long)] if short == long => Ok(short),
            [Some(_), Some(_)] => Err(ReadError::ambiguous(
                file,
                format!(
                    "{end} fits --path-labels {pattern} in two ways; part the labels by a mark that \
                 none of them holds"
                ),
            )),
            _ => Err(ReadError::malformed(
                file,
                format!(
                    "{end} does not fit --path-labels {pattern}; change the pattern, in which * stands \
                 for any text, or leave the file out"
                ),
            )),
        }
    }

    /// As many parts of the path as the pattern has, less the extension.
    fn end_of(&self, file: &str) -> String {
        let file = gzip::without_suffix(file);
        let path = std::path::absolute(file).unwrap_or(file.into());
        // The `2` of `v1.2` is no extension.
        let extension = Path::new(file).extension().unwrap_or_default().to_string_lossy();
        let has_extension = extension.starts_with(char::is_alphabetic);
        let path = if has_extension { path.with_extension("") } else { path };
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
