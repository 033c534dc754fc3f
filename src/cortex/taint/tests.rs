use super::propagate::{C, N, V, Z};
use super::{PublicValues, SiteKind, Sites, Taint};
use crate::cortex::tests::random::{self, Random};
use crate::cortex::tests::{FLASH, RAM, assemble, call};
use crate::cortex::{Core, Machine, NoHost};

/// Non-interference: where no site is reported, a change of secret bits changes only tainted bits.
#[test]
fn every_bit_that_depends_on_a_secret_is_tainted() {
    let mut random = Random(4);
    let (mut checked, mut changed) = (0, 0);
    for core in [Core::M0Plus, Core::M33].into_iter().cycle().take(20_000) {
        let (code, decoded) = random::instructions(core, &mut random);
        let (program, state) = (random::program(core, &code), random::state(&decoded, &mut random));
        let mut ram = vec![0x5a; random::RAM_BYTES as usize];
        let addresses = random::RAM..random::RAM + random::RAM_BYTES;
        let mut taint = Taint::new(&program, addresses.clone(), &[]);
        let (mut other_state, mut other_ram) = (state, ram.clone());
        for register in (0..48).filter(|register| ![13, 15].contains(register)) {
            let secret =
                [0, 0, u32::MAX, 0xff << random.below(25), 1 << random.below(32)][random.below(5)];
            taint.registers[register] = secret;
            other_state[register] ^= secret & random.word();
        }
        for (flag, bit) in [(N, 31), (Z, 30), (C, 29), (V, 28)] {
            taint.registers[flag] = u32::from(random.below(4) == 0);
            other_state[48] ^= (taint.registers[flag] & random.word()) << bit;
        }
        let shadows = taint.ram.bytes(addresses.clone());
        for at in (random.below(3)..shadows.len()).step_by(3) {
            (shadows[at], other_ram[at]) = (u8::MAX, random.word() as u8);
        }

        let Some(after) = random::run(&program, &mut ram, &state, &mut taint) else { continue };
        if taint.sites.iter().next().is_some() {
            continue;
        }
        let other = random::run(&program, &mut other_ram, &other_state, &mut ()).unwrap();
        for register in 0..48 {
            let untainted = (after[register] ^ other[register]) & !taint.registers[register];
            assert_eq!(untainted, 0, "register {register} after {decoded:x?}");
        }
        for (flag, bit) in [(N, 31), (Z, 30), (C, 29), (V, 28)] {
            let differs = (after[48] ^ other[48]) >> bit & 1 == 1;
            assert!(!differs || taint.registers[flag] != 0, "flag {bit} after {decoded:x?}");
        }
        let mut bytes = ram.iter().zip(&other_ram).zip(taint.ram.bytes(addresses));
        assert!(bytes.all(|((one, other), shadow)| (one ^ other) & !*shadow == 0), "{decoded:x?}");
        checked += 1;
        changed += usize::from(after[..16] != state[..16]);
    }
    assert!(checked > 5000 && changed > 4000, "{checked}, {changed}");
}

/// The kind of each site, and whether it varies, over calls in which r0 points to each secret word.
fn sites(code: &str, secrets: &[u32]) -> Vec<(SiteKind, bool)> {
    let program = assemble(Core::M4, &format!("ldr r1, [r0]; movs r2, #0; {code}; 9: bx lr"));
    let (mut machine, mut taint) = (Machine::new(&program, RAM), Taint::new(&program, RAM, &[]));
    let mut sites = Sites::default();
    for secret in secrets {
        machine.memory.write(RAM.start, &secret.to_le_bytes()).unwrap();
        taint.mark(RAM.start..RAM.start + 4, true);
        let run =
            |taint: &mut Taint| machine.call_observed(&call(&[RAM.start]), &mut NoHost, taint);
        taint.watch(&mut sites, PublicValues::default(), run).unwrap();
    }
    assert!(sites.iter().all(|site| site.pc > FLASH));
    sites.iter().map(|site| (site.kind, site.varies)).collect()
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn a_site_is_where_a_secret_decides_and_varies_if_it_decides_differently() {
    use SiteKind::{Address, Branch, Division};
    let cases: [(&str, &[(SiteKind, bool)]); 12] = [
        ("cbz r1, 9f; nop", &[(Branch, true)]),
        ("cmp r1, #77; beq 9f", &[(Branch, false)]),
        ("ldrb r3, [r0, r1]", &[(Address, true)]),
        // A move in an IT block is data flow, and a load is a branch.
        ("cmp r1, #0; it eq; moveq r2, #1", &[]),
        ("cmp r1, #0; it eq; moveq r2, #1; ldrb r3, [r0, r2]", &[(Address, true)]),
        ("cmp r1, #0; it eq; ldreq r2, [r0]", &[(Branch, true)]),
        ("movs r3, #1; udiv r1, r1, r3", &[(Division, true)]),
        ("orr r1, #0x100; movs r3, #1; udiv r1, r1, r3", &[(Division, false)]),
        (
            "adr.w r3, 1f + 1; add r3, r3, r1, lsl #1; str r3, [sp, #-4]!; pop {pc}; 1: nop; nop; nop; nop",
            &[(Branch, true)],
        ),
        // No secret bit is left.
        ("uxtb r1, r1; lsrs r1, #8; cbz r1, 9f; nop", &[]),
        ("cmp r2, #1; sbcs r1, r1; cbz r1, 9f; nop", &[]),
        // Once the branch has shown that r1 is 0, it is as public as the branch is.
        (
            "cmp r1, #0; bne 9f; 1: ldrb r3, [r0, r1]; adds r1, #1; cmp r1, #4; bne 1b",
            &[(Branch, true)],
        ),
    ];
    for (code, expected) in cases {
        assert_eq!(sites(code, &[0, 1, 3]), expected, "{code}");
    }
}

#[test]
fn a_published_value_is_public_wherever_it_lies_but_padding_is_not() {
    let program = random::program(Core::M4, &[]);
    let (mut machine, mut taint) = (Machine::new(&program, RAM), Taint::new(&program, RAM, &[]));
    let published = [Vec::from_iter(1..=40), vec![0; 40]].concat();
    machine.memory.write(RAM.start + 101, &published[3..23]).unwrap();
    taint.mark(RAM, true);
    taint.declassify(RAM, &PublicValues::new(&[&published]), &machine.memory);
    let public = RAM.filter(|&address| !taint.has_secret(address..address + 1));
    assert_eq!(Vec::from_iter(public), Vec::from_iter(RAM.start + 101..RAM.start + 121));
}
