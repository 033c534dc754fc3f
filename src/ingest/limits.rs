//! Bounds on input, far above any real capture. docs/formats.md lists them.

use std::io::Read;

use super::ReadError;

pub(super) struct Limit {
    pub most: u64,
    name: &'static str,
}

pub(super) const LINE_BYTES: Limit = Limit { most: 1 << 20, name: "1 MiB in a line" };
pub(super) const COLUMNS: Limit = Limit { most: 4096, name: "4,096 columns" };
pub(super) const TABLES: Limit = Limit { most: 10_000, name: "10,000 tables in a file" };
pub(super) const SERIES: Limit =
    Limit { most: 10_000, name: "10,000 series; --ignore COLUMN pools over a column" };
pub(super) const UNPOOLED_SERIES: Limit = Limit {
    name: "10,000 series, as each file's are kept apart; --pool joins those of one name",
    ..SERIES
};
pub(super) const NAME_BYTES: Limit = Limit { most: 4096, name: "4,096 bytes in a series name" };
pub(super) const SAMPLES: Limit = Limit { most: 250_000_000, name: "250 million samples" };
pub(super) const FILE_BYTES: Limit = Limit { most: 16 << 30, name: "16 GiB in a file" };
pub(super) const PARQUET_BYTES: Limit = Limit { most: 2 << 30, name: "2 GiB in a Parquet file" };
pub(super) const GZIP_BYTES: Limit =
    Limit { most: 2 << 30, name: "2 GiB in a gzip file, once unpacked; pipe it through gzip -dc" };
pub(super) const WORKBOOK_BYTES: Limit =
    Limit { most: 512 << 20, name: "512 MiB in a workbook, once unpacked; save it as CSV" };
pub(super) const SHEET_ROWS: Limit = Limit { most: 1 << 20, name: "1,048,576 rows in a sheet" };
pub(super) const JSON_FIELDS: Limit = Limit {
    most: 4_000_000,
    name: "4 million fields in an array of records; write one record a line",
};
pub(super) const JSON_BYTES: Limit = Limit { most: 64 << 20, name: "64 MiB in a JSON file" };
pub(super) const JSON_DEPTH: Limit = Limit { most: 64, name: "64 levels of nesting in JSON" };

impl Limit {
    #[inline]
    pub fn check(&self, amount: usize, file: &str) -> Result<(), ReadError> {
        if amount as u64 <= self.most { Ok(()) } else { Err(self.refusal(file)) }
    }

    /// All of `source`, for a format that cannot be read as it comes. `size` is 0 where it is unknown.
    pub fn read(&self, source: impl Read, size: usize, file: &str) -> Result<Vec<u8>, ReadError> {
        self.check(size, file)?;
        let mut bytes = Vec::new();
        let read = source.take(self.most + 1).read_to_end(&mut bytes);
        read.map_err(|cause| ReadError::Io { file: file.into(), cause })?;
        self.check(bytes.len(), file).map(|()| bytes)
    }

    #[cold]
    fn refusal(&self, file: &str) -> ReadError {
        ReadError::OverLimit { file: file.into(), limit: self.name.into() }
    }
}

/// The refusal where there is no memory for this many samples.
#[cold]
pub(super) fn out_of_memory(samples: usize, file: &str) -> ReadError {
    let limit = format!("this process's memory, at {samples} samples");
    ReadError::OverLimit { file: file.into(), limit }
}
