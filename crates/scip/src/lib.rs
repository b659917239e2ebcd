//! SCIP 2.0, the protocol of Hokuyo's scanners (specification C-42-03320B), without I/O.
//!
//! [`Host`] brings a scanner from any state to a stream of sweeps. [`Device`] answers as a URG-04LX does. Both take
//! bytes and the time, in seconds on any one steady clock, and give bytes.

mod clock;
mod device;
mod host;
mod reply;
mod specs;
pub mod wire;

pub use device::Device;
pub use host::{Event, Host, Identity, Settings, Sweep};
pub use reply::{Framer, Measurement, Reply};
pub use specs::Specs;

/// The rates of the RS-232 port, bit/s, starting with the factory's.
pub const BIT_RATES: [u32; 7] = [19_200, 115_200, 57_600, 38_400, 250_000, 500_000, 750_000];

/// What can go wrong between a host and a scanner.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A line was damaged.
    #[error("a line has a bad checksum")]
    Checksum,
    /// The reply does not have the form of its kind.
    #[error("malformed reply: {0}")]
    Malformed(&'static str),
    /// `PP` lacks this parameter, or gives it an impossible value.
    #[error("the scanner's parameter {0} is missing or impossible")]
    Parameter(&'static str),
    /// The settings leave no beam.
    #[error("the scanner has no beam between angle_min and angle_max")]
    NoBeams,
    /// Nothing answers `QT`.
    #[error("nothing answers in SCIP: check that the scanner has power, and that no other program has it open")]
    Mute,
    /// A later command got no answer.
    #[error("the scanner did not answer {0}")]
    NoAnswer(String),
    /// The stream ceased.
    #[error("the scanner has stopped sending scans: check its cable and power")]
    Silent,
    /// It stays in SCIP 1.1.
    #[error("the scanner will not leave SCIP 1.1: update its firmware to version 3 or later")]
    OldFirmware,
    /// A command, and the status that it got.
    #[error("the scanner answered {0} with status {1}")]
    Refused(String, String),
    /// The scanner reports trouble of its own, with this status.
    #[error("the scanner reports hardware fault {0}: power it off and on")]
    Hardware(String),
    /// More scans in a row than the settings allow were damaged.
    #[error("too many damaged scans in a row: check the cable")]
    TooManyErrors,
}
