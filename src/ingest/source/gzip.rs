//! gzip, through flate2.

use std::io::{self, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::ingest::error::{Refusal::Malformed, Result};
use crate::ingest::limits;

/// How a gzip file begins.
pub const MAGIC: &[u8] = b"\x1f\x8b\x08";

/// The bytes inside, and their number. They are unpacked twice: first only to be counted, so that a
/// file that is too large or damaged is refused before any of it is parsed.
pub fn unpacked(source: impl Read, size: usize) -> Result<(impl Read + 'static, usize)> {
    let packed = limits::GZIP_BYTES.read(source, size)?;
    let inside = MultiGzDecoder::new(&packed[..]).take(limits::GZIP_BYTES.most + 1);
    let size = io::copy(&mut BufReader::with_capacity(1 << 20, inside), &mut io::sink());
    let remedy = "copy it again, or save what is left with gzip -dc";
    let size = size.map_err(|why| Malformed(format!("a damaged gzip file ({why}); {remedy}")))?;
    limits::GZIP_BYTES.check(size as usize)?;
    Ok((MultiGzDecoder::new(Cursor::new(packed)), size as usize))
}

/// A path as it would be once unpacked.
pub fn without_suffix(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("gz")).map_or(path, |it| it.0)
}
