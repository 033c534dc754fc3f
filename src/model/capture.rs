use std::collections::HashSet;

use super::labels::SIDE;
use super::record::{Footprint, RowTotals};
use super::series::{Part, Series};
use super::source::{Metadata, Source};
use super::validate::InvalidInput;
use super::warning::Warning;
use super::{Labels, qualifier};

/// The series of a set of files, or of slices.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capture {
    pub(crate) series: Vec<Series>,
    /// What `--select` left out. These still show how noisy the machine was.
    pub(crate) unselected: Vec<Series>,
    pub(crate) sources: Vec<Source>,
    pub(crate) warnings: Vec<Warning>,
    /// The label whose values are the samples' points.
    pub(crate) along: Option<String>,
}

impl Capture {
    /// A capture of `series`, one after another. Labels that vary among them go into their names.
    ///
    /// ```
    /// use pqstat::model::{Capture, Series, Unit};
    ///
    /// let on = |board, times| {
    ///     Series::new("ML-KEM-512 keygen", Unit::Microseconds, times)
    ///         .map(|series| series.with_label("board", board))
    /// };
    /// let capture = Capture::new([on("pico", &[9935.0, 9947.0])?, on("esp32", &[4100.0])?])?;
    /// assert_eq!(capture.series()[1].name(), "ML-KEM-512 keygen [esp32]");
    /// assert_eq!(capture.series()[1].labels().get("scheme"), Some("ML-KEM-512"));
    /// # Ok::<(), pqstat::InvalidInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Where two series have the same name and labels.
    pub fn new(series: impl IntoIterator<Item = Series>) -> Result<Self, InvalidInput> {
        let mut all: Vec<Series> = series.into_iter().collect();
        let varying = Labels::varying(all.iter().map(Series::labels));
        let varying: HashSet<String> = varying.into_iter().map(String::from).collect();
        let (mut names, mut start) = (HashSet::new(), 0u32);
        for series in &mut all {
            let shown = series.labels.others().filter(|(name, _)| varying.contains(*name));
            series.qualifiers = shown.map(|(name, value)| qualifier(name, value)).collect();
            // They are indices into another capture's files.
            series.parts.clear();
            series.positions = (start..).take(series.values.len()).collect();
            start += series.values.len() as u32;
            if !names.insert(series.name()) {
                let name = series.name();
                return Err(InvalidInput(format!("two series are '{name}'; give each a label")));
            }
        }
        Ok(Self { series: all, ..Self::default() })
    }

    /// `sides` as one capture, in which each series' name shows its label `side`.
    pub(crate) fn of_sides(sides: &[Self]) -> Self {
        let mut all = Self::default();
        sides.iter().for_each(|side| all.append(side.clone()));
        for series in &mut all.series {
            series.qualifiers.extend(series.labels.get(SIDE).map(String::from));
        }
        all
    }

    /// The base and the new side of a capture whose label `side` has two values. The base is the one
    /// of that name, or else the first.
    pub(crate) fn two_sides(&self) -> Option<[Self; 2]> {
        let mut names = Vec::new();
        for name in self.series.iter().map(|series| series.labels.get(SIDE)) {
            names.extend((!names.contains(&name?)).then_some(name?));
        }
        names.sort_by_key(|name| !name.eq_ignore_ascii_case("base"));
        let side = |name: &str| {
            let mut side = self.clone();
            for all in [&mut side.series, &mut side.unselected] {
                all.retain(|series| series.labels.get(SIDE) == Some(name));
                for series in all {
                    let shown = series.qualifiers.iter().flat_map(|own| own.split(", "));
                    let others = shown.filter(|own| *own != qualifier(SIDE, name));
                    series.qualifiers = others.map(String::from).collect();
                }
            }
            side
        };
        Some(<[&str; 2]>::try_from(names).ok()?.map(side))
    }

    /// Adds the series and the files of `other`, after its own.
    pub(crate) fn append(&mut self, other: Self) {
        let last = self.series.iter().filter_map(|series| series.positions.last()).max();
        let (start, sources) = (last.map_or(0, |last| last + 1), self.sources.len());
        let moved = |mut series: Series| {
            series.positions.iter_mut().for_each(|at| *at = at.saturating_add(start));
            series.parts.iter_mut().for_each(|part| part.source += sources);
            series
        };
        self.series.extend(other.series.into_iter().map(moved));
        self.unselected.extend(other.unselected.into_iter().map(moved));
        self.sources.extend(other.sources);
        self.warnings.extend(other.warnings);
        self.along = self.along.take().or(other.along);
    }

    /// The series, in input order.
    pub fn series(&self) -> &[Series] {
        &self.series
    }

    /// What was inferred or left out while reading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The peak stack of `series` in bytes: the largest that its files state.
    pub(crate) fn stack_bytes(&self, series: &Series) -> Option<u64> {
        let stated = |metadata: &Metadata| metadata.stack_bytes.get(&series.subject).copied();
        self.own_footprint(series).stack_bytes.or(self.metadata_of(series).filter_map(stated).max())
    }

    /// What its first file states of `series` alone.
    pub(crate) fn own_footprint(&self, series: &Series) -> Footprint {
        let rows = series.parts.first().and_then(|&part| self.rows_of(part));
        rows.map(|rows| rows.footprint).unwrap_or_default()
    }

    /// The share of the cycles of `series` that hashes took, where each of its files states one.
    pub(crate) fn hashing_pct(&self, series: &Series) -> Option<f64> {
        let (mut hashing, mut all) = (0.0, 0.0);
        for &part in &series.parts {
            let rows = self.rows_of(part)?;
            let time = rows.n as f64 * rows.mean;
            hashing += rows.footprint.hashing_pct? * time;
            all += time;
        }
        (all > 0.0).then(|| hashing / all)
    }

    /// Whether a file that holds `series` says that its code gave a wrong result.
    pub(crate) fn failed_self_check(&self, series: &Series) -> bool {
        series.parts.iter().any(|&part| self.rows_of(part).is_some_and(|rows| rows.is_wrong))
    }

    pub(crate) fn rows_of(&self, part: Part) -> Option<&RowTotals> {
        self.sources[part.source].record.totals.get(part.series)
    }

    /// The metadata of each file that holds `series`.
    pub(crate) fn metadata_of<'a>(
        &'a self,
        series: &'a Series,
    ) -> impl Iterator<Item = &'a Metadata> {
        series.sources().map(|index| &self.sources[index].metadata)
    }
}
