//! The RP2350's USB device controller, which rp2350-emu leaves idle, and a host for it.
//!
//! The registers and the layout of the USB RAM are those of section 12.7 of the datasheet.

use std::ops::Range;

/// The USB RAM, then the controller's registers.
pub const ADDRESSES: Range<u32> = 0x5010_0000..0x5012_0000;

const REGISTERS: usize = 0x1_0000;
const DEVICE_ADDRESS: usize = REGISTERS;
const SIE_CONTROL: usize = REGISTERS + 0x4C;
const SIE_STATUS: usize = REGISTERS + 0x50;
const BUFFER_STATUS: usize = REGISTERS + 0x58;
const INTERRUPTS: usize = REGISTERS + 0x98;

const PULL_UP: u32 = 1 << 16;
/// Each event's bit in `SIE_STATUS`, and in `INTERRUPTS`.
const BUS_RESET: (u32, u32) = (1 << 19, 1 << 12);
const SETUP: (u32, u32) = (1 << 17, 1 << 16);

const BUFFER_CONTROL: usize = 0x80;
const EP0_BUFFER: usize = 0x100;
const LENGTH: u32 = 0x3FF;
const AVAILABLE: u32 = 1 << 10;
const FULL: u32 = 1 << 15;

pub struct Controller {
    bytes: Vec<u8>,
    /// Addresses at which a chip would have faulted, since this is Device memory.
    pub unaligned: Vec<u32>,
}

impl Default for Controller {
    fn default() -> Self {
        Self { bytes: vec![0; ADDRESSES.len()], unaligned: Vec::new() }
    }
}

/// The processor's side.
impl Controller {
    pub fn read(&mut self, address: u32, size: usize) -> u32 {
        let offset = self.offset(address, size);
        if offset == INTERRUPTS {
            let raised =
                [BUS_RESET, SETUP].into_iter().filter(|it| self.word(SIE_STATUS) & it.0 != 0);
            return raised.map(|(_, interrupt)| interrupt).sum();
        }
        self.word(offset) & (u32::MAX >> (32 - 8 * size))
    }

    pub fn write(&mut self, address: u32, size: usize, value: u32) {
        let offset = self.offset(address, size);
        let clears = [SIE_STATUS, BUFFER_STATUS].contains(&offset);
        let value = if clears { self.word(offset) & !value } else { value };
        self.bytes[offset..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    }

    fn offset(&mut self, address: u32, size: usize) -> usize {
        if !(address as usize).is_multiple_of(size) {
            self.unaligned.push(address);
        }
        (address - ADDRESSES.start) as usize
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(*self.bytes[offset..].first_chunk().unwrap())
    }

    fn change(&mut self, offset: usize, clear: u32, set: u32) {
        let value = self.word(offset) & !clear | set;
        self.bytes[offset..][..4].copy_from_slice(&value.to_le_bytes());
    }
}

/// The host's side.
impl Controller {
    pub fn is_attached(&self) -> bool {
        self.word(SIE_CONTROL) & PULL_UP != 0
    }

    pub fn device_address(&self) -> u32 {
        self.word(DEVICE_ADDRESS) & 0x7F
    }

    /// Whether the firmware has dealt with every event.
    pub fn is_idle(&self) -> bool {
        self.word(SIE_STATUS) == 0 && self.word(BUFFER_STATUS) == 0
    }

    pub fn reset_bus(&mut self) {
        self.change(SIE_STATUS, 0, BUS_RESET.0);
    }

    pub fn send_setup(&mut self, packet: [u8; 8]) {
        self.bytes[..8].copy_from_slice(&packet);
        self.change(SIE_STATUS, 0, SETUP.0);
    }

    /// The packet that an IN endpoint has ready, if any.
    pub fn receive(&mut self, endpoint: usize) -> Option<Vec<u8>> {
        let control = BUFFER_CONTROL + 8 * endpoint;
        if self.word(control) & AVAILABLE == 0 {
            return None;
        }
        let buffer =
            if endpoint == 0 { EP0_BUFFER } else { self.word(8 * endpoint) as usize & 0xFFFF };
        let packet = self.bytes[buffer..][..(self.word(control) & LENGTH) as usize].to_vec();
        self.change(control, AVAILABLE | FULL, 0);
        self.change(BUFFER_STATUS, 0, 1 << (2 * endpoint));
        Some(packet)
    }

    /// Sends a packet to endpoint 0, if that is ready for one.
    pub fn send(&mut self, packet: &[u8]) -> Option<()> {
        let control = BUFFER_CONTROL + 4;
        (self.word(control) & AVAILABLE != 0).then(|| {
            self.bytes[EP0_BUFFER..][..packet.len()].copy_from_slice(packet);
            self.change(control, AVAILABLE | LENGTH, FULL | packet.len() as u32);
            self.change(BUFFER_STATUS, 0, 2);
        })
    }
}
