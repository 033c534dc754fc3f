//! Which input file put what where, from GNU ld's map.

use std::ops::Range;
use std::path::Path;

use regex::Regex;

pub(super) const IN_FLASH: [&str; 3] = [".text", ".rodata", ".data"];
pub(super) const IN_RAM: [&str; 2] = [".data", ".bss"];

pub(super) struct LinkMap {
    sections: Vec<InputSection>,
}

struct InputSection {
    name: String,
    addresses: Range<u32>,
    /// An object's path, or `archive(member)`.
    file: String,
}

impl LinkMap {
    pub fn parse(map: &str) -> Self {
        // Discarded sections are listed first. A long name has a line of its own.
        let kept = map.split_once("\n.text").map_or("", |(_, kept)| kept);
        let line = Regex::new(r"(?mR)^ (\.\S+)\s+0x([0-9a-f]+) +0x([0-9a-f]+) (.+)$");
        let line = line.expect("a valid pattern");
        let sections = line.captures_iter(kept).filter_map(|found| {
            let (_, [name, start, size, file]) = found.extract();
            let [start, size] = [start, size].map(|hex| u32::from_str_radix(hex, 16).ok());
            let addresses = start?..start?.checked_add(size?)?;
            Some(InputSection { name: name.into(), addresses, file: file.into() })
        });
        Self { sections: sections.collect() }
    }

    /// The addresses of a file's sections of the given kinds, but for pqstat's own adapter.
    pub fn addresses(&self, file: &Path, kinds: &[&str]) -> impl Iterator<Item = &Range<u32>> {
        let file = file.to_string_lossy().into_owned();
        let counts = move |section: &&InputSection| {
            section.file.starts_with(&file)
                && kinds.iter().any(|kind| section.name.starts_with(kind))
                && !section.name.contains(".pqstat_")
        };
        self.sections.iter().filter(counts).map(|section| &section.addresses)
    }

    pub fn bytes(&self, file: &Path, kinds: &[&str]) -> u32 {
        self.addresses(file, kinds).map(|range| range.end - range.start).sum()
    }

    /// The bytes from an address to the end of the input section that holds it.
    pub fn bytes_left_at(&self, address: u32) -> Option<u32> {
        let mut ranges = self.sections.iter().map(|section| &section.addresses);
        ranges.find(|range| range.contains(&address)).map(|range| range.end - address)
    }

    pub fn code(&self, file: &Path) -> impl Iterator<Item = &Range<u32>> {
        self.addresses(file, &[".text"])
    }

    pub fn has_code_at(&self, file: &Path, address: u32) -> bool {
        self.code(file).any(|range| range.contains(&address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_kept_of_one_archive_is_counted() {
        let map = LinkMap::parse(
            "Discarded input sections\n\n .text.unused   0x00000000 0x80 a b/1.a(x.o)\n\n\
             .text           0x10000000      0x200\n \
             .text.encrypt  0x10000000      0x100 a b/1.a(x.o)\n                \
             0x10000000                encrypt\n \
             *fill*         0x10000100        0x2 \n \
             .rodata.a_name_that_is_long\n                0x10000102       0x10 a b/1.a(x.o)\n \
             .text.pqstat_send\n                0x10000112       0x08 a b/1.a(x.o)\n \
             .text.add      0x10000120       0x20 a b/2.a(y.o)\n \
             .bss.key       0x20000000      0x200 a b/1.a(x.o)\n",
        );
        let archive = Path::new("a b/1.a");
        assert_eq!((map.bytes(archive, &IN_FLASH), map.bytes(archive, &IN_RAM)), (0x110, 0x200));
        assert!(map.has_code_at(archive, 0x1000_00FE) && !map.has_code_at(archive, 0x1000_0120));
    }
}
