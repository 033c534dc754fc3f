//! Known assembly, against the cycles that the manuals give for it.

use super::{RAM, assemble, from_halfwords, run};
use crate::cortex::{Core, RuleSource};

/// Checks the cycles of each piece of code, which starts on a word boundary with r0 and r1
/// pointing into RAM and r2 as 4. The return, which nothing can fold or delay, is taken off.
fn check(core: Core, cases: &[(&str, u64)]) {
    let cycles = |code: &str| {
        let program = assemble(core, &format!("{code}; mov pc, lr"));
        run(&program, &[RAM.start, RAM.start + 64, 4]).unwrap().cycles
    };
    let of_return = cycles("");
    for &(code, expected) in cases {
        assert_eq!(cycles(code) - of_return, expected, "{code}");
    }
}

/// The instruction summary of the Cortex-M0+ Technical Reference Manual.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_cortex_m0_plus_takes_its_manuals_cycles() {
    check(
        Core::M0Plus,
        &[
            ("movs r0, #1; adds r0, r1; lsls r0, r2; rev r0, r0; sxth r0, r0; muls r0, r1", 6),
            ("ldr r3, [r0]; ldrsh r3, [r0, r2]; ldrb r3, [r0, #1]", 6),
            ("str r3, [r0]; strh r3, [r0, r2]", 4),
            ("ldm r0!, {r1-r3}", 4),
            ("stm r0!, {r1, r2}", 3),
            ("push {r4-r7}; pop {r4-r7}", 10),
            ("b 1f; nop; 1:", 2),
            ("cmp r2, #4; beq 1f; nop; 1:", 3),
            ("cmp r2, #4; bne 1f; nop; 1:", 3),
            ("movs r3, #100; 1: subs r3, #1; bne 1b", 1 + 100 + 99 * 2 + 1),
            ("mov r3, lr; bl 1f; b 2f; 1: bx lr; 2: mov lr, r3", 1 + 3 + 2 + 2 + 1),
            (
                "mov r3, lr; bl 1f; b 2f; 1: push {r4, lr}; pop {r4, pc}; 2: mov lr, r3",
                1 + 3 + 3 + 5 + 2 + 1,
            ),
            ("mrs r3, primask; cpsid i; msr primask, r3; dmb", 3 + 1 + 3 + 3),
        ],
    );
}

/// Sections 3.3 and 7.2 of the Cortex-M4 Technical Reference Manual. The four runs of loads are
/// its own examples.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_cortex_m4_takes_its_manuals_cycles() {
    check(
        Core::M4,
        &[
            (
                "add r0, r1, r2, ror #7; umaal r0, r1, r2, r3; smlad r0, r1, r2, r3; uadd8 r0, r1, r2",
                4,
            ),
            ("ldr r3, [r0]; ldr r0, [r1]", 3),
            ("ldr r3, [r1, r2]; str r3, [r0, #20]", 3),
            ("ldr r3, [r1, r2]; str r1, [r0, r2]", 3),
            ("ldr r3, [r1, r2]; ldr r1, [r0]; ldr r2, [r0, #4]", 4),
            ("str r1, [r0]; nop; ldr r1, [r0]; ldr r2, [r1]", 1 + 1 + 2 + 2),
            ("str r3, [r0, r2]", 2),
            ("adds r0, #4; ldr r3, [r0]", 1 + 3),
            ("ldrd r2, r3, [r0]", 3),
            ("push {r4-r7}; pop {r4-r7}", 10),
            ("ldr r3, [r0, #2]", 3),
            ("ldr r3, [r0, #1]", 4),
            ("b 1f; nop; 1:", 2),
            ("b 1f; 1: mov.w r0, r1", 3 + 1),
            ("adr.w r3, 1f + 1; bx r3; nop; 1:", 1 + 3),
            ("adr.w r3, 1f + 1; str r3, [r0]; nop; ldr pc, [r0]; 1:", 1 + 1 + 1 + 5),
            ("tbb [pc, r3]; .byte 1, 0; 1:", 6),
            ("cmp r2, #4; ite eq; moveq r0, r1; ldrne r0, [r1]", 3),
            ("udiv r0, r3, r2", 2),
            ("mvn r0, #0; movs r1, #1; udiv r0, r0, r1", 2 + 12),
            ("vadd.f32 s0, s1, s2; vmul.f32 s3, s1, s2; vmov s4, r0", 3),
            ("vadd.f32 s0, s1, s2; vmul.f32 s3, s0, s2", 3),
            ("vfma.f32 s0, s1, s2", 3),
            ("vdiv.f32 s0, s1, s2; vsqrt.f32 s3, s1", 28),
            ("vmov r0, r1, d0", 2),
            ("vldr s0, [r0]", 2),
            ("vldr d0, [r0]", 3),
            ("vpush {s0-s3}; vpop {d0-d1}", 10),
        ],
    );
}

/// The examples in section 3.7.4.9 of the RP2350 datasheet, and a case of each other rule there.
#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn the_cortex_m33_takes_its_datasheets_cycles() {
    check(
        Core::M33,
        &[
            ("ldr r0, [r1]; add r1, r0, r2", 3),
            ("and r0, r1, r2, lsl #4; mov r3, r4", 2),
            ("and r0, r1, r2, lsl #4; mov r3, r0", 3),
            ("ands r0, r1, r2, lsl #4; mov r3, r4", 3),
            ("mla r0, r1, r2, r3; mla r3, r1, r2, r0; mla r0, r1, r2, r3; mla r3, r1, r2, r0", 4),
            (
                "umlal r0, r1, r4, r5; umlal r2, r3, r6, r7; umlal r0, r1, r4, r5; umlal r2, r3, r6, r7",
                4,
            ),
            ("add r2, r0, r1, lsl #23; mla r3, r4, r5, r2; mov r6, r3", 4),
            ("vadd.f32 s0, s0, s2; vadd.f32 s0, s0, s3; vadd.f32 s0, s0, s4", 1 + 2 + 2),
            (
                "vadd.f32 s0, s0, s2; vadd.f32 s1, s1, s3; vadd.f32 s0, s0, s4; vadd.f32 s1, s1, s5",
                4,
            ),
            ("vfma.f32 s0, s1, s2; vfma.f32 s0, s1, s2", 6),
            (
                "and r0, r1, r2, lsl #3; ubfx r0, r0, #4, #4; ror r0, r0, #9; addw r0, r0, #0xf00; mov r3, r0",
                5,
            ),
            ("and r0, r1, #0xf00; mov r3, r0", 3),
            ("ldr r3, [r0]; str r3, [r1]", 2),
            ("ldm r0, {r1-r3}; mov r0, r2", 4),
            ("ldm r0, {r1-r3}; mov r0, r3", 5),
            ("udiv r0, r2, r1", 2),
            ("movw r0, #0x4000; sdiv r0, r0, r2; mov r1, r0", 1 + (4 + 12 / 4) + 2),
            ("movs r0, #0; nop; movs r0, #0", 2),
            ("mov.w r0, #0; nop; movs r0, #0", 2),
            ("cmp.w r2, #4; ite eq; moveq r0, r1; movne r0, r2", 3),
            ("b 1f; 1: mov.w r0, r1", 3 + 1),
            ("adr.w r3, 1f + 1; push {r3}; pop {pc}; 1:", 1 + 1 + (1 + 2 + 1)),
        ],
    );
}

#[test]
fn the_datasheets_three_delay_loops_take_299_300_and_300_cycles() {
    let (set_r5, count_down, copy, filler, leave) = (0x2564, 0x3d01, 0x4611, 0x2000, 0x46f7);
    let (bne_back_one, bne_back_two) = (0xd1fd, 0xd1fc);
    let cycles = |code: &[u16]| run(&from_halfwords(Core::M33, code), &[]).unwrap().cycles;
    assert_eq!(
        cycles(&[filler, set_r5, count_down, bne_back_one, leave]) - cycles(&[filler, leave]),
        299
    );
    assert_eq!(cycles(&[set_r5, count_down, bne_back_one, leave]) - cycles(&[leave]), 300);
    assert_eq!(cycles(&[set_r5, count_down, copy, bne_back_two, leave]) - cycles(&[leave]), 300);
}

#[test]
fn the_docs_give_each_rule_with_its_source() {
    let docs = include_str!("../../../docs/cycles.md");
    for core in [Core::M0Plus, Core::M33, Core::M4] {
        let situations = ["executed", "skipped", "unaligned target"];
        let mut table = String::new();
        for (situation, rules) in situations.into_iter().zip(core.rules()) {
            for rule in rules {
                let source = match rule.source {
                    RuleSource::Manual(section) => section,
                    RuleSource::Fitted => "**fitted**",
                };
                table +=
                    &format!("| {situation} | {} | {:+} | {source} |\n", rule.case, rule.cycles);
            }
        }
        assert!(docs.contains(&format!("---|\n{table}\n")), "{}:\n{table}", core.name());
    }
}
