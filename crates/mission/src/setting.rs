use std::collections::BTreeMap;
use std::sync::Arc;

use swarm_protocol::{Member, RobotId};
use swarm_world::Floor;

use crate::rescue::Rescue;

/// The name of a centre that is given no other, and of each robot's own centre.
pub const DEFAULT_CENTRE: &str = "command_center";

/// What centres and robots all know beforehand, and so never send.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The fleet.
    pub roster: Vec<Member>,
    /// The map.
    pub floor: Arc<Floor>,
    /// The most that a robot's position estimate is off, m.
    pub pose_error: f64,
    /// The robots whose own centre is not [`DEFAULT_CENTRE`].
    pub own_centres: BTreeMap<RobotId, String>,
    /// The town and the teams, in a rescue mission.
    pub rescue: Option<Rescue>,
}

impl Setting {
    /// The robot of this name.
    pub fn find(&self, name: &str) -> Result<RobotId, String> {
        self.roster.iter().position(|member| member.name == name).ok_or_else(|| format!("there is no robot {name:?}"))
    }

    pub(crate) fn route_radius(&self, robot: RobotId) -> f64 {
        swarm_roadmap::route_radius(self.roster[robot].model.radius, self.pose_error)
    }
}
