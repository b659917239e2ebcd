use serde::{Deserialize, Serialize};
use swarm_world::yaml::Real;

use super::Role;
use crate::Version;

/// How many numbers describe a piece of work.
pub const FEATURES: usize = 8;

/// The description of a piece of work. `docs/missions.md` names each team's numbers.
pub type Features = [f64; FEATURES];

/// The learned weights of the three offices. A change to what the features mean takes a new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Priorities {
    /// The version of this format.
    pub swarm_priorities: Version<1>,
    /// The command that made them.
    pub made_by: String,
    /// The police office's.
    pub roads: [Real; FEATURES],
    /// The ambulance centre's.
    pub rescues: [Real; FEATURES],
    /// The fire station's.
    pub fire_sites: [Real; FEATURES],
}

impl Priorities {
    /// The higher, the sooner.
    pub fn evaluate(&self, role: Role, features: &Features) -> f64 {
        let weights = match role {
            Role::Police => &self.roads,
            Role::Ambulance => &self.rescues,
            Role::Brigade => &self.fire_sites,
        };
        weights.iter().zip(features).map(|(weight, feature)| weight.0 * feature).sum()
    }
}
