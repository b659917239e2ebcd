use serde::{Deserialize, Serialize};
use swarm_world::RobotModel;

/// A robot's place in the [`Roster`]. ROS messages carry its name instead.
pub type RobotId = usize;

/// One robot of a fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its name, which is also its ROS namespace.
    pub name: String,
    /// Its size and limits.
    pub model: RobotModel,
}

/// Every robot that may be on the floor. It is known beforehand, since a robot that nobody hears may still be there.
pub type Roster = [Member];
