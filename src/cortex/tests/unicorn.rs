//! Unicorn, an independent emulator, as a child process.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

/// r0 to r15, s0 to s31, APSR and FPSCR.
pub type State = [u32; 50];

pub struct Unicorn(Child);

impl Unicorn {
    pub fn start() -> Self {
        let script = include_str!("../../../tests/reference/unicorn_oracle.py");
        // Debian's python3-unicorn is for the system's Python, which may not be first on the path.
        let mut command = Command::new("/usr/bin/python3");
        command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    /// Runs from the state's pc up to an exception or a bad address. Regions start at a multiple
    /// of 1,024.
    pub fn run(&mut self, flash: (u32, &[u8]), ram: (u32, &mut [u8]), state: &mut State) {
        let mut request = Vec::new();
        for (address, bytes) in [flash, (ram.0, ram.1)] {
            request.extend([address, bytes.len() as u32].map(u32::to_le_bytes).as_flattened());
            request.extend(bytes);
        }
        request.extend(state.map(u32::to_le_bytes).as_flattened());
        self.0.stdin.as_mut().unwrap().write_all(&request).unwrap();
        let answer = self.0.stdout.as_mut().unwrap();
        let mut words = [[0; 4]; 50];
        answer.read_exact(ram.1).expect("an answer from python3-unicorn");
        answer.read_exact(words.as_flattened_mut()).unwrap();
        *state = words.map(u32::from_le_bytes);
    }
}

impl Drop for Unicorn {
    fn drop(&mut self) {
        // Waiting closes its input, at which it ends.
        self.0.wait().unwrap();
    }
}
