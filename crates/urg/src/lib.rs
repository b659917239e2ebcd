//! Hokuyo scanners on real ports: a driver for serial, USB and TCP, and an emulated scanner on a pseudo-terminal.

mod driver;
mod emulator;
mod port;

pub use driver::{Report, drive};
pub use emulator::Emulator;
pub use port::Address;
pub use swarm_scip::{BIT_RATES, Identity, Settings, Sweep};
