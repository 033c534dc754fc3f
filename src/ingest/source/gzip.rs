//! gzip, through flate2.

use std::io::{self, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::ingest::{ReadError, limits};

/// How a gzip file begins.
pub const MAGIC: &[u8] = b"\x1f\x8b\x08";
const SUFFIX: &str = ".gz";

/// The bytes inside, and their number. They are unpacked twice: first only to be counted, so that a file that is too
/// large or damaged is refused before any of it is parsed.
pub fn unpacked(
    source: impl Read,
    size: usize,
    file: &str,
) -> Result<(impl Read + 'static, usize), ReadError> {
    let packed = limits::GZIP_BYTES.read(source, size, file)?;
    let inside = MultiGzDecoder::new(&packed[..]).take(limits::GZIP_BYTES.most + 1);
    let mut inside = BufReader::with_capacity(1 << 20, inside);
    let size = io::copy(&mut inside, &mut io::sink()).map_err(|error| ReadError::Malformed {
        file: file.into(),
        reason: format!(
            "a damaged gzip file ({error}); copy it again, or save what is left with gzip -dc"
        ),
    })?;
    limits::GZIP_BYTES.check(size as usize, file)?;
    Ok((MultiGzDecoder::new(Cursor::new(packed)), size as usize))
}

/// A path as it would be once unpacked.
pub fn without_suffix(path: &str) -> &str {
    let start = path.len().saturating_sub(SUFFIX.len());
    path.split_at_checked(start)
        .filter(|(_, end)| end.eq_ignore_ascii_case(SUFFIX))
        .map_or(path, |(rest, _)| rest)
}
