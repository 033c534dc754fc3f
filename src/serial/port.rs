//! Finding and opening a port, with a remedy for each way that fails.

use std::io;
use std::path::Path;
use std::time::Duration;

use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortInfo, SerialPortType};

const RASPBERRY_PI_VENDOR: u16 = 0x2E8A;

/// The USB serial port of our firmware and of the Pico SDK, then the SDK's on a Pico 2.
const PICO_SERIAL_PRODUCTS: [u16; 2] = [0x000A, 0x0009];

/// How long a read may block, and so how soon Ctrl-C is noticed.
const READ_TIMEOUT: Duration = Duration::from_millis(100);

const USUAL_PORT: &str = if cfg!(windows) {
    "COM3"
} else if cfg!(target_os = "macos") {
    "/dev/cu.usbmodem101"
} else {
    "/dev/ttyACM0"
};

#[derive(Debug, thiserror::Error)]
pub(crate) enum PortError {
    #[error(
        "found no Pico{}. Flash the firmware and plug the board in with a data cable, without \
         holding BOOTSEL. For a UART adapter, name its port with --port",
        among(.others)
    )]
    NoPico { others: Vec<String> },
    #[error("found more than one Pico ({}). Choose one with --port", .0.join(", "))]
    SeveralPicos(Vec<String>),
    #[error("cannot list the serial ports ({0}). Name one with --port")]
    CannotList(serialport::Error),
    #[error(
        "{0} does not exist. Plug the board in without holding BOOTSEL, or leave out --port to \
         search for it"
    )]
    Missing(String),
    #[error(
        "{0} is busy. Close the program that has it open (screen, minicom, an IDE, another \
         capture), or wait for ModemManager to let go"
    )]
    Busy(String),
    #[error(
        "no permission to open {0}. Join the group that owns it, as with \
         `sudo usermod -aG dialout $USER`, then log in again"
    )]
    Forbidden(String),
    #[error("cannot use {0} as a serial port ({1}). Give --port a device such as {USUAL_PORT}")]
    Unusable(String, serialport::Error),
}

fn among(ports: &[String]) -> String {
    if ports.is_empty() { String::new() } else { format!(" among {}", ports.join(", ")) }
}

/// The port of the one Pico that is plugged in. No port is opened.
pub(crate) fn find_pico() -> Result<String, PortError> {
    // serialport panics where this folder is missing, as in some containers.
    if cfg!(target_os = "linux") && !Path::new("/sys/class/tty").is_dir() {
        return choose_pico(Vec::new());
    }
    choose_pico(serialport::available_ports().map_err(PortError::CannotList)?)
}

fn choose_pico(ports: Vec<SerialPortInfo>) -> Result<String, PortError> {
    let (mut picos, mut others) = (Vec::new(), Vec::new());
    for SerialPortInfo { port_name, port_type } in ports {
        // macOS lists each device twice, and only the /dev/cu.* one opens without a carrier.
        if port_name.starts_with("/dev/tty.") {
            continue;
        }
        let SerialPortType::UsbPort(usb) = port_type else { continue };
        let is_pico = usb.vid == RASPBERRY_PI_VENDOR && PICO_SERIAL_PRODUCTS.contains(&usb.pid);
        if is_pico { &mut picos } else { &mut others }.push(port_name);
    }
    match picos.len() {
        0 => Err(PortError::NoPico { others }),
        1 => Ok(picos.remove(0)),
        _ => Err(PortError::SeveralPicos(picos)),
    }
}

/// Opens the port for our use alone. This raises DTR, which starts the firmware.
pub(crate) fn open(name: &str, baud: u32) -> Result<Box<dyn SerialPort>, PortError> {
    let settings = serialport::new(name, baud).timeout(READ_TIMEOUT).dtr_on_open(true);
    settings.open().map_err(|error| explain(name, error, || cfg!(unix) || is_listed(name)))
}

/// Linux waits 30 s to close a port whose device has not taken all that was written to it.
pub(crate) fn close(port: Box<dyn SerialPort>) {
    // A port that has gone has nothing left to send.
    let _ = port.clear(ClearBuffer::Output);
}

/// Windows ignores case in a port's name, and allows a prefix.
fn is_listed(name: &str) -> bool {
    let ports = serialport::available_ports().unwrap_or_default();
    ports.iter().any(|port| port.port_name.eq_ignore_ascii_case(name.trim_start_matches(r"\\.\")))
}

fn explain(name: &str, error: serialport::Error, exists: impl FnOnce() -> bool) -> PortError {
    let name = name.to_owned();
    match error.kind() {
        ErrorKind::Io(io::ErrorKind::NotFound) => PortError::Missing(name),
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => PortError::Forbidden(name),
        // serialport reports a busy port this way, and on Windows a missing one too.
        ErrorKind::NoDevice if exists() => PortError::Busy(name),
        ErrorKind::NoDevice => PortError::Missing(name),
        _ => PortError::Unusable(name, error),
    }
}

#[cfg(test)]
mod tests {
    use serialport::UsbPortInfo;

    use super::*;

    const PICO: (u16, u16) = (0x2E8A, 0x000A);
    const DEBUG_PROBE: (u16, u16) = (0x2E8A, 0x000C);

    fn choice(ports: &[(&str, (u16, u16))]) -> Result<String, String> {
        let listed = ports.iter().map(|&(name, (vid, pid))| SerialPortInfo {
            port_name: name.into(),
            port_type: SerialPortType::UsbPort(UsbPortInfo {
                vid,
                pid,
                serial_number: None,
                manufacturer: None,
                product: None,
            }),
        });
        choose_pico(listed.collect()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_one_pico_is_chosen() {
        assert_eq!(choice(&[("probe", DEBUG_PROBE), ("pico", PICO)]).unwrap(), "pico");
        assert_eq!(choice(&[("pico2", (0x2E8A, 0x0009))]).unwrap(), "pico2");
        assert_eq!(
            choice(&[("/dev/tty.usb", PICO), ("/dev/cu.usb", PICO)]).unwrap(),
            "/dev/cu.usb"
        );
    }

    #[test]
    fn without_exactly_one_pico_the_ports_are_listed() {
        assert!(choice(&[]).unwrap_err().starts_with("found no Pico. Flash"));
        assert!(choice(&[("probe", DEBUG_PROBE)]).unwrap_err().contains("among probe"));
        assert!(choice(&[("a", PICO), ("b", PICO)]).unwrap_err().contains("(a, b). Choose"));
    }

    /// Not a whole-program test, because root may open any file.
    #[test]
    fn a_forbidden_port_names_the_group() {
        let denied = serialport::Error::from(io::Error::from(io::ErrorKind::PermissionDenied));
        assert!(explain("port", denied, || true).to_string().contains("usermod -aG dialout"));
    }

    #[test]
    fn windows_one_error_is_told_apart_by_the_list_of_ports() {
        let said = |is_listed| {
            let error = serialport::Error::new(ErrorKind::NoDevice, "");
            explain("COM3", error, || is_listed).to_string()
        };
        assert!(said(true).starts_with("COM3 is busy"));
        assert!(said(false).starts_with("COM3 does not exist"));
    }
}
