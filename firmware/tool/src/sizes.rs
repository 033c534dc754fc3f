//! Flash taken by each scheme, from the link map.

use plan::Scheme;

use crate::contents::Entry;
use crate::image::Image;

#[derive(Debug, PartialEq, Eq)]
pub struct FlashSize {
    /// Code and constants that only this scheme uses.
    pub own: u64,
    /// With the libraries that it shares with other schemes, but not the C library.
    pub with_shared: u64,
}

pub fn flash_size(map: &str, scheme: Scheme) -> FlashSize {
    flash_size_of(map, scheme.name(), shared_parts(scheme))
}

pub(crate) fn flash_size_of(map: &str, name: &str, shared: &[&str]) -> FlashSize {
    let in_flash = |part: &&str| archive_bytes(map, part, &[".text", ".rodata", ".data"]);
    let own = in_flash(&name);
    FlashSize { own, with_shared: own + shared.iter().map(in_flash).sum::<u64>() }
}

pub(crate) fn static_ram(map: &str, name: &str) -> u64 {
    archive_bytes(map, name, &[".data", ".bss"])
}

/// Each scheme's flash, as `build` prints it.
pub fn table(image: &Image) -> String {
    let width = image.schemes.iter().map(|scheme| scheme.name.len()).fold(12, usize::max);
    let mut table =
        format!("{:<width$} {:>8} {:>12}  shares\n", "flash, bytes", "own", "with shared");
    for Entry { name, shared, .. } in &image.schemes {
        let FlashSize { own, with_shared } = flash_size_of(&image.map, name, shared);
        table += &format!("{name:<width$} {own:>8} {with_shared:>12}  {}\n", shared.join(", "));
    }
    table + &format!("{:<width$} {:>21}\n", "whole image", image.flash.len())
}

/// The archives of the default image.
pub fn shared_parts(scheme: Scheme) -> &'static [&'static str] {
    match scheme {
        Scheme::Ecdh | Scheme::Ecdsa => &["curves", "bignum"],
        Scheme::Rsa => &["bignum"],
        _ => &["SHA-3"],
    }
}

/// A map line reads: address, load address, size, alignment, `archive(object):(section)`.
fn archive_bytes(map: &str, part: &str, sections: &[&str]) -> u64 {
    let archive = format!("lib{part}.a(");
    // The harness's own adapter lies in the scheme's archive.
    let is_counted = |section: &str| {
        sections.iter().any(|name| section.starts_with(name)) && !section.contains(".pqstat_")
    };
    map.lines()
        .filter(|line| line.contains(&archive))
        .filter(|line| line.rsplit_once(":(").is_some_and(|(_, section)| is_counted(section)))
        .filter_map(|line| u64::from_str_radix(line.split_whitespace().nth(2)?, 16).ok())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_in_flash_is_counted() {
        let map = "\
            10000200 10000200  100  4  out/libRSA-2048.a(rsa.o):(.text.encrypt)\n\
            10000201 10000201  100  1          encrypt\n\
            10000300 10000300   10  4  out/libRSA-2048.a(rsa.o):(.rodata.primes)\n\
            10000310 10000310   20  4  out/libbignum.a(bignum.o):(.text.add)\n\
            10000330 10000330   40  4  out/libcurves.a(ecp.o):(.text.double)\n\
            20000000 20000000  200  4  out/libRSA-2048.a(rsa.o):(.bss.key)\n";
        assert_eq!(flash_size(map, Scheme::Rsa), FlashSize { own: 0x110, with_shared: 0x130 });
    }
}
