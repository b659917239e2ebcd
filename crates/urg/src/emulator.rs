use std::io;
use std::path::{Path, PathBuf};

use swarm_scip::Device;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc::Receiver;
use tokio::time::Instant;
use tokio_serial::{SerialPort, SerialStream};

/// With this much unread, further sweeps are skipped, as a real scanner skips them on a slow line.
const MAX_UNSENT_BYTES: usize = 4096;

/// A URG-04LX on a pseudo-terminal, which any driver can open. Dropping it unplugs it.
#[derive(Debug)]
pub struct Emulator {
    device: Device,
    start: Instant,
    terminal: SerialStream,
    /// Held open, or the terminal would hang up between two drivers.
    _far_end: SerialStream,
    link: PathBuf,
}

impl Emulator {
    /// Makes the terminal, and a symbolic link to it at `link`. Call it inside a tokio runtime.
    ///
    /// Nothing at `link` is replaced, but for the dead link that a killed emulator leaves.
    pub fn plug_in(link: &Path) -> io::Result<Self> {
        if link.read_link().is_ok_and(|target| target.starts_with("/dev/pts") && !target.exists()) {
            std::fs::remove_file(link)?;
        }
        let (terminal, far_end) = SerialStream::pair()?;
        std::os::unix::fs::symlink(far_end.name().ok_or(io::ErrorKind::NotFound)?, link)?;
        Ok(Self { device: Device::new(0.0), start: Instant::now(), terminal, _far_end: far_end, link: link.to_owned() })
    }

    /// Whether the laser is lit.
    pub fn is_laser_on(&self) -> bool {
        self.device.is_laser_on()
    }

    /// Answers commands, and measures each of `sweeps` (682 ranges in metres) as it comes, until they end.
    pub async fn serve(&mut self, mut sweeps: Receiver<Vec<f32>>) -> io::Result<()> {
        let (mut input, mut output) = tokio::io::split(&mut self.terminal);
        let (mut buffer, mut unsent) = ([0; 256], Vec::new());
        loop {
            tokio::select! {
                biased;
                count = output.write(&unsent), if !unsent.is_empty() => drop(unsent.drain(..count?)),
                count = input.read(&mut buffer), if unsent.len() < 4 * MAX_UNSENT_BYTES => {
                    unsent.extend(self.device.receive(self.start.elapsed().as_secs_f64(), &buffer[..count?]));
                }
                sweep = sweeps.recv() => match sweep {
                    None => return Ok(()),
                    Some(_) if unsent.len() > MAX_UNSENT_BYTES => {}
                    Some(ranges) => unsent.extend(self.device.sweep(self.start.elapsed().as_secs_f64(), &ranges)),
                },
            }
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.link);
    }
}
