//! A name for each sample of a series, run-length encoded: a stretch is a run of samples with the
//! same name.

use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stretches {
    /// For each stretch, the index of its first sample and the offset of its name in `names`.
    starts: Vec<(usize, usize)>,
    /// All the names in one string, which saves an allocation per sample in a long history.
    names: String,
}

impl Stretches {
    /// The name of a stretch, which is empty if it has none.
    fn name(&self, stretch: usize) -> &str {
        let end = self.starts.get(stretch + 1).map_or(self.names.len(), |next| next.1);
        &self.names[self.starts[stretch].1..end]
    }

    /// The name of the last of the first `stretches` stretches.
    fn last_name(&self, stretches: usize) -> Option<&str> {
        Some(self.name(stretches.checked_sub(1)?)).filter(|name| !name.is_empty())
    }

    /// Names the sample at `index`, which follows all that are named so far.
    #[inline(always)]
    pub fn push(&mut self, index: usize, name: Option<&str>) {
        // Most series have no names at all.
        if name.is_some() || !self.starts.is_empty() {
            self.push_among_names(index, name);
        }
    }

    fn push_among_names(&mut self, index: usize, name: Option<&str>) {
        if self.last_name(self.starts.len()) != name {
            self.starts.push((index, self.names.len()));
            self.names += name.unwrap_or_default();
        }
    }

    pub fn name_at(&self, index: usize) -> Option<&str> {
        self.last_name(self.starts.partition_point(|(start, _)| *start <= index))
    }

    /// Each distinct name among `n` samples, in order of first use, with its index ranges. Samples
    /// with no name come under the empty one.
    pub fn by_name(&self, n: usize) -> Vec<(&str, Vec<Range<usize>>)> {
        let named = self.starts.iter().enumerate().map(|(at, (start, _))| (*start, self.name(at)));
        let starts = [(0, "")].into_iter().chain(named.clone());
        let ends = named.map(|(start, _)| start).chain([n]);
        let (mut places, mut groups) = (foldhash::HashMap::default(), Vec::new());
        for ((start, name), end) in starts.zip(ends).filter(|((start, _), end)| start < end) {
            let place = *places.entry(name).or_insert(groups.len());
            groups.resize(places.len(), (name, Vec::new()));
            groups[place].1.push(start..end);
        }
        groups
    }
}
