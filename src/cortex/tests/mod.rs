mod calls;
mod known;
pub mod random;
pub mod unicorn;

use std::ops::Range;
use std::process::Command;

use super::{Call, Core, Fault, Firmware, Machine, NoHost, Outcome};

pub const FLASH: u32 = 0x1000_0000;
pub const RAM: Range<u32> = 0x2000_0000..0x2000_2000;

/// Assembles lines separated by `;`. The assembler is told of every instruction that a core has.
pub fn assemble(core: Core, source: &str) -> Firmware {
    let folder = tempfile::tempdir().unwrap();
    let preamble = ".syntax unified; .cpu cortex-m33; .fpu fpv5-sp-d16; .thumb";
    std::fs::write(folder.path().join("code.s"), format!("{preamble}\n{source}\n")).unwrap();
    for command in
        ["arm-none-eabi-as code.s -o code.o", "arm-none-eabi-objcopy -O binary code.o code.bin"]
    {
        let mut words = command.split(' ');
        let mut tool = Command::new(words.next().unwrap());
        assert!(tool.args(words).current_dir(&folder).status().unwrap().success(), "{source}");
    }
    Firmware::new(core, FLASH, std::fs::read(folder.path().join("code.bin")).unwrap())
}

fn from_halfwords(core: Core, code: &[u16]) -> Firmware {
    Firmware::new(core, FLASH, code.iter().flat_map(|half| half.to_le_bytes()).collect())
}

/// A call of the start of flash, with the upper half of RAM as its stack.
pub fn call(arguments: &[u32]) -> Call<'_> {
    Call { function: FLASH, arguments, stack: RAM.start + 0x1000..RAM.end, max_cycles: 1_000_000 }
}

/// The second of two calls, so that a flash cache is warm.
fn run(program: &Firmware, arguments: &[u32]) -> Result<Outcome, Fault> {
    let mut machine = Machine::new(program, RAM);
    machine.call(&call(arguments), &mut NoHost)?;
    machine.call(&call(arguments), &mut NoHost)
}
