use std::collections::TryReserveError;
use std::ops::Range;

use serde::Serialize;

use super::labels::{Labels, OPERATION, SCHEME, plain_text};
use super::source::Origin;
use super::stretches::Stretches;
use super::validate::{self, InvalidInput};
use crate::schemes::mldsa::ParameterSet;
use crate::schemes::{self, Looping, Mention};

/// What the samples of a series count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum Unit {
    /// Microseconds. Every time is held in them, whatever its file used.
    #[serde(rename = "us")]
    Microseconds,
    /// Processor cycles, with no known clock.
    #[serde(rename = "cycles")]
    Cycles,
    /// Bare numbers.
    #[serde(untagged)]
    Unknown,
}

impl Unit {
    /// As JSON spells it.
    pub(crate) fn label(self) -> Option<&'static str> {
        match self {
            Self::Microseconds => Some("us"),
            Self::Cycles => Some("cycles"),
            Self::Unknown => None,
        }
    }
}

/// One measurement. Its labels are its series'.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample<'a> {
    /// The duration, in its series' unit.
    pub value: f64,
    /// How many samples of any series came before it in the input.
    pub position: u32,
    /// The boot or process that it was taken in, where the input says.
    pub replicate: Option<&'a str>,
    /// Its place in a history, such as a commit, where the capture was read along a label.
    pub point: Option<&'a str>,
    /// The attempts of a rejection loop, where the device counted them.
    pub true_iterations: Option<u32>,
    /// The reading of the cycle counter, where a log has one beside the time.
    pub cycles: Option<u64>,
}

/// Where a series' samples were read: a file of the capture, and a series of that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub source: usize,
    pub series: usize,
}

/// The samples that share their labels, in input order. There is at least one; all are finite and
/// none is negative.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Series {
    pub(crate) labels: Labels,
    /// What was timed, as the input writes it: `ML-DSA-44 sign`.
    pub(crate) subject: String,
    /// The labels that the name shows, to tell it from others of the same subject.
    pub(crate) qualifiers: Vec<String>,
    pub(crate) unit: Unit,
    pub(crate) values: Vec<f64>,
    /// One a sample, ascending.
    pub(crate) positions: Vec<u32>,
    replicates: Stretches,
    /// Whether each replicate is a round of launches in turns, which the other sides share.
    pub(crate) is_in_rounds: bool,
    points: Stretches,
    /// One a sample, or `None` if any lacks it.
    pub(crate) true_iterations: Option<Vec<u32>>,
    /// Likewise.
    pub(crate) logged_cycles: Option<Vec<u64>>,
    /// One of the units that the file wrote, in `unit`: 1000 for milliseconds.
    pub(crate) written_unit: f64,
    /// Whether each sample is the mean of several calls, and so says nothing of their quantiles.
    pub(crate) are_batch_means: bool,
    /// How far its emulator is from a real board, in percent, where the log says.
    pub(crate) model_error_pct: Option<f64>,
    /// From `--clock-mhz`, a study, or a clock that the firmware read back; never from a banner.
    pub(crate) clock_mhz: Option<f64>,
    pub(crate) origin: Option<Origin>,
    pub(crate) parts: Vec<Part>,
}

impl Series {
    /// A series of `values`, in the order they were measured. A name such as `ML-DSA-44 sign`
    /// gives the labels `scheme` and `operation`.
    ///
    /// # Errors
    ///
    /// Where the name or the slice is empty, or a value is negative or not finite.
    pub fn new(name: &str, unit: Unit, values: &[f64]) -> Result<Self, InvalidInput> {
        validate::samples(values)?;
        let subject = plain_text(name);
        if subject.is_empty() {
            return Err(InvalidInput("a series needs a name".into()));
        }
        Ok(Self {
            labels: Labels::of_name(&subject),
            subject,
            values: values.to_vec(),
            positions: (0..).take(values.len()).collect(),
            true_iterations: None,
            logged_cycles: None,
            ..Self::empty(unit)
        })
    }

    /// The same series with one more label, or with another value for one that it has.
    #[must_use]
    pub fn with_label(mut self, name: &str, value: &str) -> Self {
        let name = plain_text(name).to_lowercase();
        self.labels.set(&name, &plain_text(value));
        if [SCHEME, OPERATION].contains(&name.as_str()) {
            self.subject = self.labelled_subject();
        }
        self
    }

    /// The same series, with the replicate of each sample in turn.
    ///
    /// # Errors
    ///
    /// Where there is not one for each sample.
    pub fn with_replicates(self, replicates: &[impl ToString]) -> Result<Self, InvalidInput> {
        let (given, n) = (replicates.len(), self.values.len());
        if given != n {
            return Err(InvalidInput(format!("{given} replicates were given for {n} samples")));
        }
        let mut series = self.emptied();
        for (sample, replicate) in self.samples().zip(replicates) {
            series.push(Sample { replicate: Some(&plain_text(&replicate.to_string())), ..sample });
        }
        Ok(series)
    }

    /// The name as people say it, such as `ML-DSA-44 sign`. Labels that tell it from its
    /// neighbours follow in brackets.
    pub fn name(&self) -> String {
        self.qualified(&self.subject)
    }

    /// What it is of.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The unit of [`values`](Self::values).
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The samples' values, in input order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The samples, in input order.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample<'_>> {
        (0..self.values.len()).map(|index| self.sample(index))
    }

    pub(crate) fn sample(&self, index: usize) -> Sample<'_> {
        Sample {
            value: self.values[index],
            position: self.positions[index],
            replicate: self.replicates.name_at(index),
            point: self.points.name_at(index),
            true_iterations: self.true_iterations.as_ref().map(|counts| counts[index]),
            cycles: self.logged_cycles.as_ref().map(|cycles| cycles[index]),
        }
    }

    /// How many replicates the samples come from: 1 where the input names none.
    pub fn replicates(&self) -> usize {
        self.replicate_stretches().len()
    }

    /// For each replicate, in order of first use, the stretches of samples that are of it.
    pub(crate) fn replicate_stretches(&self) -> Vec<Vec<Range<usize>>> {
        self.named_replicates().into_iter().map(|named| named.1).collect()
    }

    /// The same, with each one's name.
    pub(crate) fn named_replicates(&self) -> Vec<(&str, Vec<Range<usize>>)> {
        self.replicates.by_name(self.values.len())
    }

    /// The same for each point, with its name. That is empty for samples with no point.
    pub(crate) fn point_stretches(&self) -> Vec<(&str, Vec<Range<usize>>)> {
        self.points.by_name(self.values.len())
    }

    /// `Some` where the samples were not measured on hardware.
    pub fn origin(&self) -> Option<Origin> {
        self.origin
    }
}

/// Building.
impl Series {
    pub(crate) fn empty(unit: Unit) -> Self {
        Self {
            labels: Labels::default(),
            subject: String::new(),
            qualifiers: Vec::new(),
            unit,
            values: Vec::new(),
            positions: Vec::new(),
            replicates: Stretches::default(),
            is_in_rounds: false,
            points: Stretches::default(),
            true_iterations: Some(Vec::new()),
            logged_cycles: Some(Vec::new()),
            written_unit: 1.0,
            are_batch_means: false,
            model_error_pct: None,
            clock_mhz: None,
            origin: None,
            parts: Vec::new(),
        }
    }

    /// The same series with no samples.
    pub(crate) fn emptied(&self) -> Self {
        Self { parts: self.parts.clone(), ..self.emptied_of_files() }
    }

    /// The same again, from no file.
    pub(crate) fn emptied_of_files(&self) -> Self {
        Self {
            labels: self.labels.clone(),
            subject: self.subject.clone(),
            qualifiers: self.qualifiers.clone(),
            clock_mhz: self.clock_mhz,
            origin: self.origin,
            written_unit: self.written_unit,
            are_batch_means: self.are_batch_means,
            is_in_rounds: self.is_in_rounds,
            model_error_pct: self.model_error_pct,
            ..Self::empty(self.unit)
        }
    }

    /// Reserves the memory of one more sample, so that running out of it is an error.
    #[inline]
    pub(crate) fn try_make_room(&mut self) -> Result<(), TryReserveError> {
        self.true_iterations.as_mut().map_or(Ok(()), |counts| counts.try_reserve(1))?;
        self.logged_cycles.as_mut().map_or(Ok(()), |cycles| cycles.try_reserve(1))?;
        self.values.try_reserve(1).and(self.positions.try_reserve(1))
    }

    #[inline]
    pub(crate) fn push(&mut self, sample: Sample) {
        self.replicates.push(self.values.len(), sample.replicate);
        self.points.push(self.values.len(), sample.point);
        self.values.push(sample.value);
        self.positions.push(sample.position);
        push_while_all_have_one(&mut self.true_iterations, sample.true_iterations);
        push_while_all_have_one(&mut self.logged_cycles, sample.cycles);
    }

    /// The same calls in cycles: the log's own, or else the times at the clock.
    pub(crate) fn in_cycles(&self) -> Option<Self> {
        let mut series = Self { unit: Unit::Cycles, ..self.clone() };
        match (self.unit, &self.logged_cycles, self.clock_mhz) {
            (Unit::Cycles, ..) => {}
            (_, Some(cycles), _) => {
                series.values = cycles.iter().map(|&count| count as f64).collect();
                series.written_unit = 1.0;
            }
            (Unit::Microseconds, None, Some(mhz)) => {
                series.values.iter_mut().for_each(|time| *time *= mhz);
                series.written_unit *= mhz;
            }
            _ => return None,
        }
        Some(series)
    }

    /// Whether its counter never moved.
    pub(crate) fn reads_only_zero(&self) -> bool {
        self.values.iter().all(|&value| value == 0.0)
    }

    /// Puts every sample at one point, or at none.
    pub(crate) fn set_point(&mut self, point: Option<&str>) {
        self.points = Stretches::default();
        self.points.push(0, point);
    }

    pub(crate) fn retain(&mut self, keeps: impl FnMut(&Sample) -> bool) {
        let mut kept = self.emptied();
        self.samples().filter(keeps).for_each(|sample| kept.push(sample));
        *self = kept;
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().map(|part| part.source)
    }

    /// `name`, with the labels that this series' name shows.
    pub(crate) fn qualified(&self, name: &str) -> String {
        match self.qualifiers.is_empty() {
            true => name.into(),
            false => format!("{name} [{}]", self.qualifiers.join(", ")),
        }
    }

    /// The scheme and the operation, as the labels have them.
    pub(crate) fn labelled_subject(&self) -> String {
        format!("{} {}", self.labels.scheme(), self.labels.operation()).trim().into()
    }
}

#[inline]
fn push_while_all_have_one<T>(all: &mut Option<Vec<T>>, next: Option<T>) {
    match (all.as_mut(), next) {
        (Some(all), Some(next)) => all.push(next),
        (Some(_), None) => *all = None,
        (None, _) => {}
    }
}

/// What the catalog says of it.
impl Series {
    /// Another label may give the level, or the whole scheme where no label is the scheme.
    pub(crate) fn scheme(&self) -> Option<Mention> {
        let named = schemes::mention(self.labels.scheme()).or(schemes::mention(&self.subject));
        let agrees = |other: &Mention| match &named {
            Some(named) => named.scheme.name == other.scheme.name,
            None => self.labels.scheme().is_empty(),
        };
        self.labels.iter().filter_map(|(_, value)| schemes::scheme_in(value)).find(agrees).or(named)
    }

    fn operation(&self) -> &str {
        self.labels.get(OPERATION).unwrap_or(&self.subject)
    }

    pub(crate) fn is_signing(&self) -> bool {
        schemes::is_signing(self.operation())
    }

    pub(crate) fn looping(&self) -> Looping {
        schemes::looping(self.scheme().as_ref(), self.operation())
    }

    /// The standard's constants for the rejection loop of its scheme and level.
    pub(crate) fn parameter_set(&self) -> Option<&'static ParameterSet> {
        self.scheme()?.parameter_set()
    }
}
