//! The table of `export`, written launch by launch with each sample's round and launch.

use std::io::{self, Write};

use super::samples::{SampleTable, csv_writer};
use crate::ingest::schema::exported::LAUNCH;
use crate::model::{Capture, Sample};

pub(crate) struct LaunchLog<W> {
    table: SampleTable,
    out: W,
}

impl<W: Write> LaunchLog<W> {
    /// Writes the header for the series of `sides`.
    pub fn new(sides: &[Capture], mut out: W) -> io::Result<Self> {
        let mut all = Capture::of_sides(sides);
        // A series with no sample yet has not shown whether it logs cycles.
        all.series
            .iter_mut()
            .for_each(|series| drop(series.logged_cycles.take_if(|all| all.is_empty())));
        let (table, mut writer) = (SampleTable::new(&all), csv_writer(&mut out));
        table.write_header(&mut writer, Some(LAUNCH))?;
        writer.flush()?;
        drop(writer);
        Ok(Self { table, out })
    }

    /// Each of `samples` comes with the index of its series in `side`. They are written in one
    /// piece, so that the file always ends on a whole launch.
    pub fn write(
        &mut self,
        sides: &[Capture],
        side: usize,
        launch: usize,
        samples: &[(usize, Sample)],
    ) -> io::Result<()> {
        let earlier: usize = sides[..side].iter().map(|side| side.series.len()).sum();
        let (mut writer, launch) = (csv_writer(Vec::new()), launch.to_string());
        for &(index, sample) in samples {
            let series = &sides[side].series[index];
            self.table.write_row(&mut writer, series, &(earlier + index, sample), Some(&launch))?;
        }
        self.out.write_all(&writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }
}
