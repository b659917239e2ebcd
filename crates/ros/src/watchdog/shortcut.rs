//! A way from `swarm stop` to a watchdog on the same machine that needs no discovery. It carries stops alone.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

/// The watchdog's end.
pub struct Shortcut(UnixDatagram);

impl Shortcut {
    /// Fails if another watchdog of this domain has it, which then passes each stop on.
    pub fn open() -> io::Result<Self> {
        let socket = UnixDatagram::bind_addr(&address()?)?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }

    /// The number of a stop that has come in.
    pub fn take(&self) -> Option<u64> {
        let mut number = [0; 8];
        (self.0.recv(&mut number).ok()? == number.len()).then(|| u64::from_le_bytes(number))
    }
}

/// Fails if no watchdog listens.
pub fn send(stop: u64) -> io::Result<()> {
    let socket = UnixDatagram::unbound()?;
    socket.set_nonblocking(true)?;
    socket.send_to_addr(&stop.to_le_bytes(), &address()?).map(drop)
}

/// An abstract name ends with its process, and reaches no further than loopback does.
fn address() -> io::Result<SocketAddr> {
    let domain: u32 = std::env::var("ROS_DOMAIN_ID").ok().and_then(|text| text.parse().ok()).unwrap_or(0);
    SocketAddr::from_abstract_name(format!("swarm_nav/stop/{domain}"))
}
