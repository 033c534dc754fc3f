//! The UF2 container that the boot ROMs accept by drag and drop.

use crate::board::Board;
use crate::image::FLASH_START;

const START_MAGIC: [u32; 2] = [0x0A32_4655, 0x9E5D_5157];
const END_MAGIC: u32 = 0x0AB1_6F30;
const HAS_FAMILY: u32 = 0x2000;
const BLOCK_BYTES: usize = 512;

/// The boot ROM ignores blocks of any other payload size.
const PAGE_BYTES: u32 = 256;

/// For the Pico.
pub fn encode(flash: &[u8]) -> Vec<u8> {
    encode_for(Board::Pico, flash)
}

pub fn encode_for(board: Board, flash: &[u8]) -> Vec<u8> {
    let family = board.facts().uf2_family;
    let pages = flash.chunks(PAGE_BYTES as usize);
    let total = pages.len() as u32;
    let block = |(index, page): (u32, &[u8])| {
        let [first, second] = START_MAGIC;
        let address = FLASH_START + index * PAGE_BYTES;
        let header = [first, second, HAS_FAMILY, address, PAGE_BYTES, index, total, family];
        let mut block = header.map(u32::to_le_bytes).concat();
        block.extend(page);
        block.resize(BLOCK_BYTES - size_of_val(&END_MAGIC), 0);
        block.extend(END_MAGIC.to_le_bytes());
        block
    };
    (0..).zip(pages).flat_map(block).collect()
}
