use std::convert::Infallible;
use std::error::Error;
use std::time::Duration;

use swarm_scip::{Event, Framer, Host, Identity, Settings, Sweep};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::port::{self, Address, Stream};

const RETRY_PAUSE: Duration = Duration::from_millis(500);
/// How long a port may take to accept a command, or a scanner to confirm that its laser is off.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// What a driver has to tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// A scanner has begun to stream.
    Connected(Identity),
    /// A scan, and how long ago its first reading was taken.
    Sweep(Sweep, Duration),
    /// A scan is missing, for this reason; the stream goes on.
    Warning(String),
    /// There is no connection, for this reason. The driver tries again.
    Disconnected(String),
}

/// Streams scans from `address`, and connects again after every failure, until `stop`. Then puts the laser out.
pub async fn drive(address: &Address, settings: Settings, stop: impl Future, mut report: impl FnMut(Report)) {
    let bit_rate = if let Address::Serial { bit_rate, .. } = address { Some(*bit_rate) } else { None };
    let mut connection = None;
    let for_ever = async {
        loop {
            let failure = match port::open(address).await {
                Ok(port) => {
                    let Err(error) =
                        stream(&mut **connection.insert(port), Settings { bit_rate, ..settings }, &mut report).await;
                    error.to_string()
                }
                Err(advice) => advice,
            };
            report(Report::Disconnected(format!("{address}: {failure}")));
            close(&mut connection).await;
            sleep(RETRY_PAUSE).await;
        }
    };
    tokio::select! {
        _ = stop => {}
        _ = for_ever => {}
    }
    close(&mut connection).await;
}

async fn stream(
    port: &mut dyn Stream,
    settings: Settings,
    report: &mut impl FnMut(Report),
) -> Result<Infallible, Box<dyn Error + Send + Sync>> {
    let unplugged =
        |error: std::io::Error| format!("the connection broke ({error}): check the scanner's cable and power");
    let start = Instant::now();
    let mut host = Host::new(settings, 0.0);
    let mut buffer = [0; 8192];
    loop {
        while let Some(event) = host.poll() {
            match event {
                Event::Send(bytes) => timeout(WRITE_TIMEOUT, port.write_all(&bytes)).await?.map_err(unplugged)?,
                Event::SetBitRate(rate) => port.change_bit_rate(rate)?,
                Event::Started(identity) => report(Report::Connected(identity)),
                Event::Sweep(sweep) => {
                    let age = Duration::from_secs_f64((start.elapsed().as_secs_f64() - sweep.time).max(0.0));
                    report(Report::Sweep(sweep, age));
                }
                Event::Dropped(error) => report(Report::Warning(format!("dropped a scan: {error}"))),
                Event::SelfCheck => report(Report::Warning("the scanner has paused to check itself".into())),
                Event::Failed(error) => return Err(error.into()),
            }
        }
        let count = match timeout_at(start + Duration::from_secs_f64(host.deadline()), read(port, &mut buffer)).await {
            Ok(count) => count.map_err(unplugged)?,
            Err(_) => 0,
        };
        host.advance(start.elapsed().as_secs_f64(), &buffer[..count]);
    }
}

/// As `read`, but the end of the stream is an error.
async fn read(port: &mut dyn Stream, buffer: &mut [u8]) -> std::io::Result<usize> {
    match port.read(buffer).await? {
        0 => Err(std::io::ErrorKind::UnexpectedEof.into()),
        count => Ok(count),
    }
}

async fn close(connection: &mut Option<Box<dyn Stream>>) {
    let Some(port) = connection else { return };
    // Waiting for the echo keeps the closing of the port from discarding the command.
    let quit = async {
        port.write_all(Host::QUIT).await?;
        let (mut framer, mut buffer) = (Framer::default(), [0; 8192]);
        loop {
            let count = read(&mut **port, &mut buffer).await?;
            if framer.push(&buffer[..count]).iter().any(|reply| reply.echo() == Host::QUIT.trim_ascii_end()) {
                return std::io::Result::Ok(());
            }
        }
    };
    // A scanner that is gone needs no more.
    let _ = timeout(WRITE_TIMEOUT, quit).await;
    *connection = None;
}
