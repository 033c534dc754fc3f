//! The UF2 container that the boot ROMs accept by drag and drop.

use crate::bench::board::{Board, Boot};
use crate::cortex::Core;

const START_MAGIC: [u32; 2] = [0x0A32_4655, 0x9E5D_5157];
const END_MAGIC: u32 = 0x0AB1_6F30;
const HAS_FAMILY: u32 = 0x2000;
const HAS_EXTENSION: u32 = 0x8000;
const BLOCK_BYTES: usize = 512;

/// The boot ROM ignores blocks of any other payload size.
const PAGE_BYTES: u32 = 256;

pub(super) fn encode(board: &Board, boot: &Boot, flash: &[u8]) -> Vec<u8> {
    let mut file = if board.core == Core::M33 { erratum_e10_block() } else { Vec::new() };
    let pages = flash.chunks(PAGE_BYTES as usize);
    let total = pages.len() as u32;
    for (index, page) in (0..).zip(pages) {
        let address = board.flash_start + index * PAGE_BYTES;
        file.extend(block([HAS_FAMILY, address, PAGE_BYTES, index, total, boot.uf2_family], page));
    }
    file
}

/// The datasheet's workaround for erratum RP2350-E10, without which an A2 chip that holds a
/// partition table ignores the file: block 0 of 2, of the absolute family, at the end of flash.
/// Its extension tells later chips to skip it.
fn erratum_e10_block() -> Vec<u8> {
    const LAST_PAGE: u32 = 0x10FF_FF00;
    const ABSOLUTE_FAMILY: u32 = 0xE48B_FF57;
    const IGNORE_BLOCK: u32 = 0x9957_E304;
    let payload = [&[0xEF; PAGE_BYTES as usize][..], &IGNORE_BLOCK.to_le_bytes()].concat();
    block([HAS_FAMILY | HAS_EXTENSION, LAST_PAGE, PAGE_BYTES, 0, 2, ABSOLUTE_FAMILY], &payload)
}

/// The header is: flags, address, payload size, the block's number, the blocks in all, family.
fn block(header: [u32; 6], payload: &[u8]) -> Vec<u8> {
    let mut block =
        Vec::from_iter(START_MAGIC.into_iter().chain(header).flat_map(u32::to_le_bytes));
    block.extend(payload);
    block.resize(BLOCK_BYTES - size_of_val(&END_MAGIC), 0);
    block.extend(END_MAGIC.to_le_bytes());
    block
}
