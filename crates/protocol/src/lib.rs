//! What robots and the planner tell each other.
//!
//! Every message is a whole, idempotent statement and is sent again each period, so loss, repetition and reordering
//! only ever cost time. No message holds a time stamp: clocks on different machines are never compared.

mod orders;
mod roster;
mod space;
mod state;
mod status;

pub use orders::{Absence, Guidance, Orders, Waypoint};
pub use roster::{Member, RobotId, Roster, footprints};
pub use space::Space;
pub use state::{AgentState, Errand, Progress, Receipt};
pub use status::Status;
pub use swarm_world::Failure;

/// How often agents and the planner step and send, in seconds.
pub const PERIOD: f64 = 0.1;
/// How far a base may stray from the path that its commands describe before it stands, m.
pub const TRACKING: f64 = 0.01;
