//! Which of an executable's bytes belong to hashes, whoever supplied them. As in pqm4, AES counts.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::cache;
use super::functions::Functions;
use super::source_lines::{self, SourceFrame};
use crate::parallel;

/// Bounds the memory that the frames of deeply inlined code take.
const ADDRESSES_AT_ONCE: usize = 16_384;

static HASH_FILE: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?i)fips202|keccak|sp800-185|hashblocks|^(c?shake|sha[-_]?\d|aes|blake|haraka)";
    Regex::new(names).expect("a valid pattern")
});

static HASH_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let in_c = r"keccak|(^|_)(c?shake(128|256)|sha3|sha(256|512)|aes(128|192|256))";
    let in_rust = r"\b(c?shake|sha[23]|aes|blake[23]|sponge_cursor)::";
    Regex::new(&format!("(?i-u){in_c}|{in_rust}")).expect("a valid pattern")
});

/// C and assembly are known by their source file. Code with no debug information is known by its
/// `name`, and so is Rust, whose names start with their crate's.
pub(super) fn is_hash(name: &str, file: Option<&str>) -> bool {
    match file.filter(|file| !file.ends_with(".rs")) {
        Some(file) => HASH_FILE.is_match(file),
        None => HASH_NAME.is_match(name),
    }
}

pub(super) struct HashCode {
    flash_start: u32,
    /// For each halfword of code, and for the end, the bytes of hashes' code before it.
    bytes_before: Vec<u32>,
    /// The hashes' tables and other data.
    data: Vec<Range<u32>>,
}

/// What the debug information says belongs to hashes.
#[derive(Deserialize, Serialize)]
struct HashAddresses {
    halfwords: Vec<u32>,
    data: Vec<Range<u32>>,
}

impl HashAddresses {
    /// Looks at each halfword of code, so it finds a hash that was inlined into a scheme too.
    fn among(sections: &[&Range<u32>], elf: &Path, functions: &Functions) -> Result<Self> {
        let addresses_in = |section: &Range<u32>| section.clone().step_by(2);
        let all = Vec::from_iter(sections.iter().flat_map(|section| addresses_in(section)));
        let chunks =
            parallel::map(all.chunks(ADDRESSES_AT_ONCE), |chunk| by_source_lines(elf, chunk));
        let mut answers = chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let mut halfwords = Vec::new();
        for section in sections {
            // Padding has no source line, and goes with the code before it.
            let mut latest = None;
            for (address, answer) in addresses_in(section).zip(&mut answers) {
                latest = answer.or(latest);
                if latest.unwrap_or_else(|| is_hash(functions.symbol(address), None)) {
                    halfwords.push(address);
                }
            }
        }
        let mut data = source_lines::data_objects(elf)?;
        data.retain(|object| is_hash(&object.name, object.file.as_deref()));
        Ok(Self { halfwords, data: data.into_iter().map(|object| object.addresses).collect() })
    }
}

/// For each address, whether any function there is a hash. `None` where it has no source line.
fn by_source_lines(elf: &Path, addresses: &[u32]) -> Result<Vec<Option<bool>>> {
    let frames = source_lines::frames_at(elf, addresses.iter().copied())?;
    let of_frame = |SourceFrame { function, line }: &SourceFrame| {
        Some(is_hash(function.as_deref().unwrap_or_default(), Some(&line.as_ref()?.0)))
    };
    let of_address = |address| frames.get(address)?.iter().filter_map(of_frame).max();
    Ok(addresses.iter().map(of_address).collect())
}

impl HashCode {
    /// `code` is the implementation's and its libraries'. The answer for an ELF is cached.
    pub fn find<'a>(
        elf: &Path,
        functions: &Functions,
        flash_start: u32,
        code: impl Iterator<Item = &'a Range<u32>>,
    ) -> Result<Self> {
        let sections = Vec::from_iter(code);
        let [files, names] = [&HASH_FILE, &HASH_NAME].map(|pattern| pattern.as_str().as_bytes());
        let key = cache::key([&fs::read(elf)?, files, names]);
        let entry = cache::entry(cache::OBJECTS, &key, |entry| {
            let found = HashAddresses::among(&sections, elf, functions)?;
            Ok(fs::write(entry.join("hashes.json"), serde_json::to_vec(&found)?)?)
        })?;
        let HashAddresses { halfwords, data } =
            serde_json::from_slice(&fs::read(entry.join("hashes.json"))?)?;

        let place = |address: u32| (address - flash_start) as usize / 2;
        let end = sections.iter().map(|section| section.end).fold(flash_start, u32::max);
        let mut bytes_before = vec![0; place(end) + 2];
        halfwords.into_iter().for_each(|address| bytes_before[place(address) + 1] = 2);
        (1..bytes_before.len()).for_each(|at| bytes_before[at] += bytes_before[at - 1]);
        Ok(Self { flash_start, bytes_before, data })
    }

    /// The bytes of hashes' instructions among `addresses`.
    #[inline(always)]
    pub fn code_bytes(&self, addresses: Range<u32>) -> u32 {
        let before = |address: u32| {
            let halfword = address.wrapping_sub(self.flash_start) as usize / 2;
            self.bytes_before[halfword.min(self.bytes_before.len() - 1)]
        };
        before(addresses.end).saturating_sub(before(addresses.start))
    }

    #[inline(always)]
    pub fn has_code_at(&self, address: u32) -> bool {
        self.code_bytes(address..address.saturating_add(2)) > 0
    }

    /// The bytes of hashes' instructions and data in one section.
    pub fn bytes(&self, section: &Range<u32>) -> u32 {
        let data = self.data.iter().filter(|object| section.contains(&object.start));
        self.code_bytes(section.clone()) + data.map(|object| object.len() as u32).sum::<u32>()
    }
}

#[test]
fn a_hash_is_known_by_its_file_in_c_and_by_its_name_in_rust_or_with_no_file() {
    assert!(is_hash("absorb", Some("fips202.c")) && !is_hash("shake128_seed", Some("poly.c")));
    assert!(is_hash("PQCLEAN_shake256_absorb", None) && !is_hash("poly_uniform", None));
    for name in ["keccak::backends::soft::keccak_p", "<shake::Shake<_> as digest::Update>::update"]
    {
        assert!(is_hash(name, Some("lib.rs")), "{name}");
    }
    assert!(!is_hash("ml_dsa::sampling::rej_ntt_poly", Some("sampling.rs")));
}
