//! The log's way out: USB serial or the UART, whichever a host turns up on.

use core::cell::RefCell;
use core::fmt::{self, Write};

use cortex_m::interrupt::{self, Mutex};
use usb_device::bus::UsbBusAllocator;
use usb_device::prelude::*;
use usbd_serial::{SerialPort, USB_CLASS_CDC};

use crate::chip::hal::gpio::{FunctionUart, Pin, PullNone, PullUp, bank0};
use crate::chip::hal::usb::UsbBus;
use crate::chip::hal::{pac, uart};
use crate::chip::{self, Timer};

/// What a Pico running the SDK's USB serial reports, and so what host programs look for.
const PICO_SERIAL: UsbVidPid = UsbVidPid(0x2E8A, 0x000A);

/// Hosts raise DTR first, then set the port up and discard what has arrived.
const HOST_SETUP_US: u32 = 250_000;

/// Erratum RP2040-E15 can hang the controller, but only while it sends over 50 bytes in a packet.
const PACKET_BYTES: usize = 32;

/// By the SDK's convention, a host that sets this rate asks for the BOOTSEL drive.
const BOOTSEL_BAUD: u32 = 1200;

/// The pull-up keeps an unconnected receive pin idle.
type UartPins =
    (Pin<bank0::Gpio0, FunctionUart, PullNone>, Pin<bank0::Gpio1, FunctionUart, PullUp>);
type Uart = uart::UartPeripheral<uart::Enabled, pac::UART0, UartPins>;

/// A static, so that the panic handler can print.
static CONSOLE: Mutex<RefCell<Option<Console>>> = Mutex::new(RefCell::new(None));

/// Writing to it waits until the text has left. An error means that the host has gone.
pub struct Host;

impl Write for Host {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        with(|console| console.send(text)).unwrap_or(Err(fmt::Error))
    }
}

struct Console {
    uart: Uart,
    usb: Option<Usb>,
    host_is_on_usb: bool,
}

struct Usb {
    device: UsbDevice<'static, UsbBus>,
    port: SerialPort<'static, UsbBus>,
}

impl Usb {
    fn new(bus: UsbBus, board_id: Option<u64>) -> Self {
        let bus = cortex_m::singleton!(: UsbBusAllocator<UsbBus> = UsbBusAllocator::new(bus))
            .expect("first use");
        let port = SerialPort::new(bus);
        let names = StringDescriptors::default().manufacturer("pqstat").product("pqstat firmware");
        let names = board_id.map_or(names, |id| names.serial_number(hexadecimal(id)));
        let device = UsbDeviceBuilder::new(bus, PICO_SERIAL)
            .strings(&[names])
            // The HAL advises this size: with a smaller one, Windows may fail to enumerate.
            .and_then(|builder| builder.max_packet_size_0(64))
            .expect("valid descriptors")
            .device_class(USB_CLASS_CDC)
            .build();
        Self { device, port }
    }

    /// Serves the bus, and says whether a program has the port open.
    fn poll(&mut self) -> bool {
        if self.device.poll(&mut [&mut self.port]) {
            // Input means nothing here, but left unread it would block the host.
            let _ = self.port.read(&mut [0; 64]);
        }
        if self.port.line_coding().data_rate() == BOOTSEL_BAUD {
            self.restart_to_bootsel();
        }
        self.port.dtr()
    }

    fn restart_to_bootsel(&mut self) -> ! {
        // The host is still to hear that its request succeeded.
        for _ in 0..10_000 {
            self.device.poll(&mut [&mut self.port]);
        }
        chip::restart_to_bootsel()
    }

    fn retry<T>(
        &mut self,
        mut attempt: impl FnMut(&mut SerialPort<'static, UsbBus>) -> usb_device::Result<T>,
    ) -> Result<T, fmt::Error> {
        while self.poll() {
            match attempt(&mut self.port) {
                Err(UsbError::WouldBlock) => {}
                result => return result.map_err(|_| fmt::Error),
            }
        }
        Err(fmt::Error)
    }
}

fn hexadecimal(id: u64) -> &'static str {
    let digit = |place: usize| b"0123456789ABCDEF"[(id >> (60 - 4 * place)) as usize & 15];
    let digits = cortex_m::singleton!(: [u8; 16] = core::array::from_fn(digit));
    str::from_utf8(digits.expect("first use")).expect("ASCII")
}

impl Write for Usb {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for mut rest in text.as_bytes().chunks(PACKET_BYTES) {
            while !rest.is_empty() {
                rest = &rest[self.retry(|port| port.write(rest))?..];
            }
            self.retry(SerialPort::flush)?;
        }
        Ok(())
    }
}

impl Console {
    fn usb_is_open(&mut self) -> bool {
        self.usb.as_mut().is_some_and(Usb::poll)
    }

    /// A UART has no DTR, so its host says it is there with a line ending.
    fn uart_was_called(&mut self) -> bool {
        let mut byte = [0];
        self.uart.read_raw(&mut byte).is_ok() && matches!(byte[0], b'\r' | b'\n')
    }

    fn send(&mut self, text: &str) -> fmt::Result {
        match &mut self.usb {
            Some(usb) if self.host_is_on_usb => usb.write_str(text),
            _ => {
                self.uart.write_str(text)?;
                while self.uart.uart_is_busy() {}
                Ok(())
            }
        }
    }
}

/// `None` before [`open`], or in a panic that began inside the console.
fn with<T>(action: impl FnOnce(&mut Console) -> T) -> Option<T> {
    interrupt::free(|section| CONSOLE.borrow(section).try_borrow_mut().ok()?.as_mut().map(action))
}

pub fn open(uart: Uart, usb: Option<UsbBus>, board_id: Option<u64>) {
    let console =
        Console { uart, usb: usb.map(|bus| Usb::new(bus, board_id)), host_is_on_usb: false };
    interrupt::free(|section| CONSOLE.borrow(section).replace(Some(console)));
}

pub fn poll() {
    with(Console::usb_is_open);
}

pub fn wait_for_host(timer: Timer) {
    with(|console| {
        // Calls that came in during the last run are not requests for another.
        while console.uart.uart_is_readable() {
            console.uart_was_called();
        }
        loop {
            console.host_is_on_usb = console.usb_is_open();
            if console.host_is_on_usb || console.uart_was_called() {
                break;
            }
        }
        let start = timer.get_counter_low();
        while timer.get_counter_low().wrapping_sub(start) < HOST_SETUP_US {
            console.usb_is_open();
        }
    });
}

pub fn wait_for_host_to_leave() {
    with(|console| while console.host_is_on_usb && console.usb_is_open() {});
}
