//! A name for each sample of a series, held once for each stretch of samples that share it.

use std::ops::Range;

/// The index at which each stretch starts, and its name or nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Stretches(Vec<(usize, Box<str>)>);

impl Stretches {
    /// Names the sample at `index`, which follows all that are named so far.
    #[inline]
    pub fn push(&mut self, index: usize, name: Option<&str>) {
        if self.0.last().map(|(_, name)| &**name).filter(|name| !name.is_empty()) != name {
            self.0.push((index, name.unwrap_or_default().into()));
        }
    }

    pub fn name_at(&self, index: usize) -> Option<&str> {
        let begun = self.0.partition_point(|(start, _)| *start <= index);
        self.0[..begun].last().map(|(_, name)| &**name).filter(|name| !name.is_empty())
    }

    /// Each name of `n` samples, in order of first use, with its stretches. One name may be empty.
    pub fn by_name(&self, n: usize) -> Vec<(&str, Vec<Range<usize>>)> {
        let named = self.0.iter().map(|(start, name)| (*start, &**name));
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
