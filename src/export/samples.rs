//! A capture as one table: a row a sample, in input order, and a column a label.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, HashMap};
use std::io::{self, Write};
use std::ops::Range;

use polars::prelude::*;
use polars_arrow::array::{Float64Array, UInt32Array, UInt64Array, Utf8ViewArray};

use crate::ingest::schema::exported::{
    LAUNCH, OPTIONAL_COLUMNS, ROUND, SAMPLE_COLUMNS, SERIES, guarded, label_column,
};
use crate::model::{Capture, Labels, Origin, Sample};

/// A sample, and the index of its series.
pub(super) type SampleRow<'a> = (usize, Sample<'a>);

/// What all the rows of each series share.
pub(super) struct SampleTable {
    headers: Vec<String>,
    /// Of each series, its name and then each label. The label of a history's points follows.
    texts: Vec<Vec<Option<String>>>,
    /// Which of the optional columns any series has.
    optional: [bool; 4],
    /// By point.
    dates: HashMap<String, String>,
}

impl SampleTable {
    pub(super) fn new(capture: &Capture) -> Self {
        let names = Labels::names(capture.series.iter().map(|series| &series.labels));
        let is_in_rounds = capture.series.iter().all(|series| series.is_in_rounds);
        let is_taken = |name: &str| {
            name == SERIES
                || SAMPLE_COLUMNS.contains(&name)
                || OPTIONAL_COLUMNS.contains(&name)
                || is_in_rounds && [ROUND, LAUNCH].contains(&name)
        };
        let has_points = capture
            .series
            .iter()
            .any(|series| series.point_stretches().iter().any(|it| !it.0.is_empty()));
        let along = capture.along.as_ref().filter(|_| has_points).map(|name| name.to_lowercase());
        let points = capture.sources.iter().rev().flat_map(|source| &source.record.points);
        let points = points.filter(|point| !point.name.is_empty());
        let dates =
            HashMap::from_iter(points.filter_map(|it| Some((it.name.clone(), it.date.clone()?))));
        let labels = names.iter().copied().chain(along.as_deref());
        let labels = labels.map(|name| label_column(name, is_taken));
        let any = |has: fn(&crate::model::Series) -> bool| capture.series.iter().any(has);
        let optional = [
            any(|series| series.logged_cycles.is_some()),
            any(|series| series.are_batch_means),
            any(|series| series.model_error_pct.is_some()),
            has_points && !dates.is_empty(),
        ];
        let mut own = SAMPLE_COLUMNS;
        own[0] = if is_in_rounds { ROUND } else { own[0] };
        let own = own.into_iter().chain(chosen(OPTIONAL_COLUMNS, optional));
        let headers = [SERIES.into()].into_iter().chain(labels).chain(own.map(Into::into));
        let texts = capture.series.iter().map(|series| {
            let labels = names.iter().map(|name| series.labels.get(name).map(String::from));
            [Some(series.name())].into_iter().chain(labels).collect()
        });
        Self { headers: headers.collect(), texts: texts.collect(), optional, dates }
    }

    fn text_columns(&self) -> Range<usize> {
        0..self.headers.len() - SAMPLE_COLUMNS.len() - chosen([(); 4], self.optional).count()
    }

    fn text<'b>(&'b self, (index, sample): &SampleRow<'b>, column: usize) -> Option<&'b str> {
        self.texts[*index].get(column).map_or(sample.point, Option::as_deref)
    }

    fn date(&self, sample: &Sample) -> Option<&str> {
        self.dates.get(sample.point?).map(String::as_str)
    }

    /// The cells of `rows`, column by column. `text` makes an array of those that are text.
    pub(super) fn arrays<'a>(
        &'a self,
        capture: &'a Capture,
        rows: &'a [SampleRow],
        text: fn(&mut dyn Iterator<Item = Option<&'a str>>) -> ArrayRef,
    ) -> Vec<ArrayRef> {
        let series = || rows.iter().map(|(index, _)| &capture.series[*index]);
        let samples = || rows.iter().map(|(_, sample)| sample);
        let shared =
            self.text_columns().map(|at| text(&mut rows.iter().map(|row| self.text(row, at))));
        let own = [
            text(&mut samples().map(|sample| sample.replicate)),
            UInt32Array::from_values(samples().map(|sample| sample.position)).boxed(),
            Float64Array::from_values(samples().map(|sample| sample.value)).boxed(),
            text(&mut series().map(|series| series.unit.label())),
            UInt32Array::from_iter(samples().map(|sample| sample.true_iterations)).boxed(),
            Float64Array::from_iter(series().map(|series| series.clock_mhz)).boxed(),
            text(&mut series().map(|one| one.origin.map(Origin::label))),
        ];
        let optional: [&dyn Fn() -> ArrayRef; 4] = [
            &|| UInt64Array::from_iter(samples().map(|sample| sample.cycles)).boxed(),
            &|| text(&mut series().map(|one| one.are_batch_means.then_some("true"))),
            &|| Float64Array::from_iter(series().map(|one| one.model_error_pct)).boxed(),
            &|| text(&mut samples().map(|sample| self.date(sample))),
        ];
        shared.chain(own).chain(chosen(optional, self.optional).map(|array| array())).collect()
    }

    pub(super) fn frame(&self, capture: &Capture, rows: &[SampleRow]) -> PolarsResult<DataFrame> {
        let arrays =
            self.arrays(capture, rows, |cells| Utf8ViewArray::arr_from_iter(cells).boxed());
        let column =
            |(array, name): (_, &String)| Ok(Series::from_arrow(name.into(), array)?.into());
        DataFrame::new(
            rows.len(),
            arrays.into_iter().zip(&self.headers).map(column).collect::<PolarsResult<_>>()?,
        )
    }
}

/// The samples of all series, merged by position.
pub(super) fn rows(capture: &Capture) -> impl Iterator<Item = SampleRow<'_>> {
    // The position, the series and the index of each series' next sample.
    let firsts = capture.series.iter().zip(0..).map(|(series, at)| (series.positions[0], at, 0));
    let mut next: BinaryHeap<Reverse<(u32, usize, usize)>> = firsts.map(Reverse).collect();
    std::iter::from_fn(move || {
        let mut first = next.peek_mut()?;
        let Reverse((_, at, index)) = *first;
        match capture.series[at].positions.get(index + 1) {
            Some(&position) => *first = Reverse((position, at, index + 1)),
            None => drop(PeekMut::pop(first)),
        }
        Some((at, capture.series[at].sample(index)))
    })
}

fn chosen<T>(all: [T; 4], are_chosen: [bool; 4]) -> impl Iterator<Item = T> {
    all.into_iter().zip(are_chosen).filter_map(|(one, is_chosen)| is_chosen.then_some(one))
}

impl Capture {
    /// A polars `DataFrame` with a row for each sample, and the columns of `pqstat export`.
    /// [`from_dataframe`](crate::ingest::from_dataframe) reads it back as the same series.
    ///
    /// ```
    /// use pqstat::{Capture, Series, Unit, ingest};
    ///
    /// let series = Series::new("sign", Unit::Cycles, &[900.0, 1700.0])?.with_label("opt", "-O3");
    /// let frame = Capture::new([series])?.to_dataframe()?;
    /// assert_eq!(frame.column("opt")?.str()?.get(0), Some("-O3"));
    /// assert_eq!(frame.column("value")?.f64()?.get(1), Some(1700.0));
    ///
    /// let again = ingest::from_dataframe(&frame, &Default::default())?;
    /// assert_eq!(again.series()[0].labels().get("opt"), Some("-O3"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_dataframe(&self) -> PolarsResult<DataFrame> {
        let table = SampleTable::new(self);
        table.frame(self, &Vec::from_iter(rows(self)))
    }
}

pub(crate) fn write_csv(capture: &Capture, out: impl Write) -> io::Result<()> {
    let (table, mut writer) = (SampleTable::new(capture), csv_writer(out));
    table.write_header(&mut writer, None)?;
    rows(capture)
        .try_for_each(|row| table.write_row(&mut writer, &capture.series[row.0], &row, None))?;
    writer.flush()
}

pub(super) fn csv_writer<W: Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().has_headers(false).from_writer(out)
}

/// As CSV. `extra` is a column that follows that of the replicate.
impl SampleTable {
    pub(super) fn write_header(
        &self,
        writer: &mut csv::Writer<impl Write>,
        extra: Option<&str>,
    ) -> io::Result<()> {
        let (before, after) = self.headers.split_at(self.text_columns().end + 1);
        let headers =
            before.iter().map(String::as_str).chain(extra).chain(after.iter().map(String::as_str));
        writer.write_record(headers.map(|header| guarded(header).into_owned())).map_err(cause)
    }

    pub(super) fn write_row(
        &self,
        writer: &mut csv::Writer<impl Write>,
        series: &crate::model::Series,
        row: &SampleRow,
        extra: Option<&str>,
    ) -> io::Result<()> {
        let Sample { value, position, replicate, true_iterations, cycles, .. } = row.1;
        let texts = self.text_columns().map(|column| self.text(row, column)).chain([replicate]);
        for text in texts.chain(extra.map(Some)) {
            writer.write_field(guarded(text.unwrap_or_default()).as_bytes()).map_err(cause)?;
        }
        let (unit, clock) = (series.unit.label(), series.clock_mhz.map(|mhz| mhz.to_string()));
        let optional = [
            cycles.map(|cycles| cycles.to_string()),
            series.are_batch_means.then(|| "true".into()),
            series.model_error_pct.map(|percent| percent.to_string()),
            self.date(&row.1).map(|date| guarded(date).into_owned()),
        ];
        let (origin, optional) =
            (series.origin.map(Origin::label), Vec::from_iter(chosen(optional, self.optional)));
        writer
            .serialize((
                position,
                value.to_string(),
                unit,
                true_iterations,
                clock,
                origin,
                optional,
            ))
            .map_err(cause)
    }
}

/// The kind of error says whether a pipe was only closed.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
