//! Where an executable's functions lie.

use std::collections::BTreeMap;

use super::elf::{Elf, ElfSymbol};

pub(super) struct Functions {
    flash_start: u32,
    /// For each halfword of flash, the size of the function that starts there: `NO_FUNCTION` if
    /// none does, and 0 if its assembly does not give it.
    sizes: Vec<u32>,
    /// The best name for each address that has one.
    names: BTreeMap<u32, String>,
}

const NO_FUNCTION: u32 = u32::MAX;

impl Functions {
    pub fn of(elf: &Elf, flash_start: u32, flash_bytes: usize) -> Self {
        let in_flash =
            |it: &&ElfSymbol| (it.address.wrapping_sub(flash_start) as usize) < flash_bytes;
        let is_named = |it: &&ElfSymbol| !it.name.is_empty() && !it.name.starts_with('$');
        let mut symbols = Vec::from_iter(elf.symbols.iter().filter(in_flash).filter(is_named));
        // Of several at one address, the first is kept.
        symbols.sort_by_key(|it| (it.address, !it.is_function, u32::MAX - it.size, it.name.len()));
        symbols.dedup_by_key(|it| it.address);
        let mut sizes = vec![NO_FUNCTION; flash_bytes.div_ceil(2)];
        let mut free_from = 0;
        for symbol in symbols.iter().filter(|it| it.is_function) {
            // One that lies within another is only a label.
            if symbol.address >= free_from {
                sizes[(symbol.address - flash_start) as usize / 2] = symbol.size;
                free_from = symbol.address.saturating_add(symbol.size);
            }
        }
        let names = symbols.iter().map(|it| (it.address, it.name.clone())).collect();
        Self { flash_start, sizes, names }
    }

    #[inline]
    fn size(&self, entry: u32) -> Option<u32> {
        let size = self.sizes.get(entry.wrapping_sub(self.flash_start) as usize / 2);
        size.copied().filter(|&size| size != NO_FUNCTION)
    }

    #[inline]
    pub fn is_entry(&self, address: u32) -> bool {
        self.size(address).is_some()
    }

    /// Whether `address` is known to lie in the function at `entry`, past its first instruction.
    #[inline]
    pub fn is_inside(&self, entry: u32, address: u32) -> bool {
        (1..self.size(entry).unwrap_or(0)).contains(&address.wrapping_sub(entry))
    }

    /// Its stated size, or else the distance to the next function.
    pub fn bytes(&self, entry: u32) -> u32 {
        self.size(entry).filter(|&size| size > 0).unwrap_or_else(|| {
            let later = self.sizes.iter().skip((entry - self.flash_start) as usize / 2 + 1);
            2 + 2 * later.take_while(|&&size| size == NO_FUNCTION).count() as u32
        })
    }

    /// The symbol at an address, or else the nearest one before it.
    pub fn symbol(&self, address: u32) -> &str {
        self.names.range(..=address).next_back().map_or("?", |(_, name)| name)
    }
}
