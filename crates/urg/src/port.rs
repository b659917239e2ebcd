use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_serial::{SerialPort, SerialPortBuilderExt, SerialStream};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// Where a scanner is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// On RS-232 or USB.
    Serial {
        /// The device file.
        path: String,
        /// Bit/s; USB ignores it.
        bit_rate: u32,
    },
    /// On Ethernet.
    Tcp {
        /// A name or an IP address.
        host: String,
        /// 10940 from the factory.
        port: u16,
    },
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serial { path, .. } => write!(formatter, "{path}"),
            Self::Tcp { host, port } => write!(formatter, "{host}:{port}"),
        }
    }
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin + Send {
    fn change_bit_rate(&mut self, _rate: u32) -> std::io::Result<()> {
        Ok(())
    }
}

impl Stream for TcpStream {}

impl Stream for SerialStream {
    fn change_bit_rate(&mut self, rate: u32) -> std::io::Result<()> {
        Ok(self.set_baud_rate(rate)?)
    }
}

/// The error says what to do.
pub async fn open(address: &Address) -> Result<Box<dyn Stream>, String> {
    match address {
        Address::Serial { path, bit_rate } => match tokio_serial::new(path, *bit_rate).open_native_async() {
            Ok(port) => Ok(Box::new(port)),
            Err(error) => Err(format!("{error}: {}", serial_advice(error.kind()))),
        },
        Address::Tcp { host, port } => {
            let connection = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect((host.as_str(), *port))).await;
            match connection.unwrap_or_else(|elapsed| Err(elapsed.into())) {
                Ok(stream) => Ok(Box::new(stream)),
                Err(error) => Err(format!("{error}: check the scanner's power and cable, `ip_address` and `ip_port`")),
            }
        }
    }
}

fn serial_advice(kind: tokio_serial::ErrorKind) -> &'static str {
    match kind {
        tokio_serial::ErrorKind::Io(ErrorKind::NotFound) => {
            "plug the scanner in, or set `serial_port` to its device (see `ls /dev/serial/by-id`)"
        }
        tokio_serial::ErrorKind::Io(ErrorKind::PermissionDenied) => {
            "run `sudo usermod -aG dialout $USER` and log in again"
        }
        _ => "check that `serial_port` is the scanner's device, and that no other driver or ModemManager has it open",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tests often run as root, to whom no port is forbidden.
    #[test]
    fn a_forbidden_port_names_the_group() {
        let error = tokio_serial::Error::from(std::io::Error::from(ErrorKind::PermissionDenied));
        assert!(serial_advice(error.kind()).contains("dialout"));
    }
}
