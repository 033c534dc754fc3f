//! Bounds on input, far above any real capture. docs/formats.md lists them.

use std::io::Read;

use super::error::{Refusal, Result};

pub struct Limit {
    pub most: u64,
    name: &'static str,
}

pub const LINE_BYTES: Limit = Limit { most: 1 << 20, name: "1 MiB in a line" };
pub const COLUMNS: Limit = Limit { most: 4096, name: "4,096 columns" };
pub const TABLES: Limit = Limit { most: 10_000, name: "10,000 tables in a file" };
pub const SERIES: Limit =
    Limit { most: 10_000, name: "10,000 series; --ignore COLUMN pools over a column" };
pub const UNPOOLED_SERIES: Limit = Limit {
    name: "10,000 series, as each file's are kept apart; --pool joins those of one name",
    ..SERIES
};
pub const NAME_BYTES: Limit = Limit { most: 4096, name: "4,096 bytes in a series name" };
pub const SAMPLES: Limit = Limit { most: 250_000_000, name: "250 million samples" };
pub const FILE_BYTES: Limit = Limit { most: 16 << 30, name: "16 GiB in a file" };
pub const PARQUET_BYTES: Limit = Limit { most: 2 << 30, name: "2 GiB in a Parquet file" };
pub const GZIP_BYTES: Limit =
    Limit { most: 2 << 30, name: "2 GiB in a gzip file, once unpacked; pipe it through gzip -dc" };
pub const WORKBOOK_BYTES: Limit =
    Limit { most: 512 << 20, name: "512 MiB in a workbook, once unpacked; save it as CSV" };
pub const SHEET_ROWS: Limit = Limit { most: 1 << 20, name: "1,048,576 rows in a sheet" };
pub const JSON_FIELDS: Limit = Limit {
    most: 4_000_000,
    name: "4 million fields in an array of records; write one record a line",
};
pub const JSON_BYTES: Limit = Limit { most: 64 << 20, name: "64 MiB in a JSON file" };
pub const JSON_DEPTH: Limit = Limit { most: 64, name: "64 levels of nesting in JSON" };

impl Limit {
    #[inline]
    pub fn check(&self, amount: usize) -> Result {
        if amount as u64 <= self.most { Ok(()) } else { Err(self.refusal()) }
    }

    #[cold]
    fn refusal(&self) -> Refusal {
        Refusal::OverLimit(self.name.into())
    }

    /// All of `source`, for a format that cannot be read as it comes. `size` is 0 where it is unknown.
    pub fn read(&self, source: impl Read, size: usize) -> Result<Vec<u8>> {
        self.check(size)?;
        let mut bytes = Vec::new();
        source.take(self.most + 1).read_to_end(&mut bytes).map_err(Refusal::Io)?;
        self.check(bytes.len()).map(|()| bytes)
    }
}

/// The refusal where there is no memory for this many samples.
#[cold]
pub fn out_of_memory(samples: usize) -> Refusal {
    Refusal::OverLimit(format!("this process's memory, at {samples} samples"))
}
