//! The nodes of behaviours and missions: `worker` on each robot, `command_center`, and `stage`.

pub mod centre;
mod information;
mod journal;
mod markers;
pub mod operator;
pub mod programs;
mod radio;
pub mod stage;
pub mod tasks;
pub mod worker;

use crate::site::Site;

const SEND_SERVICE: &str = "/swarm/send_task";
const CANCEL_SERVICE: &str = "/swarm/cancel_task";
const LIST_SERVICE: &str = "/swarm/list_tasks";
/// On which the centre keeps its [`swarm_nav_msgs::msg::TaskList`].
pub const TASKS_TOPIC: &str = "/swarm/tasks";
/// On which the stage keeps the [`swarm_nav_msgs::msg::Rescue`].
pub const RESCUE_TOPIC: &str = "/swarm/rescue";

/// In a simulation, nothing happens until every node is up.
fn has_begun(site: &Site) -> bool {
    site.playback.as_ref().is_none_or(|playback| playback.time().is_some())
}
