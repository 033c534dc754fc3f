//! The built image, run in rp2040-emu. Needs the cross compilers of docs/firmware.md.

use std::sync::LazyLock;

use plan::{Generator, RngCore, Scheme};
use pqstat_firmware::image::{Image, Optimisation};
use pqstat_firmware::suite::Suite;
use pqstat_firmware::{emulator, reference, sizes};

static IMAGES: LazyLock<[Image; 2]> = LazyLock::new(|| {
    [Optimisation::Speed, Optimisation::Size].map(|level| Image::build(level).unwrap())
});

/// Thumb for `movs r0, #0; bx lr`.
const RETURN_ZERO: [u8; 4] = [0x00, 0x20, 0x70, 0x47];

/// Thumb for `udf #0`.
const UNDEFINED: [u8; 2] = [0x00, 0xDE];

fn fast_image() -> &'static Image {
    &IMAGES[0]
}

fn run(image: &Image, select: &str, count: u32, seed: u64) -> String {
    let suite =
        Suite { select: vec![select.into()], count: vec![count.to_string()], seed: Some(seed) };
    let mut plan = suite.plan().unwrap();
    plan.start_at_once();
    emulator::capture(&image.with_plan(&plan).unwrap(), |_| {}).unwrap()
}

fn rows(log: &str) -> Vec<Vec<&str>> {
    let lines = log.lines().filter(|line| !line.starts_with('#'));
    lines.skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn outputs_equal_rustcrypto_at_both_optimisation_levels() {
    for (image, seed, flag) in [(&IMAGES[0], 7, " -O3 "), (&IMAGES[1], u64::MAX, " -Os ")] {
        let log = run(image, "ML-*", 1, seed);
        assert!(reference::note(&log, "build").unwrap().contains(flag));
        let verdicts = reference::cross_check(&log).unwrap();
        assert_eq!(verdicts.len(), 18);
        assert!(verdicts.iter().all(|&(_, equal)| equal), "{verdicts:?}");
    }
}

#[test]
fn a_seed_fixes_the_log_and_the_cross_check_notices_another() {
    let log = run(fast_image(), "ML-KEM-512*", 2, 5);
    assert_eq!(log, run(fast_image(), "ML-KEM-512*", 2, 5));
    let verdicts = reference::cross_check(&log.replace("# seed: 5", "# seed: 6")).unwrap();
    assert_eq!(verdicts.iter().filter(|&&(_, equal)| !equal).count(), 3);
}

#[test]
fn the_log_says_where_it_came_from() {
    let log = run(fast_image(), "ML-KEM-512 keygen", 1, 1);
    assert!(log.starts_with("# pqstat-firmware 1\n# origin: emulated"));
    assert_eq!(reference::note(&log, "clock_configured_hz"), Some("125000000"));
    assert_eq!(reference::note(&log, "clock_measured_hz"), Some("125000000"));
    assert_eq!(reference::note(&log, "board_id"), Some("unknown"));
}

#[test]
fn every_iteration_but_the_last_has_one_exit_however_the_c_is_optimised() {
    let [fast, small] = IMAGES.each_ref().map(|image| {
        let log = run(image, "ML-DSA-44 sign", 10, 1);
        let counts = |row: &Vec<&str>| row[5..].iter().map(|n| n.parse().unwrap()).collect();
        rows(&log).iter().map(counts).collect::<Vec<Vec<u32>>>()
    });
    assert_eq!(fast, small);
    assert_eq!(fast.len(), 10);
    assert!(fast.iter().all(|row| row[0] == 1 + row[1..].iter().sum::<u32>()));
    assert!(fast.iter().any(|row| row[1] > 0) && fast.iter().any(|row| row[2] > 0));
}

#[test]
fn the_baselines_pass_their_checks() {
    let log = run(fast_image(), "EC*", 1, 1);
    assert_eq!(rows(&log).len(), 4);
    assert!(
        log.contains("ECDH-P256 shared secrets OK") && log.contains("ECDSA-P256 signatures OK")
    );
}

#[test]
fn a_wrong_answer_is_reported_and_not_timed() {
    for (function, series) in [
        ("PQCLEAN_MLKEM512_CLEAN_crypto_kem_dec", "ML-KEM-512 encaps"),
        ("PQCLEAN_MLDSA44_CLEAN_crypto_sign_signature_ctx", "ML-DSA-44 sign"),
        ("baseline_ecdh_agree", "ECDH*"),
        ("baseline_ecdsa_sign", "ECDSA-P256 sign"),
        ("baseline_rsa_keygen", "RSA-2048 keygen"),
    ] {
        let log = run(&fast_image().patched(function, &RETURN_ZERO).unwrap(), series, 1, 1);
        assert!(log.contains("FAILED") && rows(&log).is_empty(), "{log}");
    }
}

#[test]
fn a_verifier_that_accepts_anything_is_caught() {
    for (function, series) in [
        ("PQCLEAN_MLDSA44_CLEAN_crypto_sign_verify_ctx", "ML-DSA-44 verify"),
        ("baseline_ecdsa_verify", "ECDSA-P256 verify"),
    ] {
        let log = run(&fast_image().patched(function, &RETURN_ZERO).unwrap(), series, 1, 1);
        assert!(log.contains("signatures FAILED"), "{log}");
    }
}

#[test]
fn a_crash_is_reported() {
    let image = fast_image().patched("PQCLEAN_MLKEM512_CLEAN_crypto_kem_keypair", &UNDEFINED);
    let log = run(&image.unwrap(), "ML-KEM-512*", 1, 1);
    assert!(log.contains("firmware FAILED (hard fault at 0x100"), "{log}");
}

#[test]
fn the_long_multiply_is_exact_and_keeps_its_callers_registers() {
    const RETURN_ADDRESS: u32 = 0x2000_0000;
    let entry = fast_image().address_of("__aeabi_lmul").unwrap();
    let mut chip = emulator::power_up(fast_image());
    let edges = [0, 1, 0xFFFF, 0x1_0000, 0xFFFF_FFFF, 1 << 32, 1 << 63, u64::MAX];
    let mut generator: Generator = Scheme::MlDsa44.generator(1);
    let random = (0..10_000).map(|_| (generator.next_u64(), generator.next_u64()));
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

/// The emulators skip boot2. The boot ROM runs it only if this checksum is right.
#[test]
fn the_image_starts_as_the_boot_rom_expects() {
    let flash = &fast_image().flash;
    let word = |offset: usize| u32::from_le_bytes(flash[offset..][..4].try_into().unwrap());
    assert_eq!(crc::Crc::<u32>::new(&crc::CRC_32_MPEG_2).checksum(&flash[..252]), word(252));
    assert_eq!(word(0x100), 0x2004_0000, "the stack starts at the top of RAM");
    assert_eq!(word(0x104), fast_image().address_of("Reset").unwrap() | 1);
}

#[test]
fn every_scheme_is_found_in_the_link_map_and_shrinks_with_os() {
    for scheme in Scheme::ALL {
        let [fast, small] = IMAGES.each_ref().map(|image| sizes::flash_size(&image.map, scheme));
        assert!(0 < small.own && small.own < small.with_shared, "{scheme}");
        assert!(small.with_shared < fast.with_shared, "{scheme}");
    }
}

#[test]
fn the_default_log_has_its_ten_columns_and_counts_only_for_signing() {
    let select = vec!["ML-DSA-44 verify".into(), "ECDH*".into()];
    let mut plan = Suite { select, count: vec!["1".into()], seed: Some(1) }.plan().unwrap();
    plan.start_at_once();
    let log = emulator::capture(&fast_image().with_plan(&plan).unwrap(), |_| {}).unwrap();
    assert_eq!(Vec::from_iter(rows(&log).iter().map(|row| &row[5..])), [[""; 5]; 2]);
    assert_eq!(reference::note(&log, "implementation"), None);
}
