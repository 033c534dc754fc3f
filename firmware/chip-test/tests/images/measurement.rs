//! The harness's own counting of cycles, time and stack.

use chip_test::image::Image;
use chip_test::pico::Rp2040;

use crate::support::{API, BOARDS, KEM, folder, note, rows};

/// A turn is a subtraction and a taken branch: 4 cycles in rp2040-emu's source, and 2 in
/// rp2350-emu's. Ten million turns wrap the Pico's counter.
#[test]
fn known_cycles_and_stack_are_measured_on_both_boards() {
    for (board, turn, mhz) in [(BOARDS[0], 4, 125), (BOARDS[1], 2, 150)] {
        let [short, long] = [(1000, 4096), (10_000_000, 100_000)].map(|(turns, frame)| {
            let (_folder, flag) = folder(&[
                ("api.h", &API.replace("CRYPTO_BYTES 32", "CRYPTO_BYTES 1")),
                ("kem.S", include_str!("../../../../tests/folders/known.S")),
                ("pqstat.toml", &format!("flags = ['-DTURNS={turns}', '-DFRAME={frame}']")),
            ]);
            let log = Image::starting_at_once(&[&flag, board, "--count=1"]).log();
            let number = |cell: &str| cell.split(' ').next().unwrap().parse::<u64>().unwrap();
            assert_eq!(rows(&log).len(), 3);
            for row in rows(&log) {
                let (time_us, cycles) = (number(row[3]), number(row[10]));
                assert!((turn * turns..turn * turns + 40).contains(&cycles), "{log}");
                assert!((cycles / mhz..=cycles / mhz + 2).contains(&time_us), "{log}");
                let stack = number(note(&log, &format!("STACK Toy-KEM {}", row[1])));
                assert!((frame..=frame + 8).contains(&stack), "{log}");
            }
            assert_eq!(number(note(&log, "clock_configured_hz")), mhz * 1_000_000);
            assert_eq!(number(note(&log, "clock_measured_hz")), mhz * 1_000_000);
            assert_eq!(note(&log, "board_id"), "unknown");
            number(rows(&log)[0][10]) - turn * turns
        });
        assert_eq!(short, long, "the count is exact, whatever its length");
    }
}

#[test]
fn the_long_multiply_is_exact_and_keeps_its_callers_registers() {
    const RETURN_ADDRESS: u32 = 0x2000_0000;
    let image = Image::build(&[]);
    let mut chip = Rp2040::power_up(&image.flash).chip;
    let entry = image.address_of("__aeabi_lmul");
    assert_eq!(image.flash[entry as usize & 0xFF_FFFF..][..2], [0x51, 0x43], "it is multiply.s");
    let edges = [0, 1, 0xFFFF, 0x1_0000, 0xFFFF_FFFF, 1 << 32, 1 << 63, u64::MAX];
    let crc = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
    let scattered = |n: u32| crc.checksum(&n.to_le_bytes());
    let random = (0..10_000).map(|n| (scattered(2 * n), scattered(2 * n + 1)));
    for (a, b) in edges.iter().flat_map(|&a| edges.map(|b| (a, b))).chain(random) {
        let core = &mut chip.cores[0];
        let arguments = [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32];
        core.regs.r[..4].copy_from_slice(&arguments);
        core.regs.r[4..12].fill(0x5AFE);
        core.regs.r[14] = RETURN_ADDRESS | 1;
        core.regs.set_pc(entry);
        let stack = core.regs.r[13];
        while core.regs.pc() != RETURN_ADDRESS {
            core.step(&mut chip.bus);
        }
        assert_eq!(u64::from(core.reg(1)) << 32 | u64::from(core.reg(0)), a.wrapping_mul(b));
        assert_eq!((&core.regs.r[4..12], core.regs.r[13]), (&[0x5AFE; 8][..], stack));
    }
}

/// The secret is turned round and back on its way through the FPU's registers and packed halves.
#[test]
fn the_instructions_that_rp2350_emu_lacks_are_supplied() {
    let moves = include_str!("../../../../tests/folders/moves.c");
    let (start, _) = KEM.rsplit_once("return 0;").unwrap();
    let (_folder, flag) =
        folder(&[("api.h", API), ("kem.c", &format!("{start}{moves} return 0; }}"))]);
    let log = Image::starting_at_once(&[&flag, BOARDS[1], "--count=2"]).log();
    assert!(log.contains("shared secrets OK"), "{log}");
}
