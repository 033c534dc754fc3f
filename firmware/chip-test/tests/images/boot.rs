//! No emulator runs a boot ROM, so the files are held to what the datasheets demand of them.

use chip_test::image::{Image, pqstat};

use crate::support::TOY;

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn the_picos_image_has_boot2_with_its_checksum_and_then_the_vector_table() {
    let image = Image::build(&[TOY]);
    let checksum = crc::Crc::<u32>::new(&crc::CRC_32_MPEG_2).checksum(&image.flash[..252]);
    let words = words(&image.flash);
    assert_eq!(checksum, words[63]);
    assert_eq!(words[64], 0x2004_0000, "the stack starts at the top of RAM");
    assert_eq!(words[65], image.address_of("Reset") | 1);
}

#[test]
fn the_pico_2s_uf2_has_the_block_for_erratum_e10_and_then_an_image_that_boots() {
    let [uf2, _] = pqstat("build", &[TOY, "--board=pico2"], "image.uf2");
    let words = words(&uf2);
    let (first, rest) = words.split_at(128);
    assert_eq!(first[2..8], [0xA000, 0x10FF_FF00, 256, 0, 2, 0xE48B_FF57]);
    assert_eq!((&first[8..72], first[72]), (&[0xEFEF_EFEF; 64][..], 0x9957_E304));
    let total = rest.len() as u32 / 128;
    for (number, block) in (0..).zip(rest.chunks(128)) {
        let address = 0x1000_0000 + 256 * number;
        assert_eq!(block[2..8], [0x2000, address, 256, number, total, 0xE48B_FF59]);
    }
    let flash = Vec::from_iter(rest.chunks(128).flat_map(|block| &block[8..72]).copied());
    assert_eq!(flash[0], 0x2008_0000, "the stack starts at the top of RAM");
    let image_def = [0xFFFF_DED3, 0x1021_0142, 0x0000_01FF, 0, 0xAB12_3579];
    assert!(flash[..1024].windows(5).any(|window| window == image_def));
}

#[test]
fn a_file_holds_what_its_name_says() {
    let [named, kept] = pqstat("build", &[TOY], "image.elf");
    assert!(named.starts_with(b"\x7FELF") && named == kept);
    assert!(pqstat("build", &[TOY], "image.uf2")[0].starts_with(b"UF2\n"));
}

#[test]
fn counts_and_the_seed_move_no_code() {
    let [one, other] = [&["--count=1"][..], &["--select=ML-DSA*", "--seed=9"]].map(Image::build);
    for symbol in ["PQCLEAN_MLDSA44_CLEAN_ntt", "shake256", "pqstat_call", "pqstat_arena"] {
        assert_eq!(one.address_of(symbol), other.address_of(symbol), "{symbol}");
    }
}
