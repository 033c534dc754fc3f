//! Start-up, and what the board can say of itself.

use crate::chip::hal::fugit::RateExtU32;
use crate::chip::hal::rosc::{self, RingOscillator};
use crate::chip::hal::uart::{DataBits, StopBits, UartConfig, UartPeripheral};
use crate::chip::hal::{Clock, Sio, Watchdog, clocks, gpio, pac};
use crate::chip::{self, Timer};
use crate::console;

const CRYSTAL_HZ: u32 = 12_000_000;
const BAUD: u32 = 115_200;

pub struct Board {
    pub timer: Timer,
    pub configured_hz: u32,
    pub measured_hz: u32,
    pub id: Option<u64>,
    oscillator: RingOscillator<rosc::Enabled>,
}

impl Board {
    /// Sets the chip's usual clock and opens the console.
    pub fn start(with_usb: bool) -> Self {
        let id = chip::id();
        let mut parts = pac::Peripherals::take().expect("first use");
        chip::start_counter(cortex_m::Peripherals::take().expect("first use"));
        let resets = &mut parts.RESETS;
        let Ok(clocks) = clocks::init_clocks_and_plls(
            CRYSTAL_HZ,
            parts.XOSC,
            parts.CLOCKS,
            parts.PLL_SYS,
            parts.PLL_USB,
            resets,
            &mut Watchdog::new(parts.WATCHDOG),
        ) else {
            panic!("no clock");
        };
        let timer = chip::timer(resets, &clocks);
        let configured_hz = clocks.system_clock.freq().to_Hz();
        // Before USB starts, since the host expects prompt answers from then on.
        let measured_hz = measure_clock(timer);

        // The HAL's fix for USB erratum RP2040-E5 also needs the pins out of reset.
        let bank = Sio::new(parts.SIO).gpio_bank0;
        let pins = gpio::Pins::new(parts.IO_BANK0, parts.PADS_BANK0, bank, resets);
        let uart_pins = (pins.gpio0.reconfigure(), pins.gpio1.reconfigure());
        let format = UartConfig::new(BAUD.Hz(), DataBits::Eight, None, StopBits::One);
        let Ok(uart) = UartPeripheral::new(parts.UART0, uart_pins, resets)
            .enable(format, clocks.peripheral_clock.freq())
        else {
            panic!("no UART");
        };
        let usb = with_usb.then(|| chip::usb(clocks.usb_clock, resets));
        console::open(uart, usb, id);

        let oscillator = RingOscillator::new(parts.ROSC).initialize();
        Self { timer, configured_hz, measured_hz, id, oscillator }
    }

    /// Differs from run to run, and is not fit for keys. The oscillator's bits are biased and
    /// correlated, so each bit here is the parity of many, read some microseconds apart.
    pub fn oscillator_seed(&self) -> u64 {
        (0..64 * 16).fold(0u64, |seed, _| {
            cortex_m::asm::delay(500);
            seed.rotate_left(1) ^ u64::from(self.oscillator.get_random_bit())
        })
    }
}

/// Counts processor cycles against the timer, which runs off the crystal and not the PLL.
fn measure_clock(timer: Timer) -> u32 {
    // A counter of 24 bits lasts this long at up to 335 MHz.
    const WINDOW_US: u32 = 50_000;
    let start = timer.get_counter_low();
    let reading_at = |elapsed_us| {
        while timer.get_counter_low().wrapping_sub(start) < elapsed_us {}
        // SAFETY: the counter's register, which reading does not change.
        unsafe { (chip::COUNTER as *const u32).read_volatile() }
    };
    let cycles = chip::cycles_between(reading_at(100), reading_at(100 + WINDOW_US));
    // Each end is late by up to a turn of the loop, or a fetch from flash.
    const RESOLUTION_HZ: u32 = 10_000;
    (cycles * (1_000_000 / WINDOW_US) + RESOLUTION_HZ / 2) / RESOLUTION_HZ * RESOLUTION_HZ
}
