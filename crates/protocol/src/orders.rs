use std::sync::Arc;

use serde::{Deserialize, Serialize};
use swarm_world::Vec2;

use crate::{RobotId, Space, Status};

/// What the planner tells one robot, once each period.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    /// Drawn afresh at each start of the planner.
    pub planner: u64,
    /// Counts this planner's periods.
    pub sequence: u64,
    /// The [`crate::Receipt::session`] that these orders answer; without one, they only announce the planner.
    pub session: Option<u64>,
    /// The sequence number of the robot's newest state, from which the robot times the round trip.
    pub echo: u64,
    /// Space that no other robot holds or can be given.
    pub grant: Option<Space>,
    /// The silent robots; `None` while the planner is still learning them from the fleet.
    pub absent: Option<Arc<[Absence]>>,
    /// Where to drive.
    pub guidance: Guidance,
}

impl Orders {
    /// Whether every number can be computed with, and every robot named is one of `robots`.
    pub fn is_valid(&self, robots: usize) -> bool {
        let Guidance { waypoints, first, beyond, .. } = &self.guidance;
        self.grant.is_none_or(|grant| grant.is_valid())
            && (self.absent.as_ref())
                .is_none_or(|absent| absent.len() <= robots && absent.iter().all(|absence| absence.is_valid(robots)))
            && waypoints.len() <= Guidance::MAX_WAYPOINTS
            && *first < u32::MAX / 2
            && waypoints.iter().all(|waypoint| swarm_world::is_place(waypoint.position))
            && waypoints.iter().filter_map(|waypoint| waypoint.yaw).all(|yaw| yaw.abs() < 1e6)
            && beyond.other_robot().is_none_or(|other| other < robots)
    }
}

/// A robot that the planner does not hear, and grants nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    /// Which.
    pub robot: RobotId,
    /// It is somewhere in here; `None` once an operator has retired it.
    pub space: Option<Space>,
}

impl Absence {
    pub(crate) fn is_valid(&self, robots: usize) -> bool {
        self.robot < robots && self.space.is_none_or(|space| space.is_valid())
    }
}

/// The stretch of its route that a robot may drive now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Guidance {
    /// Names the route. Under one name, the waypoints that a robot has passed never change.
    pub route: u64,
    /// The [`crate::Errand::id`] that the planner is working on.
    pub errand: Option<u64>,
    /// The index within the route of the first of `waypoints`.
    pub first: u32,
    /// From the last waypoint that the robot reported, to the last that it may drive to.
    pub waypoints: Vec<Waypoint>,
    /// What the robot is doing once it stands at the last waypoint.
    pub beyond: Status,
    /// The length of the whole route that is left, m.
    pub remaining: f64,
}

impl Guidance {
    /// The most waypoints in one message.
    pub const MAX_WAYPOINTS: usize = 48;
}

/// A point of a route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// Where, in the map frame.
    pub position: Vec2,
    /// Whether robots pass each other here by themselves. Elsewhere they keep to the route and take turns.
    pub open: bool,
    /// The heading that a robot with a footprint must have, where it keeps to the route. From the waypoint before,
    /// it then either drives straight, or turns on the spot the short way.
    pub yaw: Option<f64>,
}
