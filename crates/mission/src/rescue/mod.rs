//! The rescue mission: a town after an earthquake, three teams, and the three offices that direct them.
//!
//! [`Disaster`] is the truth. Robots learn of it only through each [`Sight`], and centres only through robots.

mod disaster;
mod fires;
mod knowledge;
mod offices;
mod options;
mod priorities;
mod rescuer;
mod town;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_protocol::RobotId;

pub use disaster::{Disaster, Outcome, Sight, Victim};
pub use fires::{Building, Fieryness, Fires};
pub(crate) use offices::Offices;
pub use offices::{Decision, Policy};
pub use priorities::{FEATURES, Features, Priorities};
pub(crate) use rescuer::Rescuer;
pub use town::{Area, AreaKind, Town};

/// A robot's team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Clears roads.
    Police,
    /// Digs victims out, and carries them to the refuge.
    Ambulance,
    /// Fights fires.
    Brigade,
}

/// What is known of a rescue mission beforehand.
#[derive(Clone, Debug)]
pub struct Rescue {
    /// Where.
    pub town: Arc<Town>,
    /// Who.
    pub roles: Arc<BTreeMap<RobotId, Role>>,
}
