//! A host enumerates the Pico 2, opens its port, and reads a log. firmware/usb-test has the Pico.

use chip_test::chip::{Chip, END_MARKER};
use chip_test::image::Image;
use chip_test::pico2::Rp2350;
use chip_test::usb::Controller;

use crate::support::{TOY, rows};

const PACKET_BYTES: usize = 64;
/// The instructions between two looks by the host.
const STEPS_A_TURN: u32 = 2000;
/// More than the firmware's longest pause, which is a quarter of a second.
const MOST_STEPS: u32 = 40_000_000;

struct Host(Rp2350);

impl Host {
    fn wait<T>(&mut self, what: &str, mut happened: impl FnMut(&mut Controller) -> Option<T>) -> T {
        for _ in 0..MOST_STEPS / STEPS_A_TURN {
            (0..STEPS_A_TURN).for_each(|_| _ = self.0.step());
            if let Some(result) = happened(&mut self.0.usb) {
                return result;
            }
        }
        panic!("waited for {what}, and the core is at {:#x}", self.0.pc());
    }

    fn settle(&mut self) {
        self.wait("the firmware", |usb| usb.is_idle().then_some(()));
    }

    fn setup(&mut self, [kind, request]: [u8; 2], value: u16, length: usize) {
        let [value_low, value_high] = value.to_le_bytes();
        self.0.usb.send_setup([kind, request, value_low, value_high, 0, 0, length as u8, 0]);
        self.settle();
    }

    fn get(&mut self, request: [u8; 2], value: u16, length: usize) -> Vec<u8> {
        self.setup(request, value, length);
        let mut data = Vec::new();
        loop {
            let packet = self.wait("data", |usb| usb.receive(0));
            data.extend(&packet);
            self.settle();
            if packet.len() < PACKET_BYTES || data.len() == length {
                break;
            }
        }
        self.wait("room for the status", |usb| usb.send(&[]));
        self.settle();
        data
    }

    fn set(&mut self, request: [u8; 2], value: u16, data: &[u8]) {
        self.setup(request, value, data.len());
        if !data.is_empty() {
            self.wait("room for data", |usb| usb.send(data));
        }
        assert_eq!(self.wait("the status", |usb| usb.receive(0)), []);
        self.settle();
    }

    fn descriptor(&mut self, kind: u16, length: usize) -> Vec<u8> {
        self.get([0x80, 6], kind, length)
    }

    /// Gives the number of the bulk IN endpoint.
    fn enumerate(&mut self) -> usize {
        self.wait("the pull-up", |usb| usb.is_attached().then_some(()));
        self.0.usb.reset_bus();
        self.settle();
        let device = self.descriptor(0x100, 64);
        assert_eq!((device.len(), &device[8..12]), (18, &[0x8A, 0x2E, 0x0A, 0x00][..]));
        self.set([0, 5], 7, &[]);
        assert_eq!(self.0.usb.device_address(), 7);
        let length = self.descriptor(0x200, 9)[2].into();
        let configuration = self.descriptor(0x200, length);
        assert_eq!(configuration.len(), length);
        self.set([0, 9], 1, &[]);
        let is_bulk_in = |it: &&[u8]| it[..2] == [7, 5] && it[2] & 0x80 != 0 && it[3] == 2;
        (configuration.windows(4).find(is_bulk_in).unwrap()[2] & 0x7F).into()
    }
}

fn image() -> Image {
    Image::build(&[TOY, "--board=pico2", "--count=2", "--seed=1"])
}

#[test]
fn the_pico_2_enumerates_and_prints_its_log_with_no_unaligned_access_to_usb_ram() {
    let mut host = Host(Rp2350::power_up(&image().flash));
    let endpoint = host.enumerate();
    let line_coding = [0x00, 0xC2, 0x01, 0x00, 0, 0, 8];
    host.set([0x21, 0x20], 0, &line_coding);
    assert_eq!(host.get([0xA1, 0x21], 0, 7), line_coding);
    // DTR, as when a program opens the port.
    host.set([0x21, 0x22], 1, &[]);
    let mut log = String::new();
    while !log.ends_with(END_MARKER) {
        log += str::from_utf8(&host.wait("the log", |usb| usb.receive(endpoint))).unwrap();
    }
    assert!(log.starts_with("# pqstat-firmware 1\n") && rows(&log).len() == 6, "{log}");
    assert_eq!(host.0.usb.unaligned, []);
}

/// With the harness's `memcpy` sent on to newlib's, the watch must see what a chip faults on.
#[test]
fn newlibs_memcpy_would_be_caught() {
    let (_folder, flag) = crate::support::toy_with("__builtin_memcpy(ss, ct, n);");
    let image = Image::build(&[&flag, "--board=pico2"]);
    let ours = image.address_of("__aeabi_memcpy");
    let newlibs = image.addresses_of("memcpy").into_iter().find(|&it| it != ours).unwrap();
    // `ldr r3, [pc, #0]; bx r3` and the address, after a `nop` where that aligns them.
    let padding: &[u8] = if ours.is_multiple_of(4) { &[] } else { &[0x00, 0xBF] };
    let jump = [padding, &[0x00, 0x4B, 0x18, 0x47], &(newlibs | 1).to_le_bytes()].concat();
    let mut host = Host(Rp2350::power_up(&image.patched(ours, &jump).flash));
    host.enumerate();
    assert_ne!(host.0.usb.unaligned, []);
}
