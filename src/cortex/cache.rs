//! The cache in front of a serial flash chip.

/// The bytes in a line.
const LINE: u32 = 8;
/// With two lines in each set, that makes 16 KB.
const SETS: usize = 1024;
const NO_LINE: u32 = u32::MAX;

/// The cycles that a miss costs.
#[derive(Clone, Copy)]
pub struct MissCycles {
    /// Where the flash must be sent an address.
    pub random: u64,
    /// For the line after the last one that missed, where the previous transfer continues.
    pub sequential: u64,
}

/// A two-way set-associative cache that evicts the line used least recently.
#[derive(Clone)]
pub struct FlashCache {
    miss: MissCycles,
    /// The numbers of each set's lines, the most recently used first.
    sets: Box<[[u32; 2]; SETS]>,
    last_miss: u32,
    /// The first line that the current run of instructions has not fetched.
    next_fetch: u32,
}

impl FlashCache {
    pub fn new(miss: MissCycles) -> Self {
        Self { miss, sets: Box::new([[NO_LINE; 2]; SETS]), last_miss: NO_LINE - 1, next_fetch: 0 }
    }

    /// Starts a run of instructions at `address`.
    #[inline(always)]
    pub fn jump(&mut self, address: u32) {
        self.next_fetch = address / LINE;
    }

    /// Fetches the run's instructions up to the address `end`, and gives the cycles lost.
    #[inline(always)]
    pub fn fetch(&mut self, end: u32) -> u64 {
        let lines = self.next_fetch..end.div_ceil(LINE);
        self.next_fetch = lines.end;
        let mut lost = 0;
        for line in lines {
            lost += self.touch(line);
        }
        lost
    }

    /// Reads up to a word of data, and gives the cycles lost.
    pub fn read(&mut self, address: u32, bytes: u32) -> u64 {
        self.touch(address / LINE) + self.touch((address + (bytes - 1)) / LINE)
    }

    #[inline(always)]
    fn touch(&mut self, line: u32) -> u64 {
        let set = &mut self.sets[line as usize % SETS];
        let [recent, older] = *set;
        if recent == line {
            return 0;
        }
        *set = [line, recent];
        if older == line {
            return 0;
        }
        let sequential = std::mem::replace(&mut self.last_miss, line) + 1 == line;
        if sequential { self.miss.sequential } else { self.miss.random }
    }
}
