//! Has pqstat build an image, or emulate the same calls itself.

use std::process::Command;
use std::{env, fs};

use object::{Object, ObjectSymbol};

use crate::chip::{Chip, FLASH_START};
use crate::pico::Rp2040;
use crate::pico2::Rp2350;

/// The files that a command wrote for `--out`, under this name, and for `--elf`.
pub fn pqstat(command: &str, flags: &[&str], name: &str) -> [Vec<u8>; 2] {
    let folder = tempfile::tempdir().unwrap();
    let [out, elf] = [name, "kept"].map(|name| folder.path().join(name));
    let mut program = Command::new(env::var_os("PQSTAT").expect("set PQSTAT to the program"));
    program.arg(command).args(flags).arg("--out").arg(&out).arg("--elf").arg(&elf);
    let output = program.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    [out, elf].map(|file| fs::read(file).unwrap())
}

pub fn emulated_log(flags: &[&str]) -> String {
    let [log, _] = pqstat("emulate", flags, "log.csv");
    String::from_utf8(log).unwrap()
}

pub struct Image {
    pub flash: Vec<u8>,
    elf: Vec<u8>,
    is_for_pico2: bool,
}

impl Image {
    pub fn build(flags: &[&str]) -> Self {
        let [flash, elf] = pqstat("build", flags, "image.bin");
        Self { flash, elf, is_for_pico2: flags.contains(&"--board=pico2") }
    }

    /// One that prints on the UART from power-up.
    pub fn starting_at_once(flags: &[&str]) -> Self {
        Self::build(&[flags, &["--no-wait"]].concat())
    }

    /// Those of every symbol of this name, without a Thumb bit.
    pub fn addresses_of(&self, name: &str) -> Vec<u32> {
        let elf = object::File::parse(&*self.elf).unwrap();
        let named = elf.symbols().filter(|symbol| symbol.name() == Ok(name));
        named.map(|symbol| symbol.address() as u32 & !1).collect()
    }

    pub fn address_of(&self, name: &str) -> u32 {
        *self.addresses_of(name).first().unwrap_or_else(|| panic!("no symbol {name}"))
    }

    pub fn patched(mut self, address: u32, bytes: &[u8]) -> Self {
        self.flash[(address - FLASH_START) as usize..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    pub fn log(&self) -> String {
        if self.is_for_pico2 {
            Rp2350::power_up(&self.flash).log()
        } else {
            Rp2040::power_up(&self.flash).log()
        }
    }
}
