//! Calls, faults, the host, observers and the flash cache.

use super::{FLASH, RAM, assemble, call, from_halfwords, run};
use crate::cortex::{
    Access, Branch, BranchKind, CallObserver, Core, Fault, FaultKind, Host, Machine, Memory,
    NoHost, Reply,
};

const CORES: [Core; 3] = [Core::M0Plus, Core::M33, Core::M4];
const BX_LR: u16 = 0x4770;
const MOVS_R3_0: u16 = 0x2300;

fn fault(core: Core, code: &[u16], arguments: &[u32]) -> (FaultKind, u32) {
    let Fault { kind, pc, .. } = run(&from_halfwords(core, code), arguments).unwrap_err();
    (kind, pc - FLASH)
}

#[test]
fn arguments_past_the_fourth_are_on_the_stack_and_not_counted_in_its_depth() {
    // sub sp, #16; ldr r1, [sp, #20]; adds r0, r1, r3; add sp, #16
    let program = from_halfwords(Core::M0Plus, &[0xb084, 0x9905, 0x18c8, 0xb004, BX_LR]);
    let outcome = run(&program, &[1, 2, 3, 40, 5, 600, 7]).unwrap();
    assert_eq!((outcome.result, outcome.stack_bytes, outcome.cycles), (640, 16, 7));
}

#[test]
fn a_fault_names_its_kind_and_its_instruction() {
    use Access::{Execute, Read, Write};
    let (ldr, str, ldm, bx_r0) = (0x6800, 0x6000, 0xc806, 0x4700);
    for core in CORES {
        let at = |instruction, r0| fault(core, &[MOVS_R3_0, instruction, BX_LR], &[r0]);
        let bad = |access, address| (FaultKind::BadAddress { access, address }, 2);
        assert_eq!(at(ldr, 0), bad(Read, 0));
        assert_eq!(at(ldr, RAM.end), bad(Read, RAM.end));
        assert_eq!(at(ldr, 0xffff_fffc), bad(Read, 0xffff_fffc));
        assert_eq!(at(str, FLASH), bad(Write, FLASH));
        assert_eq!(at(bx_r0, RAM.start | 1), bad(Execute, RAM.start));
        assert_eq!(at(bx_r0, FLASH), (FaultKind::NotThumb { address: FLASH }, 2));
        let address = RAM.start + 2;
        assert_eq!(at(ldm, address), (FaultKind::Unaligned { access: Read, address }, 2));
        assert_eq!(at(0xdeff, 0), (FaultKind::Trap, 2));
        assert_eq!(at(0xba80, 0), (FaultKind::Undefined { encoding: 0xba80 }, 2));
        assert_eq!(at(0xdf07, 0), (FaultKind::Stopped { service: 7 }, 2));
        // A branch to itself, a branch to the instruction before, and the end of flash.
        assert_eq!(at(0xe7fe, 0), (FaultKind::OutOfCycles, 2));
        assert_eq!(at(0xe7fd, 0), (FaultKind::OutOfCycles, 2));
        assert_eq!(fault(core, &[MOVS_R3_0], &[]), bad(Execute, FLASH + 2));
        // push {r0}, again and again.
        let address = call(&[]).stack.start - 4;
        assert_eq!(fault(core, &[0xb401, 0xe7fd], &[]), (FaultKind::StackOverflow { address }, 0));
    }
}

#[test]
fn only_the_cortex_m0_plus_refuses_an_unaligned_store() {
    let (code, address) = ([0x8000, BX_LR], RAM.start + 1);
    let refused = FaultKind::Unaligned { access: Access::Write, address };
    assert_eq!(fault(Core::M0Plus, &code, &[address]), (refused, 0));
    for core in [Core::M33, Core::M4] {
        assert!(run(&from_halfwords(core, &code), &[address]).is_ok());
    }
}

#[test]
fn a_core_refuses_the_instructions_of_later_ones() {
    let (smulbb, lda, vmaxnm) = (0xfb11_f002, 0xe8d0_0faf, 0xfe80_0a00);
    for (core, encoding) in [(Core::M0Plus, smulbb), (Core::M4, lda), (Core::M4, vmaxnm)] {
        let code = [(encoding >> 16) as u16, encoding as u16, BX_LR];
        assert_eq!(fault(core, &code, &[RAM.start]), (FaultKind::NotOnThisCore { encoding }, 0));
        assert!(run(&from_halfwords(Core::M33, &code), &[RAM.start]).is_ok());
    }
}

#[test]
fn no_encoding_makes_the_host_panic() {
    let mut returned = 0;
    for first in 0..=u16::MAX {
        let second = first.wrapping_mul(0x9e37).rotate_left(7);
        let program = from_halfwords(Core::M33, &[first, second, BX_LR]);
        let arguments = [RAM.start, u32::MAX, 0x8000_0000, RAM.end - 1];
        let call = crate::cortex::Call { max_cycles: 20, ..call(&arguments) };
        returned += usize::from(Machine::new(&program, RAM).call(&call, &mut NoHost).is_ok());
    }
    assert!(returned > 10_000);
}

#[test]
#[cfg_attr(not(arm_gcc), ignore = "needs ARM's gcc: set PQSTAT_ARM_GCC")]
fn special_registers_and_the_exclusive_monitor_keep_their_state() {
    let result = |code: &str| {
        run(&assemble(Core::M33, &format!("{code}; bx lr")), &[RAM.start, u32::MAX])
            .map(|outcome| outcome.result)
    };
    assert_eq!(result("msr apsr_nzcvqg, r1; mrs r0, apsr"), Ok(0xf80f_0000));
    assert_eq!(result("cmp r0, r0; mrs r0, xpsr"), Ok(0x6000_0000));
    assert_eq!(result("cpsid i; mrs r0, primask"), Ok(1));
    assert_eq!(
        result("ldrex r2, [r0]; strex r3, r1, [r0]; ldr r0, [r0]; add r0, r3"),
        Ok(u32::MAX)
    );
    assert_eq!(
        result("ldaex r2, [r0]; clrex; stlex r3, r1, [r0]; ldr r0, [r0]; add r0, r3"),
        Ok(1)
    );
    let less = "vmov.f32 s0, #-1.0; vcmp.f32 s0, #0; vmrs apsr_nzcv, fpscr; mrs r0, apsr";
    assert_eq!(result(less), Ok(0x8000_0000));
    assert_eq!(result("vmsr fpscr, r1").unwrap_err().kind, FaultKind::FloatMode);
}

#[test]
fn the_host_reads_and_writes_memory_and_sets_its_own_cost() {
    struct Filler;
    impl Host for Filler {
        fn serve(
            &mut self,
            service: u8,
            [address, ..]: [u32; 4],
            memory: &mut Memory,
        ) -> Result<Reply, FaultKind> {
            memory.write(address, &[service; 4])?;
            Ok(Reply::Resume { result: address, cycles: 100 })
        }
    }
    // svc #9; ldr r0, [r0]
    let program = from_halfwords(Core::M0Plus, &[0xdf09, 0x6800, BX_LR]);
    let mut machine = Machine::new(&program, RAM);
    let outcome = machine.call(&call(&[RAM.start]), &mut Filler).unwrap();
    assert_eq!((outcome.result, outcome.cycles), (0x0909_0909, 104));
    let fault = machine.call(&call(&[8]), &mut Filler).unwrap_err();
    assert_eq!(fault.kind, FaultKind::BadAddress { access: Access::Write, address: 8 });
}

#[derive(Default)]
struct Record {
    cycles: u64,
    branches: Vec<(BranchKind, u32, u32)>,
    accesses: Vec<(Access, u32, u32)>,
}

impl CallObserver for Record {
    fn retired(&mut self, _: u32, cycles: u32, _: u32) {
        self.cycles += u64::from(cycles);
    }

    fn branched(&mut self, branch: Branch) {
        self.branches.push((branch.kind, branch.from - FLASH, branch.to.wrapping_sub(FLASH)));
    }

    fn loaded(&mut self, address: u32, bytes: u32) {
        self.accesses.push((Access::Read, address, bytes));
    }

    fn stored(&mut self, address: u32, bytes: u32) {
        self.accesses.push((Access::Write, address, bytes));
    }
}

#[test]
fn an_observer_sees_each_cycle_branch_and_access_and_changes_nothing() {
    // mov r3, lr; bl 1f; b 2f; 1: ldrh r1, [r0]; strb r1, [r0, #5]; bx lr; 2: bx r3
    let code = [0x4673, 0xf000, 0xf801, 0xe002, 0x8801, 0x7141, BX_LR, 0x4718];
    for core in CORES {
        let (program, mut record) = (from_halfwords(core, &code), Record::default());
        let mut machine = Machine::new(&program, RAM);
        let plain = machine.clone().call(&call(&[RAM.start]), &mut NoHost).unwrap();
        assert_eq!(machine.call_observed(&call(&[RAM.start]), &mut NoHost, &mut record), Ok(plain));
        assert_eq!(record.cycles, plain.cycles);
        use BranchKind::{Call, Indirect, Jump};
        assert_eq!(record.branches[..3], [(Call, 2, 8), (Indirect, 12, 6), (Jump, 6, 14)]);
        assert_eq!(
            record.accesses,
            [(Access::Read, RAM.start, 2), (Access::Write, RAM.start + 5, 1)]
        );
    }
}

#[test]
fn the_flash_cache_holds_16_kilobytes_and_a_clone_has_the_same() {
    // The cycles lost in each of two calls of straight code.
    let lost = |bytes: usize| {
        let program =
            from_halfwords(Core::M33, &[vec![MOVS_R3_0; bytes / 2 - 1], vec![0x46f7]].concat());
        let mut machine = Machine::new(&program, RAM);
        let cold = machine.call(&call(&[]), &mut NoHost).unwrap().cycles;
        let warm = machine.clone().call(&call(&[]), &mut NoHost).unwrap().cycles;
        [cold, warm].map(|cycles| cycles - (bytes as u64 / 2 + 1))
    };
    assert_eq!(lost(16_384), [108 + 2047 * 48, 0]);
    assert_eq!(lost(32_768), [108 + 4095 * 48; 2]);
}
