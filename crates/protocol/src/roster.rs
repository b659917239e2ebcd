use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_world::{Footprint, RobotModel};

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

/// The shape of each robot that is no disc, from the models in the order of the roster.
pub fn footprints<'a>(models: impl Iterator<Item = &'a RobotModel>) -> BTreeMap<RobotId, Arc<Footprint>> {
    models.enumerate().filter_map(|(robot, model)| Some((robot, model.footprint.clone()?))).collect()
}
