//! A command centre and the robots' side of its protocol, after Ohta and Toriumi's RoboCup Rescue 2011 team paper.
//!
//! A [`Centre`] says where, and each robot's [`Worker`] decides how. Both are state machines that do no I/O: the
//! host hands them each [`Transmission`] that arrives, steps them, and broadcasts what they return.
//! `docs/missions.md` is the manual.

mod centre;
mod dispatch;
mod driver;
mod inbox;
mod itinerary;
mod ledger;
mod marks;
mod protocol;
pub mod rescue;
mod setting;
mod version;
mod worker;

pub use centre::Centre;
pub use dispatch::Dispatcher;
pub use driver::Body;
pub use ledger::{Entry, Ledger, Request, State, Tally};
pub use protocol::{AreaId, Information, Job, Report, Sender, Task, TaskId, Transmission};
pub use setting::{DEFAULT_CENTRE, Setting};
pub use version::Version;
pub use worker::{Output, Worker};
